package testrun

import (
	"cmp"
	"context"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/suite"
)

// Local is the options of every command that tests on this machine.
type Local struct {
	Planning Planning       `embed:""`
	Judging  Judging        `embed:""`
	DryRun   options.DryRun `embed:"" group:"Running"`
}

// begin returns the run that the options ask for, which a command then makes its own.
func (l Local) begin(ctx context.Context, s *session.Session) (LocalRun, error) {
	run := LocalRun{
		Planning:     l.Planning,
		DefaultTypes: HostTypes(),
		Checkout:     s.Checkout(l.Planning.Comparison.Base),
		Change:       l.Planning.change(),
		DryRun:       l.DryRun.Enabled,
		Gates:        s.Config.Gates(l.Judging.Gates),
		FailOnFlaky:  l.Judging.Flakiness.Fails,
		Report:       l.Judging.Report,
	}
	return run, Begin(ctx, s, l.Judging.Views, l.DryRun)
}

// Begin starts a command that tests on this machine. A dry run gives no verdict.
func Begin(ctx context.Context, s *session.Session, views options.Views, dryRun options.DryRun) error {
	sinks := s.WholeRun(session.Verdict{Views: views, AlwaysPack: true})
	if dryRun.Enabled {
		sinks.Verdict = nil
	}
	return s.Begin(ctx, sinks, "")
}

// Parallel plans, runs and merges on this machine.
type Parallel struct {
	Local Local `embed:""`
}

// Run implements session.Command.
func (p *Parallel) Run(ctx context.Context, s *session.Session) error {
	run, err := p.Local.begin(ctx, s)
	if err != nil {
		return err
	}
	if s.TestsEveryType {
		run.DefaultTypes = EveryType()
	}
	_, err = run.Run(ctx, s)
	return err
}

// Android is Parallel for the tests that need an Android device.
type Android struct {
	Local Local `embed:""`
}

// Run implements session.Command.
func (a *Android) Run(ctx context.Context, s *session.Session) error {
	run, err := a.Local.begin(ctx, s)
	if err != nil {
		return err
	}
	run.Planning.Selection.TestType = options.List{"androidInstrumented"}
	_, err = run.Run(ctx, s)
	return err
}

// Benchmark is Parallel for benchmarks.
type Benchmark struct {
	Benchmarks options.Benchmarks `embed:"" group:"Benchmarks"`
	Local      Local              `embed:""`
}

// Run implements session.Command.
func (b *Benchmark) Run(ctx context.Context, s *session.Session) error {
	run, err := b.Local.begin(ctx, s)
	if err != nil {
		return err
	}
	run.Benchmarks = &suite.BenchmarkChoice{Config: b.Benchmarks.Config, Platforms: b.Benchmarks.Platform}
	run.Planning.Selection.CoverageTool = "none"
	// One at a time, or they would measure each other.
	launch := &run.Planning.Launching.Gradle
	launch.MaxWorkers = cmp.Or(launch.MaxWorkers, 1)
	s.Result.Benchmark = &result.Benchmark{
		Config:    run.Benchmarks.Name(),
		Platforms: []string{},
		Scores:    []result.Score{},
	}
	_, err = run.Run(ctx, s)
	return err
}

// Changed is Parallel for the legs that a change can affect, of every kind.
type Changed struct {
	StagedOnly bool  `everyday:"" group:"Which tests" sources:"input,env" help:"Take only the files in git's index for the change."`
	Local      Local `embed:""`
}

// Run implements session.Command.
func (c *Changed) Run(ctx context.Context, s *session.Session) error {
	run, err := c.Local.begin(ctx, s)
	if err != nil {
		return err
	}
	run.DefaultTypes = EveryType()
	run.Change = changeOrLastCommit
	if c.StagedOnly {
		run.Checkout = s.Checkout("HEAD")
		run.Change = stagedChange
	}
	outcome, err := run.Run(ctx, s)
	if outcome.Change != nil {
		s.Result.Changed = modulesOfChange(outcome.Change.Files, s.Plan)
		s.Result.Changed.BaseRef = cmp.Or(run.Checkout.NamedBase, outcome.Change.Base)
		s.Result.Changed.StagedOnly = c.StagedOnly
	}
	return err
}

// modulesOfChange names the modules that hold the change, and those whose tests run for it.
func modulesOfChange(files []string, made *planfile.Plan) *result.Changed {
	detected, selected, dependent := sets.Set{}, sets.Set{}, sets.Set{}
	for _, file := range files {
		if holder := made.ModuleHolding(file); holder != "" {
			detected.Add(project.Name(holder))
		}
	}
	for _, leg := range made.Legs {
		if leg.CompileOnly {
			continue
		}
		name := project.Name(project.ModuleOf(leg.Task))
		selected.Add(name)
		if !detected[name] {
			dependent.Add(name)
		}
	}
	// In the envelope, an empty list is not null.
	list := func(names sets.Set) []string { return append([]string{}, names.Sorted()...) }
	return &result.Changed{Detected: list(detected), Dependent: list(dependent), Selected: list(selected)}
}
