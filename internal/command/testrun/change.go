package testrun

import (
	"context"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/parse/buildscript"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
	"github.com/kmp-test-action/kmp-test-action/internal/system/revision"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// FindChange returns the change whose legs are to run, or nil when everything is.
type FindChange func(context.Context, *workspace.Workspace, *revision.Checkout) (*narrow.Change, error)

// changeInScope is the change since the base. The default branch has none, and runs everything.
func changeInScope(ctx context.Context, w *workspace.Workspace, checkout *revision.Checkout) (*narrow.Change, error) {
	if checkout.NamedBase == "" && checkout.GuardsDefaultBranch(ctx) {
		return nil, nil //nolint:nilnil // nil is "everything"
	}
	base, files, err := filesSinceBase(ctx, w, checkout)
	if base == "" || err != nil {
		return nil, err
	}
	return describeChange(ctx, w, checkout, base, files), nil
}

// changeOrLastCommit is the change since the base. In a clean checkout of the default branch,
// the only change that can be meant is the last commit.
func changeOrLastCommit(
	ctx context.Context,
	w *workspace.Workspace,
	checkout *revision.Checkout,
) (*narrow.Change, error) {
	base, files, err := filesSinceBase(ctx, w, checkout)
	if base == "" || err != nil {
		return nil, err
	}
	if len(files) > 0 || checkout.NamedBase != "" || base != checkout.Commit(ctx) {
		return describeChange(ctx, w, checkout, base, files), nil
	}
	if parents := w.Git.Parents(ctx); len(parents) > 0 {
		if err := w.Git.Fetch(ctx, parents[0]); err != nil {
			return nil, err
		}
		checkout.SetBase(parents[0])
		base, files, err = filesSinceBase(ctx, w, checkout)
		if err != nil {
			return nil, err
		}
	}
	return describeChange(ctx, w, checkout, base, files), nil
}

// stagedChange is what git's index holds. The checkout's base must be HEAD.
func stagedChange(ctx context.Context, w *workspace.Workspace, checkout *revision.Checkout) (*narrow.Change, error) {
	base, err := checkout.Base(ctx, true)
	if base == "" || err != nil {
		return nil, err
	}
	files, err := w.Git.StagedPaths(ctx)
	if err != nil {
		return nil, err
	}
	return describeChange(ctx, w, checkout, base, files), nil
}

// filesSinceBase returns no base where there is none.
func filesSinceBase(
	ctx context.Context, w *workspace.Workspace, checkout *revision.Checkout,
) (base string, files []string, err error) {
	base, err = checkout.Base(ctx, true)
	if base == "" || err != nil {
		return "", nil, err
	}
	changed, err := w.Git.ChangedPaths(ctx, base)
	if err != nil {
		return "", nil, err
	}
	untracked, err := w.Untracked()
	return base, slices.Concat(changed, untracked), err
}

func describeChange(
	ctx context.Context, w *workspace.Workspace, checkout *revision.Checkout, base string, files []string,
) *narrow.Change {
	// Neither a base that is meant for pull requests nor a step's edit may narrow the default branch's run.
	if base == checkout.Commit(ctx) && checkout.GuardsDefaultBranch(ctx) {
		return nil
	}
	change := &narrow.Change{Base: base, Files: files, OldTexts: map[string]string{}}
	for _, file := range files {
		if !impact.IsCatalog(file) && !buildscript.IsScript(file) {
			continue
		}
		if text, err := w.Git.Show(ctx, base, file); err == nil { // a new file has none
			change.OldTexts[file] = text
		}
	}
	return change
}

// ChangedLines returns the lines that differ from the base. It is nil where there is no base, and none is required.
func ChangedLines(
	ctx context.Context, w *workspace.Workspace, checkout *revision.Checkout, required bool,
) (*merge.Changes, error) {
	base, err := checkout.Base(ctx, required)
	if base == "" || err != nil {
		return nil, err
	}
	diffs, err := w.Git.Diff(ctx, base)
	if err != nil {
		return nil, err
	}
	untracked, err := w.Untracked()
	if err != nil {
		return nil, err
	}
	return &merge.Changes{Diffs: diffs, Untracked: untracked}, nil
}
