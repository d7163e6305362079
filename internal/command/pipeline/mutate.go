package pipeline

import (
	"cmp"
	"context"
	"errors"

	"github.com/kmp-test-action/kmp-test-action/internal/command/mutate"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
)

// Mutations is where mutate's faults come from: a manifest, or else the changed lines.
type Mutations struct {
	Manifest string
	Most     int
}

// A mutation can make a loop endless, so its tests get only a few times as long as the baseline took.
const (
	leastStallSeconds = 30
	stallFactor       = 3
)

func (p *Pipeline) mutate(ctx context.Context) error {
	p.final, p.envelopeDir = true, p.Out
	var listed []mutate.Mutation
	var changes *merge.Changes
	var err error
	if p.Mutations.Manifest != "" {
		listed, err = mutate.ReadManifest(p.Mutations.Manifest, p.workspace)
	} else {
		changes, err = p.changedLines(ctx, true)
	}
	if err = errors.Join(err, p.build.Check()); err != nil {
		return err
	}
	tree, err := mutate.NewCopy(ctx, p.workspace, p.Env.CacheDir())
	if err != nil {
		return err
	}
	defer tree.Remove()
	session := mutate.Session{Copy: tree, Say: p.Progress.Say, Result: p.Result}
	var last *Pipeline
	session.Run = func(trial mutate.Trial) (*result.Result, []coverage.Source) {
		last = p.try(ctx, tree.Dir, trial)
		return last.Result, last.merged.Sources
	}
	defer func() {
		if last != nil {
			last.build.StopOwnDaemons()
		}
	}()
	if listed != nil {
		return session.FromManifest(ctx, listed)
	}
	return session.FromChanges(ctx, changes.Ranges(), p.Mutations.Most)
}

// try is parallel in another folder, with no gate, history or sink.
func (p *Pipeline) try(ctx context.Context, dir string, trial mutate.Trial) *Pipeline {
	settings := p.Settings
	settings.ProjectRoot, settings.Out, settings.History, settings.Base, settings.OnlyChanged = dir, "", "", "", false
	settings.Gates = gate.Gates{}
	selection := &settings.Selection
	if selection.Tests.Named = trial.Named; trial.Named != nil {
		selection.DefaultTypes, selection.Variant = []string{"all"}, "all"
	}
	if selection.Reuse = false; !trial.Coverage {
		selection.CoverageTool = "none"
	}
	if trial.BaselineMS > 0 {
		selection.Execution.OnFailure = "fail-fast"
		selection.Execution.StallSeconds = cmp.Or(
			selection.Execution.StallSeconds,
			max(leastStallSeconds, int(stallFactor*trial.BaselineMS/1000)),
		)
	}
	started, inner := p.Now(), New(settings, p.World, envelope.New("mutate", p.Result.Version, dir))
	inner.Isolated, inner.trial, inner.base = p.build.Registry != "", &trial, &resolvedBase{}
	err := inner.open(ctx)
	if err == nil {
		inner.jdkProblem = inner.chooseJDK()
		err = inner.parallel(ctx)
	}
	inner.unlock()
	inner.Result.Fail(err)
	inner.decide(ctx, started)
	return inner
}
