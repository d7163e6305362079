package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// sweep times each command on a build that has nothing to do, which leaves only what we add.
func (b bench) sweep(dir string, bare command) {
	b.kmpTest(dir, "plan", "--test-type", "jvm", "--shards", "1", "--out", b.path("plan")).run()
	b.kmpTest(dir, "run", "--plan", b.path("plan", "plan.json"), "--shard", "linux-1", "--out", b.path("results")).run()
	b.kmpTest(dir, "parallel").run()
	gradle := medians(5, func() {}, bare)[0].seconds
	fmt.Printf(
		"    %-18s %-14s %-14s %s, in seconds and as a share of idle Gradle's %.2f s\n",
		"",
		"CLI",
		"action",
		"MCP",
		gradle,
	)
	server := exec.Command(b.path("kmp-test"), "mcp")
	server.Dir = dir
	agent, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).
		Connect(context.Background(), &sdk.CommandTransport{Command: server}, nil)
	must(err)
	defer agent.Close()
	cell := func(seconds float64) string { return fmt.Sprintf("%.3f (%.2f)", seconds, seconds/gradle) }
	for _, row := range []struct{ words, tool string }{
		{"describe", "describe"}, {"doctor", ""}, {"info", ""}, {"plan", ""}, {"changed", "run_changed"}, {"parallel", "run_all"}, {"parallel", "rank_risk"}, {"coverage", ""},
		{"evidence verify", ""}, {"run --shard=linux-1 --plan=" + b.path("plan", "plan.json"), ""}, {"merge --plan=" + b.path("plan", "plan.json") + " --results=" + b.path("results"), ""},
	} {
		action := command{
			dir:  dir,
			args: []string{b.path("action")},
			env:  []string{"KMP_TEST_INPUT_COMMAND=" + row.words},
		}
		runs, viaMCP := medians(3, func() {}, b.kmpTest(dir, strings.Fields(row.words)...), action), ""
		if row.tool != "" {
			viaMCP = cell(call(agent, row.tool)) + " " + row.tool
		}
		name, _, _ := strings.Cut(row.words, " --")
		fmt.Printf("    %-18s %-14s %-14s %s\n", name, cell(runs[0].seconds), cell(runs[1].seconds), viaMCP)
	}
	must(errors.Join(os.RemoveAll(b.path("plan")), os.RemoveAll(b.path("results"))))
}

// call returns the median of three calls.
func call(agent *sdk.ClientSession, tool string) float64 {
	var seconds []float64
	for range 3 {
		start := time.Now()
		answer, err := agent.CallTool(context.Background(), &sdk.CallToolParams{Name: tool})
		if must(err); answer.IsError {
			must(fmt.Errorf("%s failed: %v", tool, answer.Content[0]))
		}
		seconds = append(seconds, time.Since(start).Seconds())
	}
	slices.Sort(seconds)
	return seconds[1]
}
