package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
)

// checkout is the code that a job of a workflow tests, or has the results of.
type checkout struct {
	commit   string
	contains func(commit string) bool
}

// findCheckout asks git. A job without a repository goes by its plan's commit, or else by the event's.
func findCheckout(ctx context.Context, repo *git.Repo, workflow *actions.Context, planFile string) checkout {
	if repo != nil {
		if head := repo.Commit(ctx, "HEAD"); head != "" {
			return checkout{head, func(commit string) bool { return commit == head || repo.Contains(ctx, commit) }}
		}
	}
	tested := workflow.SHA
	if plan, err := planfile.Read(planFile); err == nil { // the command itself reports a plan that it cannot read
		tested = cmp.Or(plan.Commit, tested)
	}
	isTestMerge := tested == workflow.SHA && workflow.EventName != "pull_request_target"
	return checkout{tested, func(commit string) bool { return commit == tested || isTestMerge }}
}

// commitForVerdict returns the commit that the check run goes on, which the checkout always contains.
// It is a pull request's head and not its test merge, on which a check would hide the head's own.
func commitForVerdict(workflow *actions.Context, tested checkout) (string, error) {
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

func wrongCheckout(workflow *actions.Context, tested checkout, wanted string) error {
	next := "Use actions/checkout in every job, without a ref."
	if workflow.EventName == "pull_request_target" {
		next = "pull_request_target checks out the base. Use pull_request, and for forks, add the publish workflow."
	}
	return result.Errorf(result.WrongCheckout,
		"This run is about commit %.12s, and nothing shows that the job's commit %.12s contains it. %s",
		wanted, tested.commit, next)
}

// givesVerdict is true of a command that tests, or that is a step of a run which does.
func givesVerdict(command, packAction string) bool {
	if command == "evidence" {
		return packAction == "rerun"
	}
	others := []string{"publish", "describe", "doctor", "info", "init", "clean", "update", "screenshot"}
	return !slices.Contains(others, command)
}

// admit settles which commits a workflow's result is about, or refuses the command before it starts.
func (p *Pipeline) admit(ctx context.Context) error {
	if p.workflow == nil || !givesVerdict(p.Result.Subcommand, p.Pack.Action) {
		return nil
	}
	// A cancelled run is still about the same commits.
	tested := findCheckout(context.WithoutCancel(ctx), p.workspace.Git, p.workflow, p.PlanFile)
	target, err := commitForVerdict(p.workflow, tested)
	if err != nil {
		p.envelopeDir = p.Out
		return err
	}
	p.origin = originOf(p.workflow, tested.commit, target)
	if p.EarlierJobs.Unusable != nil {
		p.envelopeDir = p.Out
		p.final = p.Result.Subcommand == "merge" // posted, so that it replaces the other suite's green comment
		return p.EarlierJobs.Unusable
	}
	return nil
}

func originOf(workflow *actions.Context, tested, target string) *result.Origin {
	origin := &result.Origin{
		Repository: workflow.Repository, Job: workflow.Job, RunID: workflow.RunID, Attempt: workflow.Attempt,
		Commit: tested, HeadSHA: target,
	}
	if pull := workflow.Event.PullRequest; pull != nil {
		origin.PullRequest = pull.Number
	}
	return origin
}
