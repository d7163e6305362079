package cli

import (
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/options"
	"github.com/kmp-test-action/kmp-test-action/internal/pipeline"
	"github.com/kmp-test-action/kmp-test-action/internal/plan"
)

func settingsFrom(o *options.Options, defaultTypes []string) pipeline.Settings {
	if o.Command == "plan" {
		defaultTypes = []string{"all"}
	}
	gates := gate.Gates{Overall: rulesFrom(o.CoverageGates), Modules: map[string]gate.Rules{}}
	for glob, rules := range o.ModuleGates {
		gates.Modules[glob] = rulesFrom(rules)
	}
	return pipeline.Settings{
		ProjectRoot: o.ProjectRoot, Name: o.Name, Out: o.Out, History: o.History, Token: o.GitHubToken, Redact: o.Redact,
		GradleCommand: o.GradleCommand, GradleArgs: o.GradleArgs, Timeout: time.Duration(o.Timeout) * time.Second, FreshModel: o.NoCache,
		Selection: plan.Request{
			Types: o.TestType, DefaultTypes: defaultTypes, ExcludeTasks: o.ExcludeTask, AllowSkipped: o.Skippable(), CoverageTool: string(o.CoverageTool),
			Shards: int(o.Shards), MaxShards: o.MaxShards, Runners: o.Runners(), Ignore: o.IgnoreChanges, Reuse: o.Reuse,
		},
		OnlyChanged: o.Scope == "changed", Base: o.Base, DryRun: o.PlanOnly,
		PlanFile: o.Plan, Shard: o.ShardID, Results: o.ResultsDir, JUnit: o.JUnit, Coverage: o.Coverage,
		Gates: gates, FailOnFlaky: o.FailOnFlaky,
	}
}

func rulesFrom(g options.CoverageGates) gate.Rules {
	return gate.Rules{
		MinLine: g.MinLineCoverage.Value, MinBranch: g.MinBranchCoverage.Value, MinPatch: g.MinPatchCoverage.Value,
		MaxDrop: g.MaxCoverageDrop.Value, MaxMissedLines: g.MinMissedLines,
	}
}
