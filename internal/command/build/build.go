// Package build gets a Gradle build ready for a command: its JDK, its daemons, the lock on its folder, and its model.
package build

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// Build is a build that a command may launch. Close it when the command ends.
type Build struct {
	gradle.Build
	// JDKProblem keeps Gradle from being launched. A command that needs no launch succeeds despite it.
	JDKProblem error

	session *session.Session
	lock    *Lock
	timeout time.Duration
}

// Open launches nothing yet.
func Open(s *session.Session, launch options.Gradle, machine options.Machine, extent gradle.Extent) (*Build, error) {
	b := &Build{
		session: s,
		lock:    NewLock(s.Workspace, machine.Force),
		timeout: time.Duration(launch.Timeout) * time.Second,
	}
	// A forced run may get a state folder of its own, which must be known before any path in it is.
	if machine.Force {
		if err := b.lock.Take(); err != nil {
			return nil, err
		}
	}
	b.Build = gradle.Build{
		Workspace:   s.Workspace,
		Launcher:    s.Gradle,
		Command:     launch.Command,
		Args:        launch.Args,
		MachineArgs: machineArgs(launch, machine),
		Extent:      extent,
		Env:         s.Env,
		Host:        s.Host,
		Redactor:    s.Redactor,
	}
	// A runner can be shared, and Gradle stops a daemon whose cancelled build does not end.
	hasOwnRegistry := strings.Contains(s.Env["GRADLE_OPTS"]+strings.Join(launch.Args, " "), gradle.RegistryProperty)
	if machine.Isolated || s.Workflow != nil && !hasOwnRegistry {
		b.Registry = s.Workspace.StatePath("daemons")
	}
	b.JDKProblem = b.chooseJDK(launch)
	return b, nil
}

func machineArgs(launch options.Gradle, machine options.Machine) []string {
	var args []string
	if machine.ProjectCacheDir != "" {
		args = append(args, "--project-cache-dir="+machine.ProjectCacheDir)
	}
	if launch.MaxWorkers > 0 {
		args = append(args, fmt.Sprint("--max-workers=", launch.MaxWorkers))
	}
	return args
}

// Ready comes before each launch of Gradle.
func (b *Build) Ready() error {
	if b.JDKProblem != nil {
		return b.JDKProblem
	}
	return b.lock.Take()
}

// Close stops the daemons that are this run's own, and frees the folder.
func (b *Build) Close() {
	if b.lock.IsHeld() {
		b.StopOwnDaemons()
	}
	b.lock.Release()
}

// WithTimeout limits a context to --timeout.
func (b *Build) WithTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if b.timeout == 0 {
		return context.WithCancel(ctx)
	}
	const stopped = "Gradle was stopped after %s. Look for a test that hangs, or raise --timeout."
	return context.WithTimeoutCause(ctx, b.timeout, result.Errorf(result.GradleTimeout, stopped, b.timeout))
}

// ModelRequest says what a cached model must be good for.
type ModelRequest struct {
	// Fresh takes no cached model.
	Fresh bool
	// Classpaths asks for the libraries of each compilation.
	Classpaths bool
	// ForReuse is set when legs may be left out that no launch would then look at.
	ForReuse bool
}

// Model is the build's model, and how it was come by.
type Model struct {
	*project.Model
	Cached bool
	// Warnings say what Gradle could not work out.
	Warnings []result.Problem
}

// Model takes the cached model unless it may be to blame: a job that is run again asks Gradle again.
func (b *Build) Model(ctx context.Context, request ModelRequest) (Model, error) {
	workflow := b.session.Workflow
	if !request.Fresh && (workflow == nil || workflow.Attempt == 1) {
		cached := b.CachedModel(request.ForReuse)
		if cached != nil && (!request.Classpaths || cached.Classpaths != nil) {
			return Model{Model: cached, Cached: true}, nil
		}
	}
	if err := b.Ready(); err != nil {
		return Model{}, err
	}
	defer b.session.Progress.Begin("Asking Gradle for the project model", 0)()
	model, warning, err := b.Probe(ctx, request.Classpaths)
	if warning != nil {
		return Model{Model: model, Warnings: []result.Problem{*warning}}, err
	}
	if err != nil {
		return Model{}, err
	}
	saved := b.SaveModel(model) == nil // an unsaved model costs speed only
	shared := saved && workflow != nil && workflow.OnDefaultBranch()
	b.session.SetOutput(session.ModelSavedOutput, strconv.FormatBool(shared))
	return Model{Model: model}, nil
}

// Inspect returns the model to a command that only looks at it.
func (b *Build) Inspect(ctx context.Context, probe options.Probe) (*project.Model, error) {
	if err := b.Check(); err != nil {
		return nil, err
	}
	ctx, cancel := b.WithTimeout(ctx)
	defer cancel()
	model, err := b.Model(ctx, ModelRequest{Fresh: probe.NoCache})
	b.session.Result.Warnings = append(b.session.Result.Warnings, model.Warnings...)
	return model.Model, err
}

// TestedLegs lists the legs that have tests to run.
func (b *Build) TestedLegs(model *project.Model) []project.Leg {
	var legs []project.Leg
	for _, module := range model.Modules {
		for _, leg := range module.Legs {
			if b.Workspace.MayHaveTests(module, leg) {
				legs = append(legs, leg)
			}
		}
	}
	return legs
}

// Unlock is Close for a build whose daemons are still needed.
func (b *Build) Unlock() { b.lock.Release() }
