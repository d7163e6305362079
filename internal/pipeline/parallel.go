package pipeline

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

// parallel is the whole pipeline with one shard, and one more for each Android device.
func (p *Pipeline) parallel(ctx context.Context) error {
	p.final, p.envelopeDir = !p.DryRun, p.Out
	limited, cancel := p.withTimeout(ctx)
	defer cancel()
	made, model, cached, err := p.makePlan(limited, true)
	if cached && err != nil && !p.DryRun {
		p.FreshModel = true // no launch would confirm this model
		return p.parallel(ctx)
	}
	defer func() { p.addRunnerBlocks(p.made) }()
	if benchmarks := p.Selection.Benchmarks; benchmarks != nil {
		p.Result.Benchmark = &result.Benchmark{Config: benchmarks.Name(), Platforms: []string{}, Scores: []result.Score{}}
	}
	if err != nil || p.DryRun {
		p.showPlan(made)
		return err
	}
	if err := p.clearLastRun(made); err != nil {
		return err
	}
	var all []string
	stopped := false
	for i := range made.Shards {
		shard := &made.Shards[i]
		outcome, folders, err := p.execute(limited, made, shard, cmp.Or(p.Out, p.workspace.StatePath(lastRunDirName)), stopped)
		if err != nil {
			return err
		}
		stopped = stopped || made.Execution.FailFast() && p.failed(made, shard, folders)
		// A launch that stopped early has not described every module.
		if cached && outcome.Launched && limited.Err() == nil && (!stopped || len(outcome.Modules) == 0) && !confirms(outcome.Modules, model) {
			p.FreshModel = true
			return p.parallel(ctx)
		}
		all = append(all, folders...)
	}
	p.conclude(ctx, made, all)
	return nil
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

// confirms reports whether the build that ran is the one that a cached model describes.
func confirms(live []project.Module, model *project.Model) bool {
	seen := project.SetOf(model.BuildLogic...)
	for _, module := range live {
		seen[module.Path] = true
		if store.Hash(module) != store.Hash(model.Module(module.Path)) {
			return false
		}
	}
	return !slices.ContainsFunc(model.Modules, func(module project.Module) bool { return !seen[module.Path] && len(module.Legs) > 0 })
}
