package measure

import (
	"maps"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// unwantedInputs lists what a shard's reports need and the shard does not build, such as another shard's compilations.
// They can be excluded only where the graph has every edge, since a test might otherwise need one of them.
func unwantedInputs(shard planfile.Shard, reports []planfile.Report, builds sets.Set) (unwanted []string) {
	for _, report := range reports {
		measured, writes := shard.Reports[report.Task]
		if !writes {
			continue
		}
		for _, input := range report.Inputs {
			module := project.ModuleOf(input)
			measuredElsewhere := slices.Contains(report.Modules, module) && !slices.Contains(measured, module)
			// A JaCoCo task may read what its inputs produce, so it keeps those of the modules that it measures.
			needed := report.Tool == "jacoco" && !measuredElsewhere
			if !builds[input] && !needed {
				unwanted = append(unwanted, input)
			}
		}
	}
	return unwanted
}

// unwantedLegs lists the test tasks that a shard's tasks and reports would pull in, and that are not its own.
func unwantedLegs(in Input, shard planfile.Shard) (unwanted []string) {
	graph := in.Model.Graph
	wanted := sets.Of(shard.Tasks...)
	// An extra task may do its work through a test task, as screenshot verification does.
	for _, leg := range in.Suite.Legs {
		if leg.IsExtra() && slices.Contains(shard.Tasks, leg.Task) {
			maps.Copy(wanted, graph.Closure(leg.Task))
		}
	}
	pulledIn := graph.Closure(slices.Concat(shard.Tasks, sets.Keys(shard.Reports))...)
	reportsMayNeedAny := len(graph) == 0 && len(shard.Reports) > 0
	for _, module := range in.Model.Modules {
		for _, leg := range module.Legs {
			if !wanted[leg.Task] && (pulledIn[leg.Task] || reportsMayNeedAny && leg.ProducesCoverage()) {
				unwanted = append(unwanted, leg.Task)
			}
		}
	}
	return unwanted
}

// unwantedFinalizers lists what only our asking for a report would set off. It also lists the build's
// own coverage gates where only some tests run, or none: a module without tests gets an empty data file.
func unwantedFinalizers(in Input, shard planfile.Shard) (unwanted []string) {
	graph := in.Model.Graph
	tested := slices.DeleteFunc(slices.Clone(shard.Tasks), func(task string) bool {
		return slices.ContainsFunc(
			in.Suite.Legs,
			func(leg planfile.Leg) bool { return leg.Task == task && leg.CompileOnly },
		)
	})
	triggered := graph.Triggered(tested...)
	for _, check := range graph.CoverageChecks(shard.Tasks...) {
		if !triggered[check] || in.Suite.Extent.ChoosesTests() {
			unwanted = append(unwanted, check)
		}
	}
	for report := range shard.Reports {
		for _, finalizer := range graph[report].Finalizers {
			if !triggered[finalizer] && shard.Reports[finalizer] == nil {
				unwanted = append(unwanted, finalizer)
			}
		}
	}
	return slices.DeleteFunc(unwanted, func(task string) bool { return slices.Contains(shard.Tasks, task) })
}
