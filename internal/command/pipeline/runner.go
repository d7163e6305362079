package pipeline

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// addRunnerBlocks fills in what readers of kmp-test-runner's envelope look for.
func (p *Pipeline) addRunnerBlocks(made *planfile.Plan) {
	r := p.Result
	r.Isolated = &result.Isolated{
		Enabled: p.Isolated,
		Kept:    p.ProjectCacheDir != "",
		Locked:  p.workspace.OwnState == "",
	}
	if p.ProjectCacheDir != "" {
		r.Isolated.CacheDir = &p.ProjectCacheDir
	}
	switch r.Subcommand {
	case "parallel":
		r.Parallel = &result.Parallel{
			TestType: cmp.Or(
				strings.Join(p.Selection.Types, ","),
				"auto",
			),
			Legs:       legsByType(made, r),
			MaxWorkers: p.MaxWorkers,
			TimeoutS:   int(p.Timeout.Seconds()),
		}
	case "android":
		modules := sets.Set{}
		for _, leg := range made.Legs {
			modules[project.Name(project.ModuleOf(leg.Task))] = true
		}
		r.Android = &result.Android{
			DeviceSerial: p.Selection.Execution.Serial,
			DeviceTask:   strings.Join(p.Selection.DeviceTasks, ","),
			Flavor:       p.Selection.Flavor,
			Modules:      append([]string{}, modules.Sorted()...),
		}
	}
}

func legsByType(made *planfile.Plan, r *result.Result) []result.TypeLegs {
	types, all := map[string]string{}, []result.TypeLegs{}
	for _, leg := range made.Legs {
		module, name := project.SplitTask(leg.ID())
		types[project.Name(module)+" "+name] = leg.Type()
	}
	for _, module := range r.Modules {
		for _, leg := range module.Legs {
			testType := types[module.Name+" "+leg.Task]
			i := slices.IndexFunc(all, func(other result.TypeLegs) bool { return other.TestType == testType })
			if i < 0 {
				i, all = len(all), append(all, result.TypeLegs{TestType: testType})
			}
			counts := &all[i].Execution
			counter := map[shardfile.Outcome]*int{
				shardfile.Executed: &counts.Fresh, shardfile.UpToDate: &counts.UpToDate, shardfile.FromCache: &counts.FromCache, shardfile.NoSource: &counts.NoSource,
				shardfile.Skipped: &counts.SkippedByGradle, shardfile.Disabled: &counts.SkippedByGradle, shardfile.Failed: &counts.Failed,
			}[shardfile.Outcome(leg.Outcome)]
			if leg.Status == result.LegReused {
				counter = &counts.FromCache
			}
			*cmp.Or(counter, &counts.NoEvidence)++
			all[i].ExitCode = max(
				all[i].ExitCode,
				map[result.LegStatus]int{result.LegFailed: 1, result.LegBlocked: 1, result.LegMissing: 3}[leg.Status],
			)
		}
	}
	return all
}
