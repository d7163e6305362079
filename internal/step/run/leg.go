package run

import (
	"errors"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// Gradle, Kotlin and the Android plugin all fail a task with these words. Without them a leg can only stay red.
const failingTests = "There were failing tests"

// leg is a planned leg, with what has become of it so far.
type leg struct {
	planfile.Leg
	record      shardfile.Leg
	folder      *folder
	emit        func(events.Event)
	quarantined func(junit.TestID) bool

	// cases and retryCases are kept only for a leg with a failed test.
	cases      []junit.Case
	retryCases [][]junit.Case
	// mustRerun is set when its cached result may be that of a JVM which ended early.
	mustRerun bool
	// retried is set once its failures have had all the retries that they get.
	retried bool

	// before is what its report folders held before the latest launch.
	before folderState
	// notPassed holds the tests that failed or were skipped, as its test framework names them.
	notPassed []gradle.TestEvent
	// interrupted is the test in which its process ended during the latest launch.
	interrupted *shardfile.Interruption
}

type legs []*leg

// newLegs refuses a leg for another host. Gradle would download its toolchain, skip it, and succeed.
func newLegs(request Request, folder *folder) legs {
	var all legs
	for _, task := range request.Shard.Tasks {
		i := slices.IndexFunc(request.Plan.Legs, func(planned planfile.Leg) bool {
			return planned.Task == task && planned.Device == request.Shard.Device
		})
		l := &leg{Leg: request.Plan.Legs[i], folder: folder, emit: request.Emit, quarantined: request.Quarantined}
		l.record = shardfile.Leg{Task: task, Outcome: shardfile.NotStarted}
		switch {
		case request.Stopped:
			l.record.Outcome = shardfile.Stopped
		case !l.RunsOn(request.Build.Host):
			l.record.Outcome = shardfile.WrongHost
			l.record.Detail = string(request.Build.Host)
		}
		all = append(all, l)
	}
	return all
}

func (all legs) where(keep func(*leg) bool) legs {
	return slices.DeleteFunc(slices.Clone(all), func(l *leg) bool { return !keep(l) })
}

// named is nil for a task that is no leg of these.
func (all legs) named(task string) *leg {
	if i := slices.IndexFunc(all, func(l *leg) bool { return l.Task == task }); i >= 0 {
		return all[i]
	}
	return nil
}

func (all legs) tasks() []string {
	tasks := make([]string, len(all))
	for i, l := range all {
		tasks[i] = l.Task
	}
	return tasks
}

func (l *leg) isWaiting() bool { return l.record.Outcome == shardfile.NotStarted }

func (l *leg) standing() *judge.Standing {
	return judge.Settle(l.Leg, judge.Attempt{Ran: l.record, Cases: l.cases, RetryCases: l.retryCases}, l.quarantined)
}

// hasFailed is true until the leg's failures have had their retries, and then only of what stays without excuse.
func (l *leg) hasFailed() bool {
	if l.record.Outcome != shardfile.Failed && l.cases == nil {
		return false
	}
	return !l.retried || !l.standing().Passes()
}

// reset forgets a result that says nothing about the tests.
func (l *leg) reset() {
	l.record = shardfile.Leg{Task: l.Task, Outcome: shardfile.NotStarted}
	l.cases = nil
}

// beforeLaunch notes what is on disk, so that an earlier run's files are not taken for this launch's.
func (l *leg) beforeLaunch() {
	l.before = listReports(l.folder.workspace, l.Reports)
	for file, written := range listScores(l.folder.workspace, l.Leg) {
		l.before[file] = written
	}
	l.interrupted = nil
}

func (l *leg) onTest(event gradle.TestEvent) {
	redactor := l.folder.redactor
	class, name := redactor.Class(event.Class), redactor.TestName(event.Name)
	switch {
	case event.Event == "ended_early":
		l.interrupted = &shardfile.Interruption{Class: class, Name: name}
		return
	case event.Outcome == "failed" || event.Outcome == "skipped":
		l.notPassed = append(l.notPassed, event)
	}
	test := junit.FullName(junit.Case{Class: class, Name: name}.Identity(l.Name()))
	l.emit(events.Event{
		Kind: event.Event, Task: l.Task, Test: test, Outcome: event.Outcome, DurationMS: event.DurationMS,
	})
}

// collect records a leg's first result.
// Its reports are copied as soon as it ends, so that a cancelled shard keeps them.
func (l *leg) collect(task shardfile.Task) error {
	l.record = shardfile.Leg{
		Task:            l.Task,
		Outcome:         task.Outcome,
		DurationMS:      task.EndMS - task.StartMS,
		Detail:          task.Failure,
		Interrupted:     l.interrupted,
		OnlyTestsFailed: l.onlyTestsFailed(task),
	}
	var copied copiedReports
	var err error
	if task.Outcome.Ran() && !l.IsBenchmark() {
		copied, err = l.copyReports(task.Outcome, l.Reports, "")
		err = errors.Join(err, l.checkEnding(copied.endOnSlowSkip))
	}
	l.record.Reports = copied.names
	tests := junit.Count(copied.cases)
	l.cases = nil
	if tests.Failed > 0 {
		l.cases = copied.cases
	}
	if tests.Total == 0 {
		l.record.NoTestsDeclared = l.declaresNoTests(task.Outcome)
	}
	ended := events.Event{
		Kind: events.LegEnded, Task: l.Task, Outcome: string(task.Outcome), DurationMS: result.Ptr(l.record.DurationMS),
	}
	if l.IsTestTask() || tests.Total > 0 {
		ended.Tests = &tests
	}
	if !l.CompileOnly || tests.Total > 0 {
		l.emit(ended)
	}
	return errors.Join(err, l.copyScores())
}

// onlyTestsFailed is false after a crash, and under failFast, either of which leaves tests unrun.
func (l *leg) onlyTestsFailed(task shardfile.Task) bool {
	return strings.Contains(task.Failure, failingTests) && !l.FailFast && l.interrupted == nil
}
