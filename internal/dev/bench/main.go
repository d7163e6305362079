// Command bench measures the product beside what it replaces, as ratios within one run. Run it with make bench.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/bench/replay"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/bench/workload"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

// bench is a scratch folder with the product's binaries.
type bench struct{ dir string }

func main() {
	if len(os.Args) > 1 && os.Args[1] == baselineCommand {
		readWithLibraries(os.Args[2:])
		return
	}
	dir, err := os.MkdirTemp("", "kmp-test-bench")
	must(err)
	defer os.RemoveAll(dir)
	b := bench{dir}
	command{args: []string{"go", "build", "-o", dir, "./cmd/..."}}.run()

	all := map[string]func(){"parallel": b.parallel, "merge": b.merge, "planner": planner,
		"java-shards": func() { b.shards(java()) }, "kotlin-shards": func() { b.shards(kotlin()) }}
	all["replay"] = func() { must(replay.Main(b.path("kmp-test"))) }
	names := os.Args[1:]
	if len(names) == 0 {
		names = []string{"parallel", "merge", "planner"} // the others take 20 minutes or more each
	}
	for _, name := range names {
		if all[name] == nil {
			must(fmt.Errorf("%s is not parallel, merge, planner, replay, java-shards or kotlin-shards", name))
		}
		all[name]()
		fmt.Println()
	}
}

// must ends the benchmark, since a figure from a run that went wrong means nothing.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (b bench) path(names ...string) string {
	return filepath.Join(append([]string{b.dir}, names...)...)
}

func (b bench) kmpTest(dir string, args ...string) command {
	return command{dir: dir, args: append([]string{b.path("kmp-test")}, args...)}
}

type command struct {
	dir       string
	args, env []string
	// exit is the exit code to expect.
	exit int
	// discard sends standard output to the null device.
	discard bool
}

type measurement struct {
	seconds   float64
	megabytes int64
	stdout    []byte
}

func (c command) run() measurement {
	var stdout, stderr strings.Builder
	cmd := exec.Command(c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = c.dir, append(os.Environ(), append(c.env, "GITHUB_ACTIONS=")...), &stderr
	if !c.discard {
		cmd.Stdout = &stdout
	}
	start := time.Now()
	err := cmd.Run()
	seconds := time.Since(start).Seconds()
	if cmd.ProcessState.ExitCode() != c.exit {
		must(
			errors.Join(
				err,
				fmt.Errorf(
					"%.300v did not exit with %d:\n%.3000s\n%.3000s",
					c.args,
					c.exit,
					stdout.String(),
					stderr.String(),
				),
			),
		)
	}
	return measurement{seconds, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10, []byte(stdout.String())}
}

// medians runs the commands in turn, so that a slow spell hits them all, and returns each one's median run.
func medians(rounds int, before func(), commands ...command) []measurement {
	runs := make([][]measurement, len(commands))
	for range rounds {
		for i, c := range commands {
			before()
			runs[i] = append(runs[i], c.run())
		}
	}
	middle := make([]measurement, len(commands))
	for i := range runs {
		slices.SortFunc(runs[i], func(a, b measurement) int { return int(1e6 * (a.seconds - b.seconds)) })
		middle[i] = runs[i][rounds/2]
	}
	return middle
}

func write(path, text string) {
	must(os.MkdirAll(filepath.Dir(path), 0o755))
	must(os.WriteFile(path, []byte(text), 0o755))
}

func commit(dir string) {
	for _, args := range [][]string{{"init", "-q", "-b", "main"}, {"add", "-A"}, {"commit", "-qm", "Change"}} {
		command{
			dir: dir,
			args: append(
				[]string{"git", "-c", "user.name=Bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"},
				args...),
		}.run()
	}
}

func planner() {
	fmt.Println("The planner with auto, beside a split by test time into 8, on generated graphs")
	for _, modules := range []int{20, 45, 100, 2000} {
		file := workload.Generate(modules, uint64(1000+modules))
		start := time.Now()
		plan, err := matrix.Split(file.Workload(), matrix.Options{})
		took := time.Since(start)
		must(err)
		finish, minutes := file.Score(workload.Legs(plan))
		theirFinish, theirMinutes := file.Score(file.ByTiming(8))
		fmt.Printf("  %4d legs: %d shards, %.2fx the finish, %.2fx the bill, planned in %.2f s\n",
			modules, len(plan.Shards), finish/theirFinish, float64(minutes)/float64(theirMinutes), took.Seconds())
	}
}
