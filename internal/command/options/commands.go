package options

import (
	"slices"
	"strings"
)

// Command is a subcommand.
type Command struct {
	Name, Help, Example string
	groups              func(*Options) []any
}

// Commands lists the subcommands.
func Commands() []Command {
	planning := func(o *Options) []any {
		return []any{
			&o.Selection,
			&o.Modules,
			&o.Measured,
			&o.Android,
			&o.Comparison,
			&o.Probe,
			&o.Gradle,
			&o.Execution,
			&o.Machine,
			&o.Stream,
		}
	}
	local := func(o *Options) []any {
		return append(planning(o), &o.DryRun, &o.Gates, &o.CoverageReport, &o.Views, &o.Benchmarks, &o.Synonyms)
	}
	return []Command{
		{"parallel", "Plan, run and merge on this machine.", "--module-filter 'core:*' --test-filter MoneyTest", local},
		{
			"changed",
			"Like parallel, for only the legs that the change since the base can affect.",
			"--base origin/main",
			func(o *Options) []any {
				return append(local(o), &o.Changes)
			},
		},
		{"android", "Like parallel, for the tests that need an Android device.", "--api-levels 34", local},
		{
			"benchmark",
			"Like parallel, for kotlinx-benchmark and androidx benchmarks.",
			"--benchmark-config main --history ~/scores",
			local,
		},
		{
			"coverage",
			"Merge and gate the coverage reports that are on disk, without Gradle.",
			"--min-line-coverage 80",
			func(o *Options) []any {
				return []any{&o.Measured, &o.Comparison, &o.CoverageGates, &o.CoverageReport, &o.Views}
			},
		},
		{
			"plan",
			"Split the test legs into shards, and write plan.json.",
			"--shards 4 --out plan",
			func(o *Options) []any {
				return append(planning(o), &o.DryRun, &o.Sharding, &o.CoverageGates)
			},
		},
		{
			"run",
			"Run one shard of a plan, and write its folder.",
			"--plan plan/plan.json --shard linux-1 --out results",
			func(o *Options) []any {
				return []any{&o.PlanFile, &o.Shard, &o.Gradle, &o.Execution, &o.Machine, &o.Stream}
			},
		},
		{
			"merge",
			"Join shard folders, or reports on disk, apply the gates, and in a workflow, publish.",
			"--plan plan/plan.json --results results",
			func(o *Options) []any {
				return []any{
					&o.PlanFile,
					&o.Results,
					&o.Reports,
					&o.Measured,
					&o.Comparison,
					&o.Gates,
					&o.CoverageReport,
					&o.Views,
					&o.Stream,
				}
			},
		},
		{
			"publish",
			"Post an earlier merge's result from a workflow_run job, for pull requests from forks.",
			"--results downloaded",
			func(o *Options) []any {
				return []any{&o.Results}
			},
		},
		{
			"evidence",
			"Verify an evidence pack, view its report, or run its failures again.",
			"rerun evidence.zip",
			func(o *Options) []any {
				return append(planning(o), &o.DryRun, &o.Pack, &o.Views)
			},
		},
		{
			"mutate",
			"Put faults into a copy of the code, and report those that no test notices.",
			"--base origin/main",
			func(o *Options) []any {
				return append(planning(o), &o.Mutations)
			},
		},
		{
			"mcp",
			"Serve the Model Context Protocol on standard input and output.",
			"--project-root app",
			func(o *Options) []any {
				return []any{&o.Gradle}
			},
		},
		{"describe", "List the modules, their test tasks and their dependencies.", "--mermaid", func(o *Options) []any {
			return []any{&o.Modules, &o.Drawing, &o.Probe, &o.Gradle}
		}},
		{
			"doctor",
			"Check this machine and the build, and say how to fix what is wrong.",
			"--json",
			func(o *Options) []any {
				return []any{&o.Probe, &o.Gradle, &o.WithoutADB}
			},
		},
		{"info", "Show the tools that were found, and each setting with its source.", "--json", func(o *Options) []any {
			return []any{&o.Gradle, &o.WithoutADB}
		}},
		{"init", "Write workflows that fit the build's targets.", "--project-root app", func(o *Options) []any {
			return []any{&o.Probe, &o.Gradle}
		}},
		{"clean", "Delete the logs and results of earlier runs.", "--all --dry-run", func(o *Options) []any {
			return []any{&o.Cleaning, &o.DryRun}
		}},
		{
			"update",
			"Replace this program with the latest release, after checking its checksum.",
			"--dry-run",
			func(o *Options) []any {
				return []any{&o.DryRun, &o.Updating}
			},
		},
		{
			"screenshot",
			"Photograph a page, an Android device or a simulator once its screen has settled.",
			"--url http://localhost:8080",
			func(o *Options) []any {
				return []any{&o.Screen}
			},
		},
	}
}

func commandNamed(name string) (Command, bool) {
	commands := Commands()
	if i := slices.IndexFunc(
		commands,
		func(c Command) bool { return strings.EqualFold(c.Name, strings.TrimSpace(name)) },
	); i >= 0 {
		return commands[i], true
	}
	return Command{}, false
}

// RunsHere reports whether a command is the whole pipeline on one machine.
func RunsHere(command string) bool {
	return slices.Contains([]string{"parallel", "changed", "android", "benchmark", "evidence", "mutate"}, command)
}
