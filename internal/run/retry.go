package run

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
)

// With more failures than this, their whole classes run again, which keeps the command line short.
const maxNamedTests = 50

// What follows a method's name in a test's: its parameters and its index.
var afterMethod = regexp.MustCompile(`[(\[].*`)

// retry runs the failed tests again, a launch for each round. Device legs take one each, since their filter is the whole build's.
func (r *runner) retry(ctx context.Context) error {
	pending := slices.DeleteFunc(slices.Clone(r.Shard.Tasks), func(task string) bool {
		leg := r.legs[task]
		return r.planned[task].Kind == "extra" || !leg.OnlyTestsFailed && (!leg.Outcome.Succeeded() || !leg.IgnoreFailures)
	})
	for round := 1; len(pending) > 0; round++ {
		pending = slices.DeleteFunc(pending, func(task string) bool {
			return len(r.failedTests[task]) == 0 || r.legs[task].Interrupted != nil || round > r.retriesFor(task)
		})
		for _, request := range r.retryRequests(ctx, pending) {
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

func (r *runner) retryRequests(ctx context.Context, tasks []string) []gradle.Request {
	var requests []gradle.Request
	together := gradle.Request{Options: map[string][]string{}}
	for _, task := range tasks {
		leg := r.planned[task]
		if !leg.OnAndroidDevice() {
			together.Tasks = append(together.Tasks, task)
			for _, filter := range r.filters(task, ".") {
				together.Options[task] = append(together.Options[task], "--tests", filter)
			}
			continue
		}
		if android, can := r.devices.of(leg).(interface{ ClearData(context.Context, string) }); can && r.Execution.ClearData {
			android.ClearData(ctx, leg.Package)
		}
		requests = append(requests, gradle.Request{Tasks: []string{task}, Args: []string{runnerArgument + "class=" + strings.Join(r.filters(task, "#"), ",")}})
	}
	if len(together.Tasks) > 0 {
		requests = append(requests, together)
	}
	return requests
}

// filters names the failed tests. Where a name is no method that a filter could match, it names the class.
func (r *runner) filters(task, separator string) []string {
	_, taskName := project.SplitTask(task)
	failed, filters := r.failedTests[task], project.Set{}
	for _, test := range failed {
		class, name := junit.Case{Class: test.Class, Name: test.Name}.Identity(taskName)
		method := afterMethod.ReplaceAllString(name, "")
		wholeClass := len(failed) > maxNamedTests || method == "" || strings.ContainsAny(method, ".*,#") || r.planned[task].OnAndroidDevice() && method != name ||
			slices.Contains([]string{"classMethod", "initializationError", "executionError"}, method)
		if wholeClass {
			filters[class] = true
		} else {
			filters[class+separator+method] = true
		}
	}
	return filters.Sorted()
}

func (r *runner) onRetry(task shardfile.Task, round int) error {
	if !task.Outcome.Ran() {
		return nil
	}
	copied, err := r.copyReports(task, r.planned[task.Path].Reports, fmt.Sprint("-retry-", round))
	r.legs[task.Path].Retries = append(r.legs[task.Path].Retries, copied.names...)
	return err
}
