package pipeline

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/run"
)

// parallel is the whole pipeline with one shard, and one more for each Android device.
func (p *Pipeline) parallel(ctx context.Context) error {
	p.final, p.envelopeDir = !p.DryRun, p.Out
	limited, cancel := p.withTimeout(ctx)
	defer cancel()
	made, cached, err := p.makePlan(limited, true)
	if cached && err != nil && !p.DryRun {
		p.FreshModel = true // no launch would confirm this model
		made, cached, err = p.makePlan(limited, true)
	}
	defer func() { p.addRunnerBlocks(p.made) }()
	if benchmarks := p.Selection.Benchmarks; benchmarks != nil {
		p.Result.Benchmark = &result.Benchmark{
			Config:    benchmarks.Name(),
			Platforms: []string{},
			Scores:    []result.Score{},
		}
	}
	if err != nil || p.DryRun {
		p.showPlan(made)
		return err
	}
	if err := p.clearLastRun(made); err != nil {
		return err
	}
	folders, stale, err := p.runShards(limited, made, cached)
	if err != nil {
		return err
	}
	if !stale {
		p.conclude(ctx, made, folders, firstRun{})
		return nil
	}

	first, err := p.setAside(made, folders)
	if err != nil {
		return err
	}
	p.FreshModel = true
	if made, _, err = p.makePlan(limited, true); err != nil {
		p.showPlan(made)
		first.carryInto(p.Result)
		return err
	}
	if folders, _, err = p.runShards(limited, made, false); err != nil {
		return err
	}
	p.conclude(ctx, made, folders, first)
	return nil
}

// runShards runs a plan's shards in turn. With mayReplan, it stops at one which shows that the model is stale.
func (p *Pipeline) runShards(
	ctx context.Context,
	made *planfile.Plan,
	mayReplan bool,
) (folders []string, stale bool, err error) {
	p.Result.Ledger = made.Ledger("")
	request := run.Request{Plan: made, Sources: made.Sources, Out: cmp.Or(p.Out, p.workspace.StatePath(lastRunDirName))}
	for i := range made.Shards {
		request.Shard = &made.Shards[i]
		outcome, err := p.execute(ctx, request)
		if err != nil {
			return nil, false, err
		}
		folders = append(folders, outcome.Dir)
		if outcome.StaleModel && mayReplan && ctx.Err() == nil {
			return folders, true, nil
		}
		request.Stopped = request.Stopped || made.Execution.FailFast() && outcome.Failed
	}
	return folders, false, nil
}

// firstRun is what ran before the model turned out to be stale. Planning again takes none of it back.
type firstRun struct {
	folders []string
	result  result.Result
}

// setAside judges the shards that have run, and moves their folders out of the next plan's way.
func (p *Pipeline) setAside(made *planfile.Plan, folders []string) (firstRun, error) {
	var first firstRun
	for i, folder := range folders {
		p.judgeShard(made, &made.Shards[i], folder, &first.result)
		moved := folder + "-before-replan"
		if err := os.RemoveAll(moved); err != nil {
			return first, err
		}
		if err := os.Rename(folder, moved); err != nil {
			return first, err
		}
		first.folders = append(first.folders, moved)
	}
	return first, nil
}

// carryInto keeps each failure that the second run shows neither as a failure nor as a flaky test.
func (f firstRun) carryInto(r *result.Result) {
	for _, problem := range f.result.Errors {
		ofTask := problem.Task != "" &&
			slices.Contains(
				[]result.Code{result.ModuleFailed, result.CoverageThresholdExceeded, result.Stalled},
				problem.Code,
			)
		again := slices.ContainsFunc(
			r.Errors,
			func(other result.Problem) bool { return other.Code == problem.Code && other.Module == problem.Module },
		)
		if ofTask && !again {
			r.Errors = append(r.Errors, problem)
		}
	}
	shown := sets.Set{}
	for _, flaky := range r.Flaky {
		shown[flaky.Module+" "+flaky.Test] = true
	}
	for _, module := range r.Modules {
		for _, failure := range module.Failures {
			shown[module.Name+" "+failure.Test] = true
		}
	}
	for _, module := range f.result.Modules {
		for _, failure := range module.Failures {
			if failure.Quarantined == "" && !shown[module.Name+" "+failure.Test] {
				problem := result.Errorf(
					result.ModuleFailed,
					"%s failed before the run was planned again, and has not passed since: %s",
					failure.Test,
					failure.Cause,
				)
				problem.Module = module.Name
				problem.Task = ":" + strings.TrimLeft(module.Name+":"+failure.Tasks[0], ":")
				r.Fail(problem)
			}
		}
	}
}

// clearLastRun keeps the logs and captures of an earlier run's other shards from being taken for this run's.
func (p *Pipeline) clearLastRun(made *planfile.Plan) error {
	if p.Out != "" || len(made.Shards) == 0 {
		return nil
	}
	if err := p.readyToLaunch(); err != nil {
		return err
	}
	return os.RemoveAll(p.workspace.StatePath(lastRunDirName))
}
