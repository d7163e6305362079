// Package testrun has the commands that test a build. plan, run and merge are the steps of a sharded run, one to a job.
// parallel and its kin are all of those steps on one machine.
package testrun

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/choose"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/measure"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/suite"
)

// Planning is the options of every command that makes a plan.
type Planning struct {
	Selection  options.Selection  `embed:"" group:"Which tests"`
	Modules    options.Modules    `embed:"" group:"Which tests"`
	Comparison options.Comparison `embed:"" group:"Which tests"`
	Android    options.Android    `embed:"" group:"Which tests"`
	Measured   options.Measured   `embed:"" group:"Coverage"`
	Probe      options.Probe      `embed:"" group:"Gradle"`
	Launching  Launching          `embed:""`
}

// Check implements options.Checked.
func (p *Planning) Check(c *options.Checker) {
	if len(p.Android.APILevels) > 0 && p.Launching.Execution.Device != "" {
		c.Add("--device", "it names an attached device, and --api-levels asks for emulators. Give one of them.")
	}
}

// Launching is the options of every command that runs legs, or plans them for another job.
type Launching struct {
	Execution options.Execution `embed:"" group:"Running"`
	Machine   options.Machine   `embed:"" group:"Running"`
	Gradle    options.Gradle    `embed:"" group:"Gradle"`
	Stream    options.Stream    `embed:"" group:"Output"`
}

// Judging is the options of every command that gives the verdict on tests.
type Judging struct {
	Gates     options.CoverageGates  `embed:"" group:"Coverage"`
	Flakiness options.Flakiness      `embed:"" group:"Running"`
	Report    options.CoverageReport `embed:"" group:"Output"`
	Views     options.Views          `embed:"" group:"Output"`
}

// request is the user's part of what to plan.
func (p Planning) request(config options.Config) plan.Request {
	selection := p.Selection
	return plan.Request{
		Selection: suite.Selection{
			Types:          selection.TestType,
			ExcludeTasks:   selection.ExcludeTask,
			ExtraTasks:     selection.ExtraTask,
			ModuleFilter:   p.Modules.Filter,
			ExcludeModules: slices.Concat([]string(selection.ExcludeModules), config.ExcludeModules),
			SkipByType:     config.SkipByType,
			AllowUnchecked: config.AllowUnchecked,
			Tests: choose.Options{
				Filter: selection.TestFilter,
				One:    selection.Test,
				Match:  selection.Match.Compiled(),
				Tags:   selection.Tags,
			},
		},
		Android: suite.Android{
			Variant:     strings.ToLower(p.Android.Variant),
			Flavor:      p.Android.Flavor,
			APILevels:   p.Android.APILevels,
			DeviceTasks: p.Android.DeviceTask,
		},
		Narrowing:    narrow.Narrowing{Ignore: selection.IgnoreChanges, Reuse: selection.Reuse},
		Coverage:     measure.Coverage{CoverageTool: string(selection.CoverageTool), Measured: p.Measured.Choice()},
		AllowSkipped: config.AllowSkipped,
		Execution:    p.Launching.execution(),
	}
}

// change is what --scope asks for.
func (p Planning) change() FindChange {
	if p.Selection.Scope == "changed" {
		return changeInScope
	}
	return nil
}

func (l Launching) execution() planfile.Execution {
	e := l.Execution
	return planfile.Execution{
		OnFailure:      string(e.OnFailure),
		Rerun:          e.Rerun,
		Retries:        e.Retries,
		RetryOnDevices: e.AutoRetry,
		ClearData:      e.ClearData,
		StallSeconds:   e.StallTimeout,
		Serial:         e.Device,
		SystemImage:    e.SystemImage,
		Simulators:     e.Simulator,
		Attach:         e.Attach,
	}
}
