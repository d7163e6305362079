package pipeline

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/events"
	"github.com/kmp-test-action/kmp-test-action/internal/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/run"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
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
		return result.BadFlag("--shard", "the plan has no shard %q. Its shards are: %s.", p.Shard, cmp.Or(strings.Join(ids, ", "), "none"))
	}
	p.emit(events.Event{Kind: events.Plan, Shards: slices.DeleteFunc(made.Summary().Shards, func(other result.PlanShard) bool { return other.ID != shard.ID })})
	limited, cancel := p.withTimeout(ctx)
	defer cancel()
	outcome, folders, err := p.execute(limited, made, shard, cmp.Or(p.Out, p.workspace.StatePath(resultsDirName)), false)
	if err != nil {
		return err
	}
	p.envelopeDir = outcome.Dir
	p.judgeShard(made, shard, folders, p.Result)
	p.Result.Plan = nil
	return nil
}

func (p *Pipeline) judgeShard(made *planfile.Plan, shard *planfile.Shard, folders []string, into *result.Result) {
	merge.Merge(merge.Request{
		Workspace: p.workspace, Plan: made, Results: folders, Only: shard.ID, AllowSkipped: p.Selection.AllowSkipped, Quarantine: p.quarantine(into), Redactor: p.redactor,
	}, into)
}

// failed is false when a shard's failures have all passed on a retry, or are quarantined.
func (p *Pipeline) failed(made *planfile.Plan, shard *planfile.Shard, folders []string) bool {
	var r result.Result
	p.judgeShard(made, shard, folders, &r)
	return slices.ContainsFunc(r.Errors, func(problem result.Problem) bool { return problem.Code != result.LegNotRun })
}

// execute runs a shard, and returns its folders. With stopped, it only records that no leg was started.
func (p *Pipeline) execute(ctx context.Context, made *planfile.Plan, shard *planfile.Shard, out string, stopped bool) (run.Outcome, []string, error) {
	if err := p.readyToLaunch(); err != nil {
		return run.Outcome{}, nil, err
	}
	defer p.Progress.Begin(strings.TrimSuffix("Running "+result.Count(len(shard.Tasks), "leg")+" on "+shard.Device, " on "), len(shard.Tasks))()
	request := run.Request{
		Build: p.build, Plan: made, Shard: shard, Execution: p.Selection.Execution.Or(made.Execution), DeviceCache: p.DeviceCache,
		Attempt: actions.Attempt(p.Env), Out: out, Now: p.Now, Emit: p.emit, Stopped: stopped,
	}
	// If this run is killed, the last one's verdict must not be taken for its own.
	first, last := filepath.Join(out, shardfile.FolderName(shard.ID, request.Attempt)+"-stopped"), cmp.Or(p.Out, p.workspace.StatePath())
	for _, stale := range []string{first, filepath.Join(last, envelope.FileName)} {
		_ = os.RemoveAll(stale) // where this fails, so does writing the shard's folder
	}
	outcome, err := run.Shard(ctx, request)
	if err != nil || stopped || !outcome.Stopped || p.failed(made, shard, []string{outcome.Dir}) {
		return outcome, []string{outcome.Dir}, err
	}
	// The failure that stopped it does not count after all. The first folder stays, as an earlier attempt.
	if err := os.Rename(outcome.Dir, first); err != nil {
		return outcome, nil, err
	}
	request.Execution.OnFailure = "continue"
	outcome, err = run.Shard(ctx, request)
	return outcome, []string{outcome.Dir, first}, err
}
