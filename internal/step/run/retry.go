package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// With more names than this, a retry takes the next wider reach, which keeps the command line short.
const maxNames = 50

// reach is how much of a leg a retry runs. A test that one reach does not find gets the next.
type reach int

const (
	byMethod reach = iota
	byClass
	wholeLeg
)

// retrial is a leg whose failed tests run again.
type retrial struct {
	*leg
	reach reach
	// tests are those that this round is for, and earlier counts the leg's retries before it.
	tests   []planfile.Test
	earlier int
}

// retry gives failed tests their rounds, and then runs the skipped tests that an excused failure may have caused.
// The execution data stays that of the first launch, since a retry's covers only some tests.
func (s *shard) retry(ctx context.Context, failing legs) (err error) {
	var trials []*retrial
	for _, l := range failing {
		l.retried = true
		if l.IsTestTask() {
			trials = append(trials, &retrial{leg: l, reach: s.firstReach(l)})
		}
	}
	firstData := newExecutionData(s.Build.Workspace, forRetry)
	defer func() { err = errors.Join(err, firstData.restore()) }()
	for round := 1; ; round++ {
		pending := slices.DeleteFunc(slices.Clone(trials), func(t *retrial) bool {
			return round > s.retriesFor(t.leg) || !t.standing().MayRetry()
		})
		if len(pending) == 0 {
			break
		}
		if err := s.retryRound(ctx, pending, firstData); err != nil {
			return err
		}
	}
	suspected := slices.DeleteFunc(trials, func(t *retrial) bool { return len(t.standing().Suspects()) == 0 })
	for _, t := range suspected {
		t.reach = byMethod
		t.tests = t.skippedTests()
	}
	return s.launchRetries(ctx, suspected, firstData)
}

func (s *shard) retriesFor(l *leg) int {
	if l.OnAndroidDevice() && (s.Execution.RetryOnDevices || s.Execution.ClearData) {
		return max(1, s.Execution.Retries)
	}
	return s.Execution.Retries
}

// firstReach is the whole leg where a filter could run a test in other company than it failed in, or
// would leave a task that follows the leg with only some of its results.
func (s *shard) firstReach(l *leg) reach {
	ofAnotherClass := slices.ContainsFunc(l.notPassed, func(event gradle.TestEvent) bool {
		return event.Outcome == "failed" && junit.OuterClass(event.StartedBy) != junit.OuterClass(event.Class)
	})
	readsResults := slices.ContainsFunc(
		s.heldBack(l),
		func(task string) bool { return !s.Plan.Graph[task].OnlyReports() },
	)
	if l.OnJVM() && (ofAnotherClass || len(l.notPassed) == 0) || readsResults || s.Plan.ChoosesTests() {
		return wholeLeg
	}
	return byMethod
}

// heldBack lists the finalizers that work on a leg's results, and so must not run after a retry of some tests.
func (s *shard) heldBack(l *leg) []string {
	return slices.DeleteFunc(s.Plan.Graph.Finalizers(l.Task), func(task string) bool {
		return !s.Plan.Graph[task].OnlyReports() && !s.Plan.Graph.Closure(task)[l.Task]
	})
}

// retryRound runs each failed test once more, in as many launches as it takes to find them all.
func (s *shard) retryRound(ctx context.Context, trials []*retrial, firstData *executionData) error {
	for _, t := range trials {
		t.startRound()
	}
	for len(trials) > 0 {
		if err := s.launchRetries(ctx, trials, firstData); err != nil {
			return err
		}
		trials = slices.DeleteFunc(trials, func(t *retrial) bool { return !t.widen() })
	}
	return nil
}

func (t *retrial) startRound() {
	t.earlier = len(t.record.Retries)
	t.tests = nil
	if t.OnJVM() {
		// Events know a JVM test by its method, where the report has its display name.
		for _, event := range t.notPassed {
			if event.Outcome == "failed" {
				t.tests = append(t.tests, t.testFor(junit.Case{Class: event.Class, Name: event.Name}))
			}
		}
		t.tests = append(t.tests, t.skippedTests()...)
	} else {
		for _, open := range t.standing().Open(t.earlier) {
			t.tests = append(t.tests, t.testFor(open))
		}
	}
	t.notPassed = nil
	if len(t.tests) > maxNames {
		t.reach = max(t.reach, byClass)
	}
	if len(t.tests) == 0 || len(classesOf(t.tests)) > maxNames {
		t.reach = wholeLeg
	}
}

// skippedTests names the skipped tests that lie beside a failure.
func (t *retrial) skippedTests() []planfile.Test {
	suspects := slices.DeleteFunc(t.standing().Open(len(t.record.Retries)), func(c junit.Case) bool {
		return c.Status != junit.Skipped
	})
	var tests []planfile.Test
	for _, event := range t.notPassed {
		isSuspect := slices.ContainsFunc(suspects, func(c junit.Case) bool { return c.Class == event.Class })
		if event.Outcome == "skipped" && isSuspect {
			tests = append(tests, t.testFor(junit.Case{Class: event.Class, Name: event.Name}))
		}
	}
	if len(tests) == 0 { // a leg that came from a cache sent no events
		for _, suspect := range suspects {
			tests = append(tests, t.testFor(suspect))
		}
	}
	return tests
}

// testFor names a test, or where its name is no method, its class.
func (t *retrial) testFor(c junit.Case) planfile.Test {
	class, name := c.Identity(t.Name())
	method := junit.Method(name)
	if t.OnAndroidDevice() && method != name || junit.IsSetUp(method) {
		method = ""
	}
	return planfile.Test{Class: class, Method: method}
}

// widen takes the next reach if this one has left some test without a result, and reports whether it did.
func (t *retrial) widen() bool {
	open := t.standing().Open(t.earlier)
	if len(open) == 0 || t.reach == wholeLeg || t.interrupted != nil || t.record.Interrupted != nil {
		return false
	}
	t.reach++
	known := classesOf(t.tests)
	t.tests = nil
	for _, c := range open {
		class, _ := c.Identity(t.Name())
		t.tests = append(t.tests, planfile.Test{Class: class})
		if !slices.Contains(known, class) { // the report has a display name for it
			t.reach = wholeLeg
		}
	}
	return true
}

func classesOf(tests []planfile.Test) []string {
	classes := sets.Set{}
	for _, test := range tests {
		classes[test.Class] = true
	}
	return classes.Sorted()
}

// asked returns the tests to ask for, and the record of that.
func (t *retrial) asked() ([]planfile.Test, shardfile.Retry) {
	if t.reach == wholeLeg {
		return t.Tests, shardfile.Retry{Whole: true}
	}
	tests := slices.Clone(t.tests)
	whole := sets.Set{}
	for i, test := range tests {
		if t.reach == byClass || !canName(t.Leg, test.Method) {
			tests[i].Method = ""
			whole[t.folder.redactor.Class(test.Class)] = true
		}
	}
	return tests, shardfile.Retry{Classes: whole.Sorted()}
}

func (s *shard) launchRetries(ctx context.Context, trials []*retrial, firstData *executionData) error {
	var retried legs
	tests, records := map[*leg][]planfile.Test{}, map[*leg]shardfile.Retry{}
	for _, t := range trials {
		retried = append(retried, t.leg)
		tests[t.leg], records[t.leg] = t.asked()
		if err := firstData.moveAside(t.CoverageData...); err != nil {
			return err
		}
	}
	onLeg := func(l *leg, task shardfile.Task) error {
		record, isRetried := records[l]
		switch {
		case isRetried:
			return l.collectRetry(task, record)
		case task.Outcome == shardfile.Failed: // an extra task, whose success on some tests would prove nothing
			return l.collect(task)
		}
		return nil
	}
	testFilter := ""
	if !slices.ContainsFunc(trials, func(t *retrial) bool { return t.reach != wholeLeg }) {
		testFilter = s.Plan.TestFilter
	}
	testsOf := func(l *leg) []planfile.Test { return tests[l] }
	for _, request := range requestsFor(s.Shard, retried, testFilter, testsOf) {
		s.prepareRetry(ctx, &request.Request)
		if err := s.gradle.launch(ctx, request.Request, onLeg); err != nil && !errors.Is(err, errLegStalled) {
			return err
		}
	}
	return nil
}

func (s *shard) prepareRetry(ctx context.Context, request *gradle.Request) {
	// A filtered run that passed once would otherwise come from the build cache, and prove nothing.
	request.Rerun = slices.Clone(request.Tasks)
	request.MayMatchNone = true
	for _, task := range request.Rerun {
		l := s.legs.named(task)
		request.Exclude = append(request.Exclude, s.heldBack(l)...)
		if s.Execution.ClearData {
			s.devices.clearData(ctx, l)
		}
	}
	// Screenshot tests compare their images only when the task that verifies them is in the same launch.
	extras := s.legs.where(func(l *leg) bool { return l.IsExtra() && !s.Plan.Graph[l.Task].OnlyReports() })
	for _, extra := range extras {
		if s.Plan.Graph.Closure(extra.Task).HasAny(request.Rerun) {
			request.Tasks = append(request.Tasks, extra.Task)
			request.Exclude = append(request.Exclude, s.Plan.Graph.CoverageChecks(extra.Task)...)
		}
	}
}

// collectRetry records a later launch of a leg.
func (l *leg) collectRetry(task shardfile.Task, record shardfile.Retry) error {
	var copied copiedReports
	var err error
	if task.Outcome.Ran() {
		copied, err = l.copyReports(task.Outcome, l.Reports, fmt.Sprint("-retry-", len(l.record.Retries)+1))
	}
	record.Reports = copied.names
	record.Succeeded = task.Outcome.Succeeded() && l.interrupted == nil
	reportsExplainIt := l.onlyTestsFailed(task) && junit.Count(copied.cases).Failed > 0
	if l.interrupted != nil || task.Outcome == shardfile.Failed && !reportsExplainIt {
		record.Broke = cmp.Or(task.Failure, "The test process ended before its tests had finished.")
	}
	l.record.Retries = append(l.record.Retries, record)
	l.retryCases = append(l.retryCases, copied.cases)
	return err
}
