package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
)

// With more failures than this, their whole classes run again, which keeps the command line short.
const maxNamedTests = 50

// retry runs the failed tests again, a launch for each round.
func (r *runner) retry(ctx context.Context) error {
	pending := slices.DeleteFunc(slices.Clone(r.Shard.Tasks), func(task string) bool {
		leg := r.legs[task]
		return !r.planned[task].IsTestTask() || !leg.OnlyTestsFailed && (!leg.Outcome.Succeeded() || !leg.IgnoreFailures)
	})
	for round := 1; len(pending) > 0; round++ {
		pending = slices.DeleteFunc(pending, func(task string) bool {
			return len(r.failedTests[task]) == 0 || r.legs[task].Interrupted != nil || round > r.retriesFor(task)
		})
		for _, request := range r.requests(pending, r.toRetry) {
			r.clearData(ctx, r.planned[request.Tasks[0]])
			// A filtered run that passed once would otherwise come from the build cache, and prove nothing.
			request.Rerun = request.Tasks
			err := r.launch(ctx, request, func(task shardfile.Task) error { return r.onRetry(task, round) })
			if err != nil && !errors.Is(err, errLegStalled) {
				return err
			}
		}
	}
	return nil
}

func (r *runner) retriesFor(task string) int {
	if r.planned[task].OnAndroidDevice() && (r.Execution.RetryOnDevices || r.Execution.ClearData) {
		return max(1, r.Execution.Retries)
	}
	return r.Execution.Retries
}

func (r *runner) clearData(ctx context.Context, leg planfile.Leg) {
	if android, can := r.devices.of(leg).(interface{ ClearData(context.Context, string) }); can && r.Execution.ClearData {
		android.ClearData(ctx, leg.Package)
	}
}

// toRetry names a leg's failed tests, or where a name is no method, their classes.
func (r *runner) toRetry(task string) (tests []planfile.Test) {
	_, taskName := project.SplitTask(task)
	for _, test := range r.failedTests[task] {
		class, name := junit.Case{Class: test.Class, Name: test.Name}.Identity(taskName)
		method := junit.Method(name)
		if len(r.failedTests[task]) > maxNamedTests || r.planned[task].OnAndroidDevice() && method != name ||
			slices.Contains([]string{"classMethod", "initializationError", "executionError"}, method) {
			method = ""
		}
		tests = append(tests, planfile.Test{Class: class, Method: method})
	}
	return tests
}

func (r *runner) onRetry(task shardfile.Task, round int) error {
	if !task.Outcome.Ran() {
		return nil
	}
	copied, err := r.copyReports(task, r.planned[task.Path].Reports, fmt.Sprint("-retry-", round))
	r.legs[task.Path].Retries = append(r.legs[task.Path].Retries, copied.names...)
	return err
}
