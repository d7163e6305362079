package testrun

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/revision"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
	"github.com/kmp-test-action/kmp-test-action/internal/view/markdown"
)

// conclusion is the end of a whole run: the merge, the gates, and what the history keeps.
type conclusion struct {
	session     *session.Session
	checkout    *revision.Checkout
	gates       gate.Gates
	failOnFlaky bool
	// reportFile gets the missed lines, unless it is "".
	reportFile string
}

func reportFileOf(s *session.Session, report options.CoverageReport) string {
	return cmp.Or(report.File, s.Workspace.StatePath(workspace.ReportsDirName, "coverage", "latest.md"))
}

func (c conclusion) needsBase() bool { return c.checkout.NamedBase != "" || c.gates.NeedBase() }

// conclude takes a request that says what to merge.
func (c conclusion) conclude(ctx context.Context, request merge.Request, first firstRun) merge.Merged {
	r, plan := c.session.Result, request.Plan
	request.Baseline = c.session.History.Baseline()
	merged := c.merge(ctx, request, first)
	if verdict := c.session.Sinks.Verdict; verdict != nil {
		verdict.Merged = merged
	}
	if plan != nil && len(plan.Errors) > 0 {
		return merged
	}
	c.applyGates(plan, request.Baseline)
	c.writeReport()
	if c.failOnFlaky && r.Tests.Flaky > 0 {
		const flaky = "%s passed only on a retry, and --fail-on-flaky is set."
		r.Fail(result.Errorf(result.FlakyTests, flaky, result.Count(r.Tests.Flaky, "test")))
	}
	// A filtered run says nothing of how long the legs take, or of the branch as a whole.
	filtered := plan != nil && plan.Filtered
	if c.session.History.Dir != "" && ctx.Err() == nil && !filtered {
		c.updateHistory(ctx, plan, merged)
	}
	return merged
}

func (c conclusion) merge(ctx context.Context, request merge.Request, first firstRun) merge.Merged {
	s, r := c.session, c.session.Result
	quarantine, expired := quarantineOf(s)
	r.Warnings = append(r.Warnings, expired...)
	hasReport := s.Sinks.Verdict != nil && s.Sinks.Verdict.HasReport()

	request.Workspace = s.Workspace
	request.Redactor = s.Redactor
	request.Replaced = first.folders
	request.AllowSkipped = s.Config.AllowSkipped
	request.Quarantine = quarantine
	request.FlakeRates = s.History.Timings().FlakeRates()
	request.ListMissed = c.reportFile != ""
	request.AdviseOnAll = s.Options.Verbosity == envelope.Full || c.reportFile != "" || hasReport
	request.Dependents = dependents(s.Workspace, request.Plan)
	request.Commits = func() map[string]int {
		if s.Workspace.Git == nil {
			return nil
		}
		return s.Workspace.Git.RecentCommits(ctx)
	}
	var baseErr error
	request.Changes = func() (changes *merge.Changes) {
		changes, baseErr = ChangedLines(ctx, s.Workspace, c.checkout, c.needsBase())
		return changes
	}
	merged := merge.Merge(request, r)
	first.carryInto(r)
	switch {
	case baseErr == nil || ctx.Err() != nil:
	case c.needsBase():
		r.Fail(baseErr)
	default:
		r.Warn(result.BaseUnavailable, "Coverage of the changed lines was not measured. %v", baseErr)
	}
	return merged
}

// dependents comes from a cached model where there is no plan. Checking that model's key would slow a merge down.
func dependents(w *workspace.Workspace, plan *planfile.Plan) map[string]int {
	if plan != nil {
		return plan.Dependents
	}
	return gradle.Build{Workspace: w}.LastModel().Dependents()
}

func (c conclusion) applyGates(plan *planfile.Plan, baseline *history.Baseline) {
	r := c.session.Result
	var before map[string]result.Ratio
	if baseline != nil {
		before = baseline.Lines
	}
	onlyStandingGates := c.gates.Any() && c.session.Config.GatesAreDefaults
	notWhole := r.Coverage.Partial || r.Coverage.TotalLines == nil
	switch {
	case plan != nil && plan.Benchmarks:
	case plan != nil && plan.Filtered && onlyStandingGates && notWhole:
		// The config's gates are for whole runs, and must not make every filtered one fail.
		gate.Apply(r, gate.Gates{}, before)
		r.Warn(
			result.CoveragePartial,
			"The config's coverage gates were not judged, since a filter has left tests out.",
		)
	default:
		gate.Apply(r, c.gates, before)
	}
}

func (c conclusion) writeReport() {
	w, r := c.session.Workspace, c.session.Result
	if c.reportFile == "" || r.Coverage.TotalLines == nil {
		return
	}
	err := w.MakeStateDir()
	if err == nil {
		err = store.Write(w.Destination(c.reportFile), []byte(markdown.MissedLines(r.Coverage)))
	}
	if err != nil {
		r.Warn(
			result.PublishFailed,
			"The coverage report was not saved: %v. Name a writable file with --output-file.",
			err,
		)
		return
	}
	r.Coverage.ReportFile = c.reportFile
}

func (c conclusion) updateHistory(ctx context.Context, plan *planfile.Plan, merged merge.Merged) {
	r, kept := c.session.Result, c.session.History
	onDefault := c.checkout.OnDefaultBranch(ctx)
	kept.SaveTimings(merged.Timings)
	kept.SaveResults(merged.Results, onDefault)
	r.Decide()
	switch {
	case !onDefault || r.ExitCode > 1:
	case r.Benchmark != nil:
		kept.SaveScores(r.Benchmark.Scores)
	default:
		kept.SaveBaseline(r)
		if r.Tests.Total > 0 && (plan == nil || plan.IsWhole()) {
			kept.SaveTrend(r, c.checkout.Commit(ctx), c.session.Now())
		}
	}
	// A branch's own results are worth a cache entry only when they can be reused.
	reuses := plan != nil && plan.Reuse
	worthSaving := onDefault && kept.Wrote(history.SharedDir) || reuses && kept.Wrote(history.BranchDir)
	c.session.SetOutput(session.HistorySavedOutput, strconv.FormatBool(worthSaving))
}

// quarantineOf returns the config's entries that still hold, and a warning for each of the others.
func quarantineOf(s *session.Session) (quarantine judge.Quarantine, expired []result.Problem) {
	const ended = "The quarantine of %s ended on %s, so its failures count again. Remove the entry, or extend it."
	quarantine.Redactor = s.Redactor
	today := s.Now().UTC().Format(time.DateOnly)
	for _, entry := range s.Config.Quarantine {
		if entry.Expires < today {
			expired = append(expired, *result.Errorf(result.QuarantineExpired, ended, entry.Test, entry.Expires))
		} else {
			quarantine.Add(entry.Test, entry.Reason)
		}
	}
	return quarantine, expired
}
