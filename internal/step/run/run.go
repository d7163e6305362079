// Package run is the second step: it runs one shard of a plan, and records every launch in the shard's folder.
//
// It passes no verdict. It asks package judge only what is still worth running: which tests to
// retry, and which tasks a failure that is now excused had kept from running.
package run

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// Request is a shard to run.
type Request struct {
	Build     gradle.Build
	Plan      *planfile.Plan
	Shard     *planfile.Shard
	Execution planfile.Execution
	// Sources is what this checkout holds.
	Sources     planfile.Sources
	Quarantined func(junit.TestID) bool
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
	// StaleModel is set when the build turned out not to be the one that the plan was made from.
	StaleModel bool
	// Failed is set when a task failed, and nothing excuses that.
	Failed bool
}

// shard is one run of a shard.
type shard struct {
	Request
	folder  *folder
	legs    legs
	devices *devices
	gradle  *launcher
	// staleModel is as in Outcome.
	staleModel bool
}

// Shard runs a shard. Whatever happens to Gradle is in the manifest; an error means that there is no usable folder.
func Shard(ctx context.Context, request Request) (Outcome, error) {
	folder, err := openFolder(request)
	if err != nil {
		return Outcome{}, err
	}
	defer folder.log.Close()
	s := &shard{Request: request, folder: folder, legs: newLegs(request, folder), devices: newDevices(request, folder)}
	s.gradle = newLauncher(request, folder, s.legs, s.devices)

	if difference := request.Plan.Difference(request.Sources); difference != "" {
		folder.fail(result.Errorf(result.PlanMismatch, "This shard cannot follow its plan: %s", difference))
	} else if waiting := s.legs.where((*leg).isWaiting); len(waiting) > 0 {
		folder.fail(s.execute(ctx, waiting))
		folder.fail(folder.attachMatching(request.Execution.Attach))
	}
	for _, l := range s.legs {
		folder.manifest.Legs = append(folder.manifest.Legs, l.record)
		if _, reached := s.gradle.tasks[l.Task]; !reached && !l.CompileOnly {
			request.Emit(events.Event{Kind: events.LegEnded, Task: l.Task, Outcome: string(l.record.Outcome)})
		}
	}
	outcome := Outcome{Dir: folder.dir, StaleModel: s.staleModel, Failed: s.hasFailed()}
	return outcome, folder.finish()
}

func (s *shard) execute(ctx context.Context, waiting legs) error {
	inputs := snapshotInputs(s.Plan, s.Build.Workspace)
	coverage, err := prepareCoverage(s)
	defer func() { s.folder.fail(coverage.data.restore()) }()
	if err != nil {
		return err
	}
	defer s.devices.release(ctx)
	waiting = s.devices.start(ctx, waiting)
	if len(waiting) == 0 {
		return nil
	}

	rerun := s.Execution.Rerun || s.Plan.Benchmarks
	if err := s.runLegs(ctx, waiting, rerun, sets.Keys(s.Shard.Reports)); err != nil {
		return err
	}
	if len(s.gradle.modules) == 0 && s.gradle.ranToItsEnd && !s.stops() {
		s.staleModel = true // a task that the plan names may be gone
		return s.Build.ConfigurationFailure(s.folder.log.Name())
	}
	defer s.explainFailures()
	s.confirmModel()
	if err := s.settle(ctx, coverage); err != nil {
		return err
	}
	s.folder.manifest.SameInputs = inputs.stillAsPlanned(s.Build, s.folder.manifest.Build)
	return coverage.collect(ctx)
}

// settle runs again what has no sound result, and then all that an excused failure kept from running.
func (s *shard) settle(ctx context.Context, coverage *coverageRun) error {
	unsound := s.legs.where(func(l *leg) bool { return l.mustRerun })
	if err := s.runLegs(ctx, unsound, true, sets.Keys(s.Shard.Reports)); err != nil {
		return err
	}
	if err := s.recoverDevices(ctx); err != nil {
		return err
	}
	for {
		failing := s.legs.where(func(l *leg) bool { return l.hasFailed() && !l.retried })
		s.devices.capture(ctx, failing)
		if err := s.retry(ctx, failing); err != nil {
			return err
		}
		excused := failing.where(func(l *leg) bool { return !l.hasFailed() })
		if len(excused) == 0 {
			return nil
		}
		prevented := s.legs.where(s.mayStartNow)
		if len(prevented) > 0 {
			coverage.forgetReports()
		}
		if err := s.runLegs(ctx, prevented, s.Execution.Rerun, nil); err != nil {
			return err
		}
		if err := s.runFinalizers(ctx); err != nil {
			return err
		}
	}
}

// mayStartNow reports whether a leg has not started, and nothing that it needs has failed without excuse.
func (s *shard) mayStartNow(l *leg) bool {
	return l.isWaiting() && !s.devices.failedFor(l) && !s.Plan.Graph.Closure(l.Task).HasAny(s.failedTasks())
}

// runFinalizers runs the tasks that follow a failed leg in the build, once that failure is excused.
func (s *shard) runFinalizers(ctx context.Context) error {
	unready := slices.Concat(s.failedTasks(), s.legs.where((*leg).isWaiting).tasks())
	finalizers := sets.Set{}
	for _, l := range s.legs.where(func(l *leg) bool { return l.record.Outcome == shardfile.Failed }) {
		for _, task := range s.Plan.UnrunFinalizers(s.Shard, l.Task, s.folder.manifest.HasTask) {
			if s.legs.named(task) == nil && !l.hasFailed() && !s.Plan.Graph.Closure(task).HasAny(unready) {
				finalizers[task] = true
			}
		}
	}
	if len(finalizers) == 0 || s.stops() {
		return nil
	}
	return s.gradle.launch(ctx, gradle.Request{Tasks: finalizers.Sorted()}, (*leg).collect)
}

// failedTasks lists the tasks that failed in any launch, less the legs whose failures are excused.
func (s *shard) failedTasks() []string {
	failedLegs := s.legs.where(func(l *leg) bool { return l.record.Outcome == shardfile.Failed && l.hasFailed() })
	return slices.Concat(sets.Keys(s.gradle.failed), failedLegs.tasks())
}

func (s *shard) hasFailed() bool {
	return len(s.gradle.failed) > 0 || len(s.folder.problems) > 0 || len(s.legs.where((*leg).hasFailed)) > 0
}

// stops reports whether a failure has ended the shard.
// Plugins are built by tasks too, and their failure is the build's.
func (s *shard) stops() bool {
	failed := s.failedTasks()
	if !s.Execution.FailFast() || len(failed) == 0 {
		return false
	}
	return len(s.gradle.modules) > 0 || s.Plan.Graph.Closure(s.Shard.Tasks...).HasAny(failed)
}

// runLegs runs legs for their first result, with some reports. With rerun, none may be up to date or cached.
func (s *shard) runLegs(ctx context.Context, legs legs, rerun bool, reports []string) error {
	chosenTests := func(l *leg) []planfile.Test { return l.Tests }
	for _, request := range requestsFor(s.Shard, legs, s.Plan.TestFilter, chosenTests) {
		if s.stops() {
			break
		}
		if rerun {
			request.Rerun = legs.tasks()
		}
		if !request.ownLaunch {
			request.Tasks = append(request.Tasks, reports...)
		}
		request.FailFast = s.Execution.FailFast()
		if err := s.launchUntilDone(ctx, request.Request); err != nil {
			return err
		}
	}
	return nil
}

// launchUntilDone starts over with the legs that are left when a stalled one has cost the whole launch.
func (s *shard) launchUntilDone(ctx context.Context, request gradle.Request) error {
	for {
		err := s.gradle.launch(ctx, request, (*leg).collect)
		if !errors.Is(err, errLegStalled) {
			return err
		}
		ended := s.legs.where(func(l *leg) bool { return !l.isWaiting() })
		request.Tasks = slices.DeleteFunc(
			slices.Clone(request.Tasks),
			func(task string) bool { return ended.named(task) != nil },
		)
		if !slices.ContainsFunc(request.Tasks, func(task string) bool { return s.legs.named(task) != nil }) {
			return nil
		}
	}
}

// recoverDevices gives a device that died one restart.
func (s *shard) recoverDevices(ctx context.Context) error {
	lost := s.devices.takeLost(ctx, s.legs)
	if len(lost) > 0 && s.devices.failure() == nil {
		s.folder.warn(
			result.DeviceRestarted,
			"The device died during %s, and was restarted. What it had reported was dropped.",
			strings.Join(lost.tasks(), ", "),
		)
		s.devices.boot(ctx)
		if err := s.runLegs(ctx, lost, true, sets.Keys(s.Shard.Reports)); err != nil {
			return err
		}
		lost = s.devices.takeLost(ctx, s.legs)
		if len(lost) > 0 {
			return errors.Join(context.Cause(ctx), result.Errorf(
				result.DeviceDied,
				"The device died twice during %s. Use a runner with more memory, or another device.",
				strings.Join(lost.tasks(), ", "),
			))
		}
	}
	s.folder.fail(s.devices.failure())
	return nil
}

// confirmModel compares the build that ran with the model that the plan was made from.
func (s *shard) confirmModel() {
	live := planfile.LiveBuild{
		Host:         s.Build.Host,
		Modules:      s.gradle.modules,
		MayHaveTests: s.Build.Workspace.MayHaveTests,
	}
	differences := s.Plan.ModelDifferences(live)
	if len(differences) == 0 {
		return
	}
	s.staleModel = true
	s.folder.fail(result.Errorf(result.PlanMismatch,
		"The build on this runner is not the one that was planned: %s. "+
			"Give the plan job the same environment, or leave such tasks out with --exclude-task.",
		phrase.Truncate(strings.Join(differences, "; "), maxMessageBytes)))
}
