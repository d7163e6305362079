package merge

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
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
	failedBefore, passedLater := map[caseID]*junit.Failure{}, map[caseID]bool{}
	for _, file := range p.files {
		if !file.superseded && !file.retry {
			cases = append(cases, file.Cases...)
			continue
		}
		inFile := map[caseID]bool{}
		for _, c := range file.Cases {
			id := idOf(c, task)
			if file.superseded && c.Status == junit.Failed {
				failedBefore[id] = c.Failure
			}
			// Cases can share a name, and then all of them must pass.
			if passed, seen := inFile[id]; !file.superseded {
				inFile[id] = (passed || !seen) && (c.Status == junit.Passed || c.Status == junit.Flaky)
			}
		}
		for id, passed := range inFile {
			passedLater[id] = passedLater[id] || passed
		}
	}
	if p.ran == nil {
		return cases
	}
	// A task that does not ignore failures succeeds despite one only if something retried the test.
	if p.ran.Outcome.Succeeded() && !p.ran.IgnoreFailures {
		cases = foldRetries(cases)
	}
	for _, round := range p.retryRounds() {
		cases = pastSetUp(cases, round, failedBefore, task)
	}
	for i := 0; i < len(cases) && len(failedBefore)+len(passedLater) > 0; i++ {
		switch c, id := &cases[i], idOf(cases[i], task); {
		case c.Status == junit.Passed && failedBefore[id] != nil:
			c.Status, c.Failure = junit.Flaky, failedBefore[id]
		case c.Status == junit.Failed && passedLater[id] && !c.Fatal:
			c.Status = junit.Flaky
		}
	}
	// This is all that Kotlin reports of the test in which a Native or JS process died.
	if i := slices.IndexFunc(cases, func(c junit.Case) bool { return c.Failure != nil && c.Failure.Type == "Unknown" }); i >= 0 && p.endedEarly() {
		cases[i].Failure = &junit.Failure{Message: "The test process ended here, so later tests did not run.\n" + lastLines(p.ran.Detail)}
	}
	if p.ran.Interrupted != nil {
		cases = failInterrupted(cases, *p.ran.Interrupted, task)
	}
	return cases
}

// retryRounds returns the cases of each launch that retried tests, which has a folder of its own.
func (p *part) retryRounds() (rounds [][]junit.Case) {
	folder := ""
	for _, file := range p.files {
		if !file.retry || file.superseded {
			continue
		}
		if dir := filepath.Dir(file.name); dir != folder {
			folder, rounds = dir, append(rounds, nil)
		}
		rounds[len(rounds)-1] = append(rounds[len(rounds)-1], file.Cases...)
	}
	return rounds
}

// pastSetUp takes a class whose set-up failed from a retry that got past it, since its tests may have had no turn before.
// The set-up's failure goes to the first of them that ran, and is added to failedBefore with the class's others.
func pastSetUp(cases, retry []junit.Case, failedBefore map[caseID]*junit.Failure, task string) []junit.Case {
	failedSetUp := func(c junit.Case) bool { return c.Status == junit.Failed && junit.IsSetUp(idOf(c, task).name) }
	for _, setUp := range slices.Clone(cases) {
		if !failedSetUp(setUp) {
			continue
		}
		inClass := func(c junit.Case) bool { return c.Class == setUp.Class || strings.HasPrefix(c.Class, setUp.Class+"$") }
		again := slices.DeleteFunc(slices.Clone(retry), func(c junit.Case) bool { return !inClass(c) })
		first := slices.IndexFunc(again, func(c junit.Case) bool { return c.Status != junit.Skipped })
		if first < 0 || slices.ContainsFunc(again, func(c junit.Case) bool { return c.Class == setUp.Class && failedSetUp(c) }) {
			continue
		}
		failedBefore[idOf(again[first], task)] = setUp.Failure
		for _, c := range cases {
			if inClass(c) && c.Status == junit.Failed {
				failedBefore[idOf(c, task)] = c.Failure
			}
		}
		cases = append(slices.DeleteFunc(cases, inClass), again...)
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
	if test.Stalled {
		failed.Failure = &junit.Failure{Message: "The test made no progress, and was ended. Later tests did not run.", Trace: test.Trace}
	}
	if test.Name == "" {
		failed.Name = "(set-up)"
	}
	// Gradle 9 reports an interrupted class as a skipped test that has the class's name.
	i := slices.IndexFunc(cases, func(c junit.Case) bool {
		return (c.Status == junit.Skipped || test.Stalled) && (idOf(c, task) == idOf(failed, task) || test.Name == "" && c.Name == test.Class)
	})
	if i < 0 {
		return append(cases, failed)
	}
	cases[i] = failed
	return cases
}

// quarantine takes the named tests' failures out of the verdict.
func (m *merger) quarantine(cases []junit.Case, task string) {
	for i := 0; i < len(cases) && len(m.Quarantine) > 0; i++ {
		if cases[i].Status == junit.Failed && !cases[i].Fatal && m.quarantineReason(m.testName(idOf(cases[i], task))) != "" {
			cases[i].Status = junit.Quarantined
		}
	}
}

func (m *merger) quarantineReason(test string) string {
	for _, entry := range m.Quarantine {
		if m.Redactor.MatchesUnmasked(test, project.TestPattern(entry.Test).MatchString) {
			return entry.Reason
		}
	}
	return ""
}
