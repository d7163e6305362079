package gradle

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// Request is one launch that runs tasks.
type Request struct {
	Tasks, Exclude []string
	// Rerun lists those of the tasks that must execute even if they are up to date or cached.
	Rerun []string
	// Options holds a task's own options, such as --tests.
	Options map[string][]string
	// Args and Env are for this launch only.
	Args []string
	Env  proc.Env
	// Slices narrows test tasks to some of their classes.
	Slices map[string]*planfile.Slice
	// MayMatchNone keeps a task from failing when --tests matches none of its tests.
	MayMatchNone bool
	// Serial leaves parallel execution off, as the build asks.
	Serial bool
	// FailFast starts no task after a failure.
	FailFast bool
	Log      io.Writer
	// OnTask and OnTest are called while Gradle runs, one call at a time.
	OnTask func(shardfile.Task)
	OnTest func(TestEvent)
}

// Outcome is how a launch ended.
type Outcome struct {
	ExitCode int
	// Modules is the build as this launch saw it. It is empty when the build could not be configured.
	Modules []project.Module
}

// Run runs tasks.
func (b Build) Run(ctx context.Context, request Request) (Outcome, error) {
	args := append([]string{"--continue", describeTask}, request.Args...)
	if request.FailFast {
		args[0] = "--no-continue"
	}
	b.Env = b.Env.With(request.Env)
	if !request.Serial {
		args = append(args, "--parallel")
	}
	if request.MayMatchNone {
		args = append(args, "-Dkmp.test.filtered=true")
	}
	if len(request.Slices) > 0 {
		// The file is named after its content, because the configuration cache is only sure to notice a new path.
		file := b.Workspace.StatePath("slices-" + store.Hash(request.Slices) + ".json")
		if err := store.WriteJSON(file, request.Slices); err != nil {
			return Outcome{}, err
		}
		defer os.Remove(file)
		args = append(args, "-Dkmp.test.slices="+file)
	}
	for _, task := range request.Tasks {
		args = append(args, task)
		args = append(args, request.Options[task]...)
		if slices.Contains(request.Rerun, task) {
			args = append(args, "--rerun")
		}
	}
	for _, task := range request.Exclude {
		args = append(args, "-x", task)
	}
	var outcome Outcome
	var err error
	outcome.ExitCode, err = b.launch(ctx, args, request.Log, func(r record) {
		switch {
		case r.Module != nil:
			r.Module.MapPaths(b.Workspace.Rel)
			outcome.Modules = append(outcome.Modules, *r.Module)
		case r.Test != nil:
			request.OnTest(*r.Test)
		case r.Task != nil:
			if _, name := project.SplitTask(r.Task.Path); ":"+name != describeTask {
				r.Task.Failure = b.Redactor.String(r.Task.Failure)
				request.OnTask(*r.Task)
			}
		}
	})
	return outcome, err
}
