package tally

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// occurrence is one test failing on one target.
type occurrence struct {
	test     string
	task     string
	failure  junit.Failure
	location annotate.Location
	// exception and cause are the failure's summary, masked.
	exception, cause string
	// quarantined is set when it does not fail the run.
	quarantined bool
}

// failuresOf gives one entry for each way in which a test failed, with the targets on which it did.
func failuresOf(module *collect.Module, options Options) []result.Failure {
	var failures []result.Failure
	for _, g := range groupOccurrences(occurrencesIn(module, options)) {
		failures = append(failures, newFailure(g, options))
	}
	if options.Baseline != nil {
		failedBefore := sets.Of(options.Baseline.Failing[module.Name()]...)
		for i := range failures {
			failures[i].New = result.Ptr(!failedBefore[failures[i].Test])
		}
	}
	addPasses(failures, module.Legs, options.Redactor)
	return failures
}

// occurrencesIn lists a module's failures by test, the most telling of each test first.
func occurrencesIn(module *collect.Module, options Options) []occurrence {
	var found []occurrence
	for _, leg := range module.Legs {
		for _, c := range leg.Cases {
			if c.Status != junit.Failed && c.Status != junit.Quarantined {
				continue
			}
			id := c.ID(leg.Task)
			o := occurrence{
				test:        testName(id, options.Redactor),
				task:        leg.Task,
				failure:     *c.Failure,
				quarantined: c.Status == junit.Quarantined,
			}
			o.location = options.Sources().Locate(annotate.Failure{
				Class:      id.Class,
				Name:       id.Name,
				Trace:      o.failure.Trace,
				Module:     module.Dir,
				Task:       leg.Task,
				SourceDirs: leg.SourceDirs,
			})
			o.exception, o.cause = describe(o.failure, options.Redactor)
			found = append(found, o)
		}
	}
	slices.SortStableFunc(found, func(a, b occurrence) int {
		return cmp.Or(strings.Compare(a.test, b.test), a.traceRank()-b.traceRank(), strings.Compare(a.task, b.task))
	})
	return found
}

// traceRank is lowest for the JVM's failures, which have the best traces.
func (o occurrence) traceRank() int {
	switch {
	case !o.location.FromFrame:
		return 2
	case strings.HasPrefix(o.failure.Type, "java.") || strings.HasPrefix(o.failure.Type, "org."):
		return 0
	}
	return 1
}

// newFailure describes a group by its first occurrence. The others add only their targets.
func newFailure(g group, options Options) result.Failure {
	first := g[0]
	failure := result.Failure{
		Test:        first.test,
		Cause:       first.cause,
		Place:       result.Place{File: first.location.File, Line: first.location.Line},
		Quarantined: options.Quarantine.Reason(first.test),
		Trace:       excerpt(first.failure.Trace, maxTraceBytes, options.Redactor),
	}
	if first.exception != "" {
		failure.Type = result.Ptr(first.exception)
	}
	if thrown := first.location.ThrownAt; thrown.File != "" {
		failure.ThrownAt = &result.Place{File: thrown.File, Line: thrown.Line}
	}
	for _, o := range g {
		failure.Tasks = append(failure.Tasks, o.task)
		if !o.quarantined {
			failure.Quarantined = ""
		}
	}
	return failure
}

// addPasses names the targets on which a failed test passed.
func addPasses(failures []result.Failure, legs []*collect.Leg, mask redact.Redactor) {
	if len(failures) == 0 || len(legs) == 1 {
		return
	}
	byTest := map[string][]*result.Failure{}
	for i := range failures {
		byTest[failures[i].Test] = append(byTest[failures[i].Test], &failures[i])
	}
	for _, leg := range legs {
		for _, c := range leg.Cases {
			if c.Status != junit.Passed && c.Status != junit.Flaky {
				continue
			}
			for _, failure := range byTest[testName(c.ID(leg.Task), mask)] {
				if !slices.Contains(failure.Tasks, leg.Task) && !slices.Contains(failure.PassedOn, leg.Task) {
					failure.PassedOn = append(failure.PassedOn, leg.Task)
				}
			}
		}
	}
}
