package replay

import (
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/markdown"
)

func TestDifferencesFromPlainGradle(t *testing.T) {
	plain := outcome{Green: true, Tests: map[string]int{":a:test": 3, ":b:test": 4}}
	for name, c := range map[string]struct {
		ours outcome
		want []string
	}{
		"a leg that is left out is none": {ours: outcome{Green: true, Tests: map[string]int{":a:test": 3}}},
		"another verdict":                {outcome{}, []string{"it is red, and plain Gradle is green"}},
		"a lost test": {
			outcome{Green: true, Tests: map[string]int{":b:test": 3}},
			[]string{":b:test has 3 tests, and 4 in plain Gradle"},
		},
		"a leg that plain Gradle lacks": {
			outcome{Green: true, Tests: map[string]int{":c:test": 1}},
			[]string{":c:test has 1 tests, and 0 in plain Gradle"},
		},
	} {
		t.Run(name, func(t *testing.T) { testkit.Equal(t, "differences", testDifferences(c.ours, plain), c.want) })
	}
}

func TestTheDefaultBranchMustRunEveryLegOfPlainGradle(t *testing.T) {
	plain := outcome{Tests: map[string]int{":a:test": 3, ":b:test": 4}}
	ours := outcome{Tests: map[string]int{":a:test": 3}}

	testkit.Equal(t, "differences", missingLegs(ours, plain), []string{":b:test ran only in plain Gradle"})
}

func TestTheLegsThatRanAreNamedAsGradleNamesThem(t *testing.T) {
	ran := result.Leg{Task: "test", Status: result.LegPassed, Tests: result.Tests{Total: 2}}
	reused := result.Leg{Task: "jsTest", Status: result.LegReused, Tests: result.Tests{Total: 5}}
	merged := &result.Result{Modules: []result.Module{
		{Name: ":", Legs: []result.Leg{ran}},
		{Name: "core:cart", Legs: []result.Leg{ran, reused}},
	}}

	testkit.Equal(t, "tests", outcomeOf(merged, "").Tests, map[string]int{":test": 2, ":core:cart:test": 2})
}

// covering is a run in which the module cart has three lines, and misses some of them.
func covering(missed ...int) outcome {
	module := result.ModuleCoverage{
		Module:       "cart",
		Status:       result.WithData,
		CoveredLines: result.Ptr(3 - len(missed)),
		MissedLines:  result.Ptr(len(missed)),
	}
	for _, line := range missed {
		module.MissedRanges = append(module.MissedRanges, result.Place{File: "Cart.kt", Line: line})
	}
	merged := &result.Result{Coverage: result.Coverage{Modules: []result.ModuleCoverage{module}}}
	return outcomeOf(merged, markdown.MissedLines(merged.Coverage))
}

func TestDifferencesInCoveredLines(t *testing.T) {
	for name, c := range map[string]struct {
		pull outcome
		want []string
	}{
		"the same lines": {pull: covering(1)},
		"nothing ran":    {pull: outcome{}},
		"figures carried over": {
			pull: outcome{Coverage: map[string]moduleLines{"cart": {Ratio: result.Ratio{Covered: 2, Missed: 1}}}},
		},
		"as many, but others": {
			covering(2),
			[]string{"cart misses other lines than on the default branch"},
		},
		"fewer": {
			covering(1, 3),
			[]string{"cart has 1 of 3 lines covered, and 2 of 3 on the default branch"},
		},
		"tests without coverage": {
			outcome{Tests: map[string]int{":cart:test": 1}},
			[]string{"cart has 0 of 0 lines covered, and 2 of 3 on the default branch"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			testkit.Equal(t, "differences", coverageDifferences(c.pull, covering(1)), c.want)
		})
	}
}
