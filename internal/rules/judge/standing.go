package judge

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// Standing is a leg's tests after the launches of one attempt.
type Standing struct {
	// Broke is Gradle's message when the task failed for more than its failing tests.
	Broke string

	planned     planfile.Leg
	task        string
	quarantined func(junit.TestID) bool
	// plain holds the cases when there is nothing to settle. Otherwise tests does.
	plain []junit.Case
	tests []test
}

type test struct {
	junit.Case
	id junit.TestID
	// suspect is set for a skip beside a failure, which may have caused it.
	suspect bool
	// lastRetry is the number, from 1, of the last retry that gave it a result.
	lastRetry int
}

// Settle folds an attempt's retries into its first results.
func Settle(planned planfile.Leg, attempt Attempt, quarantined func(junit.TestID) bool) *Standing {
	_, task := project.SplitTask(planned.Task)
	s := &Standing{planned: planned, task: task, quarantined: quarantined}
	ran := attempt.Ran
	cases := firstRun(planned, attempt, task)
	if ran.EndedEarly() || ran.Outcome == shardfile.Failed && !hasFailure(cases) {
		s.Broke = gradlesReason(ran.Detail)
	}
	if !hasFailure(cases) {
		s.plain = cases
		return s
	}
	s.tests = s.testsOf(cases, 0)
	for i, retry := range ran.Retries {
		switch {
		case retry.Succeeded && !ran.IgnoreFailures:
			s.apply(retry, s.testsOf(despiteFailures(planned, attempt.RetryCases[i]), i+1))
		case retry.Broke == "":
			s.apply(retry, s.testsOf(attempt.RetryCases[i], i+1))
		case i == len(ran.Retries)-1: // any other was made up for by a wider one
			s.Broke = "On a retry: " + gradlesReason(retry.Broke)
		}
	}
	return s
}

func (s *Standing) testsOf(cases []junit.Case, retry int) []test {
	tests := make([]test, len(cases))
	failing := sets.Set{}
	for i, c := range cases {
		tests[i] = test{Case: c, id: c.ID(s.task), lastRetry: retry}
		if s.planned.OnAndroidDevice() {
			tests[i].id.Suite = "" // a device's whole run is named after any one of its classes
		}
		if c.Status == junit.Failed {
			failing[s.circleOf(tests[i])] = true
		}
	}
	for i := range tests {
		tests[i].suspect = tests[i].Status == junit.Skipped && s.planned.OnJVM() && failing[s.circleOf(tests[i])]
	}
	return tests
}

// circleOf is the same for the tests of which one can be skipped for another's failure.
func (s *Standing) circleOf(t test) string {
	if s.planned.TestNG {
		return ""
	}
	return junit.OuterClass(t.id.Class)
}

func groupByID(tests []test) map[junit.TestID][]test {
	groups := map[junit.TestID][]test{}
	for _, t := range tests {
		groups[t.id] = append(groups[t.id], t)
	}
	return groups
}

// apply takes in the results of a retry.
func (s *Standing) apply(retry shardfile.Retry, again []test) {
	before, after := groupByID(s.tests), groupByID(again)
	if retry.OfFailedSetUps {
		retry.Classes = failedSetUps(s.tests)
	}
	ranWhole := wholeClasses(retry, again)
	var next, gone []test
	for _, t := range s.tests {
		switch {
		case t.Fatal:
			next = append(next, t)
		case len(after[t.id]) > 0:
			next = append(next, updated(t, before[t.id], after[t.id]))
		case !ranWhole(t.id.Class):
			next = append(next, t)
		case t.Failure != nil:
			// A set-up is reported only when it fails, and a name can hold a value that differs each time.
			gone = append(gone, t)
		}
	}
	for _, t := range again {
		isNew := len(before[t.id]) == 0
		if isNew && (ranWhole(t.id.Class) || t.Status == junit.Failed) {
			next = append(next, t)
		}
	}
	s.tests = next
	for _, t := range gone {
		s.markFlaky(t)
	}
}

// failedSetUps lists the classes that have failed as a whole.
func failedSetUps(tests []test) []string {
	var classes []string
	for _, t := range tests {
		if junit.IsSetUp(t.id.Name) {
			classes = append(classes, t.id.Class)
		}
	}
	return classes
}

// wholeClasses returns a test of whether a retry is proof of all that a class has.
func wholeClasses(retry shardfile.Retry, again []test) func(class string) bool {
	reported, executed := sets.Set{}, sets.Set{}
	for _, t := range again {
		for _, class := range withOuterClasses(t.id.Class) {
			reported[class] = true
			if t.Status != junit.Skipped {
				executed[class] = true
			}
		}
	}
	asked := sets.Of(retry.Classes...)
	return func(class string) bool {
		if !retry.Whole {
			return executed[class] && asked.HasAny(withOuterClasses(class))
		}
		// A set-up for a whole suite can lie in a class that has no tests.
		return executed[class] || !reported[class] && len(executed) > 0
	}
}

func withOuterClasses(class string) []string {
	classes := []string{class}
	for cut := strings.LastIndexByte(class, '$'); cut > 0; cut = strings.LastIndexByte(class, '$') {
		class = class[:cut]
		classes = append(classes, class)
	}
	return classes
}

// updated returns a test after a retry that reported its name. Tests can share a name, so it takes
// as many results as before to say anything of each, and none of them may be a failure.
func updated(t test, before, after []test) test {
	count := func(tests []test, statuses ...junit.Status) int {
		hasOtherStatus := func(t test) bool { return !slices.Contains(statuses, t.Status) }
		return len(slices.DeleteFunc(slices.Clone(tests), hasOtherStatus))
	}
	failure := slices.IndexFunc(after, func(other test) bool { return other.Status == junit.Failed })
	passes := count(after, junit.Passed, junit.Flaky)
	allPassed := passes >= count(before, junit.Passed, junit.Flaky, junit.Failed)
	switch {
	case failure >= 0 && (t.Status == junit.Skipped || after[failure].Fatal):
		return after[failure]
	case t.Status == junit.Skipped && len(after) >= len(before):
		// Of tests that share a name, the one that is still skipped may be this one.
		return after[max(0, slices.IndexFunc(after, func(other test) bool { return other.Status == junit.Skipped }))]
	case t.Status == junit.Failed && failure >= 0:
		t.lastRetry = after[failure].lastRetry
	case t.MayBeIgnored && after[0].MayBeIgnored && after[0].Status == junit.Skipped:
		return after[0]
	case t.Status == junit.Failed && allPassed:
		t.Status = junit.Flaky
	case t.Status == junit.Passed && failure >= 0 && count(before, junit.Failed) == 0:
		t.Status = junit.Flaky
		t.Failure = after[failure].Failure
	}
	return t
}

// markFlaky puts a failure that no longer has a test of its own on the first test that passed, in its class if it can.
func (s *Standing) markFlaky(failed test) {
	passed := func(t test) bool { return t.Status == junit.Passed || t.Status == junit.Flaky }
	i := slices.IndexFunc(s.tests, func(t test) bool { return passed(t) && t.id.Class == failed.id.Class })
	if i < 0 {
		outer := junit.OuterClass(failed.id.Class)
		i = slices.IndexFunc(s.tests, func(t test) bool { return passed(t) && junit.OuterClass(t.id.Class) == outer })
	}
	if i < 0 {
		i = slices.IndexFunc(s.tests, passed)
	}
	if i >= 0 && s.tests[i].Status == junit.Passed {
		s.tests[i].Status = junit.Flaky
		s.tests[i].Failure = failed.Failure
	}
}

// addEarlier marks as flaky what failed in an earlier attempt of the shard, and passes now.
func (s *Standing) addEarlier(earlier *Standing) {
	if s.tests == nil {
		s.tests = s.testsOf(s.plain, 0)
	}
	now := groupByID(s.tests)
	failures := map[junit.TestID]*junit.Failure{}
	for _, t := range slices.Concat(earlier.tests, earlier.testsOf(earlier.plain, 0)) {
		switch {
		case t.Failure == nil:
		case len(now[t.id]) > 0:
			failures[t.id] = t.Failure
		default:
			s.markFlaky(t)
		}
	}
	for i, t := range s.tests {
		if t.Status == junit.Passed && failures[t.id] != nil {
			s.tests[i].Status = junit.Flaky
			s.tests[i].Failure = failures[t.id]
		}
	}
}

// Cases returns each test once. A failure is excused only where it has kept no other test from running.
func (s *Standing) Cases() []junit.Case {
	if s.tests == nil {
		return s.plain
	}
	suspects := sets.Set{}
	for _, t := range s.tests {
		if t.suspect {
			suspects[s.circleOf(t)] = true
		}
	}
	for _, t := range s.tests {
		if t.Status == junit.Failed && !mayQuarantine(t.Case, s.task, s.quarantined) {
			delete(suspects, s.circleOf(t)) // this failure stands, and accounts for the skips
		}
	}
	cases := make([]junit.Case, len(s.tests))
	for i, t := range s.tests {
		cases[i] = t.Case
		quarantine := mayQuarantine(t.Case, s.task, s.quarantined)
		switch {
		case suspects[s.circleOf(t)] && (quarantine || t.Status == junit.Flaky):
			failure := *t.Failure
			_, cause := failure.Summary()
			failure.Message = cause +
				"\nNo retry or quarantine excuses this, since tests that were skipped after it never ran."
			cases[i].Status = junit.Failed
			cases[i].Failure = &failure
		case quarantine:
			cases[i].Status = junit.Quarantined
		}
	}
	return cases
}

// mayQuarantine is false for a failure of a whole class, which has kept its tests from running.
func mayQuarantine(c junit.Case, task string, quarantined func(junit.TestID) bool) bool {
	if c.Status != junit.Failed || c.Fatal {
		return false
	}
	id := c.ID(task)
	return !junit.IsSetUp(id.Name) && quarantined(id)
}

// Passes reports whether every failure is excused.
func (s *Standing) Passes() bool { return s.Broke == "" && !hasFailure(s.Cases()) }

// MayRetry reports whether there are failures, and a retry could excuse them all.
func (s *Standing) MayRetry() bool {
	fatal := slices.ContainsFunc(s.tests, func(t test) bool { return t.Fatal })
	return s.Broke == "" && !fatal &&
		slices.ContainsFunc(s.tests, func(t test) bool { return t.Status == junit.Failed })
}

// Open lists the failed tests and the suspect skips to which none of the retries after the first few gave a result.
func (s *Standing) Open(retries int) []junit.Case {
	var open []junit.Case
	for _, t := range s.tests {
		if (t.Status == junit.Failed || t.suspect) && t.lastRetry <= retries {
			open = append(open, t.Case)
		}
	}
	return open
}

// Suspects lists the skips that stand between the leg and a pass. Running them without the failed
// tests shows whether they are skipped anyway.
func (s *Standing) Suspects() []junit.Case {
	var suspects []junit.Case
	for _, t := range s.tests {
		if t.Status == junit.Failed && !mayQuarantine(t.Case, s.task, s.quarantined) {
			return nil
		}
		if t.suspect {
			suspects = append(suspects, t.Case)
		}
	}
	return suspects
}
