package mutate

import (
	"context"
	"errors"

	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/command/testrun"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// Mutate is the command. Its faults come from a manifest, or else from the changed lines.
type Mutate struct {
	Manifest     string           `everyday:"" group:"Mutations" type:"path" placeholder:"FILE" sources:"input,env" help:"JSON list of mutations. Without one, mutate proposes its own on the lines that changed since the base."`
	MaxMutations int              `everyday:"" group:"Mutations" default:"20" placeholder:"N" help:"Most mutations to propose."`
	Planning     testrun.Planning `embed:""`
}

// Check implements options.Checked.
func (m *Mutate) Check(c *options.Checker) {
	if m.MaxMutations < 1 {
		c.Add("--max-mutations", "%d is less than 1.", m.MaxMutations)
	}
}

// Run implements session.Command.
func (m *Mutate) Run(ctx context.Context, s *session.Session) error {
	if err := s.Begin(ctx, s.WholeRun(session.Verdict{}), ""); err != nil {
		return err
	}
	var listed []Mutation
	var changes *merge.Changes
	var err error
	if m.Manifest != "" {
		listed, err = ReadManifest(m.Manifest, s.Workspace)
	} else {
		changes, err = testrun.ChangedLines(ctx, s.Workspace, s.Checkout(m.Planning.Comparison.Base), true)
	}
	launching := m.Planning.Launching
	own, openErr := build.Open(s, launching.Gradle, launching.Machine, gradle.Extent{})
	if openErr != nil {
		return openErr
	}
	defer own.Close()
	if err := errors.Join(err, own.Check()); err != nil {
		return err
	}

	tree, err := NewCopy(ctx, s.Workspace, s.Env.CacheDir())
	if err != nil {
		return err
	}
	defer tree.Remove()
	tests := trials{session: s, dir: tree.Dir, planning: m.Planning}
	tests.planning.Launching.Machine.Isolated = own.Registry != ""
	defer tests.stopDaemons()
	experiment := Experiment{Copy: tree, Say: s.Progress.Say, Result: s.Result}
	experiment.Run = func(trial Trial) (*result.Result, []coverage.Source) { return tests.run(ctx, trial) }
	if listed != nil {
		return experiment.FromManifest(ctx, listed)
	}
	return experiment.FromChanges(ctx, changes.Ranges(), m.MaxMutations)
}
