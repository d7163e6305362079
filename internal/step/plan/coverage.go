package plan

import (
	"maps"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// measuredModule is a module whose coverage counts.
type measuredModule struct {
	planfile.Module
	// feeders are the legs of the suite that can execute its code.
	feeders []planfile.Leg
	// inputs are the tasks that compile it for its reports.
	inputs []string
	// fingerprint stands for the inputs of all of those, and is "" when some have none.
	fingerprint string
}

func (p *planner) findMeasuredModules() []measuredModule {
	closures := map[string]sets.Set{}
	for _, leg := range p.suite {
		if leg.ProducesCoverage() && len(p.plan.Coverage.Reports) > 0 {
			closures[leg.Task] = p.Model.Graph.Closure(leg.Task)
		}
	}
	var modules []measuredModule
	for _, module := range p.plan.Modules {
		feeders, inputs, measured := p.feedersOf(module.Path, closures)
		if !measured || p.modules.unmeasured[module.Path] {
			continue
		}
		var fingerprints []string
		for _, leg := range feeders {
			fingerprints = append(fingerprints, leg.Fingerprint)
		}
		found := measuredModule{Module: module, feeders: feeders, inputs: inputs}
		if p.fingerprints != nil && !slices.Contains(fingerprints, "") {
			found.fingerprint = store.Hash(fingerprints, p.fingerprints.Of(inputs...))
		}
		modules = append(modules, found)
	}
	return modules
}

// neededForCoverage returns, with the reason, the legs that have to run after all: those that feed
// a module which must be measured whole, and for which the history has nothing.
func (p *planner) neededForCoverage(fates map[string]fate) map[string]string {
	needed := map[string]string{}
	for _, module := range p.measured {
		why := p.whyMeasured(module.Module)
		if _, inHistory := p.earlierCoverage(module); why == "" || inHistory {
			continue
		}
		someRun := slices.ContainsFunc(module.feeders, func(leg planfile.Leg) bool { return fates[leg.ID()] == runs })
		for _, leg := range module.feeders {
			idle := fates[leg.ID()] == reused || fates[leg.ID()] == unaffected
			// Execution data becomes lines only in a report, and it takes a running leg to have one written.
			if idle && needed[leg.Task] == "" && (!someRun || !p.hasData(leg)) {
				needed[leg.Task] = why
			}
		}
	}
	return needed
}

// whyMeasured says why a module must be measured whole, or is "" when it need not be.
func (p *planner) whyMeasured(module planfile.Module) string {
	name := project.Name(module.Path)
	switch {
	case p.plan.ChoosesTests():
		return ""
	case p.Gates.NeedWhole(name, p.hasBaseline()):
		return "a coverage gate needs it, and the history cannot supply it"
	case p.Change == nil:
		return "it measures " + name + ", which may have changed"
	}
	for _, file := range p.Change.Files {
		inModule := slices.ContainsFunc(module.MainSources, func(dir string) bool { return repopath.Within(file, dir) })
		if inModule && repopath.IsCode(file) {
			return "it measures " + name + ", which has changed"
		}
	}
	return ""
}

// hasData reports whether what a leg executes is known without running it.
func (p *planner) hasData(leg planfile.Leg) bool {
	earlier, green := p.earlierResult(leg)
	return leg.CompileOnly || green && earlier.Data != nil
}

// earlierCoverage finds a module's lines from an earlier run with the same inputs.
func (p *planner) earlierCoverage(module measuredModule) ([]history.FileCoverage, bool) {
	for _, results := range p.results {
		earlier := results.Modules[module.Path]
		if module.fingerprint != "" && earlier.Fingerprint == module.fingerprint {
			return earlier.Files, true
		}
	}
	return nil, false
}

// planCoverage decides where each module's coverage comes from, and which shard writes which report.
func (p *planner) planCoverage() {
	coverage := &p.plan.Coverage
	running := sets.Set{}
	for _, shard := range p.plan.Shards {
		for _, task := range shard.Tasks {
			running[task] = true
		}
	}
	for _, module := range p.measured {
		coverage.Modules = append(coverage.Modules, p.expect(module, running))
	}
	if len(coverage.Reports) > 0 {
		coverage.Data = map[string]string{}
		for _, module := range p.Model.Modules {
			for _, leg := range module.Legs {
				for _, file := range leg.CoverageData {
					coverage.Data[file] = leg.Task
				}
			}
		}
	}
	p.assignReports()
}

// feedersOf returns the legs of the suite whose execution counts towards a module, and the tasks that compile it for its reports.
func (p *planner) feedersOf(
	module string,
	closures map[string]sets.Set,
) (feeders []planfile.Leg, inputs []string, measured bool) {
	counted := sets.Set{}
	for _, report := range p.plan.Coverage.Reports {
		if !slices.Contains(report.Modules, module) {
			continue
		}
		measured = true
		for _, other := range report.Modules {
			counted[other] = true
		}
		for _, input := range report.Inputs {
			counted[project.ModuleOf(input)] = true
			if project.ModuleOf(input) == module && !p.legTasks[input] {
				inputs = append(inputs, input)
			}
		}
	}
	for _, leg := range p.suite {
		owner := project.ModuleOf(leg.Task)
		if leg.ProducesCoverage() && counted[owner] &&
			(owner == module || len(inputs) == 0 || closures[leg.Task].HasAny(inputs)) {
			feeders = append(feeders, leg)
		}
	}
	return feeders, inputs, measured
}

// expect says how a module's coverage comes about. What does not run is taken from the history if its
// inputs are the same: the execution data of the idle legs, or else the module's lines.
func (p *planner) expect(module measuredModule, running sets.Set) planfile.ModuleCoverage {
	expected := planfile.ModuleCoverage{Module: module.Path, Expect: result.WithData, Fingerprint: module.fingerprint}
	var idle []planfile.Leg
	for _, leg := range module.feeders {
		if running[leg.Task] {
			expected.Feeders = append(expected.Feeders, leg.Task)
		} else {
			idle = append(idle, leg)
		}
	}
	lacksData := slices.ContainsFunc(idle, func(leg planfile.Leg) bool { return !p.hasData(leg) })
	files, inHistory := p.earlierCoverage(module)
	switch someRun := len(expected.Feeders) > 0; {
	case inHistory && (!someRun || lacksData):
		expected.Expect = result.CarriedOver
		expected.Carried = files
		expected.Feeders = nil
	case someRun:
		p.carryData(idle)
		if lacksData || p.plan.ChoosesTests() {
			expected.Expect = result.PartialData
		}
	case len(idle) > 0 || p.plan.Filtered || p.homeShard(nil) == nil:
		expected.Expect = result.NotRun
	case p.Change != nil && p.whyMeasured(module.Module) == "":
		expected.Expect = result.NotRun
	}
	return expected
}

func (p *planner) carryData(legs []planfile.Leg) {
	coverage := &p.plan.Coverage
	for _, leg := range legs {
		earlier, green := p.earlierResult(leg)
		for file, data := range earlier.Data {
			if !green || !slices.Contains(leg.CoverageData, file) {
				continue
			}
			if coverage.CarriedData == nil {
				coverage.CarriedData = map[string][]byte{}
			}
			coverage.CarriedData[file] = data
		}
	}
}

// homeShard is the shard that compiles what a report needs and no leg does: the first that writes
// the report anyway, or else the quickest of those that take legs for any host.
func (p *planner) homeShard(report *planfile.Report) *planfile.Shard {
	var home *planfile.Shard
	for i := range p.plan.Shards {
		shard := &p.plan.Shards[i]
		if report != nil && shard.Reports[report.Task] != nil {
			return shard
		}
		if shard.Device == "" && (p.Local || shard.Host == project.Linux) &&
			(home == nil || shard.EstimateMS < home.EstimateMS) {
			home = shard
		}
	}
	return home
}

// assignReports has each shard report on the modules that its legs feed, and keeps the reports
// from pulling in another shard's tests or compilations.
func (p *planner) assignReports() {
	expected := map[string]planfile.ModuleCoverage{}
	for _, module := range p.plan.Coverage.Modules {
		expected[module.Module] = module
	}
	builds, builtAnywhere := map[string]sets.Set{}, sets.Set{}
	for i := range p.plan.Shards {
		shard := &p.plan.Shards[i]
		shard.Reports, builds[shard.ID] = map[string][]string{}, p.Model.Graph.Closure(shard.Tasks...)
		for task := range builds[shard.ID] {
			builtAnywhere[task] = true
		}
		own := sets.Of(shard.Tasks...)
		for _, report := range p.plan.Coverage.Reports {
			for _, module := range report.Modules {
				if own.HasAny(expected[module].Feeders) {
					shard.Reports[report.Task] = append(shard.Reports[report.Task], module)
				}
			}
		}
	}
	for _, report := range p.plan.Coverage.Reports {
		for _, module := range report.Modules {
			p.adoptUnbuilt(report, expected[module], builds, builtAnywhere)
		}
	}
	for i := range p.plan.Shards {
		p.plan.Shards[i].Exclude = p.exclusions(p.plan.Shards[i], builds[p.plan.Shards[i].ID])
	}
}

// adoptUnbuilt has one shard compile the code that a report counts and no leg reaches, so that an untested module counts as uncovered.
func (p *planner) adoptUnbuilt(
	report planfile.Report,
	module planfile.ModuleCoverage,
	builds map[string]sets.Set,
	builtAnywhere sets.Set,
) {
	if module.Expect != result.WithData {
		return
	}
	// What Android leaves unbuilt is its other variants, which have the same lines.
	hasVariants := slices.ContainsFunc(
		p.Model.Module(module.Module).Legs,
		func(leg project.Leg) bool { return leg.ProducesCoverage() && leg.Platform() == project.Android },
	)
	var unbuilt []string
	for _, input := range report.Inputs {
		if project.ModuleOf(input) == module.Module && !p.legTasks[input] &&
			(len(module.Feeders) == 0 || !builtAnywhere[input] && !hasVariants) {
			unbuilt = append(unbuilt, input)
		}
	}
	if len(unbuilt) == 0 && len(module.Feeders) > 0 {
		return
	}
	home := p.homeShard(&report)
	for task := range p.Model.Graph.Closure(unbuilt...) {
		builds[home.ID][task] = true
	}
	home.Reports[report.Task] = sets.Of(append(home.Reports[report.Task], module.Module)...).Sorted()
}

func (p *planner) exclusions(shard planfile.Shard, builds sets.Set) []string {
	excluded := sets.Set{}
	for _, report := range p.plan.Coverage.Reports {
		measured, writes := shard.Reports[report.Task]
		for _, input := range report.Inputs {
			module := project.ModuleOf(input)
			// A JaCoCo task may read what its inputs produce, so it keeps those of the modules that it measures.
			needed := report.Tool == "jacoco" &&
				(slices.Contains(measured, module) || !slices.Contains(report.Modules, module))
			if writes && !builds[input] && !needed && p.edgesKnown() {
				excluded[input] = true
			}
		}
	}
	for _, task := range p.unwantedFinalizers(shard) {
		excluded[task] = true
	}
	// An extra task may do its work through a test task, as screenshot verification does.
	forExtras := sets.Set{}
	for _, leg := range p.suite {
		if leg.IsExtra() && slices.Contains(shard.Tasks, leg.Task) {
			maps.Copy(forExtras, p.Model.Graph.Closure(leg.Task))
		}
	}
	pulledIn := p.Model.Graph.Closure(slices.Concat(shard.Tasks, sets.Keys(shard.Reports))...)
	for _, module := range p.Model.Modules {
		for _, leg := range module.Legs {
			unknown := len(p.Model.Graph) == 0 && leg.ProducesCoverage() && len(shard.Reports) > 0
			if (pulledIn[leg.Task] || unknown) && !slices.Contains(shard.Tasks, leg.Task) && !forExtras[leg.Task] {
				excluded[leg.Task] = true
			}
		}
	}
	return excluded.Sorted()
}

// unwantedFinalizers lists what only our asking for a report would set off. It also lists the build's
// own coverage gates where only some tests run, or none: a module without tests gets an empty data file.
func (p *planner) unwantedFinalizers(shard planfile.Shard) (unwanted []string) {
	tested := slices.DeleteFunc(slices.Clone(shard.Tasks), func(task string) bool {
		return slices.ContainsFunc(p.suite, func(leg planfile.Leg) bool { return leg.Task == task && leg.CompileOnly })
	})
	triggered := p.Model.Graph.Triggered(tested...)
	for _, check := range p.Model.Graph.CoverageChecks(shard.Tasks...) {
		if !triggered[check] {
			unwanted = append(unwanted, check)
		}
	}
	for report := range shard.Reports {
		for _, finalizer := range p.Model.Graph[report].Finalizers {
			if !triggered[finalizer] && shard.Reports[finalizer] == nil {
				unwanted = append(unwanted, finalizer)
			}
		}
	}
	if p.plan.ChoosesTests() {
		unwanted = append(unwanted, p.Model.Graph.CoverageChecks(shard.Tasks...)...)
	}
	return slices.DeleteFunc(unwanted, func(task string) bool { return slices.Contains(shard.Tasks, task) })
}
