package run_test

import (
	"testing"
	"time"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegradle"
	"github.com/kmp-test-action/kmp-test-action/internal/format/blob"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/step/run"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

const (
	testTask   = ":a:test"
	reportTask = ":a:jacocoTestReport"
	// ownData is written by the leg that runs, and idleData by one that does not.
	ownData  = "a/build/jacoco/test.exec"
	idleData = "a/build/jacoco/idle.exec"
)

// launch is what the leg does in one launch of Gradle.
type launch func(checkout Dir) shardfile.Task

func reporting(outcome shardfile.Outcome, cases ...string) launch {
	return func(checkout Dir) shardfile.Task {
		// A name of its own makes the report this launch's, however coarse the file system's clock is.
		checkout.Remove("a/build/results")
		checkout.Write("a/build/results/"+time.Now().Format("150405.000000000")+".xml", Suite(cases...))
		task := shardfile.Task{Path: testTask, Outcome: outcome}
		if outcome == shardfile.Failed {
			task.Failure = "There were failing tests."
		}
		return task
	}
}

var (
	passes = reporting(shardfile.Executed, Pass("ATest", "works"))
	fails  = reporting(shardfile.Failed, Fail("ATest", "works", "no"))
)

// runShard runs a leg with a coverage report and one retry. The history has data for the idle leg.
func runShard(t *testing.T, checkout Dir, launches ...launch) run.Outcome {
	w, err := workspace.Open(t.Context(), checkout.Root, nil)
	Must(t, err)
	leg := project.Leg{Task: testTask, Kind: "jvm", Reports: "a/build/results", CoverageData: []string{ownData}}
	shard := &planfile.Shard{ID: "s", Tasks: []string{testTask}, Reports: map[string][]string{reportTask: {":a"}}}
	plan := &planfile.Plan{Legs: []planfile.Leg{{Leg: leg}}, Coverage: planfile.Coverage{
		Reports: []planfile.Report{
			{CoverageReport: project.CoverageReport{Task: reportTask}, Modules: []string{":a"}},
		},
		Data:        map[string]string{ownData: testTask, idleData: ":a:idle"},
		CarriedData: map[string]blob.Blob{idleData: blob.Of([]byte("carried"))},
	}}
	stub := fakegradle.Stub(func([]string) fakegradle.Answer {
		if len(launches) == 0 {
			t.Fatal("Gradle was launched once too often")
		}
		task := launches[0](checkout)
		launches = launches[1:]
		return fakegradle.Answer{
			Modules: []project.Module{{Path: ":a"}},
			Tasks:   []shardfile.Task{task, {Path: reportTask, Outcome: shardfile.Executed}},
		}
	})
	outcome, err := run.Shard(t.Context(), run.Request{
		Build: gradle.Build{Workspace: w, Launcher: stub, Command: []string{"gradle"}, Host: project.Linux},
		Plan:  plan, Shard: shard, Execution: planfile.Execution{Retries: 1},
		Attempt: 1, Out: t.TempDir(), Now: time.Now,
		Quarantined: func(junit.TestID) bool { return false },
		Emit:        func(events.Event) {},
	})
	Must(t, err)
	Equal(t, "launches that never came", len(launches), 0)
	return outcome
}

func TestARetryThatPassesExcusesTheFailure(t *testing.T) {
	Equal(t, "the shard failed", runShard(t, NewDir(t, nil), fails, passes).Failed, false)
}

func TestARetryWhoseTaskFailedWithoutAFailureInItsReportsExcusesNothing(t *testing.T) {
	losesItsFailure := reporting(shardfile.Failed, Pass("ATest", "works"))
	Equal(t, "the shard failed", runShard(t, NewDir(t, nil), fails, losesItsFailure).Failed, true)
}
