package result

import (
	"slices"
	"testing"
)

func TestUsageWinsOverEnvironmentWhichWinsOverFailure(t *testing.T) {
	compile := Problem{Code: ModuleFailed, CompileFailures: []CompileFailure{{}}}
	filtered := Problem{Code: NoTestModules, CausedByFilter: true}
	for _, tc := range []struct {
		errors []Problem
		status Status
		exit   int
	}{
		{nil, OK, 0},
		{[]Problem{{Code: CoverageThresholdExceeded}}, CoverageLow, 1},
		{[]Problem{{Code: CoverageThresholdExceeded}, {Code: ModuleFailed}}, TestsFailed, 1},
		{[]Problem{compile, {Code: ModuleFailed}}, CompileFailed, 1},
		{[]Problem{compile, {Code: ShardMissing}}, Incomplete, 3},
		{[]Problem{{Code: ShardMissing}, {Code: RunCancelled}}, Cancelled, 3},
		{[]Problem{{Code: "from_a_later_release"}}, EnvironmentError, 3},
		{[]Problem{{Code: NoTestModules}}, NoTestsFound, 3},
		{[]Problem{filtered, {Code: GitError}}, NoTestsFound, 2},
		{[]Problem{{Code: UnknownFlag}, {Code: RunCancelled}}, ConfigError, 2},
	} {
		for range 2 {
			r := Result{Errors: tc.errors}
			r.Decide()
			if r.Status != tc.status || r.ExitCode != tc.exit {
				t.Errorf("%v: got %s, %d", tc.errors, r.Status, r.ExitCode)
			}
			slices.Reverse(tc.errors)
		}
	}
}

func TestPercentNeverRoundsUpToAll(t *testing.T) {
	if got := *(Ratio{Covered: 99_999, Missed: 1}).Percent(); got != 99.99 {
		t.Errorf("got %v", got)
	}
}
