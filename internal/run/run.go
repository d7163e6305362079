// Package run is the second step: it runs one shard of a plan, and writes the shard's folder.
package run

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/events"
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
	Build     gradle.Build
	Plan      *planfile.Plan
	Shard     *planfile.Shard
	Execution planfile.Execution
	// DeviceCache keeps emulators' snapshots. Without it an emulator is deleted whole.
	DeviceCache string
	Attempt     int
	// Out is the folder that gets the shard's folder.
	Out string
	Now func() time.Time
	// Stopped is set when an earlier shard's failure keeps this one's legs from starting.
	Stopped bool
	// Emit hears of legs and tests while Gradle runs.
	Emit func(events.Event)
}

// Outcome is what a shard left.
type Outcome struct {
	Dir string
	// Launched is set when a launch of Gradle ran to its end. Modules is then the build as it saw it.
	Launched bool
	Modules  []project.Module
	// Stopped is set when a failure kept some leg from starting.
	Stopped bool
}

type runner struct {
	Request
	dir      string
	log      *os.File
	manifest *shardfile.Shard
	planned  map[string]planfile.Leg
	legs     map[string]*shardfile.Leg
	devices  *devices
	// tasks holds the latest event of each task, from any launch.
	tasks    map[string]shardfile.Task
	modules  []project.Module
	launched bool
	// unexplainedExit is the exit code of a launch that failed although none of its tasks did.
	unexplainedExit int
	// before is what each leg's report folder held before the launch.
	before map[string]folderState
	// doubtful lists the legs whose cached result may be that of a JVM which ended early.
	doubtful []string
	// failedTests holds each leg's failures in its latest run, as its test framework names them.
	failedTests map[string][]shardfile.Test
	// namesakes holds the classes in which a retry by name could run a failed test's namesake in its place.
	namesakes map[legClass]bool
	// awaited holds the tests that a retry has asked for, and that have not ended yet.
	awaited  map[string][]shardfile.Test
	scanner  xmlscan.Scanner
	problems []error
}

// Shard runs a shard. Whatever happens to Gradle is in the manifest; an error means that there is no usable folder.
func Shard(ctx context.Context, request Request) (Outcome, error) {
	r := &runner{
		Request: request, dir: filepath.Join(request.Out, shardfile.FolderName(request.Shard.ID, request.Attempt)),
		manifest: &shardfile.Shard{PlanID: request.Plan.ID, ID: request.Shard.ID, Attempt: request.Attempt, StartMS: request.Now().UnixMilli()},
		planned:  map[string]planfile.Leg{}, legs: map[string]*shardfile.Leg{}, tasks: map[string]shardfile.Task{},
		before: map[string]folderState{}, failedTests: map[string][]shardfile.Test{}, namesakes: map[legClass]bool{},
	}
	if err := r.openFolder(); err != nil {
		return Outcome{}, err
	}
	defer r.log.Close()

	if tasks := r.runnableLegs(); len(tasks) > 0 {
		err := r.execute(ctx, tasks)
		r.problems = append(r.problems, err, r.attachRequested())
	}
	outcome := Outcome{Dir: r.dir, Launched: r.launched, Modules: r.modules}
	for _, task := range r.Shard.Tasks {
		leg := r.legs[task]
		r.manifest.Legs, outcome.Stopped = append(r.manifest.Legs, *leg), outcome.Stopped || leg.Outcome == shardfile.Stopped
		if _, reached := r.tasks[task]; !reached {
			r.Emit(events.Event{Kind: events.LegEnded, Task: task, Outcome: string(leg.Outcome)})
		}
	}
	r.manifest.Errors, r.manifest.Finished = result.Problems(errors.Join(r.problems...)), true
	return outcome, r.manifest.Write(r.dir)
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
		if !slices.Contains(r.Shard.Tasks, leg.Task) || leg.Device != r.Shard.Device {
			continue
		}
		r.planned[leg.Task] = leg
		r.legs[leg.Task] = &shardfile.Leg{Task: leg.Task, Outcome: shardfile.WrongHost, Detail: string(r.Build.Host)}
		if r.Stopped {
			r.legs[leg.Task] = &shardfile.Leg{Task: leg.Task, Outcome: shardfile.Stopped}
		} else if leg.RunsOn(r.Build.Host) {
			r.legs[leg.Task] = &shardfile.Leg{Task: leg.Task, Outcome: shardfile.NotStarted}
			tasks = append(tasks, leg.Task)
		}
	}
	return tasks
}

func (r *runner) warn(code result.Code, format string, args ...any) {
	warning := result.Errorf(code, format, args...)
	warning.Shard = r.Shard.ID
	r.manifest.Warnings = append(r.manifest.Warnings, *warning)
}

func (r *runner) execute(ctx context.Context, legs []string) error {
	sameFiles := r.Plan.Inputs != nil && r.Plan.Inputs.Digest == store.Hash(r.Build.Workspace.Digest(r.Build.Workspace.InputFiles(r.Plan.Inputs.LeaveOut)))
	data := &executionData{workspace: r.Build.Workspace}
	defer func() { r.problems = append(r.problems, data.restore()) }()
	if err := r.replaceData(data, func(task string) bool { return r.legs[task] == nil }); err != nil {
		return err
	}
	r.devices = r.newDevices()
	defer r.devices.release(ctx)
	if legs = r.startDevices(ctx, legs); len(legs) == 0 {
		return nil
	}

	if err := r.runLegs(ctx, legs, r.Execution.Rerun || r.Plan.Benchmarks); err != nil {
		return err
	}
	if len(r.modules) == 0 && r.launched && !r.stops() {
		return r.Build.ConfigurationFailure(r.log.Name())
	}
	r.manifest.SameInputs = sameFiles && r.manifest.Build.Java == r.Plan.Build.Java
	if err := r.runLegs(ctx, r.doubtful, true); err != nil {
		return err
	}
	if err := r.recoverDevices(ctx); err != nil {
		return err
	}
	r.explainFailures()
	r.confirmModel()
	r.captureFailures(ctx)
	// Before any retry, which overwrites its leg's execution data.
	if err := r.collectCoverage(ctx, data); err != nil {
		return err
	}
	return r.retry(ctx)
}

// stops reports whether a failure has ended the shard. Plugins are built by tasks too, and their failure is the build's.
func (r *runner) stops() bool {
	return r.Execution.FailFast() && slices.ContainsFunc(r.manifest.Tasks, func(task shardfile.Task) bool {
		return task.Outcome == shardfile.Failed && (len(r.modules) > 0 || r.Plan.Graph.Closure(r.Shard.Tasks...)[task.Path])
	})
}

func (r *runner) runLegs(ctx context.Context, legs []string, again bool) error {
	for _, request := range r.requests(legs, func(task string) []planfile.Test { return r.planned[task].Tests }) {
		if r.stops() {
			break
		}
		if again {
			request.Rerun = legs
		}
		if request.FailFast = r.Execution.FailFast(); len(request.Args) == 0 {
			request.Tasks = append(request.Tasks, project.KeysOf(r.Shard.Reports)...)
		}
		r.applyTestFilter(&request)
		if err := r.launchUntilDone(ctx, request); err != nil {
			return err
		}
	}
	return nil
}

// launchUntilDone starts over with the legs that are left when a stalled one has cost the whole launch.
func (r *runner) launchUntilDone(ctx context.Context, request gradle.Request) error {
	for {
		err := r.launch(ctx, request, r.onLeg)
		if !errors.Is(err, errLegStalled) {
			return err
		}
		left := slices.DeleteFunc(slices.Clone(request.Tasks), func(task string) bool { return r.legs[task] != nil && r.legs[task].Outcome != shardfile.NotStarted })
		if !slices.ContainsFunc(left, func(task string) bool { return r.legs[task] != nil }) {
			return nil
		}
		request.Tasks = left
	}
}
