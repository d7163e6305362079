package cli

import (
	"strings"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/options"
	"github.com/kmp-test-action/kmp-test-action/internal/pipeline"
	"github.com/kmp-test-action/kmp-test-action/internal/plan"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
)

func settingsFrom(o *options.Options, defaultTypes []string) pipeline.Settings {
	if o.Command == "plan" {
		defaultTypes = []string{"all"}
	}
	gates := gate.Gates{Overall: rulesFrom(o.CoverageGates), Modules: map[string]gate.Rules{}}
	for glob, rules := range o.ModuleGates {
		gates.Modules[glob] = rulesFrom(rules)
	}
	var quarantine []pipeline.Quarantined
	for _, entry := range o.Quarantine {
		quarantine = append(quarantine, pipeline.Quarantined(entry))
	}
	return pipeline.Settings{
		ProjectRoot: o.ProjectRoot, Name: o.Name, Out: o.Out, History: o.History, Token: o.GitHubToken, Redact: o.Redact,
		GradleCommand: o.GradleCommand, GradleArgs: o.GradleArgs, Timeout: time.Duration(o.Timeout) * time.Second, FreshModel: o.NoCache,
		Selection: plan.Request{
			Types: o.TestType, DefaultTypes: defaultTypes, ExcludeTasks: o.ExcludeTask, AllowSkipped: o.Skippable(), CoverageTool: string(o.CoverageTool),
			Shards: int(o.Shards), MaxShards: o.MaxShards, Runners: o.Runners(), Ignore: o.IgnoreChanges, Reuse: o.Reuse,
			ExtraTasks: o.ExtraTask, Variant: strings.ToLower(o.Variant), Flavor: o.Flavor, APILevels: o.APILevels, DeviceTasks: o.DeviceTask,
			Execution: planfile.Execution{
				Retries: o.Retries, RetryOnDevices: o.AutoRetry, ClearData: o.ClearData, StallSeconds: o.StallTimeout,
				Serial: o.Device, SystemImage: o.SystemImage, Simulators: o.Simulator, Attach: o.Attach,
			},
		},
		OnlyChanged: o.Scope == "changed", Base: o.Base, DryRun: o.PlanOnly,
		PlanFile: o.Plan, Shard: o.ShardID, Results: o.ResultsDir, JUnit: o.JUnit, Coverage: o.Coverage,
		DeviceCache: o.DeviceCache, Isolated: o.Isolated, Quarantine: quarantine,
		Screen: pipeline.Screen{URL: o.URL, Serial: o.Serial, Simulator: o.IOS, File: o.File, Tolerance: o.Tolerance.Value, Attempts: o.Attempts},
		Gates:  gates, FailOnFlaky: o.FailOnFlaky,
	}
}

func rulesFrom(g options.CoverageGates) gate.Rules {
	return gate.Rules{
		MinLine: g.MinLineCoverage.Value, MinBranch: g.MinBranchCoverage.Value, MinPatch: g.MinPatchCoverage.Value,
		MaxDrop: g.MaxCoverageDrop.Value, MaxMissedLines: g.MinMissedLines,
	}
}
