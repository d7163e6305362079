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
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

const (
	junitFile    = "core/build/test-results/jvmTest/TEST-a.xml"
	coverageFile = "core/build/reports/kover/report.xml"
	mainFile     = "core/src/commonMain/kotlin/demo/Sums.kt"
	testFile     = "core/src/commonTest/kotlin/demo/SumsTest.kt"
)

// project is one module with a passed test, and half of its four lines covered.
func project(t *testing.T) clitest.Call {
	return clitest.Call{Dir: NewDir(t, map[string]string{
		".gitignore": "build/\n", "core/build.gradle.kts": "",
		mainFile: Source("demo", 5), testFile: Source("demo", 40),
		junitFile: Suite(Pass("demo.SumsTest", "adds[jvm]")), coverageFile: Kover(Covered("demo", "Sums.kt", " ++--")),
	})}
}

func failing(name, message string, line int) string {
	return Fail("demo.SumsTest", name, message, fmt.Sprintf("demo.SumsTest.test(SumsTest.kt:%d)", line))
}

func TestMergeFindsTheTruthInAGeneratedTree(t *testing.T) {
	c := clitest.Call{Dir: NewDir(t, nil)}
	truth, err := tree.Write(c.Root, 10, 77)
	Must(t, err)
	base := c.Commit()
	Must(t, truth.Change(c.Root))
	c.Commit()

	e := c.JSON("merge", "--base", base).Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(
		t,
		"tests",
		[3]int{e.Tests.Total, e.Tests.Failed, e.Tests.Skipped},
		[3]int{truth.Tests, truth.Failed, truth.Skipped},
	)
	Equal(t, "lines", e.Coverage.Lines(), result.Ratio{Covered: truth.Covered, Missed: truth.Missed})
	Equal(
		t,
		"changed lines",
		e.Coverage.Patch.Lines(),
		result.Ratio{Covered: truth.PatchCovered, Missed: truth.PatchMissed},
	)
	places := map[string]bool{}
	for _, failure := range e.Failures() {
		places[fmt.Sprintf("%s:%d", failure.File, failure.Line)] = true
	}
	Equal(t, "places", places, truth.Places)

	summary := c.JSON("merge", "--verbosity", "summary")
	Equal(t, "counts under summary", summary.Tests, e.Tests)
	Equal(t, "failures shown and left out", len(summary.Failures())+summary.Omitted["test_failures"], len(e.Failures()))
	Contains(t, c.Read(strings.TrimPrefix(summary.EnvelopePath, c.Root)), e.Failures()[len(e.Failures())-1].Test)
	if none := c.JSON("merge", "--verbosity", "none"); none.Tests != e.Tests || len(none.Output.Stdout) > 700 {
		t.Errorf("--verbosity none printed %s", none.Output.Stdout)
	}
	Equal(t, "git status", c.Git("status", "--porcelain"), "")
}

func TestPublicCorpus(t *testing.T) {
	corpus := filepath.Join(PublicData(t), "corpus")
	table, err := os.Open(filepath.Join(corpus, "expected.tsv"))
	Must(t, err)
	defer table.Close()
	reader := csv.NewReader(table)
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = '\t', -1, true
	rows, err := reader.ReadAll()
	Must(t, err)
	for _, row := range rows[1:] {
		kind, _, _ := strings.Cut(row[0], "/")
		if kind == "other" {
			continue
		}
		e := clitest.Call{Dir: NewDir(t, nil)}.JSON("merge", "--"+kind, filepath.Join(corpus, row[0]))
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
	whole := Suite(Pass("a.B", "c"))
	for name, text := range map[string]string{"cut off": whole[:len(whole)-14], "empty": "", "not XML": "BUILD FAILED"} {
		for _, file := range []string{"core/build/test-results/jvmTest/TEST-b.xml", "core/build/reports/kover/reportJvm.xml"} {
			c := project(t)
			if c.Write(file, text); name == "cut off" && strings.Contains(file, "kover") {
				c.Write(file, strings.TrimSuffix(Kover(Covered("demo", "Sums.kt", "+")), "</report>"))
			}
			e := c.JSON("merge").Want(3, result.Incomplete, result.ReportUnreadable)
			Equal(t, name+": the other report's tests", e.Tests.Passed, 1)
			Contains(t, e.Errors[0].Message, file)
		}
	}
}

func TestOddReportsGiveTheRightVerdict(t *testing.T) {
	for name, report := range map[string]string{
		"nested suites":      "<testsuites><testsuite><testsuite>" + failing("a", "m", 3) + "</testsuite></testsuite></testsuites>",
		"failed and skipped": Suite(`<testcase classname="a" name="b"><failure/><skipped/></testcase>`),
		"failed, then passed, with no evidence of a retry": Suite(failing("a", "m", 3), Pass("demo.SumsTest", "a")),
		"UTF-16": "\xff\xfe" + strings.Join(strings.Split(Suite(failing("a", "m", 3)), ""), "\x00") + "\x00",
	} {
		c := project(t)
		c.Write(junitFile, report)
		Equal(t, name, c.JSON("merge").Want(1, result.TestsFailed, result.ModuleFailed).Tests.Failed, 1)
	}
}

func TestFlakyTests(t *testing.T) {
	c := project(t)
	c.Write(
		junitFile,
		Suite(`<testcase classname="demo.SumsTest" name="adds"><flakyFailure message="timeout"/></testcase>`),
	)
	e := c.JSON("merge").OK()
	Equal(
		t,
		"flaky",
		e.Flaky,
		[]result.Flaky{{Module: "core", Test: "demo.SumsTest.adds", Cause: "timeout", Tasks: []string{"jvmTest"}}},
	)
	c.JSON("merge", "--fail-on-flaky").Want(1, result.TestsFailed, result.FlakyTests)
}

func TestMissingReportsAreAnError(t *testing.T) {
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
	c := project(t)
	c.Write(junitFile, Suite(failing("adds[jvm]", "on the JVM", 7)))
	c.Write(
		"core/build/test-results/linuxX64Test/a.xml",
		Suite(Fail("linuxX64Test.demo.SumsTest", "adds[linuxX64]", "on Linux", "demo.SumsTest#adds(Unknown Source)")),
	)
	c.Write(
		"core/build/test-results/iosX64Test/a.xml",
		Suite(Fail("demo.SumsTest", "adds[iosX64]", "on iOS", "demo.SumsTest#adds(/w/"+testFile+":9)")),
	)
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
	Contains(
		t,
		text,
		testFile+":7",
		"Failed only on jvmTest; passed on jsNodeTest.",
		"tests-failed: 3 of 4 tests failed",
	)
	if strings.Contains(text, "\x1b") {
		t.Error("piped output has escape codes")
	}
}

func TestPathsAreRelativeToTheRepository(t *testing.T) {
	c := clitest.Call{Dir: NewDir(t, map[string]string{
		"mobile app/" + testFile: Source(
			"demo",
			9,
		),
		"mobile app/" + junitFile:                   Suite(failing("a", "m", 4)),
		".gitignore":                                "build/\ngenerated/\n",
		"mobile app/core/src/generated/MadeTest.kt": Source("demo", 9),
		"mobile app/core/build/test-results/jvmTest/other.xml": Suite(
			Fail("demo.MadeTest", "a", "m", "demo.MadeTest.a(MadeTest.kt:3)"),
		),
	})}
	c.Commit()
	e := c.JSON("merge", "--project-root", "mobile app", "--out", "out")
	Equal(t, "module", e.Modules[0].Name, "core")
	Equal(t, "files", []string{e.Failures()[0].File, e.Failures()[1].File}, []string{"", "mobile app/" + testFile})
	Equal(t, "envelope", e.EnvelopePath, c.Path("out/envelope.json"))
}

func TestSecretsAreMasked(t *testing.T) {
	c := project(t).With("DEPLOY_TOKEN=tok-12345678", "PIN=4711")
	c.Write(junitFile, Suite(failing("uses tok-12345678", "got tok-12345678 and 4711", 3)))
	e := c.JSON("merge", "--redact", "PIN")
	Equal(t, "cause", e.Failures()[0].Cause, "got *** and ***")
	if all := e.Output.Stdout + c.Read(".kmp-test-runner/envelope.json"); strings.Contains(all, "tok-1234") {
		t.Error("the secret was kept")
	}
}

func TestUsageErrorsAreEnvelopesToo(t *testing.T) {
	c := project(t)
	c.JSON("merge", "--nope").Want(2, result.ConfigError, result.UnknownFlag)
	c.JSON("marge").Want(2, result.ConfigError, result.UnknownFlag)
	c.JSON("merge", "--project-root", "nowhere").Want(2, result.ConfigError, result.InvalidFlagValue)
	c.JSON("publish").Want(2, result.ConfigError, result.InvalidConfig)
	c.JSON("parallel").Want(3, result.EnvironmentError, result.NoGradlew)
	c.JSON("plan", "--gradle-command", "no-such-gradle").Want(3, result.EnvironmentError, result.NoGradlew)
	c.JSON("plan", "--gradle-command", "true").Want(3, result.EnvironmentError, result.ProjectModelFailed)
	Contains(t, c.Text("merge", "--help").Stdout, "--min-patch-coverage")
	Contains(t, c.Text("--version").Stdout, "kmp-test "+release.Version)
}
