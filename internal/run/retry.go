package run

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
)

// With more failures than this, their whole classes run again, which keeps the command line short.
const maxNamedTests = 50

type legClass struct{ task, class string }

// retry runs the failed tests again, a launch for each round.
func (r *runner) retry(ctx context.Context) error {
	pending := slices.DeleteFunc(slices.Clone(r.Shard.Tasks), func(task string) bool {
		leg := r.legs[task]
		return !r.planned[task].IsTestTask() || r.planned[task].FailFast || !leg.OnlyTestsFailed && (!leg.Outcome.Succeeded() || !leg.IgnoreFailures)
	})
	for round := 1; len(pending) > 0; round++ {
		pending = slices.DeleteFunc(pending, func(task string) bool {
			return len(r.failedTests[task]) == 0 || r.legs[task].Interrupted != nil || round > r.retriesFor(task)
		})
		if err := r.retryRound(ctx, pending, fmt.Sprint("-retry-", round)); err != nil {
			return err
		}
	}
	return nil
}

// retryRound asks for the failed tests by name. Spock and Kotest have names that no filter finds, so then it asks for their classes.
func (r *runner) retryRound(ctx context.Context, tasks []string, suffix string) error {
	named := map[string][]planfile.Test{}
	r.awaited = map[string][]shardfile.Test{}
	for _, task := range tasks {
		for _, test := range r.failedTests[task] {
			filter := r.toRetry(task, test)
			if named[task] = append(named[task], filter); filter.Method != "" && r.planned[task].OnJVM() {
				r.awaited[task] = append(r.awaited[task], test)
			}
		}
	}
	if err := r.runAgain(ctx, named, suffix); err != nil {
		return err
	}
	classes, failing := map[string][]planfile.Test{}, maps.Clone(r.failedTests)
	for task, unfound := range r.awaited {
		for _, test := range unfound {
			if r.legs[task].Interrupted == nil {
				classes[task] = append(classes[task], planfile.Test{Class: test.Class})
			}
		}
	}
	err := r.runAgain(ctx, classes, suffix+"-classes")
	for task := range classes {
		r.failedTests[task] = append(r.failedTests[task], failing[task]...)
	}
	return err
}

func (r *runner) runAgain(ctx context.Context, tests map[string][]planfile.Test, suffix string) error {
	for _, request := range r.requests(project.KeysOf(tests), func(task string) []planfile.Test { return tests[task] }) {
		r.clearData(ctx, r.planned[request.Tasks[0]])
		// A filtered run that passed once would otherwise come from the build cache, and prove nothing.
		request.Rerun = request.Tasks
		err := r.launch(ctx, request, func(task shardfile.Task) error { return r.onRetry(task, suffix) })
		if err != nil && !errors.Is(err, errLegStalled) {
			return err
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

// toRetry names a failed test, or where its name is no method or is not its alone, its class.
func (r *runner) toRetry(task string, test shardfile.Test) planfile.Test {
	_, taskName := project.SplitTask(task)
	class, name := junit.Case{Class: test.Class, Name: test.Name}.Identity(taskName)
	method := junit.Method(name)
	if len(r.failedTests[task]) > maxNamedTests || r.namesakes[legClass{task, test.Class}] ||
		r.planned[task].OnAndroidDevice() && method != name || junit.IsSetUp(method) {
		method = ""
	}
	return planfile.Test{Class: class, Method: method}
}

func (r *runner) onRetry(task shardfile.Task, suffix string) error {
	if !task.Outcome.Ran() {
		return nil
	}
	copied, err := r.copyReports(task, r.planned[task.Path].Reports, suffix)
	r.legs[task.Path].Retries = append(r.legs[task.Path].Retries, copied.names...)
	return err
}
