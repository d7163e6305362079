package revision

import (
	"cmp"
	"context"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/system/ci"
	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
)

// OnDefaultBranch reports whether this run's figures are the ones that others are compared with.
func (c *Checkout) OnDefaultBranch(ctx context.Context) bool {
	switch {
	case c.workflow != nil:
		return c.workflow.OnDefaultBranch()
	case c.repo == nil:
		return true
	case c.build != nil:
		defaultRef := cmp.Or(defaultBranchInCI(ctx, c.repo, c.build), c.NamedBase)
		return buildsDefaultBranch(ctx, c.repo, c.build, defaultRef)
	}
	return hasDefaultCheckedOut(ctx, c.repo, c.repo.DefaultBranch(ctx))
}

// GuardsDefaultBranch is OnDefaultBranch in CI. Such a run tests everything, where one at a desk may select.
func (c *Checkout) GuardsDefaultBranch(ctx context.Context) bool {
	inCI := c.workflow != nil || c.repo != nil && c.build != nil
	return inCI && c.OnDefaultBranch(ctx)
}

// IsMergedOrQueued is true of a CI run on what is merged, or is about to be.
func (c *Checkout) IsMergedOrQueued(ctx context.Context) bool {
	return c.workflow != nil && c.workflow.EventName == "merge_group" || c.GuardsDefaultBranch(ctx)
}

// buildsDefaultBranch takes the CI system's word where it names a branch, and otherwise asks git.
func buildsDefaultBranch(ctx context.Context, repo *git.Repo, build *ci.Build, defaultRef string) bool {
	namesDefault := build.Branch != "" && build.Branch == strings.TrimPrefix(defaultRef, "origin/")
	switch {
	case build.PullRequest:
		// A fork's branch can have the same name. The default branch itself can be a pull request's source too.
		return namesDefault && isAtOrBehind(ctx, repo, defaultRef)
	case build.Branch != "":
		return namesDefault
	}
	return hasDefaultCheckedOut(ctx, repo, defaultRef) || isAtOrBehind(ctx, repo, defaultRef)
}

// defaultBranchInClone returns a ref that the clone has, or "". build is nil at a desk.
func defaultBranchInClone(ctx context.Context, repo *git.Repo, build *ci.Build) string {
	if build != nil && build.DefaultBranch != "" {
		for _, ref := range []string{"origin/" + build.DefaultBranch, build.DefaultBranch} {
			if repo.Commit(ctx, ref) != "" {
				return ref
			}
		}
	}
	return repo.DefaultBranch(ctx)
}

// defaultBranchInCI also names a branch that the clone lacks, since some systems fetch only the commit to build.
func defaultBranchInCI(ctx context.Context, repo *git.Repo, build *ci.Build) string {
	ref := defaultBranchInClone(ctx, repo, build)
	switch {
	case build.DefaultBranch != "" && ref != "origin/"+build.DefaultBranch:
		return build.DefaultBranch
	case ref != "":
		return ref
	case build.Branch == "main" || build.Branch == "master":
		return build.Branch
	}
	return repo.AskDefaultBranch(ctx)
}

// hasDefaultCheckedOut takes any branch for the default in a repository that has none.
func hasDefaultCheckedOut(ctx context.Context, repo *git.Repo, defaultRef string) bool {
	branch := repo.Branch(ctx)
	return branch != "" && (defaultRef == "" || defaultRef == branch || defaultRef == "origin/"+branch)
}

// isAtOrBehind reports whether HEAD has no commit that a ref lacks. It deepens a shallow clone to find out.
func isAtOrBehind(ctx context.Context, repo *git.Repo, ref string) bool {
	if ref == "" {
		return false
	}
	base, err := repo.MergeBase(ctx, ref) // whoever needs the base reports the error
	return err == nil && base == repo.Commit(ctx, "HEAD")
}
