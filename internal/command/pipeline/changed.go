package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/buildscript"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan"
)

// change returns what differs from the base, or nil when everything is to run.
func (p *Pipeline) change(ctx context.Context) (*plan.Change, error) {
	if p.trial != nil && p.trial.Named == nil {
		return &plan.Change{Files: p.trial.Files}, nil
	}
	if !p.OnlyChanged {
		return nil, nil //nolint:nilnil // nil is "everything"
	}
	if p.StagedOnly {
		p.Base = "HEAD"
	}
	inFull := p.guardsDefaultBranch(ctx)
	if inFull && p.Base == "" && p.Result.Subcommand != "changed" {
		return nil, nil //nolint:nilnil // see above
	}
	base, err := p.findBase(ctx, true)
	if base == "" {
		return nil, err
	}
	files, err := p.changedFiles(ctx, base)
	repo := p.workspace.Git
	// In a clean checkout of the default branch, the change that can be meant is the last commit.
	if err == nil && len(files) == 0 && p.Base == "" && p.Result.Subcommand == "changed" &&
		base == repo.Commit(ctx, "HEAD") {
		if parents := repo.Parents(ctx); len(parents) > 0 {
			p.base.commit, p.base.err = parents[0], repo.Fetch(ctx, parents[0])
			return p.change(ctx)
		}
	}
	// Neither a base that is meant for pull requests nor a step's edit may narrow the default branch's run.
	if err != nil || inFull && base == repo.Commit(ctx, "HEAD") {
		return nil, err
	}
	change := &plan.Change{Base: base, Files: files, OldTexts: map[string]string{}}
	for _, file := range files {
		if !impact.IsCatalog(file) && !buildscript.IsScript(file) {
			continue
		}
		if text, err := repo.Show(ctx, base, file); err == nil { // a new file has none
			change.OldTexts[file] = text
		}
	}
	return change, nil
}

func (p *Pipeline) changedFiles(ctx context.Context, base string) ([]string, error) {
	if p.StagedOnly {
		return p.workspace.Git.StagedPaths(ctx)
	}
	changed, changedErr := p.workspace.Git.ChangedPaths(ctx, base)
	untracked, untrackedErr := p.workspace.Untracked()
	return slices.Concat(changed, untracked), cmp.Or(changedErr, untrackedErr)
}

// explainChange names the modules that hold the change, and those whose tests run for it.
func (p *Pipeline) explainChange(change plan.Change, made *planfile.Plan) *result.Changed {
	detected, selected, dependent := sets.Set{}, sets.Set{}, sets.Set{}
	for _, file := range change.Files {
		if holder := made.ModuleHolding(file); holder != "" {
			detected[project.Name(holder)] = true
		}
	}
	for _, leg := range made.Legs {
		if leg.CompileOnly {
			continue
		}
		name := project.Name(project.ModuleOf(leg.Task))
		if selected[name] = true; !detected[name] {
			dependent[name] = true
		}
	}
	list := func(names sets.Set) []string { return append([]string{}, names.Sorted()...) }
	return &result.Changed{
		BaseRef:    cmp.Or(p.Base, change.Base),
		StagedOnly: p.StagedOnly,
		Detected:   list(detected),
		Dependent:  list(dependent),
		Selected:   list(selected),
	}
}
