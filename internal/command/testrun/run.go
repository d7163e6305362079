package testrun

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/run"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Shard is the command run: it runs one shard of a plan, and writes its folder.
type Shard struct {
	Plan      options.PlanFile `embed:"" group:"Shard"`
	ID        string           `everyday:"" group:"Shard" name:"shard" placeholder:"ID" sources:"input,env" help:"Id of the shard to run, from the matrix."`
	Launching Launching        `embed:""`
}

// Check implements options.Checked.
func (c *Shard) Check(checker *options.Checker) {
	if c.ID == "" {
		checker.Add("--shard", "it is missing. Pass a shard's id from the plan; in a workflow, that is matrix.id.")
	}
}

// Run implements session.Command.
func (c *Shard) Run(ctx context.Context, s *session.Session) error {
	if err := s.Begin(ctx, session.Sinks{Envelope: true, Counts: true}, c.Plan.Path); err != nil {
		return err
	}
	plan, err := planfile.Read(cmp.Or(c.Plan.Path, s.Workspace.StatePath(planfile.Name)))
	if err != nil {
		return err
	}
	if len(plan.Shards) == 0 && c.ID == planfile.NoShard {
		s.Result.Errors = append(s.Result.Errors, plan.Errors...)
		return nil
	}
	shard := plan.Shard(c.ID)
	if shard == nil {
		return unknownShard(plan, c.ID)
	}
	s.Emit(events.Event{Kind: events.Plan, Shards: []result.PlanShard{summaryOf(plan, shard)}})
	s.Result.Ledger = plan.Ledger(shard.ID)

	b, err := build.Open(s, c.Launching.Gradle, c.Launching.Machine, gradle.Extent{ExtraTasks: plan.ExtraTasks})
	if err != nil {
		return err
	}
	defer b.Close()
	sources, err := sourcesOf(context.WithoutCancel(ctx), s.Workspace, s.Checkout(""), b.Arguments())
	if err != nil {
		return err
	}
	ctx, cancel := b.WithTimeout(ctx)
	defer cancel()
	request := run.Request{Plan: plan, Shard: shard, Sources: sources, Out: s.OutDir(workspace.ResultsDirName)}
	outcome, err := runShard(ctx, s, b, c.Launching, request)
	if err != nil {
		return err
	}
	s.Sinks.EnvelopeDir = outcome.Dir
	judgeShard(s, plan, shard, outcome.Dir, s.Result)
	s.Result.Plan = nil
	return nil
}

func unknownShard(plan *planfile.Plan, id string) error {
	var ids []string
	for _, shard := range plan.Shards {
		ids = append(ids, shard.ID)
	}
	known := cmp.Or(strings.Join(ids, ", "), "none")
	return result.BadFlag("--shard", "the plan has no shard %q. Its shards are: %s.", id, known)
}

func summaryOf(plan *planfile.Plan, shard *planfile.Shard) result.PlanShard {
	shards := plan.Summary().Shards
	return shards[slices.IndexFunc(shards, func(other result.PlanShard) bool { return other.ID == shard.ID })]
}

// runShard adds to a request what is the same for every shard, and runs it.
func runShard(
	ctx context.Context, s *session.Session, b *build.Build, launching Launching, request run.Request,
) (run.Outcome, error) {
	if err := b.Ready(); err != nil {
		return run.Outcome{}, err
	}
	legs := len(summaryOf(request.Plan, request.Shard).Tasks)
	defer s.Progress.Begin(progressTitle(legs, request.Shard.Device), legs)()
	quarantine, _ := quarantineOf(s) // the merge warns of expired entries
	request.Build = b.Build
	request.Execution = launching.execution().Or(request.Plan.Execution)
	request.Quarantined = quarantine.Holds
	request.DeviceCache = launching.Machine.DeviceCache
	request.Attempt = actions.Attempt(s.Env)
	request.Now = s.Now
	request.Emit = s.Emit
	// If this run is killed, the last one's verdict must not be taken for its own.
	// Where that cannot be removed, writing the shard's folder fails too.
	_ = os.Remove(filepath.Join(s.OutDir(), envelope.FileName))
	return run.Shard(ctx, request)
}

func progressTitle(legs int, device project.Device) string {
	switch {
	case legs == 0:
		return "Compiling the modules that have no tests"
	case device == "":
		return "Running " + result.Count(legs, "leg")
	}
	return "Running " + result.Count(legs, "leg") + " on " + string(device)
}

// judgeShard fills in a result with the tests of one shard.
func judgeShard(s *session.Session, plan *planfile.Plan, shard *planfile.Shard, folder string, into *result.Result) {
	quarantine, expired := quarantineOf(s)
	into.Warnings = append(into.Warnings, expired...)
	merge.Merge(merge.Request{
		Workspace:    s.Workspace,
		Plan:         plan,
		Results:      []string{folder},
		Only:         shard.ID,
		AllowSkipped: s.Config.AllowSkipped,
		Quarantine:   quarantine,
		Redactor:     s.Redactor,
	}, into)
}
