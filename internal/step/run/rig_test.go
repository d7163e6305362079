package run_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegradle"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/step/run"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// rig is a shard of the module :a, with a made-up Gradle.
type rig struct {
	Dir
	run.Request
	// answers are given in order, one for each launch. Each may write reports.
	answers []func() fakegradle.Answer
	// hangs is set when the next launch goes on until it is stopped.
	hangs    bool
	launches []proc.Command
}

func newRig(t *testing.T, legs ...planfile.Leg) *rig {
	r := &rig{Dir: NewDir(t, nil)}
	w, err := workspace.Open(t.Context(), r.Root, nil)
	Must(t, err)
	r.Request = run.Request{
		Build:       gradle.Build{Workspace: w, Launcher: r, Command: []string{"gradle"}, Host: project.Linux},
		Plan:        &planfile.Plan{Legs: legs},
		Shard:       &planfile.Shard{ID: "s", Tasks: planfile.TasksOf(legs), Device: legs[0].Device},
		Attempt:     1,
		Out:         t.TempDir(),
		Now:         time.Now,
		Quarantined: func(junit.TestID) bool { return false },
		Emit:        func(events.Event) {},
	}
	return r
}

func legOf(kind project.LegKind, name string) planfile.Leg {
	return planfile.Leg{Leg: project.Leg{Task: ":a:" + name, Kind: kind, Reports: "a/build/results/" + name}}
}

// Launch implements gradle.Launcher. Like the init script, it runs no test until the devices have booted or failed to.
func (r *rig) Launch(ctx context.Context, command proc.Command, log io.Writer) (int, error) {
	if len(r.answers) == 0 {
		return 0, fmt.Errorf("launched once too often: %q", command.Args)
	}
	if gate := command.Env["KMP_TEST_DEVICE_GATE"]; gate != "" {
		awaitFile(ctx, gate)
	}
	r.launches = append(r.launches, command)
	answer := r.answers[0]()
	r.answers = r.answers[1:]
	answer.Modules = append(answer.Modules, project.Module{Path: ":a"})
	exitCode, err := fakegradle.Stub(func([]string) fakegradle.Answer { return answer }).Launch(ctx, command, log)
	if r.hangs {
		r.hangs = false
		<-ctx.Done()
	}
	return exitCode, err
}

func awaitFile(ctx context.Context, path string) {
	for range time.Tick(5 * time.Millisecond) {
		if _, err := os.Stat(path); err == nil || ctx.Err() != nil {
			return
		}
	}
}

// then adds the answer to one more launch.
func (r *rig) then(answer func() fakegradle.Answer) { r.answers = append(r.answers, answer) }

// thenReports adds a launch in which a leg reports some cases, and fails if one of them does.
func (r *rig) thenReports(leg planfile.Leg, cases ...string) {
	r.then(func() fakegradle.Answer {
		report := Suite(cases...)
		// A name of its own makes the report this launch's, however coarse the file system's clock is.
		r.Remove(leg.Reports)
		r.Write(fmt.Sprint(leg.Reports, "/", len(r.launches), ".xml"), report)
		if strings.Contains(report, "<failure") {
			return failing(leg.Task, "There were failing tests.")
		}
		return ending(leg.Task, shardfile.Executed)
	})
}

func ending(task string, outcome shardfile.Outcome) fakegradle.Answer {
	return fakegradle.Answer{Tasks: []shardfile.Task{{Path: task, Outcome: outcome}}}
}

func failing(task, message string) fakegradle.Answer {
	return fakegradle.Answer{Tasks: []shardfile.Task{{Path: task, Outcome: shardfile.Failed, Failure: message}}}
}

// ran is what a shard left.
type ran struct {
	run.Outcome
	*shardfile.Shard
}

func (r *rig) run(t *testing.T) ran {
	t.Helper()
	outcome, err := run.Shard(t.Context(), r.Request)
	Must(t, err)
	Equal(t, "launches that never came", len(r.answers), 0)
	manifest, err := shardfile.Read(outcome.Dir)
	Must(t, err)
	return ran{outcome, manifest}
}

// commandLine is that of a launch, counted from 1.
func (r *rig) commandLine(launch int) string { return strings.Join(r.launches[launch-1].Args, " ") }

func codesOf(problems []result.Problem) (codes []result.Code) {
	for _, problem := range problems {
		codes = append(codes, problem.Code)
	}
	return codes
}
