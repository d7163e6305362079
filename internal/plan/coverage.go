package plan

import (
	"maps"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

// planCoverage decides where each module's coverage comes from, and which shard writes which report.
func (p *planner) planCoverage() {
	coverage := &p.plan.Coverage
	closures, running := map[string]project.Set{}, project.Set{}
	for _, shard := range p.plan.Shards {
		for _, task := range shard.Tasks {
			running[task] = true
		}
	}
	for _, leg := range p.suite {
		if leg.OnJVM() && len(coverage.Reports) > 0 {
			closures[leg.Task] = p.Model.Graph.Closure(leg.Task)
		}
	}
	for _, module := range p.plan.Modules {
		if feeders, inputs, measured := p.feedersOf(module.Path, closures); measured && !p.modules.unmeasured[module.Path] {
			coverage.Modules = append(coverage.Modules, p.expect(module.Path, feeders, inputs, running))
		}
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
func (p *planner) feedersOf(module string, closures map[string]project.Set) (feeders []planfile.Leg, inputs []string, measured bool) {
	counted := project.Set{}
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
			if project.ModuleOf(input) == module && !slices.Contains(p.plan.Seen, input) {
				inputs = append(inputs, input)
			}
		}
	}
	for _, leg := range p.suite {
		owner := project.ModuleOf(leg.Task)
		if leg.OnJVM() && counted[owner] && (owner == module || len(inputs) == 0 || closures[leg.Task].HasAny(inputs)) {
			feeders = append(feeders, leg)
		}
	}
	return feeders, inputs, measured
}

// expect says how a module's coverage comes about. What does not run is taken from history if its
// inputs are the same: the module's lines when none of its feeders runs, and otherwise the others' execution data.
func (p *planner) expect(module string, feeders []planfile.Leg, inputs []string, running project.Set) planfile.ModuleCoverage {
	expected := planfile.ModuleCoverage{Module: module, Expect: result.WithData}
	var idle []planfile.Leg
	var prints []string
	for _, leg := range feeders {
		prints = append(prints, leg.Fingerprint)
		if running[leg.Task] {
			expected.Feeders = append(expected.Feeders, leg.Task)
		} else {
			idle = append(idle, leg)
		}
	}
	if p.prints != nil && !slices.Contains(prints, "") {
		expected.Fingerprint = store.Hash(prints, p.prints.Of(inputs...))
	}
	if len(expected.Feeders) > 0 {
		if !p.carryData(idle) || p.plan.ChosenBy != "" {
			expected.Expect = result.PartialData
		}
		return expected
	}
	for _, results := range p.results {
		if earlier := results.Modules[module]; expected.Fingerprint != "" && earlier.Fingerprint == expected.Fingerprint {
			expected.Expect, expected.Carried = result.CarriedOver, earlier.Files
			return expected
		}
	}
	untouched := p.affected != nil && !slices.ContainsFunc(inputs, func(task string) bool { return p.affected.Why(task) != "" })
	if len(idle) > 0 || untouched || p.plan.Filtered || p.homeShard(nil) == nil {
		expected.Expect = result.NotRun
	}
	return expected
}

func (p *planner) carryData(legs []planfile.Leg) (all bool) {
	coverage := &p.plan.Coverage
	all = true
	for _, leg := range legs {
		earlier, found := p.earlierResult(leg)
		all = all && found && earlier.Data != nil
		for file, data := range earlier.Data {
			if coverage.CarriedData == nil {
				coverage.CarriedData = map[string][]byte{}
			}
			if found && slices.Contains(leg.CoverageData, file) {
				coverage.CarriedData[file] = data
			}
		}
	}
	return all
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
		if shard.Device == "" && (p.Local || shard.Host == project.Linux) && (home == nil || shard.EstimateMS < home.EstimateMS) {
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
	builds, builtAnywhere := map[string]project.Set{}, project.Set{}
	for i := range p.plan.Shards {
		shard := &p.plan.Shards[i]
		shard.Reports, builds[shard.ID] = map[string][]string{}, p.Model.Graph.Closure(shard.Tasks...)
		for task := range builds[shard.ID] {
			builtAnywhere[task] = true
		}
		own := project.SetOf(shard.Tasks...)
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
func (p *planner) adoptUnbuilt(report planfile.Report, module planfile.ModuleCoverage, builds map[string]project.Set, builtAnywhere project.Set) {
	if module.Expect != result.WithData {
		return
	}
	// What Android leaves unbuilt is its other variants, which have the same lines.
	hasVariants := slices.ContainsFunc(p.Model.Module(module.Module).Legs, func(leg project.Leg) bool { return leg.Kind == "android_unit" })
	var unbuilt []string
	for _, input := range report.Inputs {
		if project.ModuleOf(input) == module.Module && !slices.Contains(p.plan.Seen, input) &&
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
	home.Reports[report.Task] = project.SetOf(append(home.Reports[report.Task], module.Module)...).Sorted()
}

func (p *planner) exclusions(shard planfile.Shard, builds project.Set) []string {
	excluded := project.Set{}
	for _, report := range p.plan.Coverage.Reports {
		measured, writes := shard.Reports[report.Task]
		for _, input := range report.Inputs {
			module := project.ModuleOf(input)
			// A JaCoCo task may read what its inputs produce, so it keeps those of the modules that it measures.
			needed := report.Tool == "jacoco" && (slices.Contains(measured, module) || !slices.Contains(report.Modules, module))
			if writes && !builds[input] && !needed {
				excluded[input] = true
			}
		}
	}
	for _, task := range p.unwantedFinalizers(shard) {
		excluded[task] = true
	}
	// An extra task may do its work through a test task, as screenshot verification does.
	forExtras := project.Set{}
	for _, leg := range p.suite {
		if leg.Kind == "extra" && slices.Contains(shard.Tasks, leg.Task) {
			maps.Copy(forExtras, p.Model.Graph.Closure(leg.Task))
		}
	}
	pulledIn := p.Model.Graph.Closure(slices.Concat(shard.Tasks, project.KeysOf(shard.Reports))...)
	for _, module := range p.Model.Modules {
		for _, leg := range module.Legs {
			unknown := len(p.Model.Graph) == 0 && leg.OnJVM() && len(shard.Reports) > 0
			if (pulledIn[leg.Task] || unknown) && !slices.Contains(shard.Tasks, leg.Task) && !forExtras[leg.Task] {
				excluded[leg.Task] = true
			}
		}
	}
	return excluded.Sorted()
}

// unwantedFinalizers lists what only our asking for a report would set off, and the build's own coverage gates when only some tests run.
func (p *planner) unwantedFinalizers(shard planfile.Shard) (unwanted []string) {
	triggered := p.Model.Graph.Triggered(shard.Tasks...)
	for report := range shard.Reports {
		for _, finalizer := range p.Model.Graph[report].Finalizers {
			if !triggered[finalizer] && shard.Reports[finalizer] == nil {
				unwanted = append(unwanted, finalizer)
			}
		}
	}
	if p.plan.ChosenBy != "" {
		unwanted = append(unwanted, p.Model.Graph.CoverageChecks(shard.Tasks...)...)
	}
	return slices.DeleteFunc(unwanted, func(task string) bool { return slices.Contains(shard.Tasks, task) })
}
