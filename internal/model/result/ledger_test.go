package result_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// ledger plans the legs :a:test and :b:test, and settles them in turn on the given sources.
func ledger(settledOn ...string) *result.Ledger {
	legs := []string{":a:test", ":b:test"}
	planned := result.NewLedger("planned", legs)
	for i, sources := range settledOn {
		planned.Settle(legs[i], sources)
	}
	return planned
}

func withLegs(statuses ...result.LegStatus) result.Result {
	module := result.Module{Name: "a"}
	for _, status := range statuses {
		module.Legs = append(module.Legs, result.Leg{Task: "test", Status: status})
	}
	return result.Result{Modules: []result.Module{{Name: "first"}, module}}
}

func withFailures(failures ...result.Failure) result.Result {
	return result.Result{Modules: []result.Module{{Name: "a", Failures: failures}}}
}

var quarantined = result.Failure{Quarantined: "Known"}

func TestWhatIsGreen(t *testing.T) {
	for name, r := range map[string]result.Result{
		"a command without a plan":            {},
		"a plan without legs":                 {Ledger: result.NewLedger("planned", nil)},
		"every planned leg is settled":        {Ledger: ledger("planned", "planned")},
		"legs passed, or were rightly spared": withLegs(result.LegPassed, result.LegReused, result.LegSkipped),
		"the one failure is in quarantine":    withFailures(quarantined),
	} {
		t.Run(name, func(t *testing.T) {
			r.Decide()
			Equal(t, "errors", r.Errors, nil)
			Equal(t, "status", r.Status, result.OK)
			Equal(t, "exit code", r.ExitCode, 0)
		})
	}
}

func TestTheLackOfAnErrorIsNoProof(t *testing.T) {
	for name, s := range map[string]struct {
		result  result.Result
		code    result.Code
		message string
	}{
		"a leg failed": {
			withLegs(result.LegPassed, result.LegFailed), result.LegNotRun, "test of a is failed",
		},
		"a leg is blocked":       {withLegs(result.LegBlocked), result.LegNotRun, "is blocked"},
		"a leg is missing":       {withLegs(result.LegMissing), result.LegNotRun, "is missing"},
		"a leg was never judged": {withLegs(""), result.LegNotRun, "no error says why"},
		"a failure is listed":    {withFailures(quarantined, result.Failure{}), result.LegNotRun, "A test of a failed"},
		"a test is counted":      {result.Result{Tests: result.Tests{Failed: 1}}, result.LegNotRun, "were counted"},
		"a task is counted":      {result.Result{Tasks: result.Tasks{Failed: 1}}, result.LegNotRun, "were counted"},
		"a leg is forgotten":     {result.Result{Ledger: ledger("planned")}, result.LegNotRun, ":b:test was planned"},
		"a leg ran on other code": {
			result.Result{Ledger: ledger("planned", "edited")}, result.PlanMismatch, ":b:test ran on other sources",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s.result.Decide()
			Equal(t, "status", s.result.Status, result.Incomplete)
			Equal(t, "exit code", s.result.ExitCode, 3)
			if len(s.result.Errors) != 1 {
				t.Fatalf("errors: %+v", s.result.Errors)
			}
			Equal(t, "code", s.result.Errors[0].Code, s.code)
			Contains(t, s.result.Errors[0].Message, s.message)
		})
	}
}

func TestAnErrorNeedsNoSecondOne(t *testing.T) {
	r := result.Result{Ledger: ledger(), Errors: []result.Problem{{Code: result.ModuleFailed}}}
	r.Decide()
	Equal(t, "errors", len(r.Errors), 1)
	Equal(t, "status", r.Status, result.TestsFailed)
}

func TestAnErrorAfterAGreenVerdictChangesIt(t *testing.T) {
	var r result.Result
	r.Decide()
	r.Fail(result.Errorf(result.FlakyTests, "One was flaky."))
	r.Decide()
	Equal(t, "status", r.Status, result.TestsFailed)
}

func TestEachErrorsVerdict(t *testing.T) {
	for _, s := range []struct {
		status result.Status
		exit   int
		codes  []result.Code
	}{
		{result.TestsFailed, 1, []result.Code{result.ModuleFailed, result.FlakyTests, result.MutationSurvived}},
		{
			result.CoverageLow, 1,
			[]result.Code{result.CoverageThresholdExceeded, result.ModuleCoverageThresholdExceeded},
		},
		{result.ConfigError, 2, []result.Code{
			result.UnknownFlag, result.InvalidFlagValue, result.InvalidConfig,
			result.FlavorUnused, result.NotOverwritten,
			result.AmbiguousModule, result.AmbiguousTest, result.InvalidManifest, result.BaselineFailed,
			result.WrongCheckout, result.SuitesClash,
		}},
		{result.NoTestsFound, 3, []result.Code{result.NoTestModules, result.NoTestReports}},
		{result.Incomplete, 3, []result.Code{
			result.JobFailed, result.ShardMissing, result.LegNotRun, result.ReportUnreadable, result.PlanMismatch,
			result.PlanMissing, result.CoverageDataUnavailable, result.GradleTimeout, result.Stalled, result.RunFailed,
			result.MutationUndecided,
		}},
		{result.Cancelled, 3, []result.Code{result.RunCancelled}},
		{result.EnvironmentError, 3, []result.Code{result.IOError, result.GradleFailed}},
	} {
		for _, code := range s.codes {
			t.Run(string(code), func(t *testing.T) {
				r := result.Result{Errors: []result.Problem{{Code: code}}}
				r.Decide()
				Equal(t, "status", r.Status, s.status)
				Equal(t, "exit code", r.ExitCode, s.exit)
			})
		}
	}
}

func TestTheGraverOfTwoUsageErrorsWins(t *testing.T) {
	filter := result.Problem{Code: result.NoTestModules, CausedByFilter: true}
	flag := result.Problem{Code: result.UnknownFlag}
	for _, problems := range [][]result.Problem{{filter, flag}, {flag, filter}} {
		r := result.Result{Errors: problems}
		r.Decide()
		Equal(t, "status", r.Status, result.ConfigError)
	}
}
