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
		switch {
		case r.ExitCode == 2 && exit != 2:
		case exit == 2 && r.ExitCode != 2, slices.Index(order, status) > slices.Index(order, r.Status):
			r.Status, r.ExitCode = status, exit
		}
	}
}

func (p Problem) verdict() (Status, int) {
	switch p.Code {
	case ModuleFailed:
		if len(p.CompileFailures) > 0 {
			return CompileFailed, 1
		}
		return TestsFailed, 1
	case FlakyTests, MutationSurvived:
		return TestsFailed, 1
	case CoverageThresholdExceeded, ModuleCoverageThresholdExceeded:
		return CoverageLow, 1
	case UnknownFlag,
		InvalidFlagValue,
		InvalidConfig,
		FlavorUnused,
		NotOverwritten,
		AmbiguousModule,
		AmbiguousTest,
		InvalidManifest,
		BaselineFailed:
		return ConfigError, 2
	case WrongCheckout, SuitesClash:
		return ConfigError, 2
	case JobFailed:
		return Incomplete, 3
	case NoTestModules, NoTestReports:
		if p.CausedByFilter {
			return NoTestsFound, 2
		}
		return NoTestsFound, 3
	case ShardMissing,
		LegNotRun,
		ReportUnreadable,
		PlanMismatch,
		PlanMissing,
		CoverageDataUnavailable,
		GradleTimeout,
		Stalled,
		RunFailed,
		MutationUndecided:
		return Incomplete, 3
	case RunCancelled:
		return Cancelled, 3
	default:
		return EnvironmentError, 3
	}
}
