package tally

import (
	"cmp"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// flakyTests lists each test that passed on a retry, with the targets on which it did.
func flakyTests(modules []*collect.Module, options Options) []result.Flaky {
	var all []result.Flaky
	for _, module := range modules {
		byTest := map[string]*result.Flaky{}
		for _, leg := range module.Legs {
			for _, c := range leg.Cases {
				if c.Status != junit.Flaky {
					continue
				}
				test := testName(c.ID(leg.Task), options.Redactor)
				if byTest[test] == nil {
					byTest[test] = newFlaky(module.Name(), test, *c.Failure, options)
				}
				byTest[test].Tasks = slices.Compact(append(byTest[test].Tasks, leg.Task))
			}
		}
		for _, flaky := range byTest {
			all = append(all, *flaky)
		}
	}
	slices.SortFunc(all, func(a, b result.Flaky) int {
		return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.Test, b.Test))
	})
	return all
}

func newFlaky(module, test string, failure junit.Failure, options Options) *result.Flaky {
	_, cause := describe(failure, options.Redactor)
	flaky := &result.Flaky{Module: module, Test: test, Cause: cause}
	if rate, known := options.FlakeRates[history.FlakeKey(module, test)]; known {
		flaky.Rate = &rate
	}
	return flaky
}
