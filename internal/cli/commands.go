package cli

import (
	"github.com/kmp-test-action/kmp-test-action/internal/cli/compat"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/parse"
	"github.com/kmp-test-action/kmp-test-action/internal/command/clean"
	"github.com/kmp-test-action/kmp-test-action/internal/command/inspect"
	"github.com/kmp-test-action/kmp-test-action/internal/command/mcp"
	"github.com/kmp-test-action/kmp-test-action/internal/command/mutate"
	"github.com/kmp-test-action/kmp-test-action/internal/command/pack"
	"github.com/kmp-test-action/kmp-test-action/internal/command/photo"
	"github.com/kmp-test-action/kmp-test-action/internal/command/relay"
	"github.com/kmp-test-action/kmp-test-action/internal/command/scaffold"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/command/testrun"
)

// Commands is the table of the program's commands.
func Commands() parse.Grammar {
	return parse.Grammar{
		{
			Name: "parallel", New: newOf[compat.Parallel], Stage: session.AllSteps,
			Help:    "Plan, run and merge on this machine.",
			Example: "--module-filter 'core:*' --test-filter MoneyTest",
		},
		{
			Name: "changed", New: newOf[compat.Changed], Stage: session.AllSteps,
			Help:    "Like parallel, for only the legs that the change since the base can affect.",
			Example: "--base origin/main",
		},
		{
			Name: "android", New: newOf[compat.Android], Stage: session.AllSteps,
			Help:    "Like parallel, for the tests that need an Android device.",
			Example: "--api-levels 34",
		},
		{
			Name: "benchmark", New: newOf[compat.Benchmark], Stage: session.AllSteps,
			Help:    "Like parallel, for kotlinx-benchmark and androidx benchmarks.",
			Example: "--benchmark-config main --history ~/scores",
		},
		{
			Name: "coverage", New: newOf[testrun.Coverage],
			Help:    "Merge and gate the coverage reports that are on disk, without Gradle.",
			Example: "--min-line-coverage 80",
		},
		{
			Name: "plan", New: newOf[testrun.Plan], Stage: session.Planning,
			Help:    "Split the test legs into shards, and write plan.json.",
			Example: "--shards 4 --out plan",
		},
		{
			Name: "run", New: newOf[testrun.Shard], Stage: session.Running,
			Help:    "Run one shard of a plan, and write its folder.",
			Example: "--plan plan/plan.json --shard linux-1 --out results",
		},
		{
			Name: "merge", New: newOf[testrun.Merge], Stage: session.Merging,
			Help:    "Join shard folders, or reports on disk, apply the gates, and in a workflow, publish.",
			Example: "--plan plan/plan.json --results results",
		},
		{
			Name: "publish", New: newOf[relay.Publish], Stage: session.Relaying,
			Help:    "Post an earlier merge's result from a workflow_run job, for pull requests from forks.",
			Example: "--results downloaded",
		},
		{
			Name: "evidence", New: newOf[pack.Evidence], Stage: session.AllSteps,
			Help:    "Verify an evidence pack, view its report, or run its failures again.",
			Example: "rerun evidence.zip",
		},
		{
			Name: "mutate", New: newOf[mutate.Mutate], Stage: session.AllSteps,
			Help:    "Put faults into a copy of the code, and report those that no test notices.",
			Example: "--base origin/main",
		},
		{
			Name: "mcp", New: newOf[mcp.Serve], Stage: session.Serving,
			Help:    "Serve the Model Context Protocol on standard input and output.",
			Example: "--project-root app",
		},
		{
			Name: "describe", New: newOf[inspect.Describe],
			Help:    "List the modules, their test tasks and their dependencies.",
			Example: "--mermaid",
		},
		{
			Name: "doctor", New: newOf[inspect.Doctor],
			Help:    "Check this machine and the build, and say how to fix what is wrong.",
			Example: "--json",
		},
		{
			Name: "info", New: newOf[inspect.Info],
			Help:    "Show the tools that were found, and each setting with its source.",
			Example: "--json",
		},
		{
			Name: "init", New: newOf[scaffold.Init],
			Help:    "Write workflows that fit the build's targets.",
			Example: "--project-root app",
		},
		{
			Name: "clean", New: newOf[clean.Clean],
			Help:    "Delete the logs and results of earlier runs.",
			Example: "--all --dry-run",
		},
		{
			Name: "update", New: newOf[compat.Update],
			Help:    "Replace this program with the latest release, after checking its checksum.",
			Example: "--dry-run",
		},
		{
			Name: "screenshot", New: newOf[photo.Screenshot],
			Help:    "Photograph a page, an Android device or a simulator once its screen has settled.",
			Example: "--url http://localhost:8080",
		},
	}
}

// pointerTo is a command's type, whose methods have pointer receivers.
type pointerTo[T any] interface {
	*T
	session.Command
}

func newOf[T any, P pointerTo[T]]() session.Command { return P(new(T)) }
