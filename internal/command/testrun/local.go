package testrun

import (
	"context"
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/suite"
	"github.com/kmp-test-action/kmp-test-action/internal/step/run"
	"github.com/kmp-test-action/kmp-test-action/internal/system/revision"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// LocalRun is all steps on this machine, with one shard, and one more for each Android device.
type LocalRun struct {
	Planning Planning
	// DefaultTypes are the kinds of leg that run without --test-type.
	DefaultTypes []string
	// Named narrows the run to some tasks, and those to some tests.
	Named map[string][]string
	// Benchmarks is nil when tests are to run.
	Benchmarks *suite.BenchmarkChoice
	Checkout   *revision.Checkout
	// Change is nil when everything is to run.
	Change FindChange
	DryRun bool

	Gates       gate.Gates
	FailOnFlaky bool
	Report      options.CoverageReport
	// KeepDaemons leaves it to the caller to stop the daemons of Outcome.Build.
	KeepDaemons bool
}

// Outcome is what a local run knows besides its result. Each part is empty until the run has got that far.
type Outcome struct {
	Build  *build.Build
	Change *narrow.Change
	// Merged is nil when no results were merged.
	Merged *merge.Merged
}

// HostTypes are the kinds of leg that need only a JVM.
func HostTypes() []string { return []string{"jvm", "androidUnit"} }

// EveryType is every kind of leg that the host can run.
func EveryType() []string { return []string{"all"} }

// localSteps is a local run that has its build.
type localSteps struct {
	LocalRun
	session *session.Session
	planner planner
}

// Run fills in the session's result.
func (l LocalRun) Run(ctx context.Context, s *session.Session) (Outcome, error) {
	request := l.Planning.request(s.Config)
	request.Local = true
	request.DefaultTypes = l.DefaultTypes
	request.Tests.Named = l.Named
	request.Benchmarks = l.Benchmarks
	request.Gates = gatesToPlanFor(request, l.Gates)
	// A merge in another job could be given reports of its own. This one cannot.
	request.NeedsReports = request.Gates.Any()

	b, err := build.Open(s, l.Planning.Launching.Gradle, l.Planning.Launching.Machine, extentOf(request))
	if err != nil {
		return Outcome{}, err
	}
	if l.KeepDaemons {
		defer b.Unlock()
	} else {
		defer b.Close()
	}
	outputs := []string{l.Report.File}
	if s.Sinks.Verdict != nil {
		outputs = append(outputs, s.Sinks.Verdict.Views.Files()...)
	}
	steps := localSteps{LocalRun: l, session: s, planner: planner{
		session:    s,
		build:      b,
		checkout:   l.Checkout,
		request:    request,
		findChange: l.Change,
		needsBase:  !l.DryRun && (l.Checkout.NamedBase != "" || l.Gates.NeedBase()),
		outputs:    outputs,
	}}
	made, merged, err := steps.planRunAndMerge(ctx)
	s.Plan = made.Plan
	return Outcome{Build: b, Change: made.change, Merged: merged}, err
}

func (l localSteps) planRunAndMerge(ctx context.Context) (planned, *merge.Merged, error) {
	r := l.session.Result
	// The timeout ends Gradle, and not the merge of what it has left.
	limited, cancel := l.planner.build.WithTimeout(ctx)
	defer cancel()
	made, err := l.planner.plan(limited, l.Planning.Probe.NoCache)
	if err != nil && made.fromCache && !l.DryRun {
		made, err = l.planner.plan(limited, true) // no launch would confirm the cached model
	}
	if err != nil || l.DryRun {
		r.DryRun = l.DryRun
		showPlan(r, made.Plan)
		return made, nil, err
	}
	if err := l.clearLastRun(made.Plan); err != nil {
		return made, nil, err
	}
	folders, stale, err := l.runShards(limited, made)
	if err != nil {
		return made, nil, err
	}
	if !stale {
		return made, l.conclude(ctx, made.Plan, folders, firstRun{}), nil
	}

	first, err := setAside(l.session, made.Plan, folders)
	if err != nil {
		return made, nil, err
	}
	made, err = l.planner.plan(limited, true)
	if err != nil {
		showPlan(r, made.Plan)
		first.carryInto(r)
		return made, nil, err
	}
	folders, _, err = l.runShards(limited, made)
	if err != nil {
		return made, nil, err
	}
	return made, l.conclude(ctx, made.Plan, folders, first), nil
}

// clearLastRun keeps the logs and captures of an earlier run's other shards from being taken for this run's.
func (l localSteps) clearLastRun(made *planfile.Plan) error {
	if l.session.Options.Out != "" || len(made.Shards) == 0 {
		return nil
	}
	if err := l.planner.build.Ready(); err != nil {
		return err
	}
	return os.RemoveAll(l.session.Workspace.StatePath(workspace.LastRunDirName))
}

// runShards runs a plan's shards in turn. It stops at one which shows that a cached model is stale.
func (l localSteps) runShards(ctx context.Context, made planned) (folders []string, stale bool, err error) {
	l.session.Result.Ledger = made.Ledger("")
	request := run.Request{Plan: made.Plan, Sources: made.Sources, Out: l.session.OutDir(workspace.LastRunDirName)}
	for i := range made.Shards {
		request.Shard = &made.Shards[i]
		outcome, err := runShard(ctx, l.session, l.planner.build, l.Planning.Launching, request)
		if err != nil {
			return nil, false, err
		}
		folders = append(folders, outcome.Dir)
		if outcome.StaleModel && made.fromCache && ctx.Err() == nil {
			return folders, true, nil
		}
		if outcome.Failed && made.Execution.FailFast() {
			request.Stopped = true
		}
	}
	return folders, false, nil
}

func (l localSteps) conclude(ctx context.Context, made *planfile.Plan, folders []string, first firstRun) *merge.Merged {
	merged := conclusion{
		session:     l.session,
		checkout:    l.Checkout,
		gates:       l.Gates,
		failOnFlaky: l.FailOnFlaky,
		reportFile:  reportFileOf(l.session, l.Report),
	}.conclude(ctx, merge.Request{Plan: made, Results: folders, Measured: l.Planning.Measured.Choice()}, first)
	return &merged
}
