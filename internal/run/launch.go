package run

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/events"
	"github.com/kmp-test-action/kmp-test-action/internal/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
)

// launch runs Gradle once, under the stall watch, and calls onLeg as each requested leg ends.
// It returns an error when Gradle could not be run, or was stopped.
func (r *runner) launch(ctx context.Context, request gradle.Request, onLeg func(shardfile.Task) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	start, watch := r.Now(), r.watch(ctx, stop)
	r.prepare(&request)
	request.Log = io.MultiWriter(r.log, watch)
	request.OnTest = func(event gradle.TestEvent) {
		if slices.Contains(request.Tasks, event.Task) {
			watch.onTest(event)
			r.onTest(event)
		}
	}
	anyFailed := false
	request.OnTask = func(task shardfile.Task) {
		watch.onTask(task.Path)
		anyFailed = anyFailed || task.Outcome == shardfile.Failed
		if _, seen := r.tasks[task.Path]; !seen {
			r.manifest.Tasks = append(r.manifest.Tasks, task)
		}
		isLeg := r.legs[task.Path] != nil && slices.Contains(request.Tasks, task.Path)
		// Stopping Gradle fails its running tasks, which says nothing about them.
		if ctx.Err() != nil && task.Outcome == shardfile.Failed {
			return
		}
		if r.tasks[task.Path] = task; isLeg {
			r.problems = append(r.problems, onLeg(task))
		}
	}
	outcome, err := r.Build.Run(ctx, request)
	stopped := context.Cause(ctx)
	stop(nil)
	r.noteStalls(watch.finish())
	r.manifest.GradleMS += r.Now().Sub(start).Milliseconds()
	if outcome.ExitCode != 0 && stopped == nil && !anyFailed {
		r.unexplainedExit = outcome.ExitCode
	}
	r.launched = r.launched || stopped == nil
	r.noteBuild(outcome.Modules, start)
	if errors.Is(stopped, errNoDevice) {
		return r.devices.failure()
	}
	return cmp.Or(stopped, err)
}

// prepare adds what every launch of this shard has in common.
func (r *runner) prepare(request *gradle.Request) {
	request.Serial, request.Env = r.Plan.Build.Serial(), r.devices.env
	request.Args = append(request.Args, r.devices.args...)
	request.MayMatchNone = r.Plan.ChosenBy != ""
	request.Slices = maps.Clone(r.Shard.Slices)
	maps.DeleteFunc(request.Slices, func(_ string, slice *planfile.Slice) bool { return slice.Count > 0 })
	// A requested task may need one of the shard's other legs, which has had its turn.
	needs := r.Plan.Graph.Closure(request.Tasks...)
	for _, task := range r.Shard.Tasks {
		pulledIn := needs[task] || slices.ContainsFunc(r.reports(), func(report planfile.Report) bool {
			return slices.Contains(request.Tasks, report.Task) && slices.Contains(report.Inputs, task)
		})
		if pulledIn && !slices.Contains(request.Tasks, task) {
			request.Exclude = append(request.Exclude, task)
		}
	}
	request.Exclude = project.SetOf(append(request.Exclude, r.Shard.Exclude...)...).Sorted()
	options := map[string][]string{}
	for _, task := range request.Tasks {
		if leg, isLeg := r.planned[task]; isLeg {
			r.before[task] = readFolder(r.Build.Workspace.Abs(leg.Reports))
			maps.Copy(r.before[task], r.scoreFiles(leg))
			options[task] = slices.Concat(request.Options[task], r.devices.optionsFor(leg))
			delete(r.failedTests, task)
		}
	}
	request.Options = options
}

func (r *runner) noteBuild(modules []project.Module, start time.Time) {
	first := len(r.modules) == 0
	if len(modules) > len(r.modules) { // a launch that was stopped may have described only some
		r.modules = modules
	}
	described := project.Set{}
	for _, module := range modules {
		described[module.Path] = true
		if module.Build != nil {
			r.manifest.Build = *module.Build
		}
		for _, leg := range module.Legs {
			if ran := r.legs[leg.Task]; ran != nil {
				ran.IgnoreFailures = leg.IgnoreFailures
				if !leg.Enabled && ran.Outcome == shardfile.Skipped {
					ran.Outcome = shardfile.Disabled
				}
			}
		}
	}
	// Build logic is compiled while Gradle configures, so its tasks count as start-up.
	for _, task := range r.manifest.Tasks {
		if waited := task.StartMS - start.UnixMilli(); first && described[project.ModuleOf(task.Path)] && (r.manifest.StartupMS == 0 || waited < r.manifest.StartupMS) {
			r.manifest.StartupMS = waited
		}
	}
}

func (r *runner) onTest(event gradle.TestEvent) {
	leg, redact := r.legs[event.Task], r.Build.Redactor
	switch {
	case leg == nil:
		return
	case event.Event == "ended_early":
		leg.Interrupted = &shardfile.Test{Class: redact.Class(event.Class), Name: redact.TestName(event.Name)}
		return
	case event.Outcome == "failed":
		r.failedTests[event.Task] = append(r.failedTests[event.Task], shardfile.Test{Class: event.Class, Name: event.Name})
	}
	if i := slices.Index(r.awaited[event.Task], shardfile.Test{Class: event.Class, Name: event.Name}); i >= 0 && event.Outcome != "" {
		r.awaited[event.Task] = slices.Delete(r.awaited[event.Task], i, i+1)
	}
	_, task := project.SplitTask(event.Task)
	test := junit.FullName(junit.Case{Class: redact.Class(event.Class), Name: redact.TestName(event.Name)}.Identity(task))
	r.Emit(events.Event{Kind: event.Event, Task: event.Task, Test: test, Outcome: event.Outcome, DurationMS: event.DurationMS})
}
