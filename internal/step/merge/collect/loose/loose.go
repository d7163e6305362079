// Package loose collects the reports that no shard brings: those that globs name, and those in Gradle's usual folders.
// Only their paths and the repository's files can tell which module and which task wrote them.
package loose

import (
	"os"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Request says which reports to collect.
type Request struct {
	Workspace *workspace.Workspace
	// JUnit and Coverage are globs of reports.
	JUnit, Coverage []string
	// CoverageOnly leaves the JUnit reports in the usual folders alone.
	CoverageOnly bool
	Quarantine   judge.Quarantine
}

// Reports are the files that were found. Parse them and call Sift before anything else.
type Reports struct {
	collect.Files
	request Request
	// junitGlobs and coverageGlobs are what the request's globs match.
	junitGlobs, coverageGlobs selections
}

// FindNamed finds the reports that the request's globs match.
func FindNamed(request Request) *Reports {
	w := request.Workspace
	r := &Reports{
		request:       request,
		junitGlobs:    selectFiles(w, request.JUnit, "--junit", result.NoTestReports),
		coverageGlobs: selectFiles(w, request.Coverage, "--coverage", result.CoverageDataUnavailable),
	}
	r.addJUnit(r.junitGlobs.files())
	r.addCoverage(r.coverageGlobs.files())
	return r
}

// Find is FindNamed, with Gradle's usual folders standing in for an empty list of globs.
func Find(request Request) *Reports {
	r := FindNamed(request)
	w := request.Workspace
	dirs := sync.OnceValue(func() []string { return buildDirs(w) })
	if len(request.JUnit) == 0 && !request.CoverageOnly {
		r.addJUnit(xmlBelow(w, dirs(), "test-results", "outputs/androidTest-results"))
	}
	if len(request.Coverage) == 0 {
		r.addCoverage(xmlBelow(w, dirs(), "reports/kover", "reports/jacoco", "reports/coverage"))
	}
	return r
}

func (r *Reports) addJUnit(names []string) {
	for _, name := range names {
		r.JUnit = append(r.JUnit, &collect.JUnitFile{File: r.file(name)})
	}
}

func (r *Reports) addCoverage(names []string) {
	for _, name := range names {
		r.Coverage = append(r.Coverage, &collect.CoverageFile{File: r.file(name), BuildPath: name})
	}
}

func (r *Reports) file(name string) collect.File {
	open := func() (*os.File, error) { return collect.OpenNonBlocking(r.request.Workspace.Abs(name)) }
	return collect.File{Name: name, Open: open}
}

// Names lists the files that count as reports.
func (r *Reports) Names() []string {
	var names []string
	for _, file := range r.JUnit {
		names = append(names, file.Name)
	}
	for _, file := range r.ReadableCoverage() {
		names = append(names, file.Name)
	}
	return names
}

// Collect makes a run of these reports alone.
func (r *Reports) Collect(into *result.Result) collect.Run {
	run := collect.Run{Layout: folderLayout{r.request.Workspace}, Modules: collect.Modules{}}
	r.AddTo(&run)
	tests := run.Modules.Tests()
	if tests.Total > tests.Skipped || len(into.Errors) > 0 {
		return run
	}

	// A run in which no test executed is green only if coverage is all that the user is after.
	request := r.request
	hasCoverage := len(run.Coverage) > 0
	var gap error
	switch {
	case request.CoverageOnly && !hasCoverage:
		gap = result.Errorf(result.CoverageDataUnavailable,
			"No Kover or JaCoCo report was found under %s. Run kmp-test parallel first.", request.Workspace.Dir)
	case request.CoverageOnly:
	case tests.Skipped > 0:
		gap = collect.AllSkipped(result.NoTestReports, tests)
	case len(request.JUnit) == 0 && len(request.Coverage) > 0 && hasCoverage:
		into.Warn(result.NoTestReports, "No JUnit report was found, so this result is about coverage only.")
	default:
		gap = result.Errorf(result.NoTestReports, "No JUnit report with a test was found under %s. "+
			"Run the tests first, or name their reports with --junit.", request.Workspace.Dir)
	}
	run.Gaps = result.Problems(gap)
	return run
}

// AddTo adds the reports' legs and coverage to a run.
func (r *Reports) AddTo(run *collect.Run) {
	w := r.request.Workspace
	for _, found := range groupIntoLegs(w, run.Layout, r.JUnit) {
		run.Modules.Add(found.module)
		if leg := found.judge(r.request.Quarantine); leg.Status != result.LegSkipped {
			run.Modules.AddLeg(found.module, leg)
		}
	}
	for _, report := range r.ReadableCoverage() {
		report.Writer = run.Layout.InFolder(moduleDir(w, report.Name, report.Module))
		run.Coverage = append(run.Coverage, report)
	}
}
