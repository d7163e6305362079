package result

import "slices"

// Status is the verdict in one word.
type Status string

// The verdicts.
const (
	OK               Status = "ok"
	CoverageLow      Status = "coverage-low"
	TestsFailed      Status = "tests-failed"
	CompileFailed    Status = "compile-failed"
	Incomplete       Status = "incomplete"
	NoTestsFound     Status = "no-tests-found"
	EnvironmentError Status = "environment-error"
	Cancelled        Status = "cancelled"
	ConfigError      Status = "config-error"
)

// The exit codes of a run that is not green.
const (
	exitFailed     = 1
	exitUsage      = 2
	exitUnfinished = 3
)

// Statuses lists the verdicts, each winning over those before it.
func Statuses() []Status {
	return []Status{
		OK,
		CoverageLow,
		TestsFailed,
		CompileFailed,
		Incomplete,
		NoTestsFound,
		EnvironmentError,
		Cancelled,
		ConfigError,
	}
}

// Decide sets the status and the exit code. Nothing else picks either. It takes proof to be green:
// without an error, every planned leg must be accounted for, on the planned sources.
func (r *Result) Decide() {
	if len(r.Errors) == 0 {
		if gap := r.unproved(); gap != nil {
			r.Fail(gap)
		}
	}
	r.Status, r.ExitCode = OK, 0
	order := Statuses()
	for _, problem := range r.Errors {
		status, exit := problem.verdict()
		wins := slices.Index(order, status) > slices.Index(order, r.Status)
		// A usage error wins over any other, whatever its status.
		if (exit == exitUsage) != (r.ExitCode == exitUsage) {
			wins = exit == exitUsage
		}
		if wins {
			r.Status, r.ExitCode = status, exit
		}
	}
}

func (p Problem) verdict() (Status, int) {
	switch p.Code {
	case ModuleFailed:
		if len(p.CompileFailures) > 0 {
			return CompileFailed, exitFailed
		}
		return TestsFailed, exitFailed
	case FlakyTests, MutationSurvived:
		return TestsFailed, exitFailed
	case CoverageThresholdExceeded, ModuleCoverageThresholdExceeded:
		return CoverageLow, exitFailed
	case UnknownFlag, InvalidFlagValue, InvalidConfig, InvalidManifest, FlavorUnused, NotOverwritten,
		AmbiguousModule, AmbiguousTest, BaselineFailed, WrongCheckout, SuitesClash:
		return ConfigError, exitUsage
	case NoTestModules, NoTestReports:
		if p.CausedByFilter {
			return NoTestsFound, exitUsage
		}
		return NoTestsFound, exitUnfinished
	case JobFailed, RunFailed, ShardMissing, LegNotRun, PlanMismatch, PlanMissing, GradleTimeout, Stalled,
		ReportUnreadable, CoverageDataUnavailable, MutationUndecided:
		return Incomplete, exitUnfinished
	case RunCancelled:
		return Cancelled, exitUnfinished
	default:
		return EnvironmentError, exitUnfinished
	}
}
