package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
)

// How much of a failure the result keeps. The shard's reports hold the rest.
const (
	maxCauseBytes = 4000
	maxTraceBytes = 8000
)

// occurrence is one test failing on one target.
type occurrence struct {
	test     string
	task     string
	failure  junit.Failure
	location annotate.Location
	// gates is false for a failure in quarantine.
	gates bool
}

// failuresOf gives one entry for each test and place.
func (m *merger) failuresOf(mod *module) []result.Failure {
	var failures []result.Failure
	for _, o := range m.occurrences(mod) {
		// Entries from frames come first, so a target without one finds the entry to join.
		i := len(failures) - 1
		for ; i >= 0 && failures[i].Test == o.test; i-- {
			if !o.location.FromFrame && (i == 0 || failures[i-1].Test != o.test) ||
				failures[i].File == o.location.File && failures[i].Line == o.location.Line {
				break
			}
		}
		if i < 0 || failures[i].Test != o.test {
			i, failures = len(failures), append(failures, m.newFailure(mod, o))
		}
		if o.gates {
			failures[i].Quarantined = ""
		}
		if !slices.Contains(failures[i].Tasks, o.task) {
			failures[i].Tasks = append(failures[i].Tasks, o.task)
		}
	}
	m.addPasses(mod, failures)
	return failures
}

func (m *merger) occurrences(mod *module) []occurrence {
	var found []occurrence
	for _, l := range mod.legs {
		for _, c := range l.cases {
			if c.Status != junit.Failed && c.Status != junit.Quarantined {
				continue
			}
			id := idOf(c, l.name)
			query := annotate.Failure{Class: id.class, Name: id.name, Trace: c.Failure.Trace, Module: mod.Dir, Task: l.name}
			if l.planned != nil {
				query.SourceDirs = l.planned.Sources
			}
			found = append(found, occurrence{m.testName(id), l.name, *c.Failure, m.Workspace.Sources().Locate(query), c.Status == junit.Failed})
		}
	}
	// Of several targets' accounts, the JVM's has the best trace and so speaks for the entry.
	rank := func(o occurrence) int {
		switch {
		case !o.location.FromFrame:
			return 2
		case strings.HasPrefix(o.failure.Type, "java.") || strings.HasPrefix(o.failure.Type, "org."):
			return 0
		}
		return 1
	}
	slices.SortStableFunc(found, func(a, b occurrence) int {
		return cmp.Or(strings.Compare(a.test, b.test), rank(a)-rank(b), strings.Compare(a.task, b.task))
	})
	return found
}

// describe masks before it cuts, since half a secret would no longer be recognised.
func (m *merger) describe(failure junit.Failure) (exception, cause string) {
	exception, cause = failure.Summary()
	return annotate.Truncate(m.Redactor.String(exception), maxCauseBytes), annotate.Truncate(m.Redactor.String(cause), maxCauseBytes)
}

func (m *merger) newFailure(mod *module, o occurrence) result.Failure {
	exception, cause := m.describe(o.failure)
	failure := result.Failure{
		Test: o.test, Cause: cause, Quarantined: m.quarantineReason(o.test), Place: result.Place{File: o.location.File, Line: o.location.Line},
		Trace: annotate.Truncate(m.Redactor.String(o.failure.Trace), maxTraceBytes),
	}
	if exception != "" {
		failure.Type = &exception
	}
	if thrown := o.location.ThrownAt; thrown.File != "" {
		failure.ThrownAt = &result.Place{File: thrown.File, Line: thrown.Line}
	}
	if m.Baseline != nil {
		failure.New = result.Ptr(!slices.Contains(m.Baseline.Failing[mod.name()], o.test))
	}
	return failure
}

// addPasses names the targets on which a failed test passed.
func (m *merger) addPasses(mod *module, failures []result.Failure) {
	if len(failures) == 0 || len(mod.legs) == 1 {
		return
	}
	byTest := map[string][]*result.Failure{}
	for i := range failures {
		byTest[failures[i].Test] = append(byTest[failures[i].Test], &failures[i])
	}
	for _, l := range mod.legs {
		for _, c := range l.cases {
			if c.Status != junit.Passed && c.Status != junit.Flaky {
				continue
			}
			for _, failure := range byTest[m.testName(idOf(c, l.name))] {
				if !slices.Contains(failure.Tasks, l.name) && !slices.Contains(failure.PassedOn, l.name) {
					failure.PassedOn = append(failure.PassedOn, l.name)
				}
			}
		}
	}
}
