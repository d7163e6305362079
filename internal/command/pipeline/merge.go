package pipeline

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/view/render"
)

func (p *Pipeline) mergeResults(ctx context.Context) error {
	p.final, p.envelopeDir = true, p.Out
	if p.PlanFile == "" && p.Results != "" {
		return result.Errorf(
			result.PlanMissing,
			"There are shard results and no plan, so nothing can say whether they are complete. Pass --plan; in a workflow, see why the plan job failed.",
		)
	}
	var made *planfile.Plan
	if p.PlanFile != "" {
		var err error
		if made, err = planfile.Read(p.PlanFile); err != nil {
			return err
		}
		p.Gates = p.Gates.Or(made.Gates)
		p.Result.Fail(p.checkMergesOwnSources(context.WithoutCancel(ctx), made))
	}
	p.conclude(ctx, made, []string{cmp.Or(p.Results, p.workspace.StatePath(resultsDirName))}, firstRun{})
	return nil
}

// checkMergesOwnSources refuses to pass a verdict in a checkout that has moved on since the plan.
// A merge job may lack what the other jobs' set-up steps have made, and may have no checkout at all.
func (p *Pipeline) checkMergesOwnSources(ctx context.Context, made *planfile.Plan) error {
	if made.Commit == "" {
		return nil
	}
	here, err := p.sources(ctx)
	if err != nil || here.Commit == "" {
		return err
	}
	planned := planfile.Sources{Commit: made.Commit, Arguments: here.Arguments, Edits: map[string]string{}}
	for file := range here.Edits {
		planned.Edits[file] = made.Edits[file]
	}
	if difference := planned.Difference(here); difference != "" {
		return result.Errorf(result.PlanMismatch, "This merge does not fit its plan: %s", difference)
	}
	return nil
}

// conclude merges, applies the gates, and leaves what the next run can use.
func (p *Pipeline) conclude(ctx context.Context, made *planfile.Plan, results []string, first firstRun) {
	r, baseline := p.Result, p.history.Baseline()
	needBase := p.Base != "" || p.Gates.NeedBase()
	reportFile := p.OutputFile
	if r.Subcommand != "merge" {
		reportFile = cmp.Or(reportFile, p.workspace.StatePath(reportsDirName, "coverage", "latest.md"))
	}
	var baseErr error
	p.made, p.merged = made, merge.Merge(merge.Request{
		Workspace:    p.workspace,
		Plan:         made,
		Results:      results,
		Replaced:     first.folders,
		JUnit:        p.JUnit,
		Coverage:     p.Coverage,
		CoverageOnly: r.Subcommand == "coverage",
		Measured:     p.Selection.Measured,
		ListMissed:   reportFile != "",
		AllowSkipped: p.Selection.AllowSkipped,
		Quarantine:   p.quarantine(r),
		FlakeRates:   p.history.Timings().FlakeRates(),
		Baseline:     baseline,
		Redactor:     p.redactor,
		AdviseOnAll: p.AdviseOnAll || reportFile != "" ||
			p.Views.HTML+p.evidencePath() != "",
		Dependents: p.dependents(made),
		Commits: func() map[string]int {
			if p.workspace.Git == nil {
				return nil
			}
			return p.workspace.Git.RecentCommits(ctx)
		},
		Changes: func() (changes *merge.Changes) {
			changes, baseErr = p.changedLines(ctx, needBase)
			return changes
		},
	}, r)
	first.carryInto(r)
	switch {
	case baseErr == nil || ctx.Err() != nil:
	case needBase:
		r.Fail(baseErr)
	default:
		r.Warn(result.BaseUnavailable, "Coverage of the changed lines was not measured. %v", baseErr)
	}
	if made != nil && len(made.Errors) > 0 {
		return
	}
	var before map[string]result.Ratio
	if baseline != nil {
		before = baseline.Lines
	}
	switch {
	case made != nil && made.Benchmarks:
	case made != nil && made.Filtered && p.GatesFromConfig && (r.Coverage.Partial || r.Coverage.TotalLines == nil):
		// The project's standing gates are for whole runs, and must not make every filtered one fail.
		gate.Apply(r, gate.Gates{}, before)
		r.Warn(
			result.CoveragePartial,
			"The config's coverage gates were not judged, since a filter has left tests out.",
		)
	default:
		gate.Apply(r, p.Gates, before)
	}
	p.writeCoverageReport(reportFile)
	if p.FailOnFlaky && r.Tests.Flaky > 0 {
		r.Fail(
			result.Errorf(
				result.FlakyTests,
				"%s passed only on a retry, and --fail-on-flaky is set.",
				result.Count(r.Tests.Flaky, "test"),
			),
		)
	}
	// A filtered run says nothing of how long the legs take, or of the branch as a whole.
	if p.history.Dir == "" || ctx.Err() != nil || made != nil && made.Filtered {
		return
	}
	p.remember(ctx, made != nil && made.Reuse)
}

// dependents comes from a cached model where there is no plan. Checking that model's key would slow a merge down.
func (p *Pipeline) dependents(made *planfile.Plan) map[string]int {
	if made != nil {
		return made.Dependents
	}
	return p.build.LastModel().Dependents()
}

// remember leaves what later runs can use. A branch's own results are worth a cache entry only when they can be reused.
func (p *Pipeline) remember(ctx context.Context, reuses bool) {
	r, onDefault := p.Result, p.onDefaultBranch(ctx)
	p.history.SaveTimings(p.merged.Timings)
	p.history.SaveResults(p.merged.Results, onDefault)
	switch r.Decide(); {
	case !onDefault || r.ExitCode > 1:
	case r.Benchmark != nil:
		p.history.SaveScores(r.Benchmark.Scores)
	default:
		p.history.SaveBaseline(r)
		if r.Tests.Total > 0 && (p.made == nil || !p.made.Partial) {
			p.history.SaveTrend(r, p.commit(ctx), p.Now())
		}
	}
	p.outputs[HistorySavedOutput] = strconv.FormatBool(
		onDefault && p.history.Wrote(history.SharedDir) || reuses && p.history.Wrote(history.BranchDir),
	)
}

func (p *Pipeline) writeCoverageReport(path string) {
	if path == "" || p.Result.Coverage.TotalLines == nil {
		return
	}
	text := []byte(render.MissedLines(p.Result.Coverage))
	if err := errors.Join(p.workspace.MakeStateDir(), store.Write(p.workspace.Destination(path), text)); err != nil {
		p.Result.Warn(
			result.PublishFailed,
			"The coverage report was not saved: %v. Name a writable file with --output-file.",
			err,
		)
		return
	}
	p.Result.Coverage.ReportFile = path
}

// quarantine returns the entries that still hold, and warns of the others.
func (p *Pipeline) quarantine(into *result.Result) judge.Quarantine {
	quarantine := judge.Quarantine{Redactor: p.redactor}
	for _, entry := range p.Quarantine {
		if entry.Expires < p.Now().UTC().Format(time.DateOnly) {
			into.Warn(
				result.QuarantineExpired,
				"The quarantine of %s ended on %s, so its failures count again. Remove the entry, or extend it.",
				entry.Test,
				entry.Expires,
			)
		} else {
			quarantine.Add(entry.Test, entry.Reason)
		}
	}
	return quarantine
}
