package judge

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// firstRun returns the cases of an attempt's first launch, with what only Gradle's outcome can tell.
func firstRun(planned planfile.Leg, attempt Attempt, task string) []junit.Case {
	ran, cases := attempt.Ran, attempt.Cases
	if !hasFailure(cases) && ran.Interrupted == nil {
		return cases
	}
	cases = slices.Clone(cases)
	if ran.Outcome.Succeeded() && !ran.IgnoreFailures {
		cases = despiteFailures(planned, cases)
	}
	// This is all that Kotlin reports of the test in which a Native or JS process died.
	died := slices.IndexFunc(cases, func(c junit.Case) bool { return c.Failure != nil && c.Failure.Type == "Unknown" })
	if died >= 0 && ran.EndedEarly() {
		message := "The test process ended here, so later tests did not run.\n" + gradlesReason(ran.Detail)
		cases[died].Failure = &junit.Failure{Message: message}
	}
	if ran.Interrupted != nil {
		cases = failInterrupted(cases, *ran.Interrupted, task)
	}
	if ran.EndedEarly() || planned.FailFast {
		for i := range cases {
			cases[i].Fatal = cases[i].Status == junit.Failed
		}
	}
	return cases
}

// despiteFailures reads the cases of a task that succeeded and does not ignore failures. It can have
// one only if the test was ignored on a device, or was retried by the build.
func despiteFailures(planned planfile.Leg, cases []junit.Case) []junit.Case {
	cases = slices.Clone(cases)
	for i, c := range cases {
		if c.MayBeIgnored && planned.OnAndroidDevice() {
			cases[i].Status = junit.Skipped
			cases[i].Failure = nil
		}
	}
	return foldOwnRetries(cases)
}

// foldOwnRetries turns failures that a pass of the same test follows into one flaky pass.
func foldOwnRetries(cases []junit.Case) []junit.Case {
	pending := map[junit.TestID][]int{}
	folded := map[int]bool{}
	for i, c := range cases {
		id := junit.TestID{Suite: c.Suite, Class: c.Class, Name: c.Name}
		failures := pending[id]
		switch {
		case c.Status == junit.Failed:
			pending[id] = append(failures, i)
		case c.Status == junit.Passed && len(failures) > 0:
			cases[i].Status = junit.Flaky
			cases[i].Failure = cases[failures[0]].Failure
			for _, failure := range failures {
				folded[failure] = true
			}
			delete(pending, id)
		}
	}
	kept := cases[:0]
	for i, c := range cases {
		if !folded[i] {
			kept = append(kept, c)
		}
	}
	return kept
}

// failInterrupted fails the test during which a JVM ended, which Gradle's report shows as skipped or not at all.
func failInterrupted(cases []junit.Case, test shardfile.Interruption, task string) []junit.Case {
	failure := &junit.Failure{
		Message: "The test JVM ended here, so later tests did not run. " +
			"Look for a call of exit or halt, or for a crash.",
	}
	if test.Stalled {
		failure = &junit.Failure{
			Message: "The test made no progress, and was ended. Later tests did not run.",
			Trace:   test.Trace,
		}
	}
	failed := junit.Case{Class: test.Class, Name: test.Name, Status: junit.Failed, Failure: failure}
	if test.Name == "" {
		failed.Name = "(set-up)"
	}
	wanted := failed.ID(task)
	i := slices.IndexFunc(cases, func(c junit.Case) bool {
		c.Suite = ""
		// Gradle 9 reports an interrupted class as a skipped test that has the class's name.
		isIt := c.ID(task) == wanted || test.Name == "" && c.Name == test.Class
		return isIt && (c.Status == junit.Skipped || test.Stalled)
	})
	if i < 0 {
		return append(cases, failed)
	}
	cases[i] = failed
	return cases
}
