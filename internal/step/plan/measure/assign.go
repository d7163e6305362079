package measure

import (
	"maps"
	"slices"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// assignReports has each shard report on the modules whose code its legs can execute.
// Code that a report counts and no leg reaches is compiled by one shard, so that it counts as uncovered.
func assignReports(in Input, coverage planfile.Coverage, shards []planfile.Shard) []planfile.Shard {
	expected := map[string]planfile.ModuleCoverage{}
	for _, m := range coverage.Modules {
		expected[m.Module] = m
	}
	shards = slices.Clone(shards)
	builds := map[string]sets.Set{}
	builtForLegs := sets.Set{}
	for i, shard := range shards {
		shards[i].Reports = reportsFor(shard, coverage.Reports, expected)
		builds[shard.ID] = in.Model.Graph.Closure(shard.Tasks...)
		maps.Copy(builtForLegs, builds[shard.ID])
	}

	legTasks := sets.Of(in.Model.LegTasks()...)
	for _, report := range coverage.Reports {
		for _, path := range report.Modules {
			m := expected[path]
			if m.Expect != result.WithData {
				continue
			}
			unbuilt := compilationsOf(path, report, legTasks)
			if len(m.Feeders) > 0 {
				unbuilt = leftUnbuilt(in.Model.Module(path), unbuilt, builtForLegs)
			}
			if len(m.Feeders) > 0 && len(unbuilt) == 0 {
				continue
			}
			shard := shardToCompileFor(report, shards, in.Local)
			maps.Copy(builds[shard.ID], in.Model.Graph.Closure(unbuilt...))
			shard.Reports[report.Task] = sets.Of(append(shard.Reports[report.Task], path)...).Sorted()
		}
	}

	edgesKnown := sync.OnceValue(func() bool { return len(in.Model.HiddenTasks()) == 0 })
	for i, shard := range shards {
		excluded := sets.Of(unwantedFinalizers(in, shard)...)
		excluded.Add(unwantedLegs(in, shard)...)
		if inputs := unwantedInputs(shard, coverage.Reports, builds[shard.ID]); len(inputs) > 0 && edgesKnown() {
			excluded.Add(inputs...)
		}
		shards[i].Exclude = excluded.Sorted()
	}
	return shards
}

// reportsFor maps each report to those of its modules whose code the shard's legs can execute.
func reportsFor(
	shard planfile.Shard, reports []planfile.Report, expected map[string]planfile.ModuleCoverage,
) map[string][]string {
	own := sets.Of(shard.Tasks...)
	written := map[string][]string{}
	for _, report := range reports {
		for _, path := range report.Modules {
			if own.HasAny(expected[path].Feeders) {
				written[report.Task] = append(written[report.Task], path)
			}
		}
	}
	return written
}

// leftUnbuilt keeps those of a tested module's compilations that no shard builds for its legs.
func leftUnbuilt(module *project.Module, compilations []string, built sets.Set) []string {
	// What Android leaves unbuilt is its other variants, which have the same lines.
	if slices.ContainsFunc(module.Legs, measuresVariant) {
		return nil
	}
	return slices.DeleteFunc(compilations, func(task string) bool { return built[task] })
}

// shardToCompileFor picks the shard that compiles what a report needs and no leg does.
// It prefers one that writes the report anyway.
func shardToCompileFor(report planfile.Report, shards []planfile.Shard, local bool) *planfile.Shard {
	for i := range shards {
		if shards[i].Reports[report.Task] != nil {
			return &shards[i]
		}
	}
	return quickestGeneralShard(shards, local)
}

// quickestGeneralShard looks among the shards that take legs for any host. It is nil when there is none.
func quickestGeneralShard(shards []planfile.Shard, local bool) *planfile.Shard {
	var quickest *planfile.Shard
	for i, shard := range shards {
		isGeneral := shard.Device == project.NoDevice && (local || shard.Host == project.Linux)
		if isGeneral && (quickest == nil || shard.EstimateMS < quickest.EstimateMS) {
			quickest = &shards[i]
		}
	}
	return quickest
}
