// Package tally adds up the tests of judged legs: their counts, their failures, and the flaky and the slow ones.
// All the text that it returns is masked.
package tally

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// Options says how to describe tests.
type Options struct {
	// Sources is called only when there is a failure to place.
	Sources    func() *annotate.Sources
	Redactor   redact.Redactor
	Quarantine judge.Quarantine
	// Baseline tells new failures from old ones. It may be nil.
	Baseline *history.Baseline
	// FlakeRates is keyed by history.FlakeKey.
	FlakeRates map[string]float64
}

// Add adds to a result the modules that have legs, and an error for each that failed.
func Add(modules []*collect.Module, options Options, into *result.Result) {
	tested := slices.DeleteFunc(slices.Clone(modules), func(m *collect.Module) bool { return len(m.Legs) == 0 })
	summaries := make([]result.Module, len(tested))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, module := range tested {
		group.Go(func() error {
			summaries[i] = summarise(module, options)
			return nil
		})
	}
	_ = group.Wait() // No job returns an error.

	for i, module := range tested {
		for _, leg := range module.Legs {
			into.Tests.Add(leg.Tests)
			countLeg(&into.Tasks, leg.Status)
		}
		into.Errors = append(into.Errors, errorsOf(module, summaries[i].Failures)...)
	}
	into.Modules = append(into.Modules, summaries...)
	into.Flaky = append(into.Flaky, flakyTests(tested, options)...)
	into.Slowest = append(into.Slowest, slowestTests(tested, options.Redactor)...)
}

func summarise(module *collect.Module, options Options) result.Module {
	summary := result.Module{
		Name:           module.Name(),
		Type:           module.Type,
		CoveragePlugin: module.CoveragePlugin,
		Failures:       failuresOf(module, options),
		TestBuildType:  module.TestBuildType,
		HasFlavor:      len(module.Flavors) > 0,
		Flavors:        module.Flavors,
	}
	for _, leg := range module.Legs {
		summary.Tests += leg.Tests.Total
		summary.Legs = append(summary.Legs, leg.Leg)
	}
	return summary
}

func countLeg(tasks *result.Tasks, status result.LegStatus) {
	if status != result.LegSkipped {
		tasks.Total++
	}
	switch status {
	case result.LegReused:
		tasks.Reused++
		tasks.Passed++
	case result.LegPassed:
		tasks.Passed++
	case result.LegFailed:
		tasks.Failed++
	case result.LegSkipped, result.LegBlocked, result.LegMissing:
	}
}

// errorsOf returns one error for all of a module's failed tests, and one for each task that failed without any.
func errorsOf(module *collect.Module, failures []result.Failure) []result.Problem {
	tests, targets := sets.Set{}, sets.Set{}
	for _, failure := range failures {
		if failure.Quarantined == "" {
			tests.Add(failure.Test)
			targets.Add(failure.Tasks...)
		}
	}
	var problems []result.Problem
	if len(tests) > 0 {
		problem := result.Errorf(result.ModuleFailed, "%s failed on %s",
			result.Count(len(tests), "test"), result.Count(len(targets), "target"))
		problem.Module = module.Name()
		problems = append(problems, *problem)
	}
	for _, leg := range module.Legs {
		if leg.TaskFailure != nil {
			problems = append(problems, *leg.TaskFailure)
		}
	}
	return problems
}
