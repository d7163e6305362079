package cli

import (
	"path/filepath"
	"strings"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/pipeline"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan"
)

func settingsFrom(o *options.Options, defaultTypes []string) pipeline.Settings {
	if o.Command == "plan" || o.Command == "changed" {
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
	var benchmarks *plan.BenchmarkChoice
	if o.Command == "benchmark" {
		benchmarks, o.CoverageTool = &plan.BenchmarkChoice{Config: o.BenchmarkConfig, Platforms: o.Platform}, "none"
	}
	return pipeline.Settings{
		ProjectRoot:   o.ProjectRoot,
		Name:          o.Name,
		Out:           o.Out,
		History:       o.History,
		Token:         o.GitHubToken,
		Redact:        o.Redact,
		GradleCommand: o.GradleCommand,
		GradleArgs:    o.GradleArgs,
		Timeout:       time.Duration(o.Timeout) * time.Second,
		FreshModel:    o.NoCache,
		MaxWorkers:    o.MaxWorkers,
		JDK: pipeline.JDKChoice{
			Home:           o.JavaHome,
			NoAutoselect:   o.NoJDKAutoselect,
			IgnoreMismatch: o.IgnoreJDKMismatch,
		},
		Selection: plan.Request{
			Types:          o.TestType,
			DefaultTypes:   defaultTypes,
			ExcludeTasks:   o.ExcludeTask,
			AllowSkipped:   o.Skippable(),
			AllowUnchecked: o.Unchecked(),
			CoverageTool:   string(o.CoverageTool),
			Shards: int(
				o.Shards,
			),
			MaxShards:      o.MaxShards,
			Runners:        o.Runners(),
			Ignore:         o.IgnoreChanges,
			Reuse:          o.Reuse,
			ModuleFilter:   o.ModuleFilter,
			ExcludeModules: o.ExcludeModules,
			SkipByType:     o.SkipByType,
			Tests: plan.TestChoice{
				Filter: o.TestFilter,
				One:    strings.TrimSpace(o.Test),
				Match:  o.Match.Compiled(),
				Tags:   o.Tags,
			},
			Benchmarks:  benchmarks,
			Measured:    project.ModuleChoice{Only: o.CoverageModules, Except: o.ExcludeCoverage},
			ExtraTasks:  o.ExtraTask,
			Variant:     strings.ToLower(o.Variant),
			Flavor:      o.Flavor,
			APILevels:   o.APILevels,
			DeviceTasks: o.DeviceTask,
			Execution: planfile.Execution{
				OnFailure: string(
					o.OnFailure,
				),
				Rerun:          o.Rerun,
				Retries:        o.Retries,
				RetryOnDevices: o.AutoRetry,
				ClearData:      o.ClearData,
				StallSeconds:   o.StallTimeout,
				Serial:         o.Device,
				SystemImage:    o.SystemImage,
				Simulators:     o.Simulator,
				Attach:         o.Attach,
			},
		},
		OnlyChanged:     o.Scope == "changed",
		StagedOnly:      o.StagedOnly,
		Base:            o.Base,
		DryRun:          o.PlanOnly,
		PlanFile:        o.Plan,
		Shard:           o.ShardID,
		Results:         o.ResultsDir,
		JUnit:           o.JUnit,
		Coverage:        o.Coverage,
		DeviceCache:     o.DeviceCache,
		ProjectCacheDir: o.IsolatedCacheDir,
		Isolated:        o.Isolated,
		Force:           o.Force,
		Quarantine:      quarantine,
		OutputFile:      o.OutputFile,
		Mermaid:         o.Mermaid,
		CleanAll:        o.Everything,
		NoADB:           o.NoADB,
		Views: pipeline.Views{
			Evidence: o.Evidence,
			HTML:     o.HTML,
			Badge:    o.Badge,
			JUnit:    o.MergedJUnit,
		},
		EventsFile:  o.Events,
		AdviseOnAll: o.Verbosity == envelope.Full,
		Pack: pipeline.Pack{
			Action: string(o.PackAction),
			File:   o.PackFile,
			Seal:   string(o.Seal),
		},
		Mutations: pipeline.Mutations{Manifest: o.Manifest, Most: o.MaxMutations},
		Screen: pipeline.Screen{
			URL:       o.URL,
			Serial:    o.Serial,
			Simulator: o.IOS,
			File:      o.File,
			Tolerance: o.Tolerance.Value,
			Attempts:  o.Attempts,
		},
		Gates:           gates,
		GatesFromConfig: gates.Any() && !o.NamesGates,
		FailOnFlaky:     o.FailOnFlaky,
	}
}

func provenanceFrom(o *options.Options, env map[string]string) pipeline.Provenance {
	provenance := pipeline.Provenance{
		ConfigPath:     filepath.Join(o.ProjectRoot, options.ConfigName),
		UserConfigPath: options.UserConfigPath(env),
	}
	for _, setting := range o.Settings {
		provenance.Settings = append(provenance.Settings, result.Setting(setting))
	}
	return provenance
}

func rulesFrom(g options.CoverageGates) gate.Rules {
	return gate.Rules{
		MinLine: g.MinLineCoverage.Value, MinBranch: g.MinBranchCoverage.Value, MinPatch: g.MinPatchCoverage.Value,
		MaxDrop: g.MaxCoverageDrop.Value, MaxMissedLines: g.MinMissedLines,
	}
}
