// Package merge is the third step: it joins shard folders, or reports that are already on disk, into one result.
//
// A collector turns reports into a collect.Run: planned does for shard folders, and loose for reports on disk.
// Then tally adds up its tests, and covjoin its coverage. Last, learn picks from a planned run what the history keeps.
package merge

import (
	"slices"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect/loose"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect/planned"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/covjoin"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/learn"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/tally"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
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
	// CoverageOnly leaves the JUnit on disk alone. It is for a merge without a plan.
	CoverageOnly bool
	Measured     project.ModuleChoice
	// ListMissed asks for each module's missed lines.
	ListMissed   bool
	AllowSkipped []string
	// Quarantine holds the entries that have not expired.
	Quarantine judge.Quarantine
	// FlakeRates is keyed by history.FlakeKey.
	FlakeRates map[string]float64
	// Changes returns the difference from the base, or nil for no base. It is called only when there is coverage.
	Changes func() *Changes
	// AdviseOnAll asks what to test next in every file, and not only in the changed ones.
	AdviseOnAll bool
	// Dependents is keyed by module name.
	Dependents map[string]int
	// Commits counts recent commits by file. It is called only when there is something to rank.
	Commits  func() map[string]int
	Baseline *history.Baseline
	Redactor redact.Redactor
}

// Merged is what a merge knows beyond its result.
type Merged struct {
	// HistoryUpdate is empty without a plan.
	HistoryUpdate
	// Sources are the files of the modules that were measured whole.
	Sources []coverage.Source
	// Suites lists every test. It costs time, and so is only made when called.
	Suites func() []junit.Suite
	Shards []*shardfile.Shard
	// Folders are the shards' own, of every attempt, and Loose the reports that came without one.
	Folders, Loose []string
}

// HistoryUpdate is what this run adds to the history.
type HistoryUpdate struct {
	Timings history.Timings
	Results history.Results
}

// Merge adds what the reports say to a result. It applies no gate and picks no verdict.
func Merge(request Request, into *result.Result) Merged {
	go request.Workspace.Sources() // Git lists the sources while the reports are found.
	if request.Plan == nil {
		return mergeLoose(request, into)
	}
	return mergePlanned(request, into)
}

// FindShardFolders returns the folders anywhere below some others that hold a shard's manifest.
func FindShardFolders(dirs ...string) []string { return planned.FindFolders(dirs...) }

func mergeLoose(request Request, into *result.Result) Merged {
	onDisk := loose.Find(looseRequest(request))
	changes := startChanges(request, len(onDisk.Coverage) > 0)
	readReports(collect.Files{}, onDisk, into)

	merged, _ := addUp(onDisk.Collect(into), request, changes, into)
	merged.Loose = onDisk.Names()
	return merged
}

func mergePlanned(request Request, into *result.Result) Merged {
	shards := planned.Find(plannedRequest(request), into)
	onDisk := loose.FindNamed(looseRequest(request))
	changes := startChanges(request, shards.ExpectsCoverage() || len(shards.Coverage)+len(onDisk.Coverage) > 0)
	readReports(shards.Files, onDisk, into)

	merged, joined := addUp(shards.Collect(onDisk.AddTo, into), request, changes, into)
	if into.Benchmark != nil {
		shards.AddScores(into.Benchmark, into.Tasks, request.Baseline)
	}
	merged.Timings = learn.Timings(shards, into.Flaky)
	merged.Results = learn.Results(shards, joined)
	merged.Loose = onDisk.Names()
	for _, folder := range shards.Latest {
		merged.Shards = append(merged.Shards, folder.Shard)
	}
	for _, folder := range shards.Attempts {
		merged.Folders = append(merged.Folders, folder.Dir)
	}
	return merged
}

func plannedRequest(request Request) planned.Request {
	return planned.Request{
		Workspace:    request.Workspace,
		Plan:         request.Plan,
		Results:      request.Results,
		Replaced:     request.Replaced,
		Only:         request.Only,
		AllowSkipped: request.AllowSkipped,
		Quarantine:   request.Quarantine,
	}
}

func looseRequest(request Request) loose.Request {
	return loose.Request{
		Workspace:    request.Workspace,
		JUnit:        request.JUnit,
		Coverage:     request.Coverage,
		CoverageOnly: request.CoverageOnly,
		Quarantine:   request.Quarantine,
	}
}

// readReports parses the files of both collectors together, since the limits hold for their sum.
func readReports(fromShards collect.Files, onDisk *loose.Reports, into *result.Result) {
	into.Fail(fromShards.With(onDisk.Files).Parse())
	emptyGlobs := onDisk.Sift(fromShards.JUnit)
	into.Errors = slices.Concat(into.Errors, emptyGlobs, fromShards.With(onDisk.Files).Problems())
}

// addUp adds a run's tests and coverage to a result, whichever collector made the run.
func addUp(run collect.Run, request Request, changes <-chan *Changes, into *result.Result) (Merged, covjoin.Joined) {
	modules := run.Modules.Sorted()
	tally.Add(modules, tally.Options{
		Sources:    request.Workspace.Sources,
		Redactor:   request.Redactor,
		Quarantine: request.Quarantine,
		Baseline:   request.Baseline,
		FlakeRates: request.FlakeRates,
	}, into)
	into.Errors = append(into.Errors, run.BuildErrors...)
	if len(into.Errors) == 0 {
		into.Errors = run.Gaps
	}
	merged := Merged{Suites: sync.OnceValue(func() []junit.Suite { return tally.Suites(modules, request.Redactor) })}
	if request.Only != "" {
		return merged, covjoin.Joined{}
	}

	options := covjoin.Options{
		Workspace:  request.Workspace,
		Measured:   request.Measured,
		MayBeStale: request.CoverageOnly,
	}
	joined := covjoin.Join(run, options, into)
	joined.Summarise(request.ListMissed, into)
	changed := <-changes
	if changed != nil {
		joined.MeasurePatch(changed.all(), into)
	}
	merged.Sources = joined.Sources(changed.Ranges())
	into.Advice = advise(merged.Sources, request)
	return merged, joined
}
