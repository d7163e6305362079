package session

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// EarlierJobs is what the action knows of the jobs before this one.
type EarlierJobs struct {
	// Unusable says why their plan and results must not be used, or is nil.
	Unusable error
	// Failed lists those that failed or were cancelled.
	Failed []string
}

// unexplainedFailure returns an error for the failed jobs, unless the result already has one that can be the cause.
// A failing test fails its shard's job too, and must keep its own status.
func (j EarlierJobs) unexplainedFailure(r *result.Result) error {
	explained := slices.ContainsFunc(r.Errors, func(problem result.Problem) bool {
		return problem.Code != result.NoTestReports
	})
	if len(j.Failed) == 0 || explained {
		return nil
	}
	return result.Errorf(result.JobFailed,
		"An earlier job failed or was cancelled, and no result says why: %s. See its log, and run it again.",
		strings.Join(j.Failed, ", "))
}
