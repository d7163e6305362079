package merge

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
)

type caseID struct{ class, name string }

func idOf(c junit.Case, task string) caseID {
	class, name := c.Identity(task)
	return caseID{class, name}
}

// cases returns a part's test cases, with retries folded into their case.
func (p *part) cases(task string) []junit.Case {
	var cases []junit.Case
	failedBefore := map[caseID]*junit.Failure{}
	for _, file := range p.files {
		if !file.superseded {
			cases = append(cases, file.Cases...)
			continue
		}
		for _, c := range file.Cases {
			if c.Status == junit.Failed {
				failedBefore[idOf(c, task)] = c.Failure
			}
		}
	}
	if p.ran == nil {
		return cases
	}
	// A task that does not ignore failures succeeds despite one only if something retried the test.
	if p.ran.Outcome.Succeeded() && !p.ran.IgnoreFailures {
		cases = foldRetries(cases)
	}
	for i := 0; i < len(cases) && len(failedBefore) > 0; i++ {
		if failure := failedBefore[idOf(cases[i], task)]; failure != nil && cases[i].Status == junit.Passed {
			cases[i].Status, cases[i].Failure = junit.Flaky, failure
		}
	}
	if p.ran.Interrupted != nil {
		cases = failInterrupted(cases, *p.ran.Interrupted, task)
	}
	return cases
}

// foldRetries turns failures that a pass of the same name follows into one flaky pass.
func foldRetries(cases []junit.Case) []junit.Case {
	pending, folded := map[caseID][]int{}, map[int]bool{}
	for i, c := range cases {
		id := caseID{c.Class, c.Name}
		if c.Status == junit.Failed {
			pending[id] = append(pending[id], i)
		} else if attempts := pending[id]; c.Status == junit.Passed && len(attempts) > 0 {
			cases[i].Status, cases[i].Failure = junit.Flaky, cases[attempts[0]].Failure
			for _, attempt := range attempts {
				folded[attempt] = true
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
func failInterrupted(cases []junit.Case, test shardfile.Test, task string) []junit.Case {
	failed := junit.Case{Class: test.Class, Name: test.Name, Status: junit.Failed, Failure: &junit.Failure{
		Message: "The test JVM ended here, so later tests did not run. Look for a call of exit or halt, or for a crash.",
	}}
	if test.Name == "" {
		failed.Name = "(set-up)"
	}
	// Gradle 9 reports an interrupted class as a skipped test that has the class's name.
	i := slices.IndexFunc(cases, func(c junit.Case) bool {
		return c.Status == junit.Skipped && (idOf(c, task) == idOf(failed, task) || test.Name == "" && c.Name == test.Class)
	})
	if i < 0 {
		return append(cases, failed)
	}
	cases[i] = failed
	return cases
}
