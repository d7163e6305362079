package pipeline

import (
	"context"
	"errors"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/system/ci"
)

type resolvedBase struct {
	commit string
	err    error
}

// findBase returns the commit that changes are measured against. It is "" on the default branch,
// which has no change of its own, and where there is no base and none is required.
func (p *Pipeline) findBase(ctx context.Context, required bool) (string, error) {
	if p.base == nil {
		p.base = &resolvedBase{}
		p.base.commit, p.base.err = p.resolveBase(ctx)
	}
	if errors.Is(p.base.err, errNoBase) {
		if !required {
			return "", nil
		}
		return "", result.Errorf(
			result.GitError,
			"There is no base to compare with: %s is in no git repository, or has no default branch. Pass --base.",
			p.workspace.Dir,
		)
	}
	return p.base.commit, p.base.err
}

var errNoBase = errors.New("no base")

func (p *Pipeline) resolveBase(ctx context.Context) (string, error) {
	repo, workflow := p.workspace.Git, p.workflow
	onDefault := workflow != nil && workflow.OnDefaultBranch()
	switch {
	case onDefault && p.Base == "":
		return "", nil
	case repo == nil:
		return "", errNoBase
	case p.Base != "":
		base, err := repo.MergeBase(ctx, p.Base)
		if onDefault &&
			base == repo.Commit(
				ctx,
				"HEAD",
			) { // a base that is meant for pull requests must not empty the default branch's run
			return "", err
		}
		return base, err
	case workflow == nil:
		if branch := defaultBranchInClone(ctx, repo, ci.Detect(p.Env)); branch != "" {
			return repo.MergeBase(ctx, branch)
		}
		return "", errNoBase
	case workflow.Event.PullRequest != nil:
		return p.pullRequestBase(ctx)
	case workflow.Event.MergeGroup != nil:
		return workflow.Event.MergeGroup.BaseSHA, repo.Fetch(ctx, workflow.Event.MergeGroup.BaseSHA)
	}
	return repo.MergeBase(ctx, "origin/"+workflow.DefaultBranch())
}

// pullRequestBase is the test merge's first parent, since the event's base can be older. A job that
// checked out the pull request's own head has no test merge.
func (p *Pipeline) pullRequestBase(ctx context.Context) (string, error) {
	repo, pull := p.workspace.Git, p.workflow.Event.PullRequest
	head, parents := repo.Commit(ctx, "HEAD"), repo.Parents(ctx)
	testMerge := len(parents) == 2 && parents[1] == pull.Head.SHA ||
		head == p.workflow.SHA && p.workflow.EventName != "pull_request_target"
	if len(parents) == 0 || !testMerge && pull.Base.SHA != "" ||
		head == pull.Head.SHA && repo.Commit(ctx, pull.Base.SHA) != "" {
		return repo.MergeBase(ctx, pull.Base.SHA)
	}
	return parents[0], repo.Fetch(ctx, parents[0])
}

// changedLines returns nil when there is no base.
func (p *Pipeline) changedLines(ctx context.Context, required bool) (*merge.Changes, error) {
	base, err := p.findBase(ctx, required)
	if base == "" || err != nil {
		return nil, err
	}
	var changes merge.Changes
	if changes.Diffs, err = p.workspace.Git.Diff(ctx, base); err != nil {
		return nil, err
	}
	if changes.Untracked, err = p.workspace.Untracked(); err != nil {
		return nil, err
	}
	return &changes, nil
}

// mapToHead renumbers places for the pull request's head, which is the commit that annotations go on.
func (p *Pipeline) mapToHead(ctx context.Context) {
	origin, repo := p.Result.Origin, p.workspace.Git
	if repo == nil || origin.PullRequest == 0 || origin.Commit == origin.HeadSHA || len(p.Result.Places()) == 0 {
		return
	}
	err := repo.Fetch(ctx, origin.HeadSHA)
	if err == nil {
		diffs, diffErr := repo.Diff(ctx, "HEAD", origin.HeadSHA)
		merge.MapToHead(p.Result, diffs)
		err = diffErr
	}
	if err != nil {
		p.Result.Warn(
			result.BaseUnavailable,
			"Lines are numbered as in the test merge, which can differ from the pull request's head. Check out with fetch-depth: 2. %v",
			err,
		)
	}
}

// commit is "" outside git.
func (p *Pipeline) commit(ctx context.Context) string {
	if p.workspace.Git == nil {
		return ""
	}
	return p.workspace.Git.Commit(ctx, "HEAD")
}
