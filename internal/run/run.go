// Package run is the second step: it runs one shard of a plan, and writes the shard's folder.
package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
	"github.com/kmp-test-action/kmp-test-action/internal/xmlscan"
)

// Request is a shard to run.
type Request struct {
	Build   gradle.Build
	Plan    *planfile.Plan
	Shard   *planfile.Shard
	Attempt int
	// Out is the folder that gets the shard's folder.
	Out      string
	Now      func() time.Time
	Progress Progress
}

// Progress hears of legs while Gradle runs.
type Progress interface {
	Started(task string)
	Finished(task string, outcome shardfile.Outcome, tests result.Tests, took time.Duration)
}

// Outcome is what a shard left.
type Outcome struct {
	Dir      string
	Manifest *shardfile.Shard
	// Modules is the build as the shard saw it.
	Modules []project.Module
}

type runner struct {
	Request
	dir      string
	log      *os.File
	manifest *shardfile.Shard
	planned  map[string]planfile.Leg
	legs     map[string]*shardfile.Leg
	// tasks holds the latest event of each task, from any launch.
	tasks    map[string]shardfile.Task
	modules  []project.Module
	exitCode int
	// before is what each leg's report folder held before the launch.
	before map[string]folderState
	// doubtful lists the legs whose cached result may be that of a JVM which ended early.
	doubtful []string
	scanner  xmlscan.Scanner
	problems []error
}

// Shard runs a shard. Whatever happens to Gradle is in the manifest; an error means that there is no usable folder.
func Shard(ctx context.Context, request Request) (Outcome, error) {
	r := &runner{
		Request: request, dir: filepath.Join(request.Out, shardfile.FolderName(request.Shard.ID, request.Attempt)),
		manifest: &shardfile.Shard{PlanID: request.Plan.ID, ID: request.Shard.ID, Attempt: request.Attempt, StartMS: request.Now().UnixMilli()},
		planned:  map[string]planfile.Leg{}, legs: map[string]*shardfile.Leg{}, tasks: map[string]shardfile.Task{}, before: map[string]folderState{},
	}
	if err := r.openFolder(); err != nil {
		return Outcome{}, err
	}
	defer r.log.Close()

	if tasks := r.runnableLegs(); len(tasks) > 0 {
		r.problems = append(r.problems, r.execute(ctx, tasks))
	}
	for _, task := range r.Shard.Tasks {
		r.manifest.Legs = append(r.manifest.Legs, *r.legs[task])
	}
	r.manifest.Errors, r.manifest.Finished = result.Problems(errors.Join(r.problems...)), true
	return Outcome{Dir: r.dir, Manifest: r.manifest, Modules: r.modules}, r.manifest.Write(r.dir)
}

func (r *runner) openFolder() error {
	if err := errors.Join(store.MakeDir(r.Out), os.RemoveAll(r.dir), store.Claim(r.dir)); err != nil {
		return err
	}
	if err := r.manifest.Write(r.dir); err != nil {
		return err
	}
	var err error
	r.log, err = os.Create(filepath.Join(r.dir, shardfile.LogName))
	return err
}

// runnableLegs refuses a leg for another host. Gradle would download its toolchain, skip it, and succeed.
func (r *runner) runnableLegs() []string {
	var tasks []string
	for _, leg := range r.Plan.Legs {
		if !slices.Contains(r.Shard.Tasks, leg.Task) {
			continue
		}
		r.planned[leg.Task] = leg
		r.legs[leg.Task] = &shardfile.Leg{Task: leg.Task, Outcome: shardfile.WrongHost, Detail: string(r.Build.Host)}
		if leg.RunsOn(r.Build.Host) {
			r.legs[leg.Task] = &shardfile.Leg{Task: leg.Task, Outcome: shardfile.NotStarted}
			tasks = append(tasks, leg.Task)
		}
	}
	return tasks
}

func (r *runner) execute(ctx context.Context, legs []string) error {
	sameFiles := r.Plan.Inputs != nil && r.Plan.Inputs.Digest == store.Hash(r.Build.Workspace.Digest(r.Build.Workspace.InputFiles(r.Plan.Inputs.LeaveOut)))
	data := &executionData{workspace: r.Build.Workspace}
	defer func() { r.problems = append(r.problems, data.restore()) }()
	if err := r.replaceData(data, func(task string) bool { return r.legs[task] == nil }); err != nil {
		return err
	}

	request := gradle.Request{Tasks: slices.Concat(legs, project.KeysOf(r.Shard.Reports)), Exclude: r.Shard.Exclude}
	if err := r.launch(ctx, request); err != nil {
		return err
	}
	if len(r.modules) == 0 {
		return r.Build.ConfigurationFailure(r.log.Name())
	}
	r.manifest.SameInputs = sameFiles && r.manifest.Build.Java == r.Plan.Build.Java
	if request.Rerun = r.doubtful; len(request.Rerun) > 0 {
		if err := r.launch(ctx, request); err != nil {
			return err
		}
	}
	r.explainFailures()
	r.confirmModel()
	return r.collectCoverage(ctx, data)
}

// launch returns an error when Gradle could not be run, or was stopped.
func (r *runner) launch(ctx context.Context, request gradle.Request) error {
	first, start := r.manifest.GradleMS == 0, r.Now()
	for _, task := range request.Tasks {
		if leg, isLeg := r.planned[task]; isLeg {
			r.before[task] = readFolder(r.Build.Workspace.Abs(leg.Reports))
		}
	}
	request.Slices, request.Serial, request.Log, request.OnTest = r.Shard.Slices, r.Plan.Build.Serial(), r.log, r.onTest
	request.OnTask = func(task shardfile.Task) {
		r.tasks[task.Path] = task
		if first {
			r.manifest.Tasks = append(r.manifest.Tasks, task)
		}
		if r.legs[task.Path] != nil && (first || slices.Contains(request.Rerun, task.Path)) {
			r.problems = append(r.problems, r.onLeg(task))
		}
	}
	outcome, err := r.Build.Run(ctx, request)
	r.manifest.GradleMS += max(1, r.Now().Sub(start).Milliseconds())
	if outcome.ExitCode != 0 {
		r.exitCode = outcome.ExitCode
	}
	if first {
		r.noteBuild(outcome.Modules, start)
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (r *runner) noteBuild(modules []project.Module, start time.Time) {
	r.modules = modules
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
		if waited := task.StartMS - start.UnixMilli(); described[project.ModuleOf(task.Path)] && (r.manifest.StartupMS == 0 || waited < r.manifest.StartupMS) {
			r.manifest.StartupMS = waited
		}
	}
}

func (r *runner) onTest(event gradle.TestEvent) {
	leg := r.legs[event.Task]
	switch {
	case leg == nil:
	case event.Event == "leg_started":
		r.Progress.Started(event.Task)
	case event.Event == "ended_early":
		leg.Interrupted = &shardfile.Test{Class: event.Class, Name: r.Build.Redactor.String(event.Name)}
	}
}
