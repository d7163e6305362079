package compat

import (
	"context"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/command/testrun"
	"github.com/kmp-test-action/kmp-test-action/internal/command/update"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Parallel is the command with kmp-test-runner's flags. Benchmarks is for its --benchmark.
type Parallel struct {
	Command    testrun.Parallel   `embed:""`
	Benchmarks options.Benchmarks `embed:"" group:"Benchmarks"`
	Flags      Flags              `embed:""`
}

// Run implements session.Command.
func (p *Parallel) Run(ctx context.Context, s *session.Session) error {
	local := &p.Command.Local
	return p.Flags.run(ctx, s, &p.Command, local, p.Benchmarks, func() {
		s.Result.Parallel = parallelBlock(s, local.Planning)
	})
}

// Changed is the command with kmp-test-runner's flags.
type Changed struct {
	Command    testrun.Changed    `embed:""`
	Benchmarks options.Benchmarks `embed:"" group:"Benchmarks"`
	Flags      Flags              `embed:""`
}

// Run implements session.Command.
func (c *Changed) Run(ctx context.Context, s *session.Session) error {
	return c.Flags.run(ctx, s, &c.Command, &c.Command.Local, c.Benchmarks, nil)
}

// Android is the command with kmp-test-runner's flags.
type Android struct {
	Command    testrun.Android    `embed:""`
	Benchmarks options.Benchmarks `embed:"" group:"Benchmarks"`
	Flags      Flags              `embed:""`
}

// Run implements session.Command.
func (a *Android) Run(ctx context.Context, s *session.Session) error {
	local := &a.Command.Local
	runsDevices := !a.Flags.SkipTests && !a.Flags.Benchmark
	if runsDevices && (a.Flags.NoADB || s.Config.SkipADB) {
		local.DryRun.Enabled = true
		s.Result.Warn(result.ListOnly,
			"Without adb the device tests are only listed. Leave out --no-adb and KMP_TEST_SKIP_ADB to run them.")
	}
	return a.Flags.run(ctx, s, &a.Command, local, a.Benchmarks, func() {
		s.Result.Android = androidBlock(s, local.Planning)
	})
}

// Benchmark is the command with kmp-test-runner's flags.
type Benchmark struct {
	Command testrun.Benchmark `embed:""`
	Flags   Flags             `embed:""`
}

// Run implements session.Command.
func (b *Benchmark) Run(ctx context.Context, s *session.Session) error {
	return b.Flags.run(ctx, s, &b.Command, &b.Command.Local, b.Command.Benchmarks, nil)
}

// Update is the command with kmp-test-runner's word for a dry run.
type Update struct {
	Command   update.Update `embed:""`
	OnlyCheck bool          `hidden:"" name:"check"`
}

// Run implements session.Command.
func (u *Update) Run(ctx context.Context, s *session.Session) error {
	u.Command.DryRun.Enabled = u.Command.DryRun.Enabled || u.OnlyCheck
	return u.Command.Run(ctx, s)
}
