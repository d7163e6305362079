package cli_test

import (
	"fmt"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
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
	c := project(t)
	c.Write("downloads/shard-2/"+coverageFile, Kover(Covered("demo", "Sums.kt", " --++")))
	Equal(t, "two shards", linesByModule(c.JSON("merge").OK()), map[string]result.Ratio{"core": {Covered: 4}})
}

func TestNamesakesInTwoModulesStayApart(t *testing.T) {
	c := project(t)
	c.Write("app/src/main/kotlin/Sums.kt", Source("demo", 9))
	c.Write("app/src/main/kotlin/App.kt", Source("demo.app", 9))
	c.Write(
		"app/build/reports/jacoco/test/jacocoTestReport.xml",
		Kover(
			Covered("demo", "Sums.kt", " ---+++"),
			Covered("demo.app", "App.kt", " --"),
			Covered("demo.app", "Generated.kt", "-"),
		),
	)
	apart := map[string]result.Ratio{"core": {Covered: 2, Missed: 2}, "app": {Covered: 3, Missed: 6}}
	Equal(t, "own reports", linesByModule(c.JSON("merge").OK()), apart)

	c.Write(
		"build/reports/kover/report.xml",
		Kover(
			Covered("demo", "Sums.kt", " ++-+++"),
			Covered("demo.app", "App.kt", " +-"),
			Covered("demo.app", "Generated.kt", "+"),
		),
	)
	apart["app"] = result.Ratio{Covered: 5, Missed: 4}
	Equal(t, "with a merged report", linesByModule(c.JSON("merge").OK()), apart)

	c.Write(
		"grouped.xml",
		Kover(
			`<group name="app">`,
			Covered("demo", "Sums.kt", " +"),
			`</group><group name="core">`,
			Covered("demo", "Sums.kt", " -"),
			"</group>",
		),
	)
	Equal(
		t,
		"groups",
		linesByModule(c.JSON("merge", "--coverage", "grouped.xml").OK()),
		map[string]result.Ratio{"app": {Covered: 1}, "core": {Missed: 1}},
	)
}

func TestAMergedReportsAuthorIsNotCreditedWithANamesake(t *testing.T) {
	c := project(t)
	c.Write("core/src/commonMain/kotlin/demo/More.kt", Source("demo", 3))
	c.Write(coverageFile, Kover(Covered("demo", "Sums.kt", " ++"), Covered("demo", "More.kt", " +")))
	c.Write("app/src/main/kotlin/Sums.kt", Source("demo", 9))
	c.Write(
		"app/build/reports/kover/report.xml",
		Kover(Covered("demo", "Sums.kt", " +++"), Covered("demo", "More.kt", " +")),
	)
	e := c.JSON("merge").OK()
	Equal(
		t,
		"lines and warning",
		[]any{linesByModule(e), e.Warnings[0].Code},
		[]any{
			map[string]result.Ratio{"core": {Covered: 3}, "app": {Covered: 1, Missed: 2}},
			result.CoverageFilesJoined,
		},
	)
}

func TestBranchesAreABoundWhenReportsShareALine(t *testing.T) {
	c := project(t)
	branches := func(taken int) string {
		return Kover(
			fmt.Sprintf(
				`<package name="demo"><sourcefile name="Sums.kt"><line nr="2" ci="1" mb="%d" cb="%d"/></sourcefile></package>`,
				4-taken,
				taken,
			),
		)
	}
	c.Write(coverageFile, branches(2))
	for other, want := range map[int]result.Branches{0: {Covered: 2, Missed: 2, Exact: true}, 1: {Covered: 2, Missed: 2}, 4: {Covered: 4, Exact: true}} {
		c.Write("core/build/reports/kover/reportJvm.xml", branches(other))
		Equal(t, "branches", *c.JSON("merge").Coverage.Branches, want)
	}
	c.Remove("core/build/reports/kover/reportJvm.xml")
	c.JSON("merge", "--min-branch-coverage", "50").OK()
	c.JSON("merge", "--min-branch-coverage", "51").Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
}

func TestChangedLines(t *testing.T) {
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
	c.Write(
		coverageFile,
		Kover(
			Covered("demo", "Sums.kt", " ++--- -+-"),
			Covered("demo", "Uncommitted.kt", " +"),
			Covered("demo", "Moved é.kt", " --"),
		),
	)

	e := c.JSON("merge", "--min-patch-coverage", "40%").OK()
	Equal(t, "patch", *e.Coverage.Patch, result.Patch{
		CoveredLines: 2,
		MissedLines:  3,
		Uncovered:    []result.Place{{File: mainFile, Line: 6, EndLine: 8}, {File: mainFile, Line: 10, EndLine: 10}},
		UnknownFiles: []string{
			"core/src/jvmMain/kotlin/demo/Unknown.kt",
		},
		UnmeasuredFiles: []string{"core/src/iosMain/kotlin/demo/Sums.kt"},
	})
	Equal(t, "warnings", clitest.Codes(e.Warnings), []result.Code{result.CoverageFileUnknown})
	c.JSON("merge", "--min-patch-coverage", "41").Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
	Equal(t, "against HEAD", c.JSON("merge", "--base", "HEAD").Coverage.Patch.Lines(), result.Ratio{Covered: 1})
	c.JSON("merge", "--base", "nowhere").Want(3, result.EnvironmentError, result.GitError)
	project(t).JSON("merge", "--min-patch-coverage", "1").Want(3, result.EnvironmentError, result.GitError)
}

func TestGates(t *testing.T) {
	c := project(t)
	c.JSON("merge", "--min-line-coverage", "50", "--min-missed-lines", "2").OK()
	c.JSON("merge", "--min-line-coverage", "50.001").Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
	c.JSON("merge", "--min-missed-lines", "1").Want(1, result.CoverageLow, result.CoverageThresholdExceeded)

	c.Write("app/build/reports/kover/report.xml", Kover(Covered("app", "App.kt", "++++++")))
	c.Write(
		".kmp-test-runner.json",
		`{"moduleGates": {"*": {"minLineCoverage": 60}}, "defaults": {"minLineCoverage": 80}}`,
	)
	e := c.JSON("merge").Want(1, result.CoverageLow, result.ModuleCoverageThresholdExceeded)
	Equal(t, "the modules that miss it", []any{len(e.Errors), e.Errors[0].Module}, []any{1, "core"})
	c.Write(".kmp-test-runner.json", `{"moduleGates": {":cor": {"minLineCoverage": 1}}}`)
	c.JSON("merge").Want(3, result.Incomplete, result.CoverageDataUnavailable)
}

func TestHistoryKeepsTheDefaultBranchsFigures(t *testing.T) {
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
		e := c.JSON("merge", "--max-coverage-drop", "24.9").
			Want(1, result.TestsFailed, result.ModuleFailed, result.CoverageThresholdExceeded)
		Equal(t, "deltas", [2]float64{*e.Coverage.Delta, *e.Coverage.Modules[0].Delta}, [2]float64{-25, -25})
		Equal(t, "new", [2]bool{*e.Failures()[0].New, *e.Failures()[1].New}, [2]bool{false, true})
	}
	c.JSON("merge", "--max-coverage-drop", "25").Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "git status", c.Git("status", "--porcelain"), "")
}

func TestAHistoryThatCannotBeUsedChangesNoVerdict(t *testing.T) {
	const baseline = "history/shared/baseline.json"
	c := project(t).With("KMP_TEST_HISTORY=history")
	c.Write(baseline, `{"format": 2, "later": true}`)
	Equal(t, "warnings", clitest.Codes(c.JSON("merge").OK().Warnings), []result.Code{result.HistoryUnusable})
	Contains(t, c.Read(baseline), "later")
	c.Write(baseline, `{"format": 1, "lin`)
	Equal(t, "warnings", clitest.Codes(c.JSON("merge").OK().Warnings), []result.Code{result.HistoryUnusable})
	Equal(t, "warnings after it was replaced", c.JSON("merge").OK().Warnings, nil)
}
