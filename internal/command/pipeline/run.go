package pipeline

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/run"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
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
		return result.BadFlag(
			"--shard",
			"the plan has no shard %q. Its shards are: %s.",
			p.Shard,
			cmp.Or(strings.Join(ids, ", "), "none"),
		)
	}
	p.emit(
		events.Event{
			Kind: events.Plan,
			Shards: slices.DeleteFunc(
				made.Summary().Shards,
				func(other result.PlanShard) bool { return other.ID != shard.ID },
			),
		},
	)
	p.Result.Ledger = made.Ledger(shard.ID)
	p.build.Extent.ExtraTasks = made.ExtraTasks
	here, err := p.sources(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	limited, cancel := p.withTimeout(ctx)
	defer cancel()
	outcome, err := p.execute(limited, run.Request{
		Plan: made, Shard: shard, Sources: here, Out: cmp.Or(p.Out, p.workspace.StatePath(resultsDirName)),
	})
	if err != nil {
		return err
	}
	p.envelopeDir = outcome.Dir
	p.judgeShard(made, shard, outcome.Dir, p.Result)
	p.Result.Plan = nil
	return nil
}

func (p *Pipeline) judgeShard(made *planfile.Plan, shard *planfile.Shard, folder string, into *result.Result) {
	merge.Merge(merge.Request{
		Workspace: p.workspace, Plan: made, Results: []string{folder}, Only: shard.ID,
		AllowSkipped: p.Selection.AllowSkipped, Quarantine: p.quarantine(into), Redactor: p.redactor,
	}, into)
}

// execute runs a shard. It adds to the request what is the same for every shard.
func (p *Pipeline) execute(ctx context.Context, request run.Request) (run.Outcome, error) {
	if err := p.readyToLaunch(); err != nil {
		return run.Outcome{}, err
	}
	legs := request.Plan.Summary().Shards[slices.IndexFunc(request.Plan.Shards, func(s planfile.Shard) bool { return s.ID == request.Shard.ID })].Tasks
	title := strings.TrimSuffix("Running "+result.Count(len(legs), "leg")+" on "+request.Shard.Device, " on ")
	if len(legs) == 0 {
		title = "Compiling the modules that have no tests"
	}
	defer p.Progress.Begin(title, len(legs))()
	request.Build = p.build
	request.Execution = p.Selection.Execution.Or(request.Plan.Execution)
	request.Quarantined = p.quarantine(&result.Result{}).Holds
	request.DeviceCache = p.DeviceCache
	request.Attempt = actions.Attempt(p.Env)
	request.Now = p.Now
	request.Emit = p.emit
	// If this run is killed, the last one's verdict must not be taken for its own.
	// Where that cannot be removed, writing the shard's folder fails too.
	_ = os.Remove(filepath.Join(cmp.Or(p.Out, p.workspace.StatePath()), envelope.FileName))
	return run.Shard(ctx, request)
}
