package mutate

import (
	"cmp"
	"context"

	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/command/testrun"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
	"github.com/kmp-test-action/kmp-test-action/internal/system/revision"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// A mutation can make a loop endless, so its tests get only a few times as long as the baseline took.
const (
	leastStallSeconds = 30
	stallFactor       = 3
)

// trials runs tests in the copy, with no gate, history or sink, and on daemons that stay warm.
type trials struct {
	session  *session.Session
	dir      string
	planning testrun.Planning
	// last is the build of the last trial that had one.
	last *build.Build
}

func (t *trials) run(ctx context.Context, trial Trial) (*result.Result, []coverage.Source) {
	s, err := t.session.In(ctx, t.dir)
	var outcome testrun.Outcome
	if err == nil {
		outcome, err = t.runOf(s, trial).Run(ctx, s)
	}
	t.last = cmp.Or(outcome.Build, t.last)
	s.Result.Fail(err)
	s.Decide(ctx)
	if outcome.Merged == nil {
		return s.Result, nil
	}
	return s.Result, outcome.Merged.Sources
}

func (t *trials) runOf(s *session.Session, trial Trial) testrun.LocalRun {
	run := testrun.LocalRun{Planning: t.planning, Named: trial.Named, Checkout: s.Checkout(""), KeepDaemons: true}
	run.Checkout.SetBase("")
	run.Planning.Selection.Reuse = false
	if trial.Named != nil {
		run.DefaultTypes = testrun.EveryType()
		run.Planning.Android.Variant = "all"
	} else {
		run.DefaultTypes = testrun.HostTypes()
		run.Change = func(context.Context, *workspace.Workspace, *revision.Checkout) (*narrow.Change, error) {
			return &narrow.Change{Files: trial.Files}, nil
		}
	}
	if !trial.Coverage {
		run.Planning.Selection.CoverageTool = "none"
	}
	if trial.BaselineMS > 0 {
		execution := &run.Planning.Launching.Execution
		execution.OnFailure = "fail-fast"
		stall := max(leastStallSeconds, int(stallFactor*trial.BaselineMS/1000))
		execution.StallTimeout = cmp.Or(execution.StallTimeout, stall)
	}
	return run
}

func (t *trials) stopDaemons() {
	if t.last != nil {
		t.last.StopOwnDaemons()
	}
}
