// Package merge is the third step: it joins shard folders, or reports that are already on disk, into one result.
package merge

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
	"github.com/kmp-test-action/kmp-test-action/internal/view/report"
)

// Request is what to merge.
type Request struct {
	Workspace *workspace.Workspace
	// Plan is nil for reports that are already on disk.
	Plan *planfile.Plan
	// Results are searched for the plan's shard folders.
	Results []string
	// Replaced are the folders of a run whose plan turned out to be stale. They count as earlier attempts.
	Replaced []string
	// Only narrows the merge to the tests of one shard.
	Only string
	// JUnit and Coverage are globs of reports. Without a plan, Gradle's usual folders stand in for an empty list.
	JUnit, Coverage []string
	// CoverageOnly leaves the JUnit on disk alone.
	CoverageOnly bool
	Measured     project.ModuleChoice
	// ListMissed asks for each module's missed lines.
	ListMissed   bool
	AllowSkipped []string
	// Quarantine holds the entries that have not expired.
	Quarantine judge.Quarantine
	// FlakeRates is keyed by history.FlakeKey.
	FlakeRates map[string]float64
	// Changes returns the difference from the base. It is called only when there is coverage, and returns nil for no base.
	Changes func() *Changes
	// AdviseOnAll asks what to test next in every file, and not only in the changed ones.
	AdviseOnAll bool
	// Dependents is keyed by module name. Commits counts recent commits by file, and is called only when there is something to rank.
	Dependents map[string]int
	Commits    func() map[string]int
	Baseline   *history.Baseline
	Redactor   redact.Redactor
}

// Merged is what a merge knows beyond its result.
type Merged struct {
	Lessons
	// Sources are the files of the modules that were measured whole.
	Sources []coverage.Source
	// Suites lists every test. It costs time, and so is only made when called.
	Suites func() []report.Suite
	Shards []*shardfile.Shard
	// Folders are the shards' own, of every attempt, and Loose the reports that came without one.
	Folders, Loose []string
}

// Lessons is what a later run can learn from this one.
type Lessons struct {
	Timings history.Timings
	Results history.Results
}

// module is a Gradle project, or without a plan, a folder that has reports.
type module struct {
	planfile.Module
	legs []*leg
	// hidden holds the legs that had no test and were not to have one.
	hidden []*leg
	// files is keyed by path, or by nameOf for a file that the repository does not have.
	files map[string]coverage.Lines
	// reported is set when some coverage report speaks for the module.
	reported bool
	expected *planfile.ModuleCoverage
	status   result.CoverageStatus
}

type merger struct {
	Request
	result  *result.Result
	modules map[string]*module
	// shards holds the latest attempt of each, and attempts all.
	shards, attempts []*shardFolder
	junit            []*junitFile
	reports          []*coverageFile
	// selectedJUnit and selectedCoverage are what the request's globs match.
	selectedJUnit, selectedCoverage selections
	// sourceDirs holds the plan's folders of production code.
	sourceDirs map[string]sourceDir
	// separated holds the files whose lines were taken out of a merged report's joint entry.
	separated sets.Set
}

// Merge adds what the reports say to a result. It applies no gate and picks no verdict.
func Merge(request Request, into *result.Result) Merged {
	m := &merger{Request: request, result: into, modules: map[string]*module{}}
	go m.Workspace.Sources() // git lists the sources while the reports are found
	if m.Plan != nil {
		m.gatherShards()
	}
	m.gatherLoose()

	changes := make(chan *Changes, 1)
	if len(m.reports) > 0 || m.Plan != nil && m.Only == "" && len(m.Plan.Coverage.Modules) > 0 {
		go func() { changes <- m.Changes() }()
	} else {
		changes <- nil
	}
	m.parseAll()
	m.groupLoose()
	m.judgeTests()
	m.reportCompileFailures()
	m.requireCause()
	m.requireChosenClasses()
	m.requireTests()
	merged := Merged{Suites: sync.OnceValue(m.suites), Shards: m.timeline()}
	merged.Folders, merged.Loose = m.inputs()
	if m.Only == "" {
		changed := <-changes
		m.joinCoverage(changed)
		merged.Sources = m.sources(changed)
		m.advise(merged.Sources)
	}
	if m.Plan != nil {
		merged.Lessons = m.lessons()
	}
	return merged
}

func (m *merger) fail(problem *result.Problem) { m.result.Errors = append(m.result.Errors, *problem) }

// moduleAt returns the module with this Gradle path, and makes it on first use.
func (m *merger) moduleAt(path, dir string) *module {
	if m.modules[path] == nil {
		m.modules[path] = &module{Module: planfile.Module{Path: path, Dir: dir}, files: map[string]coverage.Lines{}}
	}
	return m.modules[path]
}

func (m *merger) sortedModules() []*module {
	return slices.SortedFunc(maps.Values(m.modules), func(a, b *module) int { return cmp.Compare(a.Path, b.Path) })
}

func (mod *module) name() string { return project.Name(mod.Path) }
