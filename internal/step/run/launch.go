package run

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// launcher launches Gradle for a shard, and keeps what all of its launches have shown.
type launcher struct {
	Request
	folder  *folder
	legs    legs
	devices *devices

	// tasks holds the latest event of each task.
	tasks map[string]shardfile.Task
	// failed holds the tasks, other than legs, that failed in any launch. A later success takes nothing back.
	failed map[string]shardfile.Task
	// unexplainedExit is the exit code of a launch that failed although none of its tasks did.
	unexplainedExit int
	// modules is the build as Gradle described it.
	modules []project.Module
	// ranToItsEnd is set once a launch has ended without being stopped.
	ranToItsEnd bool
}

func newLauncher(request Request, folder *folder, legs legs, devices *devices) *launcher {
	return &launcher{
		Request: request, folder: folder, legs: legs, devices: devices,
		tasks: map[string]shardfile.Task{}, failed: map[string]shardfile.Task{},
	}
}

// launch runs Gradle once, under the stall watch, and calls onLeg as each requested leg ends.
// It returns an error when Gradle could not be run, or was stopped.
func (g *launcher) launch(ctx context.Context, request gradle.Request, onLeg func(*leg, shardfile.Task) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	requested := g.legs.where(func(l *leg) bool { return slices.Contains(request.Tasks, l.Task) })
	start := g.Now()
	watch := startWatch(ctx, stop, g)
	g.prepare(&request, requested)
	request.Log = io.MultiWriter(g.folder.log, watch)
	request.OnTest = func(event gradle.TestEvent) {
		if l := requested.named(event.Task); l != nil {
			watch.onTest(event)
			l.onTest(event)
		}
	}
	anyFailed := false
	request.OnTask = func(task shardfile.Task) {
		watch.onTask(task.Path)
		anyFailed = anyFailed || task.Outcome == shardfile.Failed
		// Stopping Gradle fails its running tasks, which says nothing about them.
		if ctx.Err() == nil || task.Outcome != shardfile.Failed {
			g.onTask(task, requested.named(task.Path), onLeg)
		}
	}

	outcome, err := g.Build.Run(ctx, request)
	stopped := context.Cause(ctx)
	stop(nil)
	for _, stall := range watch.finish() {
		stall.record(g.legs.named(stall.task), watch.limit)
	}
	g.folder.manifest.GradleMS += g.Now().Sub(start).Milliseconds()
	g.noteBuild(outcome.Modules, start)
	switch {
	case errors.Is(stopped, errNoDevice):
		return g.devices.failure()
	case stopped != nil:
		return stopped
	case outcome.ExitCode != 0 && !anyFailed:
		g.unexplainedExit = outcome.ExitCode
	}
	g.ranToItsEnd = true
	return err
}

// onTask takes a task's event. l is nil unless the task is a requested leg.
func (g *launcher) onTask(task shardfile.Task, l *leg, onLeg func(*leg, shardfile.Task) error) {
	if _, seen := g.tasks[task.Path]; !seen {
		g.folder.manifest.Tasks = append(g.folder.manifest.Tasks, task)
	}
	g.tasks[task.Path] = task
	switch {
	case l == nil && task.Outcome == shardfile.Failed:
		g.failed[task.Path] = task
	case l == nil:
	case task.Outcome == shardfile.Skipped && g.devices.failedFor(l): // the device's own error says why
	default:
		g.folder.fail(onLeg(l, task))
	}
}

// prepare adds what every launch of this shard has in common.
func (g *launcher) prepare(request *gradle.Request, requested legs) {
	request.Serial = g.Plan.Build.Serial()
	request.Env = g.devices.env
	request.Args = slices.Concat(request.Args, g.devices.args)
	request.MayMatchNone = request.MayMatchNone || g.Plan.ChoosesTests()
	request.Slices = maps.Clone(g.Shard.Slices)
	maps.DeleteFunc(request.Slices, func(_ string, slice *planfile.Slice) bool { return slice.Count > 0 })

	// A requested task may need one of the shard's other legs, which has had its turn.
	pulledIn := g.Plan.Graph.Triggered(request.Tasks...)
	for _, report := range g.Plan.Coverage.Reports {
		if slices.Contains(request.Tasks, report.Task) {
			maps.Copy(pulledIn, sets.Of(report.Inputs...))
		}
	}
	others := g.legs.where(func(l *leg) bool { return pulledIn[l.Task] && requested.named(l.Task) == nil })
	request.Exclude = sets.Of(slices.Concat(request.Exclude, others.tasks(), g.Shard.Exclude)...).Sorted()

	options := map[string][]string{}
	for _, l := range requested {
		l.beforeLaunch()
		options[l.Task] = slices.Concat(request.Options[l.Task], g.devices.optionsFor(l))
	}
	request.Options = options
}

// noteBuild takes in the modules as a launch described them.
func (g *launcher) noteBuild(modules []project.Module, start time.Time) {
	isFirst := len(g.modules) == 0
	if len(modules) > len(g.modules) { // a launch that was stopped may have described only some
		g.modules = modules
	}
	described := sets.Set{}
	for _, module := range g.modules {
		described[module.Path] = true
		if module.Build != nil {
			g.folder.manifest.Build = *module.Build
		}
		for _, live := range module.Legs {
			l := g.legs.named(live.Task)
			if l == nil {
				continue
			}
			l.record.IgnoreFailures = live.IgnoreFailures
			if !live.Enabled && l.record.Outcome == shardfile.Skipped {
				l.record.Outcome = shardfile.Disabled
			}
		}
	}
	if isFirst {
		g.folder.manifest.StartupMS = startupMS(g.folder.manifest.Tasks, described, start)
	}
}

// startupMS is the wait for the first task of a module. Build logic is compiled while Gradle
// configures, so its tasks count as start-up.
func startupMS(tasks []shardfile.Task, modules sets.Set, start time.Time) int64 {
	var waits []int64
	for _, task := range tasks {
		if modules[project.ModuleOf(task.Path)] {
			waits = append(waits, task.StartMS-start.UnixMilli())
		}
	}
	if len(waits) == 0 {
		return 0
	}
	return slices.Min(waits)
}
