// Package planfile owns plan.json, which the plan step hands to the shards and the merge.
package planfile

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/blob"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

// Format is the version of the file's layout.
const Format = 2

// Name is the file's name.
const Name = "plan.json"

// NoShard is the id of the one matrix entry of a plan without shards, since GitHub rejects an empty matrix.
const NoShard = "none"

// Plan says what must run, where, and why the rest does not. Paths are relative to the repository root.
type Plan struct {
	Format int `json:"format"`
	// ID is a hash of everything else. It holds no time or attempt, so that a re-run shard still belongs.
	ID string `json:"id"`
	Sources
	// Host is the machine that made the plan, and Build is Gradle as it was there.
	Host    project.Host  `json:"host,omitempty"`
	Build   project.Build `json:"build"`
	Modules []Module      `json:"modules"`
	// Legs are those that must have a result, the reused among them.
	Legs    []Leg         `json:"legs"`
	Shards  []Shard       `json:"shards"`
	Skipped []result.Skip `json:"skipped"`
	// Seen lists the legs that the plan knew to have tests, and Exclude the globs that the user left out.
	// A shard checks its own build against both.
	Seen    []string `json:"seen"`
	Exclude []string `json:"exclude,omitempty"`
	// ExtraTasks are the names that the model was asked to add as legs.
	ExtraTasks []string `json:"extra_tasks,omitempty"`
	// Gates hold for the merge, unless it is given its own.
	Gates gate.Gates `json:"gates,omitzero"`
	// AllowSkipped holds globs of the legs that the build may skip.
	AllowSkipped []string  `json:"allow_skipped,omitempty"`
	Execution    Execution `json:"execution"`
	Extent
	// Reuse is set when earlier results may stand in for legs.
	Reuse bool `json:"reuse,omitempty"`
	// Dependents counts the modules that need each, by name.
	Dependents map[string]int `json:"dependents,omitempty"`
	// Graph holds what the shards' tasks need.
	Graph    project.Graph `json:"graph"`
	Coverage Coverage      `json:"coverage"`
	// Inputs is set when results may be remembered.
	Inputs   *Inputs          `json:"inputs,omitempty"`
	Estimate result.Cost      `json:"estimate"`
	OneJob   *result.Cost     `json:"one_job,omitempty"`
	Note     string           `json:"note,omitempty"`
	Warnings []result.Problem `json:"warnings,omitempty"`
	// Errors are set when planning failed, so that the merge can publish why.
	Errors []result.Problem `json:"errors,omitempty"`
}

// Module is a Gradle project.
type Module struct {
	Path           string   `json:"path"`
	Dir            string   `json:"dir"`
	Type           string   `json:"type"`
	CoveragePlugin string   `json:"coverage_plugin,omitempty"`
	TestBuildType  string   `json:"test_build_type,omitempty"`
	Flavors        []string `json:"flavors,omitempty"`
	// MainSources are the folders of its production code for the JVM,
	// and OtherSources those of its other production code.
	MainSources  []string `json:"main_sources,omitempty"`
	OtherSources []string `json:"other_sources,omitempty"`
	// Shape is a digest of its dependencies and source folders. It is set when legs were left out on their account.
	Shape string `json:"shape,omitempty"`
}

// Leg is a planned test task.
type Leg struct {
	project.Leg
	Device  project.Device `json:"device,omitempty"`
	Sources []string       `json:"sources,omitempty"`
	// Tests are those that were chosen. With none, all run.
	Tests []Test `json:"tests,omitempty"`
	// MayBeEmpty is set when all its sources are generated, so that only running it can tell whether it has tests.
	MayBeEmpty bool `json:"may_be_empty,omitempty"`
	// CompileOnly is set on a leg that seems to have no test, and runs so that its module is compiled.
	CompileOnly bool   `json:"compile_only,omitempty"`
	Why         string `json:"why"`
	Fingerprint string `json:"fingerprint,omitempty"`
	// Reused is the earlier green result that stands in for running it.
	Reused *result.Tests `json:"reused,omitempty"`
}

// Test is a method of a class, by the JVM's name for that, or with no method, the whole class.
type Test struct {
	Class  string `json:"class"`
	Method string `json:"method,omitempty"`
	// Unsure is set for one that is taken only in case, and so need not report.
	Unsure bool `json:"unsure,omitempty"`
}

// LegID tells apart the runs of one task on several devices.
func LegID(task string, device project.Device) string {
	if device == project.NoDevice || device == project.ManagedDevice {
		return task
	}
	return task + "@" + string(device)
}

// ID is unique within a plan.
func (l Leg) ID() string { return LegID(l.Task, l.Device) }

// TasksOf lists the task of each leg.
func TasksOf(legs []Leg) []string {
	tasks := make([]string, len(legs))
	for i, leg := range legs {
		tasks[i] = leg.Task
	}
	return tasks
}

// Execution is how legs are run. The plan's holds for each shard that is not given its own.
type Execution struct {
	Retries int  `json:"retries,omitempty"`
	Rerun   bool `json:"rerun,omitempty"`
	// OnFailure is continue, fail-fast, or "" for the first.
	OnFailure string `json:"on_failure,omitempty"`
	// RetryOnDevices gives Android device legs at least one retry, and ClearData clears the app's data before each.
	RetryOnDevices bool `json:"retry_on_devices,omitempty"`
	ClearData      bool `json:"clear_data,omitempty"`
	StallSeconds   int  `json:"stall_seconds,omitempty"`
	// Serial is the attached device's, or auto for the only one.
	Serial      string   `json:"serial,omitempty"`
	SystemImage string   `json:"system_image,omitempty"`
	Simulators  []string `json:"simulators,omitempty"`
	Attach      []string `json:"attach,omitempty"`
}

// FailFast reports whether no leg starts after a failure.
func (e Execution) FailFast() bool { return e.OnFailure == "fail-fast" }

// Or fills what is not set from other.
func (e Execution) Or(other Execution) Execution {
	list := func(own, others []string) []string {
		if len(own) > 0 {
			return own
		}
		return others
	}
	return Execution{
		OnFailure:      cmp.Or(e.OnFailure, other.OnFailure),
		Rerun:          e.Rerun || other.Rerun,
		Retries:        cmp.Or(e.Retries, other.Retries),
		RetryOnDevices: e.RetryOnDevices || other.RetryOnDevices,
		ClearData:      e.ClearData || other.ClearData,
		StallSeconds:   cmp.Or(e.StallSeconds, other.StallSeconds),
		Serial:         cmp.Or(e.Serial, other.Serial),
		SystemImage:    cmp.Or(e.SystemImage, other.SystemImage),
		Simulators:     list(e.Simulators, other.Simulators),
		Attach:         list(e.Attach, other.Attach),
	}
}

// Shard is one runner's work.
type Shard struct {
	ID     string       `json:"id"`
	Host   project.Host `json:"host"`
	Runner string       `json:"runner"`
	Tasks  []string     `json:"tasks"`
	// Device is that of all the shard's legs.
	Device project.Device `json:"device,omitempty"`
	// Slices has an entry for each task of which the shard runs only some classes.
	Slices map[string]*Slice `json:"slices,omitempty"`
	// Reports maps each coverage report that the shard writes to the modules whose classes it has compiled.
	Reports map[string][]string `json:"reports,omitempty"`
	// Exclude lists the tasks that the reports would otherwise pull in from other shards.
	Exclude    []string `json:"exclude,omitempty"`
	EstimateMS int64    `json:"estimate_ms"`
	GradleMS   int64    `json:"gradle_estimate_ms"`
}

// Slice is some outermost classes, or with Rest, all but those.
// On a device it is share Index of Count, which the test runner picks.
type Slice struct {
	Index   int      `json:"index,omitempty"`
	Count   int      `json:"count,omitempty"`
	Classes []string `json:"classes"`
	Rest    bool     `json:"rest"`
}

// Inputs lets a shard confirm that it sees the files that the fingerprints were made from.
type Inputs struct {
	Digest   string   `json:"digest"`
	LeaveOut []string `json:"leave_out"`
	// Setup is a digest of the init scripts and of these Variables.
	Setup     string   `json:"setup,omitempty"`
	Variables []string `json:"variables,omitempty"`
}

// Coverage says how each module's coverage comes about.
type Coverage struct {
	Reports []Report         `json:"reports,omitempty"`
	Modules []ModuleCoverage `json:"modules,omitempty"`
	// Unmeasured lists the modules whose coverage the user does not count.
	Unmeasured []string `json:"unmeasured,omitempty"`
	// Data maps each execution data file of the build to its leg.
	Data map[string]string `json:"data,omitempty"`
	// CarriedData holds those files of the legs that do not run, and count towards a module that is measured.
	CarriedData map[string]blob.Blob `json:"carried_data_files,omitempty"`
}

// Report is a coverage report task.
type Report struct {
	project.CoverageReport
	Inputs  []string `json:"inputs"`
	Modules []string `json:"modules"`
	// TieBreak is set on a module's own report that only tells apart files which a merged report joins.
	TieBreak bool `json:"tie_break,omitempty"`
}

// ModuleCoverage is what the plan expects of one module's coverage.
type ModuleCoverage struct {
	Module string                `json:"module"`
	Expect result.CoverageStatus `json:"expect"`
	// Feeders are the legs that run and can execute the module's code.
	Feeders     []string `json:"feeders,omitempty"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	// Carried holds the lines that an earlier run measured.
	Carried blob.Blob `json:"carried_file,omitzero"`
}

// Seal sets the format and the id.
func (p *Plan) Seal() {
	p.Format = Format
	p.ID = ""
	p.ID = store.Hash(p)
}

// Read reads a plan, and refuses one that was changed since it was sealed.
func Read(path string) (*Plan, error) {
	var plan Plan
	err := store.ReadJSON(path, Format, &plan)
	var coded *result.Problem
	switch {
	case errors.As(err, &coded):
		return nil, err
	case errors.Is(err, os.ErrNotExist):
		return nil, result.Errorf(
			result.PlanMissing,
			"There is no plan at %s. Check that the plan job ran, and that every job has the same name input.",
			path,
		)
	case err != nil:
		return nil, result.Errorf(result.PlanMissing, "The plan cannot be read: %v. Run the plan step again.", err)
	}
	unsealed := plan
	unsealed.ID = ""
	if store.Hash(&unsealed) != plan.ID {
		return nil, result.Errorf(
			result.PlanMismatch,
			"%s was edited, or written by another release. Run the plan step again.",
			path,
		)
	}
	plan.Coverage.findData(path)
	return &plan, nil
}

// Shard finds a shard by its id, or returns nil.
func (p *Plan) Shard(id string) *Shard {
	if i := slices.IndexFunc(p.Shards, func(shard Shard) bool { return shard.ID == id }); i >= 0 {
		return &p.Shards[i]
	}
	return nil
}

// Ledger lists the legs of one shard that must be accounted for, or with "", all.
func (p *Plan) Ledger(shardID string) *result.Ledger {
	var legs []string
	shard := p.Shard(shardID)
	for _, leg := range p.Legs {
		if shard == nil || leg.Device == shard.Device && slices.Contains(shard.Tasks, leg.Task) {
			legs = append(legs, leg.ID())
		}
	}
	return result.NewLedger(p.Sources.ID(), legs)
}

// UnrunFinalizers lists the tasks that follow a leg in the build, that a shard was to run and has not.
func (p *Plan) UnrunFinalizers(shard *Shard, leg string, ran func(task string) bool) []string {
	var unrun []string
	graph := p.Graph
	for queue := slices.Clone(graph[leg].Finalizers); len(queue) > 0; queue = queue[1:] {
		// What follows a task that is left out does not run either.
		task := queue[0]
		if slices.Contains(shard.Exclude, task) || slices.Contains(unrun, task) {
			continue
		}
		if !ran(task) {
			unrun = append(unrun, task)
		}
		queue = append(queue, graph[task].Finalizers...)
	}
	return unrun
}

// ModuleHolding returns the path of the innermost module whose folder holds a file, or "".
func (p *Plan) ModuleHolding(file string) string {
	path, depth := "", -1
	for _, module := range p.Modules {
		if repopath.Within(file, module.Dir) && len(module.Dir) > depth {
			path, depth = module.Path, len(module.Dir)
		}
	}
	return path
}

// Matrix is the plan as a workflow's strategy.matrix.
func (p *Plan) Matrix(idleRunner string) matrix.GitHubMatrix {
	var entries []matrix.GitHubEntry
	for _, shard := range p.Shards {
		entries = append(entries, matrix.GitHubEntry{ID: shard.ID, Runner: shard.Runner})
	}
	if entries == nil {
		entries = []matrix.GitHubEntry{{ID: NoShard, Runner: idleRunner}}
	}
	return matrix.GitHubMatrix{Include: entries}
}

// Summary is the plan as the envelope shows it.
func (p *Plan) Summary() *result.Plan {
	summary := &result.Plan{
		ID:       p.ID,
		Shards:   []result.PlanShard{},
		Estimate: p.Estimate,
		OneJob:   p.OneJob,
		Note:     p.Note,
	}
	compileOnly := sets.Set{}
	for _, leg := range p.Legs {
		compileOnly[leg.Task] = leg.CompileOnly
	}
	for _, s := range p.Shards {
		shown := result.PlanShard{
			ID:         s.ID,
			Runner:     s.Runner,
			Device:     string(s.Device),
			Tasks:      []string{},
			EstimateMS: s.EstimateMS,
			GradleMS:   s.GradleMS,
		}
		for _, task := range s.Tasks {
			if compileOnly[task] {
				shown.Compiles = append(shown.Compiles, task)
			} else {
				shown.Tasks = append(shown.Tasks, task)
			}
		}
		summary.Shards = append(summary.Shards, shown)
	}
	for _, leg := range p.Legs {
		if leg.CompileOnly {
			continue
		}
		i := slices.IndexFunc(
			summary.Selected,
			func(selected result.Selected) bool { return selected.Reason == leg.Why },
		)
		if i < 0 {
			i = len(summary.Selected)
			summary.Selected = append(summary.Selected, result.Selected{Reason: leg.Why})
		}
		summary.Selected[i].Tasks = append(summary.Selected[i].Tasks, leg.ID())
	}
	return summary
}
