// Package revision says which commits a run is about: the one that it tests, the base that its change is
// measured against, and whether it is a run of the default branch.
package revision

import (
	"context"
	"errors"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/ci"
	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Checkout is the repository of a run.
type Checkout struct {
	// NamedBase is the branch or commit that the user compares with, or "".
	NamedBase string

	dir string
	// repo is nil outside git, workflow outside GitHub Actions, and build at a desk.
	repo     *git.Repo
	workflow *actions.Context
	build    *ci.Build
	// base is nil until it has been looked for.
	base *foundBase
}

type foundBase struct {
	commit string
	err    error
}

var errNoBase = errors.New("no base")

// NewCheckout asks git nothing yet.
func NewCheckout(w *workspace.Workspace, workflow *actions.Context, env proc.Env, namedBase string) *Checkout {
	return &Checkout{NamedBase: namedBase, dir: w.Dir, repo: w.Git, workflow: workflow, build: ci.Detect(env)}
}

// Commit is "" outside git.
func (c *Checkout) Commit(ctx context.Context) string {
	if c.repo == nil {
		return ""
	}
	return c.repo.Commit(ctx, "HEAD")
}

// Base returns the commit that changes are measured against. It is "" on the default branch,
// which has no change of its own, and where there is no base and none is required.
func (c *Checkout) Base(ctx context.Context, required bool) (string, error) {
	if c.base == nil {
		commit, err := c.findBase(ctx)
		c.base = &foundBase{commit, err}
	}
	switch {
	case !errors.Is(c.base.err, errNoBase):
		return c.base.commit, c.base.err
	case required:
		const missing = "There is no base to compare with: %s is in no git repository, or has no default branch. " +
			"Pass --base."
		return "", result.Errorf(result.GitError, missing, c.dir)
	}
	return "", nil
}

// SetBase settles the base without looking for one. With "", there is none.
func (c *Checkout) SetBase(commit string) { c.base = &foundBase{commit: commit} }

func (c *Checkout) findBase(ctx context.Context) (string, error) {
	onDefault := c.workflow != nil && c.workflow.OnDefaultBranch()
	switch {
	case onDefault && c.NamedBase == "":
		return "", nil
	case c.repo == nil:
		return "", errNoBase
	case c.NamedBase != "":
		base, err := c.repo.MergeBase(ctx, c.NamedBase)
		// A base that is meant for pull requests must not empty the default branch's run.
		if onDefault && base == c.Commit(ctx) {
			return "", err
		}
		return base, err
	case c.workflow == nil:
		if branch := defaultBranchInClone(ctx, c.repo, c.build); branch != "" {
			return c.repo.MergeBase(ctx, branch)
		}
		return "", errNoBase
	case c.workflow.Event.PullRequest != nil:
		return c.pullRequestBase(ctx)
	case c.workflow.Event.MergeGroup != nil:
		base := c.workflow.Event.MergeGroup.BaseSHA
		return base, c.repo.Fetch(ctx, base)
	}
	return c.repo.MergeBase(ctx, "origin/"+c.workflow.DefaultBranch())
}

// pullRequestBase is the test merge's first parent, since the event's base can be older.
// A job that checked out the pull request's own head has no test merge.
func (c *Checkout) pullRequestBase(ctx context.Context) (string, error) {
	pull := c.workflow.Event.PullRequest
	head := c.Commit(ctx)
	parents := c.repo.Parents(ctx)
	mergesHead := len(parents) == 2 && parents[1] == pull.Head.SHA
	isEventsCommit := head == c.workflow.SHA && c.workflow.EventName != "pull_request_target"
	switch {
	case len(parents) == 0:
	case !mergesHead && !isEventsCommit && pull.Base.SHA != "":
	case head == pull.Head.SHA && c.repo.Commit(ctx, pull.Base.SHA) != "":
	default:
		return parents[0], c.repo.Fetch(ctx, parents[0])
	}
	return c.repo.MergeBase(ctx, pull.Base.SHA)
}
