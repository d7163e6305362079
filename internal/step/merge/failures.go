package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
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
	// exception and cause are the failure's summary, masked.
	exception, cause string
	// gates is false for a failure in quarantine.
	gates bool
}

// entry is a failure as the result lists it. The first occurrence speaks for it, and others are of other targets.
type entry []occurrence

// failuresOf gives one entry for each way in which a test failed, with the targets on which it did.
func (m *merger) failuresOf(mod *module) []result.Failure {
	var failures []result.Failure
	for _, ofTest := range runs(m.occurrences(mod), func(a, b occurrence) bool { return a.test == b.test }) {
		for _, e := range entriesOf(ofTest) {
			failure := m.newFailure(mod, e[0])
			for _, o := range e {
				failure.Tasks = append(failure.Tasks, o.task)
				if o.gates {
					failure.Quarantined = ""
				}
			}
			failures = append(failures, failure)
		}
	}
	m.addPasses(mod, failures)
	return failures
}

// runs cuts a list into the stretches whose neighbours belong together.
func runs(all []occurrence, together func(a, b occurrence) bool) (stretches [][]occurrence) {
	start := 0
	for end := 1; end <= len(all); end++ {
		if end == len(all) || !together(all[end-1], all[end]) {
			stretches = append(stretches, all[start:end])
			start = end
		}
	}
	return stretches
}

// entriesOf groups the failures that have one name. Two of the same task are two failures, as when two
// parameterised tests are both called initializationError. One of another task joins an entry at its place.
func entriesOf(ofTest []occurrence) []entry {
	var entries []entry
	for _, ofTask := range runs(withoutRepeats(ofTest), func(a, b occurrence) bool { return a.task == b.task }) {
		var open []int
		for i, e := range entries {
			if !slices.ContainsFunc(e, func(o occurrence) bool { return o.task == ofTask[0].task }) {
				open = append(open, i)
			}
		}
		// Each target words a failure in its own way, so the cause only decides among entries at one place.
		for _, fits := range []func(o, first occurrence) bool{hasPlaceAndCause, hasPlace} {
			var rest []occurrence
			for _, o := range ofTask {
				at := slices.IndexFunc(open, func(i int) bool { return fits(o, entries[i][0]) })
				if at < 0 {
					rest = append(rest, o)
					continue
				}
				entries[open[at]] = append(entries[open[at]], o)
				open = slices.Delete(open, at, at+1)
			}
			ofTask = rest
		}
		for _, o := range ofTask {
			entries = append(entries, entry{o})
		}
	}
	return entries
}

// withoutRepeats drops a failure that says nothing new, as the attempts of a retried test do.
func withoutRepeats(ofTest []occurrence) []occurrence {
	if len(ofTest) == 1 {
		return ofTest
	}
	type account struct {
		task, cause, exception string
		location               annotate.Location
		gates                  bool
	}
	seen := map[account]bool{}
	return slices.DeleteFunc(ofTest, func(o occurrence) bool {
		key := account{o.task, o.cause, o.exception, o.location, o.gates}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// hasPlace lets a target whose traces have no lines join an entry anywhere in its test's file.
func hasPlace(o, first occurrence) bool {
	if o.location.FromFrame {
		return o.location.Position == first.location.Position
	}
	return o.location.File == "" || first.location.File == "" || o.location.File == first.location.File
}

func hasPlaceAndCause(o, first occurrence) bool { return o.cause == first.cause && hasPlace(o, first) }

func (m *merger) occurrences(mod *module) []occurrence {
	var found []occurrence
	for _, l := range mod.legs {
		for _, c := range l.cases {
			if c.Status != junit.Failed && c.Status != junit.Quarantined {
				continue
			}
			id := c.ID(l.name)
			query := annotate.Failure{
				Class:  id.Class,
				Name:   id.Name,
				Trace:  c.Failure.Trace,
				Module: mod.Dir,
				Task:   l.name,
			}
			if l.planned != nil {
				query.SourceDirs = l.planned.Sources
			}
			o := occurrence{test: m.testName(id), task: l.name, failure: *c.Failure, gates: c.Status == junit.Failed}
			o.location = m.Workspace.Sources().Locate(query)
			o.exception, o.cause = m.describe(o.failure)
			found = append(found, o)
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
	return phrase.Truncate(
			m.Redactor.String(exception),
			maxCauseBytes,
		), phrase.Truncate(
			m.Redactor.String(cause),
			maxCauseBytes,
		)
}

func (m *merger) newFailure(mod *module, o occurrence) result.Failure {
	failure := result.Failure{
		Test: o.test, Cause: o.cause, Quarantined: m.Quarantine.Reason(o.test),
		Place: result.Place{File: o.location.File, Line: o.location.Line},
		Trace: phrase.Truncate(m.Redactor.String(o.failure.Trace), maxTraceBytes),
	}
	if o.exception != "" {
		failure.Type = result.Ptr(o.exception)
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
			for _, failure := range byTest[m.testName(c.ID(l.name))] {
				if !slices.Contains(failure.Tasks, l.name) && !slices.Contains(failure.PassedOn, l.name) {
					failure.PassedOn = append(failure.PassedOn, l.name)
				}
			}
		}
	}
}
