package pipeline

import (
	"cmp"
	"context"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/system/ci"
	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
)

// onDefaultBranch reports whether this run's figures are the ones that others are compared with.
func (p *Pipeline) onDefaultBranch(ctx context.Context) bool {
	repo, build := p.workspace.Git, ci.Detect(p.Env)
	switch {
	case p.workflow != nil:
		return p.workflow.OnDefaultBranch()
	case repo == nil:
		return true
	case build != nil:
		defaultRef := cmp.Or(defaultBranchInCI(ctx, repo, build), p.Base)
		return buildsDefaultBranch(ctx, repo, build, defaultRef)
	}
	return hasDefaultCheckedOut(ctx, repo, repo.DefaultBranch(ctx))
}

// guardsDefaultBranch is onDefaultBranch in CI. Such a run tests everything, where one at a desk may select.
func (p *Pipeline) guardsDefaultBranch(ctx context.Context) bool {
	inCI := p.workflow != nil || p.workspace.Git != nil && ci.Detect(p.Env) != nil
	return inCI && p.onDefaultBranch(ctx)
}

// mustNotReuse is true of a run on what is merged, or is about to be.
func (p *Pipeline) mustNotReuse(ctx context.Context) bool {
	return p.workflow != nil && p.workflow.EventName == "merge_group" || p.guardsDefaultBranch(ctx)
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
