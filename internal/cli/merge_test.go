package cli_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/bench/tree"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestMergeFindsTheTruthInAGeneratedTree(t *testing.T) {
	t.Parallel()
	c := folder(t, nil)
	const modules = 4 // enough for every layout, and for more failures than a summary shows
	truth, err := tree.Write(c.Root, modules, 77)
	Must(t, err)
	base := c.Commit()
	Must(t, truth.Change(c.Root))
	c.Commit()

	e := c.JSON("merge", "--base", base).Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "tests", e.Tests.Total, truth.Tests)
	Equal(t, "failed tests", e.Tests.Failed, truth.Failed)
	Equal(t, "skipped tests", e.Tests.Skipped, truth.Skipped)
	Equal(t, "lines", e.Coverage.Lines(), result.Ratio{Covered: truth.Covered, Missed: truth.Missed})
	changed := result.Ratio{Covered: truth.PatchCovered, Missed: truth.PatchMissed}
	Equal(t, "changed lines", e.Coverage.Patch.Lines(), changed)
	places := map[string]bool{}
	for _, failure := range e.Failures() {
		places[fmt.Sprintf("%s:%d", failure.File, failure.Line)] = true
	}
	Equal(t, "places", places, truth.Places)

	summary := c.JSON("merge", "--verbosity", "summary")
	Equal(t, "counts under summary", summary.Tests, e.Tests)
	failures := e.Failures()
	leftOut := summary.Omitted["test_failures"]
	Equal(t, "some failures are left out", leftOut > 0, true)
	Equal(t, "failures shown and left out", len(summary.Failures())+leftOut, len(failures))
	Contains(t, c.Read(strings.TrimPrefix(summary.EnvelopePath, c.Root)), failures[len(failures)-1].Test)

	none := c.JSON("merge", "--verbosity", "none")
	if none.Tests != e.Tests || len(none.Output.Stdout) > 700 {
		t.Errorf("--verbosity none printed %s", none.Output.Stdout)
	}
	Equal(t, "git status", c.Git("status", "--porcelain"), "")
}

func TestPublicCorpus(t *testing.T) {
	t.Parallel()
	corpus := filepath.Join(PublicData(t), "corpus")
	table, err := os.Open(filepath.Join(corpus, "expected.tsv"))
	Must(t, err)
	defer table.Close()
	reader := csv.NewReader(table)
	reader.Comma = '\t'
	reader.FieldsPerRecord = -1
	reader.LazyQuotes = true
	rows, err := reader.ReadAll()
	Must(t, err)
	for _, row := range rows[1:] {
		kind, _, _ := strings.Cut(row[0], "/")
		if kind == "other" {
			continue
		}
		e := folder(t, nil).JSON("merge", "--"+kind, filepath.Join(corpus, row[0]))
		got := []int{e.Tests.Total, e.Tests.Failed, e.Tests.Skipped}
		if kind == "coverage" {
			got = []int{e.Coverage.Lines().Covered, e.Coverage.Lines().Missed}
		}
		var want []int
		for _, field := range row[5:] {
			if n, err := strconv.Atoi(field); err == nil {
				want = append(want, n)
			}
		}
		Equal(t, row[0], got, want)
		for _, problem := range e.Errors {
			if problem.Code == result.ReportUnreadable {
				t.Error(problem.Message)
			}
		}
	}
}

func TestABrokenReportIsNeverGreenAndHidesNoOther(t *testing.T) {
	t.Parallel()
	const tests, lines = "core/build/test-results/jvmTest/TEST-b.xml", "core/build/reports/kover/reportJvm.xml"
	wholeTests := Suite(Pass("a.B", "c"))
	wholeLines := Kover(Covered("demo", "Sums.kt", "+"))
	for name, broken := range map[string]struct{ file, text string }{
		"tests that are cut off":   {tests, wholeTests[:len(wholeTests)-14]},
		"tests that are empty":     {tests, ""},
		"tests that are not XML":   {tests, "BUILD FAILED"},
		"coverage that is cut off": {lines, strings.TrimSuffix(wholeLines, "</report>")},
		"coverage that is empty":   {lines, ""},
		"coverage that is not XML": {lines, "BUILD FAILED"},
	} {
		t.Run(name, func(t *testing.T) {
			c := project(t)
			c.Write(broken.file, broken.text)
			e := c.JSON("merge").Want(3, result.Incomplete, result.ReportUnreadable)
			Equal(t, "the other report's tests", e.Tests.Passed, 1)
			Contains(t, e.Errors[0].Message, broken.file)
		})
	}
}

func TestOddReportsGiveTheRightVerdict(t *testing.T) {
	t.Parallel()
	failed := failing("a", "m", 3)
	for name, report := range map[string]string{
		"nested suites":      "<testsuites><testsuite><testsuite>" + failed + "</testsuite></testsuite></testsuites>",
		"failed and skipped": Suite(`<testcase classname="a" name="b"><failure/><skipped/></testcase>`),
		"UTF-16":             "\xff\xfe" + strings.Join(strings.Split(Suite(failed), ""), "\x00") + "\x00",

		"failed, then passed, with no evidence of a retry": Suite(failed, Pass("demo.SumsTest", "a")),
	} {
		t.Run(name, func(t *testing.T) {
			c := project(t)
			c.Write(junitFile, report)
			e := c.JSON("merge").Want(1, result.TestsFailed, result.ModuleFailed)
			Equal(t, "failed tests", e.Tests.Failed, 1)
		})
	}
}

func TestFlakyTests(t *testing.T) {
	t.Parallel()
	c := project(t)
	const flaky = `<testcase classname="demo.SumsTest" name="adds"><flakyFailure message="timeout"/></testcase>`
	c.Write(junitFile, Suite(flaky))
	want := result.Flaky{Module: "core", Test: "demo.SumsTest.adds", Cause: "timeout", Tasks: []string{"jvmTest"}}
	Equal(t, "flaky", c.JSON("merge").OK().Flaky, []result.Flaky{want})
	c.JSON("merge", "--fail-on-flaky").Want(1, result.TestsFailed, result.FlakyTests)
}

func TestMissingReportsAreAnError(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.JSON("merge", "--junit", "**/TEST-*.xml, nowhere/*.xml").Want(3, result.NoTestsFound, result.NoTestReports)
	c.JSON("merge", "--coverage", "nowhere/*.xml").Want(3, result.Incomplete, result.CoverageDataUnavailable)
	c.JSON("merge", "--results", "core").Want(3, result.Incomplete, result.PlanMissing)
	c.JSON("merge", "--plan", "plan.json").Want(3, result.Incomplete, result.PlanMissing)
	c.Write("plan.json", `{"format": 99}`)
	c.JSON("merge", "--plan", "plan.json").Want(3, result.EnvironmentError, result.FormatUnsupported)
	c.Remove(coverageFile)
	if e := c.JSON("merge").OK(); e.Coverage.CoveredLines != nil {
		t.Error("no coverage was given as a number")
	}
	c.JSON("merge", "--min-line-coverage", "0").Want(3, result.Incomplete, result.CoverageDataUnavailable)
	c.Remove(junitFile)
	c.JSON("merge").Want(3, result.NoTestsFound, result.NoTestReports)
}

func TestOneEntryForEachTestAndPlace(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write(junitFile, Suite(failing("adds[jvm]", "on the JVM", 7)))
	onLinux := Fail("linuxX64Test.demo.SumsTest", "adds[linuxX64]", "on Linux", "demo.SumsTest#adds(Unknown Source)")
	onIOS := Fail("demo.SumsTest", "adds[iosX64]", "on iOS", "demo.SumsTest#adds(/w/"+testFile+":9)")
	c.Write("core/build/test-results/linuxX64Test/a.xml", Suite(onLinux))
	c.Write("core/build/test-results/iosX64Test/a.xml", Suite(onIOS))
	c.Write("core/build/test-results/jsNodeTest/a.xml", Suite(Pass("jsNodeTest.demo.SumsTest", "adds[js, node]")))
	var got []string
	for _, f := range c.JSON("merge").Failures() {
		got = append(got, fmt.Sprintln(f.Test, f.File, f.Line, f.Cause, f.Tasks, f.PassedOn))
	}
	Equal(t, "failures", got, []string{
		"demo.SumsTest.adds " + testFile + " 9 on iOS [iosX64Test linuxX64Test] [jsNodeTest]\n",
		"demo.SumsTest.adds " + testFile + " 7 on the JVM [jvmTest] [jsNodeTest]\n",
	})
	text := c.Text("merge").Stdout
	Contains(t, text, testFile+":7", "Failed only on jvmTest; passed on jsNodeTest.")
	Contains(t, text, "tests-failed: 3 of 4 tests failed")
	if strings.Contains(text, "\x1b") {
		t.Error("piped output has escape codes")
	}
}

func TestPathsAreRelativeToTheRepository(t *testing.T) {
	t.Parallel()
	c := folder(t, map[string]string{".gitignore": "build/\ngenerated/\n"})
	app := Dir{T: t, Root: c.Path("mobile app")}
	app.Write(testFile, Source("demo", 9))
	app.Write(junitFile, Suite(failing("a", "m", 4)))
	app.Write("core/src/generated/MadeTest.kt", Source("demo", 9))
	generated := Fail("demo.MadeTest", "a", "m", "demo.MadeTest.a(MadeTest.kt:3)")
	app.Write("core/build/test-results/jvmTest/other.xml", Suite(generated))
	c.Commit()
	e := c.JSON("merge", "--project-root", "mobile app", "--out", "out")
	Equal(t, "module", e.Modules[0].Name, "core")
	Equal(t, "file of the generated test", e.Failures()[0].File, "")
	Equal(t, "file of the committed test", e.Failures()[1].File, "mobile app/"+testFile)
	Equal(t, "envelope", e.EnvelopePath, c.Path("out/envelope.json"))
}
