// Package plan is the first step: from the model to the legs that must run, and their shards.
package plan

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Request is what to plan.
type Request struct {
	Workspace *workspace.Workspace
	Model     *project.Model
	Sources   planfile.Sources

	// Local plans one shard for the model's own host, and leaves out what that host cannot run.
	Local bool
	// Types are the kinds of leg that the user asked for, and DefaultTypes apply without any.
	Types, DefaultTypes          []string
	ExcludeTasks, AllowSkipped   []string
	ModuleFilter, ExcludeModules []string
	// SkipByType holds the modules whose legs of a test type are left out.
	SkipByType map[string][]string
	Tests      TestChoice
	// Benchmarks is nil when tests are to run.
	Benchmarks *BenchmarkChoice
	// Gates say which modules' coverage must be known.
	Gates gate.Gates
	// NeedsReports is set when a gate can get its coverage from this plan alone.
	NeedsReports bool
	// AllowUnchecked holds globs of the check tasks that the user knows not to run.
	AllowUnchecked []string
	Measured       project.ModuleChoice
	// ExtraTasks are the names that the model was asked to add as legs.
	ExtraTasks []string
	// Variant is auto, all, a build type or a whole variant.
	Variant, Flavor string
	APILevels       []project.APILevel
	// DeviceTasks chooses device tasks by glob, in place of the connected ones.
	DeviceTasks []string
	Execution   planfile.Execution
	// CoverageTool is auto, kover, jacoco or none.
	CoverageTool string

	// Shards is 0 for auto.
	Shards, MaxShards int
	Runners           map[project.Host]string

	// Change is nil when everything is to run.
	Change *Change
	Ignore []string
	Reuse  bool

	History *history.Store
	// Version is this tool's, since another may judge a result differently.
	Version      string
	Surroundings Surroundings
	// OwnPaths are this command's outputs, which are no input of any test.
	OwnPaths []string
}

// Surroundings digests what results depend on besides the repository's files.
type Surroundings interface {
	Surroundings(*project.Model) string
	Variables(names []string) string
	Setup(build project.Build, names []string) string
}

// Change is the difference from the base.
type Change struct {
	Base  string
	Files []string
	// OldTexts holds the base's text of each changed script and version catalog that the base has.
	OldTexts map[string]string
}

type planner struct {
	Request
	plan *planfile.Plan
	// impact walks the sources, so it is made only for a change or a history.
	impact func() *impact.Map
	// suite is the legs that a full run would execute.
	suite []planfile.Leg
	// legTasks holds the task of every leg of the model.
	legTasks sets.Set
	// affected is nil when everything runs.
	affected *impact.Affected
	// fingerprints is nil without a history.
	fingerprints *impact.Fingerprints
	results      []history.Results
	variants     sets.Set
	modules      moduleChoices
	measured     []measuredModule
	// edgesKnown is false when a test may need a task to which the graph has no edge.
	edgesKnown  func() bool
	hasBaseline func() bool
	// unchosen holds the legs that have none of the chosen tests.
	unchosen sets.Set

	sizes map[string]int64
}

// Make plans a run. It returns the plan also with an error, with what was known by then.
func Make(request Request) (*planfile.Plan, error) {
	p := &planner{Request: request, sizes: map[string]int64{}, unchosen: sets.Set{}, plan: &planfile.Plan{
		Sources:      request.Sources,
		Host:         request.Model.Host,
		Gates:        request.Gates,
		ExtraTasks:   request.ExtraTasks,
		Build:        request.Model.Build,
		Exclude:      request.ExcludeTasks,
		AllowSkipped: request.AllowSkipped,
		Execution:    request.Execution,
		Extent:       planfile.Extent{Benchmarks: request.Benchmarks != nil},
		Reuse:        request.Reuse,
		Dependents:   request.Model.Dependents(),
	}}
	p.impact = sync.OnceValue(func() *impact.Map { return impact.New(p.Model, p.Ignore, p.Workspace) })
	p.legTasks = sets.Of(p.Model.LegTasks()...)
	p.edgesKnown = sync.OnceValue(func() bool { return len(p.Model.HiddenTasks()) == 0 })
	p.hasBaseline = sync.OnceValue(func() bool {
		baseline := p.History.Baseline()
		return baseline != nil && len(baseline.Lines) > 0
	})
	p.describeModules()
	if err := p.preflight(); err != nil {
		return p.plan, err
	}
	p.warnOfObstacles()
	p.warnOfChecks()
	p.findAffected()
	p.fingerprint()
	p.measured = p.findMeasuredModules()
	running := p.narrow()
	if err := p.shard(running); err != nil {
		return p.plan, err
	}
	p.planCoverage()
	p.keepGraph()
	return p.plan, nil
}

// preflight selects the suite, and reports everything that is wrong with the request at once.
func (p *planner) preflight() error {
	wrongNames := errors.Join(p.chooseModules(), p.chooseVariants(), p.chooseBenchmarks())
	p.selectSuite()
	if slices.ContainsFunc(p.suite, func(leg planfile.Leg) bool { return leg.ProducesCoverage() && !leg.CompileOnly }) {
		p.plan.Coverage.Reports = p.chooseReports()
	}
	// An empty suite is no news after a name that matches nothing.
	if err := errors.Join(wrongNames, p.checkHost(), p.checkExtraTasks()); err != nil || len(p.suite) == 0 {
		if err == nil {
			err = p.checkSuite()
		}
		return errors.Join(err, p.checkGates())
	}
	err := p.checkModuleFilter()
	if err == nil {
		err = p.chooseTests()
	}
	return errors.Join(err, p.checkGates())
}

func (p *planner) checkGates() error {
	if !p.NeedsReports || len(p.plan.Coverage.Reports) > 0 || len(p.suite) == 0 {
		return nil
	}
	return result.Errorf(
		result.CoverageDataUnavailable,
		"A coverage gate is set, and no leg has a coverage report. Apply the Kover or JaCoCo plugin, and check --coverage-tool.",
	)
}

func (p *planner) warnOfObstacles() {
	unknown := slices.DeleteFunc(
		slices.Clone(p.suite),
		func(leg planfile.Leg) bool { return p.Model.Obstacles[leg.Task] == "" },
	)
	if len(unknown) > 0 {
		p.warn(
			result.GraphUnavailable,
			"Gradle could not work out the needs of %s, and such a leg always runs. Fix that, or use --exclude-task. Of %s it said: %s",
			result.Count(len(unknown), "leg"),
			unknown[0].Task,
			p.Model.Obstacles[unknown[0].Task],
		)
	}
}

func (p *planner) describeModules() {
	for _, module := range p.Model.Modules {
		described := planfile.Module{
			Path:           module.Path,
			Dir:            module.Dir,
			Type:           module.Type,
			CoveragePlugin: module.CoveragePlugin(),
		}
		described.TestBuildType, described.Flavors = module.Android()
		jvm, other := sets.Set{}, sets.Set{}
		for _, compilation := range module.Compilations {
			if !compilation.Main && strings.Contains(strings.ToLower(compilation.Name), "test") {
				continue
			}
			for _, dir := range compilation.Sources {
				if p.size(dir) == 0 || repopath.Within(dir, module.BuildDir) {
					continue
				}
				if compilation.Platform.OnJVM() {
					jvm[dir] = true
				} else {
					other[dir] = true
				}
			}
		}
		described.MainSources = jvm.Sorted()
		described.OtherSources = slices.DeleteFunc(other.Sorted(), func(dir string) bool { return jvm[dir] })
		p.plan.Modules = append(p.plan.Modules, described)
	}
}

func (p *planner) skip(task string, code result.Code, reason string) {
	p.plan.Skipped = append(
		p.plan.Skipped,
		result.Skip{Module: project.Name(project.ModuleOf(task)), Task: task, Code: code, Reason: reason},
	)
}

func (p *planner) warn(code result.Code, format string, args ...any) {
	p.plan.Warnings = append(p.plan.Warnings, *result.Errorf(code, format, args...))
}

// keepGraph keeps what a shard needs to tell which legs a failed task blocked or followed, and whether it is a coverage gate.
func (p *planner) keepGraph() {
	var tasks []string
	for _, shard := range p.plan.Shards {
		tasks = append(tasks, shard.Tasks...)
	}
	p.plan.Graph = project.Graph{}
	for path := range p.Model.Graph.Triggered(tasks...) {
		task := p.Model.Graph[path]
		kept := project.Task{Needs: task.Needs, Finalizers: task.Finalizers}
		if task.OnlyReports() {
			kept.Type = task.Type
		}
		if len(kept.Needs)+len(kept.Finalizers)+len(kept.Type) > 0 {
			p.plan.Graph[path] = kept
		}
	}
}

// size is the bytes below a folder.
func (p *planner) size(dir string) int64 {
	if _, known := p.sizes[dir]; !known {
		p.sizes[dir] = p.Workspace.SourceBytes(dir)
	}
	return p.sizes[dir]
}
