package testrun

import (
	"cmp"
	"context"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/system/revision"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Merge joins shard folders, or reports on disk, and applies the gates.
type Merge struct {
	Plan       options.PlanFile   `embed:"" group:"What to merge"`
	Results    options.Results    `embed:"" group:"What to merge"`
	JUnit      options.Paths      `everyday:"" group:"What to merge" name:"junit" placeholder:"GLOB" sources:"input,env" help:"JUnit XML to merge. Without a plan, the default is Gradle's usual folders."`
	Coverage   options.Paths      `everyday:"" group:"What to merge" placeholder:"GLOB" sources:"input,env" help:"Kover or JaCoCo XML to merge. Without a plan, the default is Gradle's usual folders."`
	Comparison options.Comparison `embed:"" group:"Coverage"`
	Measured   options.Measured   `embed:"" group:"Coverage"`
	Judging    Judging            `embed:""`
	Stream     options.Stream     `embed:"" group:"Output"`
}

// Check implements options.Checked.
func (m *Merge) Check(c *options.Checker) {
	c.Globs("--junit", m.JUnit)
	c.Globs("--coverage", m.Coverage)
}

// Run implements session.Command.
func (m *Merge) Run(ctx context.Context, s *session.Session) error {
	// For reports on disk, packing would take longer than the merge.
	verdict := session.Verdict{Views: m.Judging.Views, AlwaysPack: m.Plan.Path != ""}
	if err := s.Begin(ctx, s.WholeRun(verdict), m.Plan.Path); err != nil {
		return err
	}
	if m.Plan.Path == "" && m.Results.Dir != "" {
		const noPlan = "There are shard results and no plan, so nothing can say whether they are complete. " +
			"Pass --plan; in a workflow, see why the plan job failed."
		return result.Errorf(result.PlanMissing, noPlan)
	}
	c := conclusion{
		session:     s,
		checkout:    s.Checkout(m.Comparison.Base),
		gates:       s.Config.Gates(m.Judging.Gates),
		failOnFlaky: m.Judging.Flakiness.Fails,
		reportFile:  m.Judging.Report.File,
	}
	request := merge.Request{
		Results:  []string{cmp.Or(m.Results.Dir, s.Workspace.StatePath(workspace.ResultsDirName))},
		JUnit:    m.JUnit,
		Coverage: m.Coverage,
		Measured: m.Measured.Choice(),
	}
	if m.Plan.Path != "" {
		plan, err := planfile.Read(m.Plan.Path)
		if err != nil {
			return err
		}
		request.Plan = plan
		s.Plan = plan
		c.gates = c.gates.Or(plan.Gates)
		s.Result.Fail(checkSources(context.WithoutCancel(ctx), s.Workspace, c.checkout, plan))
	}
	c.conclude(ctx, request, firstRun{})
	return nil
}

// checkSources refuses to pass a verdict in a checkout that has moved on since the plan.
// A merge job may lack what the other jobs' set-up steps have made, and may have no checkout at all.
func checkSources(ctx context.Context, w *workspace.Workspace, checkout *revision.Checkout, plan *planfile.Plan) error {
	if plan.Commit == "" {
		return nil
	}
	here, err := sourcesOf(ctx, w, checkout, "")
	if err != nil || here.Commit == "" {
		return err
	}
	planned := planfile.Sources{Commit: plan.Commit, Edits: map[string]string{}}
	for file := range here.Edits {
		planned.Edits[file] = plan.Edits[file]
	}
	if difference := planned.Difference(here); difference != "" {
		return result.Errorf(result.PlanMismatch, "This merge does not fit its plan: %s", difference)
	}
	return nil
}

// Coverage merges and gates the coverage reports that are on disk.
type Coverage struct {
	Gates      options.CoverageGates  `embed:"" group:"Coverage"`
	Comparison options.Comparison     `embed:"" group:"Coverage"`
	Measured   options.Measured       `embed:"" group:"Coverage"`
	Report     options.CoverageReport `embed:"" group:"Output"`
	Views      options.Views          `embed:"" group:"Output"`
}

// Run implements session.Command.
func (c *Coverage) Run(ctx context.Context, s *session.Session) error {
	s.Result.Subject = result.OfCoverage
	if err := s.Begin(ctx, s.WholeRun(session.Verdict{Views: c.Views}), ""); err != nil {
		return err
	}
	conclusion{
		session:    s,
		checkout:   s.Checkout(c.Comparison.Base),
		gates:      s.Config.Gates(c.Gates),
		reportFile: reportFileOf(s, c.Report),
	}.conclude(ctx, merge.Request{CoverageOnly: true, Measured: c.Measured.Choice()}, firstRun{})
	return nil
}
