package cli_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func linesByModule(e clitest.Envelope) map[string]result.Ratio {
	lines := map[string]result.Ratio{}
	for _, module := range e.Coverage.Modules {
		lines[module.Module] = module.Lines()
	}
	return lines
}

func TestCoverageIsAUnion(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write("downloads/shard-2/"+coverageFile, Kover(Covered("demo", "Sums.kt", " --++")))
	Equal(t, "two shards", linesByModule(c.JSON("merge").OK()), map[string]result.Ratio{"core": {Covered: 4}})
}

func TestNamesakesInTwoModulesStayApart(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write("app/src/main/kotlin/Sums.kt", Source("demo", 9))
	c.Write("app/src/main/kotlin/App.kt", Source("demo.app", 9))
	c.Write("app/build/reports/jacoco/test/jacocoTestReport.xml", Kover(
		Covered("demo", "Sums.kt", " ---+++"),
		Covered("demo.app", "App.kt", " --"),
		Covered("demo.app", "Generated.kt", "-"),
	))
	want := map[string]result.Ratio{"core": {Covered: 2, Missed: 2}, "app": {Covered: 3, Missed: 6}}
	Equal(t, "own reports", linesByModule(c.JSON("merge").OK()), want)

	c.Write("build/reports/kover/report.xml", Kover(
		Covered("demo", "Sums.kt", " ++-+++"),
		Covered("demo.app", "App.kt", " +-"),
		Covered("demo.app", "Generated.kt", "+"),
	))
	want["app"] = result.Ratio{Covered: 5, Missed: 4}
	Equal(t, "with a merged report", linesByModule(c.JSON("merge").OK()), want)

	c.Write("grouped.xml", Kover(
		`<group name="app">`+Covered("demo", "Sums.kt", " +")+"</group>",
		`<group name="core">`+Covered("demo", "Sums.kt", " -")+"</group>",
	))
	want = map[string]result.Ratio{"app": {Covered: 1}, "core": {Missed: 1}}
	Equal(t, "groups", linesByModule(c.JSON("merge", "--coverage", "grouped.xml").OK()), want)
}

func TestAMergedReportsAuthorIsNotCreditedWithANamesake(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write("core/src/commonMain/kotlin/demo/More.kt", Source("demo", 3))
	c.Write(coverageFile, Kover(Covered("demo", "Sums.kt", " ++"), Covered("demo", "More.kt", " +")))
	c.Write("app/src/main/kotlin/Sums.kt", Source("demo", 9))
	merged := Kover(Covered("demo", "Sums.kt", " +++"), Covered("demo", "More.kt", " +"))
	c.Write("app/build/reports/kover/report.xml", merged)
	e := c.JSON("merge").OK()
	want := map[string]result.Ratio{"core": {Covered: 3}, "app": {Covered: 1, Missed: 2}}
	Equal(t, "lines", linesByModule(e), want)
	Equal(t, "warning", e.Warnings[0].Code, result.CoverageFilesJoined)
}

func TestBranchesAreABoundWhenReportsShareALine(t *testing.T) {
	t.Parallel()
	c := project(t)
	branches := func(taken int) string {
		line := fmt.Sprintf(`<line nr="2" ci="1" mb="%d" cb="%d"/>`, 4-taken, taken)
		return Kover(`<package name="demo"><sourcefile name="Sums.kt">` + line + `</sourcefile></package>`)
	}
	c.Write(coverageFile, branches(2))
	for takenInOther, want := range map[int]result.Branches{
		0: {Covered: 2, Missed: 2, Exact: true},
		1: {Covered: 2, Missed: 2},
		4: {Covered: 4, Exact: true},
	} {
		c.Write("core/build/reports/kover/reportJvm.xml", branches(takenInOther))
		Equal(t, "branches", *c.JSON("merge").Coverage.Branches, want)
	}
	c.Remove("core/build/reports/kover/reportJvm.xml")
	c.JSON("merge", "--min-branch-coverage", "50").OK()
	c.JSON("merge", "--min-branch-coverage", "51").Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
}

func TestChangedLines(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write("core/src/commonMain/kotlin/demo/Old.kt", Source("demo", 30))
	c.Commit()
	c.Git("checkout", "-q", "-b", "topic")
	c.JSON("merge", "--min-patch-coverage", "100").OK()

	c.Write(mainFile, Source("demo", 10))
	c.Git("mv", "core/src/commonMain/kotlin/demo/Old.kt", "core/src/commonMain/kotlin/demo/Moved é.kt")
	c.Write("core/src/iosMain/kotlin/demo/Sums.kt", Source("demo", 3))
	c.Write("core/src/jvmMain/kotlin/demo/Unknown.kt", Source("demo", 3))
	c.Append(testFile, "val more = 1\n")
	c.Commit()
	c.Write("core/src/commonMain/kotlin/demo/Uncommitted.kt", Source("demo", 2))
	c.Write(coverageFile, Kover(
		Covered("demo", "Sums.kt", " ++--- -+-"),
		Covered("demo", "Uncommitted.kt", " +"),
		Covered("demo", "Moved é.kt", " --"),
	))

	e := c.JSON("merge", "--min-patch-coverage", "40%").OK()
	Equal(t, "patch", *e.Coverage.Patch, result.Patch{
		CoveredLines: 2,
		MissedLines:  3,
		Uncovered: []result.Place{
			{File: mainFile, Line: 6, EndLine: 8},
			{File: mainFile, Line: 10, EndLine: 10},
		},
		UnknownFiles:    []string{"core/src/jvmMain/kotlin/demo/Unknown.kt"},
		UnmeasuredFiles: []string{"core/src/iosMain/kotlin/demo/Sums.kt"},
	})
	Equal(t, "warnings", clitest.Codes(e.Warnings), []result.Code{result.CoverageFileUnknown})
	c.JSON("merge", "--min-patch-coverage", "41").Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
	Equal(t, "against HEAD", c.JSON("merge", "--base", "HEAD").Coverage.Patch.Lines(), result.Ratio{Covered: 1})
	c.JSON("merge", "--base", "nowhere").Want(3, result.EnvironmentError, result.GitError)
	project(t).JSON("merge", "--min-patch-coverage", "1").Want(3, result.EnvironmentError, result.GitError)
}

func TestGates(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.JSON("merge", "--min-line-coverage", "50", "--min-missed-lines", "2").OK()
	c.JSON("merge", "--min-line-coverage", "50.001").Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
	c.JSON("merge", "--min-missed-lines", "1").Want(1, result.CoverageLow, result.CoverageThresholdExceeded)

	c.Write("app/build/reports/kover/report.xml", Kover(Covered("app", "App.kt", "++++++")))
	const config = `{"moduleGates": {"*": {"minLineCoverage": 60}}, "defaults": {"minLineCoverage": 80}}`
	c.Write(".kmp-test-runner.json", config)
	e := c.JSON("merge").Want(1, result.CoverageLow, result.ModuleCoverageThresholdExceeded)
	Equal(t, "errors", len(e.Errors), 1)
	Equal(t, "the module that misses the gate", e.Errors[0].Module, "core")

	c.Write(".kmp-test-runner.json", `{"moduleGates": {":cor": {"minLineCoverage": 1}}}`)
	c.JSON("merge").Want(3, result.Incomplete, result.CoverageDataUnavailable)
}

func TestHistoryKeepsTheDefaultBranchsFigures(t *testing.T) {
	t.Parallel()
	c := project(t).With("KMP_TEST_HISTORY=history")
	c.Write(junitFile, Suite(failing("old", "m", 3)))
	c.Commit()
	first := c.JSON("merge", "--max-coverage-drop", "0")
	if first.Failures()[0].New != nil || first.Coverage.Delta != nil {
		t.Error("a comparison was made without a baseline")
	}
	Equal(t, "warnings", clitest.Codes(first.Warnings), []result.Code{result.NoBaseline})

	c.Git("checkout", "-q", "-b", "topic")
	c.Write(junitFile, Suite(failing("old", "m", 3), failing("young", "m", 4)))
	c.Write(coverageFile, Kover(Covered("demo", "Sums.kt", " +---")))
	for range 2 { // a branch must not become the baseline
		e := c.JSON("merge", "--max-coverage-drop", "24.9")
		e.Want(1, result.TestsFailed, result.ModuleFailed, result.CoverageThresholdExceeded)
		Equal(t, "delta", *e.Coverage.Delta, -25)
		Equal(t, "the module's delta", *e.Coverage.Modules[0].Delta, -25)
		Equal(t, "the old failure is new", *e.Failures()[0].New, false)
		Equal(t, "the young failure is new", *e.Failures()[1].New, true)
	}
	c.JSON("merge", "--max-coverage-drop", "25").Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "git status", c.Git("status", "--porcelain"), "")
}

func TestAHistoryThatCannotBeUsedChangesNoVerdict(t *testing.T) {
	t.Parallel()
	const baseline = "history/shared/baseline.json"
	c := project(t).With("KMP_TEST_HISTORY=history")
	c.Write(baseline, fmt.Sprintf(`{"format": %d, "later": true}`, history.Format+1))
	Equal(t, "warnings", clitest.Codes(c.JSON("merge").OK().Warnings), []result.Code{result.HistoryUnusable})
	Contains(t, c.Read(baseline), "later")
	c.Write(baseline, `{"format": 1, "lin`)
	Equal(t, "warnings", clitest.Codes(c.JSON("merge").OK().Warnings), []result.Code{result.HistoryUnusable})
	Equal(t, "warnings after it was replaced", c.JSON("merge").OK().Warnings, nil)
}

func TestTheReportOfMissedLines(t *testing.T) {
	t.Parallel()
	c := folder(t, map[string]string{
		"a/build.gradle":                   "",
		"a/src/main/kotlin/demo/A.kt":      Source("demo", 9),
		"a/build/reports/kover/report.xml": Kover(Covered("demo", "A.kt", "+-- -+-")),
		"b/build.gradle":                   "",
		"b/src/main/kotlin/other/B.kt":     Source("other", 9),
		"b/build/reports/kover/report.xml": Kover(Covered("other", "B.kt", "+-")),
	})
	e := c.JSON("coverage", "--coverage-modules", ":a", "--min-missed-lines", "3")
	e.Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
	Equal(t, "lines", e.Coverage.Lines(), result.Ratio{Covered: 2, Missed: 4})
	report := c.Read(".kmp-test-runner/reports/coverage/latest.md")
	Contains(t, report, "- `a/src/main/kotlin/demo/A.kt`: 2-5, 7\n", "skipped_by_user")
	c.JSON("coverage", "--coverage-modules", "a,c").Want(2, result.ConfigError, result.InvalidFlagValue)
}

func TestCoverageTakesTheNewerOfTwoReports(t *testing.T) {
	t.Parallel()
	c := project(t)
	longAgo := time.Unix(1, 0)
	Must(t, os.Chtimes(c.Path(coverageFile), longAgo, longAgo))
	alone := c.JSON("coverage").OK()
	Equal(t, "warnings of the old one alone", clitest.Codes(alone.Warnings), []result.Code{result.CoverageStale})

	c.Write("build/reports/kover/report.xml", Kover(Covered("demo", "Sums.kt", " --")))
	both := c.JSON("coverage").OK()
	Equal(t, "lines", both.Coverage.Lines(), result.Ratio{Missed: 2})
	Equal(t, "warnings", both.Warnings, nil)
}
