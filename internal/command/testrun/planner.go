package testrun

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/revision"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// planner gathers what the plan step needs: the change, the sources and the model.
type planner struct {
	session  *session.Session
	build    *build.Build
	checkout *revision.Checkout
	// request is the user's part.
	request plan.Request
	// findChange is nil when everything is to run.
	findChange FindChange
	// needsBase reports a missing base at once, and not after the tests have run.
	needsBase bool
	// outputs are the files that the command writes, besides those that every command does.
	outputs []string
}

// planned is a plan, and what it was made from.
type planned struct {
	*planfile.Plan
	change *narrow.Change
	// fromCache is set when the model is a cached one, which no launch has confirmed yet.
	fromCache bool
}

func extentOf(request plan.Request) gradle.Extent {
	return gradle.Extent{
		ExtraTasks: request.ExtraTasks,
		Devices:    request.WantsDevices(),
		Benchmarks: request.Benchmarks != nil,
	}
}

// plan always returns a sealed plan. With an error, the plan has no shard, and holds that error.
func (p planner) plan(ctx context.Context, freshModel bool) (planned, error) {
	// A base that cannot be found is reported with whatever else is wrong.
	change, baseErr := p.change(ctx)
	made, err := p.planFor(ctx, change, freshModel)
	err = errors.Join(err, baseErr)
	if made.Plan == nil {
		made.Plan = &planfile.Plan{}
	}
	if err != nil {
		made.Legs = nil
		made.Shards = nil
		made.Errors = result.Problems(err)
	}
	made.Seal()
	p.session.Emit(events.Event{Kind: events.Plan, Shards: made.Summary().Shards})
	return made, err
}

func (p planner) change(ctx context.Context) (change *narrow.Change, err error) {
	if p.findChange != nil {
		change, err = p.findChange(ctx, p.session.Workspace, p.checkout)
	}
	if err == nil && p.needsBase {
		_, err = p.checkout.Base(ctx, true)
	}
	return change, err
}

func (p planner) planFor(ctx context.Context, change *narrow.Change, freshModel bool) (planned, error) {
	if err := p.build.Check(); err != nil {
		return planned{}, err
	}
	request, err := p.completeRequest(ctx, change)
	if err != nil {
		return planned{}, err
	}
	// The default branch reuses nothing, but its model is the one that pull requests get.
	model, err := p.build.Model(ctx, build.ModelRequest{
		Fresh:      freshModel,
		ForReuse:   p.request.Reuse,
		Classpaths: p.request.Reuse || change != nil && slices.ContainsFunc(change.Files, impact.IsCatalog),
	})
	if err != nil {
		return planned{}, err
	}
	request.Model = model.Model
	made, err := plan.Make(request)
	lacksGraph := func(warning result.Problem) bool { return warning.Code == result.GraphUnavailable }
	if model.Cached && slices.ContainsFunc(made.Warnings, lacksGraph) {
		return p.planFor(ctx, change, true) // the obstacle may be gone, such as a download that failed
	}
	made.Warnings = append(made.Warnings, model.Warnings...)
	return planned{Plan: made, change: change, fromCache: model.Cached}, err
}

func (p planner) completeRequest(ctx context.Context, change *narrow.Change) (plan.Request, error) {
	request := p.request
	request.Workspace = p.session.Workspace
	request.History = p.session.History
	request.Version = p.session.Result.Version
	request.Surroundings = p.build.Build
	request.OwnPaths = p.ownPaths()
	request.Change = change
	if request.Ignore == nil {
		request.Ignore = impact.DefaultIgnore()
	}
	// What is merged or is about to be must be tested in full, whatever a pull request's cache says.
	if request.Execution.Rerun || request.Reuse && p.checkout.IsMergedOrQueued(ctx) {
		request.Reuse = false
	}
	// A run in one process needs no tie to its own edits, and a user may well save a file while it runs.
	if request.Local {
		request.Sources = planfile.Sources{Commit: p.checkout.Commit(ctx), Arguments: p.build.Arguments()}
		return request, nil
	}
	var err error
	request.Sources, err = sourcesOf(ctx, p.session.Workspace, p.checkout, p.build.Arguments())
	return request, err
}

// sourcesOf returns what a checkout would test.
func sourcesOf(
	ctx context.Context, w *workspace.Workspace, checkout *revision.Checkout, arguments string,
) (planfile.Sources, error) {
	sources := planfile.Sources{Commit: checkout.Commit(ctx), Arguments: arguments}
	if sources.Commit == "" {
		return sources, nil
	}
	var err error
	sources.Edits, err = w.Edits(ctx)
	return sources, err
}

// ownPaths lists the command's outputs within the repository, which are no change and no input.
func (p planner) ownPaths() []string {
	s := p.session
	outputs := append([]string{s.Options.History, s.EventsFile}, p.outputs...)
	for _, name := range []string{planfile.Name, planfile.DataDirName, envelope.FileName, evidence.FileName} {
		outputs = append(outputs, filepath.Join(s.Options.Out, name))
	}
	var paths []string
	for _, output := range outputs {
		path := s.Workspace.Rel(output)
		if filepath.IsAbs(output) && path != "" && repopath.Within(path, "") {
			paths = append(paths, path)
		}
	}
	return paths
}

// showPlan makes a plan the result.
func showPlan(r *result.Result, made *planfile.Plan) {
	r.Plan = made.Summary()
	r.Skipped = made.Skipped
	r.Warnings = append(r.Warnings, made.Warnings...)
	for _, leg := range made.Legs {
		if !leg.CompileOnly {
			r.Tasks.Total++
		}
		if leg.Reused != nil {
			r.Tasks.Reused++
		}
	}
}

// gatesToPlanFor is no gate for a run whose coverage can never be whole.
func gatesToPlanFor(request plan.Request, gates gate.Gates) gate.Gates {
	if request.Benchmarks != nil || request.Tests.String() != "" {
		return gate.Gates{}
	}
	return gates
}
