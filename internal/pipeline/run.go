package pipeline

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/run"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

// Folders within the state folder.
const (
	resultsDirName   = "results"
	lastRunDirName   = "last-run"
	reportsDirName   = "reports"
	SnapshotsDirName = "snapshots"
)

func (p *Pipeline) runShard(ctx context.Context) error {
	made, err := planfile.Read(cmp.Or(p.PlanFile, p.workspace.StatePath(planfile.Name)))
	if err != nil {
		return err
	}
	shard := made.Shard(p.Shard)
	if shard == nil && len(made.Shards) == 0 && p.Shard == planfile.NoShard {
		p.Result.Errors = append(p.Result.Errors, made.Errors...)
		return nil
	}
	if shard == nil {
		var ids []string
		for _, other := range made.Shards {
			ids = append(ids, other.ID)
		}
		problem := result.Errorf(result.InvalidFlagValue, "--shard: the plan has no shard %q. Its shards are: %s.", p.Shard, cmp.Or(strings.Join(ids, ", "), "none"))
		problem.Flag = "--shard"
		return problem
	}
	limited, cancel := p.withTimeout(ctx)
	defer cancel()
	outcome, err := p.execute(limited, made, shard, cmp.Or(p.Out, p.workspace.StatePath(resultsDirName)))
	if err != nil {
		return err
	}
	p.envelopeDir = outcome.Dir
	merge.Merge(merge.Request{
		Workspace: p.workspace, Plan: made, Results: []string{outcome.Dir}, Only: shard.ID,
		AllowSkipped: p.Selection.AllowSkipped, Quarantine: p.quarantine(), Redactor: p.redactor,
	}, p.Result)
	p.Result.Plan = nil
	return nil
}

func (p *Pipeline) execute(ctx context.Context, made *planfile.Plan, shard *planfile.Shard, out string) (run.Outcome, error) {
	if err := p.readyToLaunch(); err != nil {
		return run.Outcome{}, err
	}
	defer p.Progress.Begin(strings.TrimSuffix("Running "+result.Count(len(shard.Tasks), "leg")+" on "+shard.Device, " on "), len(shard.Tasks))()
	return run.Shard(ctx, run.Request{
		Build: p.build, Plan: made, Shard: shard, Execution: p.Selection.Execution.Or(made.Execution), DeviceCache: p.DeviceCache,
		Attempt: actions.Attempt(p.Env), Out: out, Now: p.Now, Progress: p.Progress,
	})
}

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
	if err != nil || p.DryRun {
		p.showPlan(made)
		return err
	}
	var folders []string
	for i := range made.Shards {
		outcome, err := p.execute(limited, made, &made.Shards[i], cmp.Or(p.Out, p.workspace.StatePath(lastRunDirName)))
		if err != nil {
			return err
		}
		if cached && outcome.Launched && limited.Err() == nil && !confirms(outcome.Modules, model) {
			p.FreshModel = true
			return p.parallel(ctx)
		}
		folders = append(folders, outcome.Dir)
	}
	p.conclude(ctx, made, folders)
	return nil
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
