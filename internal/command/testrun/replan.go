package testrun

import (
	"os"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// firstRun is what ran before the model turned out to be stale. Planning again takes none of it back.
type firstRun struct {
	folders []string
	result  result.Result
}

// setAside judges the shards that have run, and moves their folders out of the next plan's way.
func setAside(s *session.Session, plan *planfile.Plan, folders []string) (firstRun, error) {
	var first firstRun
	for i, folder := range folders {
		judgeShard(s, plan, &plan.Shards[i], folder, &first.result)
		moved := folder + "-before-replan"
		if err := os.RemoveAll(moved); err != nil {
			return first, err
		}
		if err := os.Rename(folder, moved); err != nil {
			return first, err
		}
		first.folders = append(first.folders, moved)
	}
	return first, nil
}

// carryInto keeps each failure that the second run shows neither as a failure nor as a flaky test.
func (f firstRun) carryInto(r *result.Result) {
	if len(f.folders) > 0 {
		f.carryTasks(r)
		f.carryTests(r)
	}
}

func (f firstRun) carryTasks(r *result.Result) {
	ofTasks := []result.Code{result.ModuleFailed, result.CoverageThresholdExceeded, result.Stalled}
	for _, problem := range f.result.Errors {
		failedAgain := slices.ContainsFunc(r.Errors, func(other result.Problem) bool {
			return other.Code == problem.Code && other.Module == problem.Module
		})
		if problem.Task != "" && slices.Contains(ofTasks, problem.Code) && !failedAgain {
			r.Errors = append(r.Errors, problem)
		}
	}
}

func (f firstRun) carryTests(r *result.Result) {
	shown := sets.Set{}
	for _, flaky := range r.Flaky {
		shown.Add(flaky.Module + " " + flaky.Test)
	}
	for _, module := range r.Modules {
		for _, failure := range module.Failures {
			shown.Add(module.Name + " " + failure.Test)
		}
	}
	for _, module := range f.result.Modules {
		for _, failure := range module.Failures {
			if failure.Quarantined != "" || shown[module.Name+" "+failure.Test] {
				continue
			}
			const failed = "%s failed before the run was planned again, and has not passed since: %s"
			problem := result.Errorf(result.ModuleFailed, failed, failure.Test, failure.Cause)
			problem.Module = module.Name
			problem.Task = module.TaskPath(failure.Tasks[0])
			r.Fail(problem)
		}
	}
}
