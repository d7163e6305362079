package compat

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/command/testrun"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func isolatedBlock(s *session.Session, machine options.Machine) *result.Isolated {
	block := &result.Isolated{Enabled: machine.Isolated, Locked: s.Workspace.OwnState == ""}
	if machine.ProjectCacheDir != "" {
		block.Kept = true
		block.CacheDir = &machine.ProjectCacheDir
	}
	return block
}

func androidBlock(s *session.Session, planning testrun.Planning) *result.Android {
	modules := sets.Set{}
	for _, leg := range s.Plan.Legs {
		modules.Add(project.Name(project.ModuleOf(leg.Task)))
	}
	return &result.Android{
		DeviceSerial: planning.Launching.Execution.Device,
		DeviceTask:   strings.Join(planning.Android.DeviceTask, ","),
		Flavor:       planning.Android.Flavor,
		Modules:      append([]string{}, modules.Sorted()...),
	}
}

func parallelBlock(s *session.Session, planning testrun.Planning) *result.Parallel {
	return &result.Parallel{
		TestType:   cmp.Or(strings.Join(planning.Selection.TestType, ","), "auto"),
		Legs:       legsByType(s.Plan, s.Result),
		MaxWorkers: planning.Launching.Gradle.MaxWorkers,
		TimeoutS:   planning.Launching.Gradle.Timeout,
	}
}

func legsByType(plan *planfile.Plan, r *result.Result) []result.TypeLegs {
	types := map[string]string{}
	for _, leg := range plan.Legs {
		module, name := project.SplitTask(leg.ID())
		types[project.Name(module)+" "+name] = leg.Type()
	}
	all := []result.TypeLegs{}
	for _, module := range r.Modules {
		for _, leg := range module.Legs {
			testType := types[module.Name+" "+leg.Task]
			i := slices.IndexFunc(all, func(other result.TypeLegs) bool { return other.TestType == testType })
			if i < 0 {
				i = len(all)
				all = append(all, result.TypeLegs{TestType: testType})
			}
			count(&all[i].Execution, leg)
			all[i].ExitCode = max(all[i].ExitCode, exitCodeOf(leg.Status))
		}
	}
	return all
}

func count(counts *result.Execution, leg result.Leg) {
	outcome := shardfile.Outcome(leg.Outcome)
	if leg.Status == result.LegReused {
		outcome = shardfile.FromCache
	}
	switch outcome {
	case shardfile.Executed:
		counts.Fresh++
	case shardfile.UpToDate:
		counts.UpToDate++
	case shardfile.FromCache:
		counts.FromCache++
	case shardfile.NoSource:
		counts.NoSource++
	case shardfile.Skipped, shardfile.Disabled:
		counts.SkippedByGradle++
	case shardfile.Failed:
		counts.Failed++
	default:
		counts.NoEvidence++
	}
}

func exitCodeOf(status result.LegStatus) int {
	switch status {
	case result.LegFailed, result.LegBlocked:
		return 1
	case result.LegMissing:
		return 3
	default:
		return 0
	}
}
