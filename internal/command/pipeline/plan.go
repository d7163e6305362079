package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan"
)

// plan writes the plan also when planning fails, so that the merge job can publish why.
func (p *Pipeline) plan(ctx context.Context) error {
	ctx, cancel := p.withTimeout(ctx)
	defer cancel()
	made, _, err := p.makePlan(ctx, false)
	p.showPlan(made)
	matrix, _ := json.Marshal(
		made.Matrix(plan.Label(project.Linux, p.Selection.Runners)),
	) // strings always have a JSON form
	p.outputs["matrix"], p.outputs["has-shards"] = string(matrix), strconv.FormatBool(len(made.Shards) > 0)
	if p.DryRun {
		return err
	}
	dir := cmp.Or(p.Out, p.workspace.StatePath())
	return errors.Join(err, store.MakeDir(dir), store.WriteJSON(filepath.Join(dir, planfile.Name), made))
}

func (p *Pipeline) showPlan(made *planfile.Plan) {
	r := p.Result
	r.DryRun, r.Plan, r.Skipped, r.Warnings = p.DryRun, made.Summary(), made.Skipped, append(
		r.Warnings,
		made.Warnings...)
	for _, leg := range made.Legs {
		if !leg.CompileOnly {
			r.Tasks.Total++
		}
		if leg.Reused != nil {
			r.Tasks.Reused++
		}
	}
}

// makePlan always returns a sealed plan. With an error, it has no shard and holds that error.
func (p *Pipeline) makePlan(ctx context.Context, local bool) (made *planfile.Plan, cached bool, err error) {
	made = &planfile.Plan{}
	defer func() {
		if err != nil {
			made.Legs, made.Shards, made.Errors = nil, nil, result.Problems(err)
		}
		made.Seal()
		p.made = made
		p.emit(events.Event{Kind: events.Plan, Shards: made.Summary().Shards})
	}()
	request := p.Selection
	request.Workspace, request.Local, request.History = p.workspace, local, p.history
	// What is merged or is about to be must be tested in full, whatever a pull request's cache says.
	if request.Execution.Rerun || request.Reuse && p.mustNotReuse(ctx) {
		request.Reuse = false
	}
	if request.Benchmarks == nil && request.Tests.String() == "" {
		request.Gates = p.Gates
	}
	// Where the merge is another job, that can be given reports of its own.
	request.NeedsReports = local && request.Gates.Any()
	// A base that cannot be found is reported with whatever else is wrong.
	var baseErr error
	if request.Change, baseErr = p.change(
		ctx,
	); baseErr == nil && local && !p.DryRun &&
		(p.Base != "" || p.Gates.NeedBase()) {
		_, baseErr = p.findBase(ctx, true)
	}
	if err = p.build.Check(); err != nil {
		return made, false, errors.Join(err, baseErr)
	}
	request.Sources = planfile.Sources{Commit: p.commit(ctx), Arguments: p.build.Arguments()}
	// A run in one process needs no tie to its own plan, and a user may well save a file while it runs.
	if !local {
		if request.Sources, err = p.sources(ctx); err != nil {
			return made, false, errors.Join(err, baseErr)
		}
	}
	request.Version, request.Surroundings, request.OwnPaths = p.Result.Version, p.build, p.ownPaths()
	if request.Ignore == nil {
		request.Ignore = impact.DefaultIgnore()
	}
	var warning *result.Problem
	// The default branch reuses nothing, but its model is the one that pull requests get.
	withClasspaths := p.Selection.Reuse ||
		request.Change != nil && slices.ContainsFunc(request.Change.Files, impact.IsCatalog)
	for {
		if request.Model, cached, warning, err = p.model(ctx, withClasspaths); err != nil {
			return made, false, errors.Join(err, baseErr)
		}
		made, err = plan.Make(request)
		if !cached ||
			!slices.ContainsFunc(
				made.Warnings,
				func(w result.Problem) bool { return w.Code == result.GraphUnavailable },
			) {
			break
		}
		p.FreshModel = true // the obstacle may be gone, such as a download that failed
	}
	if p.Result.Subcommand == "changed" && request.Change != nil {
		p.Result.Changed = p.explainChange(*request.Change, made)
	}
	if warning != nil {
		made.Warnings = append(made.Warnings, *warning)
	}
	return made, cached, errors.Join(err, baseErr)
}

// sources is what this checkout would test.
func (p *Pipeline) sources(ctx context.Context) (planfile.Sources, error) {
	sources := planfile.Sources{Commit: p.commit(ctx), Arguments: p.build.Arguments()}
	if sources.Commit == "" {
		return sources, nil
	}
	var err error
	sources.Edits, err = p.workspace.Edits(ctx)
	return sources, err
}

// ownPaths lists this command's outputs within the repository, which are no change and no input.
func (p *Pipeline) ownPaths() []string {
	var paths []string
	for _, path := range []string{
		p.History, p.OutputFile, p.EventsFile, p.Views.Evidence, p.Views.HTML, p.Views.Badge, p.Views.JUnit,
		filepath.Join(p.Out, planfile.Name), filepath.Join(p.Out, envelope.FileName), filepath.Join(p.Out, evidence.FileName),
	} {
		if own := p.workspace.Rel(path); filepath.IsAbs(path) && own != "" && repopath.Within(own, "") {
			paths = append(paths, own)
		}
	}
	return paths
}

// model takes the cached model unless it may be to blame: a job that is re-run asks Gradle again.
func (p *Pipeline) model(
	ctx context.Context,
	withClasspaths bool,
) (model *project.Model, cached bool, warning *result.Problem, err error) {
	if !p.FreshModel && (p.workflow == nil || p.workflow.Attempt == 1) {
		if model = p.build.CachedModel(
			p.Selection.Reuse,
		); model != nil &&
			(!withClasspaths || model.Classpaths != nil) {
			return model, true, nil, nil
		}
	}
	if err := p.readyToLaunch(); err != nil {
		return nil, false, nil, err
	}
	defer p.Progress.Begin("Asking Gradle for the project model", 0)()
	if model, warning, err = p.build.Probe(ctx, withClasspaths); err != nil || warning != nil {
		return model, false, warning, err
	}
	saved := p.build.SaveModel(model) == nil // an unsaved model costs speed only
	p.outputs[ModelSavedOutput] = strconv.FormatBool(saved && p.workflow != nil && p.workflow.OnDefaultBranch())
	return model, false, nil, nil
}
