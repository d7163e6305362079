package tally

import (
	"cmp"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

const (
	slowestKept = 10
	// A quicker test is not worth anyone's attention.
	slowSeconds = 1
)

// slowestTests lists the few slowest tests, each on its slowest target.
func slowestTests(modules []*collect.Module, mask redact.Redactor) []result.SlowTest {
	var slowest []result.SlowTest
	for _, module := range modules {
		for _, leg := range module.Legs {
			for _, c := range leg.Cases {
				took := int64(c.Seconds*1000 + 0.5)
				outranked := len(slowest) == slowestKept && took < slowest[slowestKept-1].DurationMS
				if c.Seconds < slowSeconds || outranked {
					continue
				}
				test := testName(c.ID(leg.Task), mask)
				slow := result.SlowTest{Module: module.Name(), Test: test, Task: leg.Task, DurationMS: took}
				slowest = rank(append(slowest, slow))
			}
		}
	}
	return slowest
}

// rank sorts tests, and keeps the first entry of each of the slowest.
func rank(tests []result.SlowTest) []result.SlowTest {
	slices.SortFunc(tests, func(a, b result.SlowTest) int {
		return cmp.Or(
			cmp.Compare(b.DurationMS, a.DurationMS),
			cmp.Compare(a.Module, b.Module),
			cmp.Compare(a.Test, b.Test),
			cmp.Compare(a.Task, b.Task),
		)
	})
	var kept []result.SlowTest
	for _, test := range tests {
		isSame := func(other result.SlowTest) bool { return other.Module == test.Module && other.Test == test.Test }
		if len(kept) < slowestKept && !slices.ContainsFunc(kept, isSame) {
			kept = append(kept, test)
		}
	}
	return kept
}
