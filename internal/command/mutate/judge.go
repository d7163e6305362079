package mutate

import (
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// judge returns the verdict on one mutation. A test that hangs is among the failures, so it kills the mutation.
func judge(r *result.Result) (verdict, detail string) {
	for _, module := range r.Modules {
		for _, failure := range module.Failures {
			if failure.Quarantined == "" {
				return result.Killed, failure.Test
			}
		}
	}
	for _, problem := range r.Errors {
		if len(problem.CompileFailures) > 0 {
			return result.DidNotCompile, problem.CompileFailures[0].Diagnostics[0].Message
		}
	}
	switch {
	case len(r.Errors) > 0:
		return result.Undecided, r.Errors[0].Message
	case r.Tasks.Total == 0:
		return result.Survived, "no test reaches the file"
	}
	return result.Survived, result.Count(r.Tests.Passed, "test") + " passed"
}

// conclude turns the counts of verdicts into errors and warnings.
func conclude(r *result.Result) {
	counts := r.Mutation.Counts
	if survived := counts[result.Survived]; survived > 0 {
		const message = "%s survived. For each, add a test that it would fail."
		r.Fail(result.Errorf(result.MutationSurvived, message, result.Count(survived, "mutation")))
	}
	if undecided := counts[result.Undecided]; undecided > 0 {
		const message = "The tests gave no verdict on %s. Each one's detail says why."
		r.Fail(result.Errorf(result.MutationUndecided, message, result.Count(undecided, "mutation")))
	}
	if broken := counts[result.DidNotCompile]; broken+r.Mutation.NotRun > 0 {
		const message = "Nothing was learnt from %d that did not compile, and %d past --max-mutations."
		r.Warn(result.MutationsUnproven, message, broken, r.Mutation.NotRun)
	}
}
