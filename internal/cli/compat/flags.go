package compat

import (
	"cmp"
	"context"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/command/testrun"
)

const weekInSeconds = 7 * 24 * 60 * 60

// Flags are those of the commands that test on this machine.
type Flags struct {
	NoCoverage           bool   `hidden:""`
	NoConfigurationCache bool   `hidden:""`
	ListOnly             bool   `hidden:"" aliases:"show-modules-only"`
	SkipTests            bool   `hidden:"" aliases:"coverage-only"`
	FreshDaemon          bool   `hidden:""`
	IsolatedCacheDir     string `hidden:"" type:"path"`
	IsolatedNoLock       bool   `hidden:""`
	CaptureDir           string `hidden:"" type:"path"`
	Benchmark            bool   `hidden:""`
	IgnoreGradleTimeout  bool   `hidden:""`
	NoADB                bool   `hidden:"" name:"no-adb"`

	StrictTimeouts       bool `hidden:""`
	CaptureOnFail        bool `hidden:""`
	IncludeDependents    bool `hidden:""`
	IncludeShared        bool `hidden:""`
	IncludeUntested      bool `hidden:""`
	NoCoverageXMLAutofix bool `hidden:"" name:"no-coverage-xml-autofix"`
}

// translate sets the options that the flags stand for.
func (f Flags) translate(s *session.Session, local *testrun.Local) {
	s.Options.Out = cmp.Or(s.Options.Out, f.CaptureDir)
	local.DryRun.Enabled = local.DryRun.Enabled || f.ListOnly
	launching := &local.Planning.Launching
	machine := &launching.Machine
	machine.Isolated = machine.Isolated || f.FreshDaemon || f.IsolatedNoLock || f.IsolatedCacheDir != ""
	machine.Force = machine.Force || f.IsolatedNoLock
	machine.ProjectCacheDir = f.IsolatedCacheDir
	if f.NoCoverage {
		local.Planning.Selection.CoverageTool = "none"
	}
	if f.NoConfigurationCache {
		launching.Gradle.Args = slices.Insert(launching.Gradle.Args, 0, "--no-configuration-cache")
	}
	if f.IgnoreGradleTimeout {
		launching.Gradle.Timeout = 0
		launching.Execution.StallTimeout = weekInSeconds
	}
	s.Result.Warnings = append(s.Result.Warnings, warnOf([]meaningless{
		{f.StrictTimeouts, "--strict-timeouts", "a timeout always exits with 3"},
		{f.CaptureOnFail, "--capture-on-fail", "a failure on a device is always captured"},
		{f.IncludeDependents, "--include-dependents", "dependents always run"},
		{f.IncludeShared, "--include-shared", "included builds are always tested"},
		{f.IncludeUntested, "--include-untested",
			"Gradle says where each task's tests are, so no module with tests is missed"},
		{f.NoCoverageXMLAutofix, "--no-coverage-xml-autofix",
			"XML is switched on for this run only, and coverage is read from it"},
	})...)
}

// run runs a command, or the one that the flags turn it into. local is that command's options.
// addBlock is called only when the command itself has made a plan.
func (f Flags) run(
	ctx context.Context, s *session.Session, command session.Command, local *testrun.Local,
	benchmarks options.Benchmarks, addBlock func(),
) error {
	f.translate(s, local)
	switch {
	case f.SkipTests:
		s.Result.Subcommand = "coverage"
		return coverageOf(*local).Run(ctx, s)
	case f.Benchmark:
		s.Result.Subcommand = "benchmark"
		command = &testrun.Benchmark{Local: *local, Benchmarks: benchmarks}
	}
	err := command.Run(ctx, s)
	if s.Plan == nil {
		return err
	}
	s.Result.Isolated = isolatedBlock(s, local.Planning.Launching.Machine)
	if addBlock != nil && !f.Benchmark {
		addBlock()
	}
	return err
}

func coverageOf(local testrun.Local) *testrun.Coverage {
	return &testrun.Coverage{
		Gates:      local.Judging.Gates,
		Comparison: local.Planning.Comparison,
		Measured:   local.Planning.Measured,
		Report:     local.Judging.Report,
		Views:      local.Judging.Views,
	}
}
