package planned

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// gaps says why a run proves too little to be green, even if nothing in it has failed.
func (s *Shards) gaps(tests result.Tests) []result.Problem {
	gaps := blockedLegs(s.Legs)
	if len(gaps) > 0 || !s.isWholeRun() {
		return gaps
	}
	if tests.Total > 0 {
		gaps = lostClasses(s.Legs)
	}
	if len(gaps) == 0 && tests.Total == tests.Skipped {
		gaps = result.Problems(noTestExecuted(s.Plan, tests))
	}
	return gaps
}

// blockedLegs keeps a leg from passing when the failure that blocked it has been excused, as flaky or quarantined.
func blockedLegs(legs []*Leg) []result.Problem {
	var gaps []result.Problem
	for _, leg := range legs {
		if leg.Status == result.LegBlocked {
			gaps = append(gaps, leg.notRun("it waited for a failed test task that is excused only here. "+
				"Give run the same quarantine, and run that shard again."))
		}
	}
	return gaps
}

// noTestExecuted returns the error of a run in which no test executed, or nil if none had to.
func noTestExecuted(plan *planfile.Plan, tests result.Tests) error {
	hasTests := func(leg planfile.Leg) bool { return leg.IsTestTask() && !leg.CompileOnly }
	var problem *result.Problem
	switch {
	case plan.Partial: // The tests that were left out have executed before.
		return nil
	case !slices.ContainsFunc(plan.Legs, hasTests): // The user has asked for other tasks alone.
		return nil
	case tests.Skipped > 0:
		problem = collect.AllSkipped(result.NoTestModules, tests)
	case plan.ChoosesTests():
		problem = result.Errorf(result.NoTestModules,
			"No test meets %s. Check its spelling, and --test-type.", plan.ChosenBy)
	default:
		problem = result.Errorf(result.NoTestModules,
			"No planned task had a test to run. The skipped list gives the reason for each.")
	}
	problem.CausedByFilter = plan.ChoosesTests()
	return problem
}
