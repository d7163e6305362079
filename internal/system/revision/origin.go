package revision

import (
	"cmp"
	"context"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
)

// Origin says which commit a workflow's job has tested, and which one gets its verdict.
// It fails when the first does not contain the second. planFile is the job's plan, or "".
func Origin(ctx context.Context, repo *git.Repo, workflow *actions.Context, planFile string) (*result.Origin, error) {
	tested := findTestedCode(ctx, repo, workflow, planFile)
	target, err := commitForVerdict(workflow, tested)
	if err != nil {
		return nil, err
	}
	origin := &result.Origin{
		Repository: workflow.Repository,
		Job:        workflow.Job,
		RunID:      workflow.RunID,
		Attempt:    workflow.Attempt,
		Commit:     tested.commit,
		HeadSHA:    target,
	}
	if pull := workflow.Event.PullRequest; pull != nil {
		origin.PullRequest = pull.Number
	}
	return origin, nil
}

// testedCode is the code that a job of a workflow tests, or has the results of.
type testedCode struct {
	commit   string
	contains func(commit string) bool
}

// findTestedCode asks git. A job without a repository goes by its plan's commit, or else by the event's.
func findTestedCode(ctx context.Context, repo *git.Repo, workflow *actions.Context, planFile string) testedCode {
	if repo != nil {
		if head := repo.Commit(ctx, "HEAD"); head != "" {
			return testedCode{head, func(commit string) bool { return commit == head || repo.Contains(ctx, commit) }}
		}
	}
	tested := workflow.SHA
	if plan, err := planfile.Read(planFile); err == nil { // the command itself reports a plan that it cannot read
		tested = cmp.Or(plan.Commit, tested)
	}
	isTestMerge := tested == workflow.SHA && workflow.EventName != "pull_request_target"
	return testedCode{tested, func(commit string) bool { return commit == tested || isTestMerge }}
}

// commitForVerdict returns the commit that the check run goes on, which the checkout always contains.
// It is a pull request's head and not its test merge, on which a check would hide the head's own.
func commitForVerdict(workflow *actions.Context, tested testedCode) (string, error) {
	pull := workflow.Event.PullRequest
	switch {
	case pull != nil && pull.Head.SHA != "":
		if tested.contains(pull.Head.SHA) {
			return pull.Head.SHA, nil
		}
		// A squash or a rebase leaves the head out of the base's history.
		if pull.Merged && tested.contains(pull.MergeCommitSHA) {
			return pull.MergeCommitSHA, nil
		}
		return "", wrongCheckout(workflow, tested, pull.Head.SHA)
	case workflow.EventName == "merge_group":
		if tested.contains(workflow.SHA) {
			return workflow.SHA, nil
		}
		return "", wrongCheckout(workflow, tested, workflow.SHA)
	case workflow.EventName == "push" && tested.contains(workflow.SHA):
		return workflow.SHA, nil
	}
	// No merge waits for these events, so a workflow is free to test another ref.
	return tested.commit, nil
}

func wrongCheckout(workflow *actions.Context, tested testedCode, wanted string) error {
	next := "Use actions/checkout in every job, without a ref."
	if workflow.EventName == "pull_request_target" {
		next = "pull_request_target checks out the base. Use pull_request, and for forks, add the publish workflow."
	}
	return result.Errorf(result.WrongCheckout,
		"This run is about commit %.12s, and nothing shows that the job's commit %.12s contains it. %s",
		wanted, tested.commit, next)
}
