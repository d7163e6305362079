package run_test

import (
	"slices"
	"testing"
	"testing/synctest"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegradle"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// runOnFakeTime runs a shard on a clock that jumps ahead whenever everything waits.
func (r *rig) runOnFakeTime(t *testing.T) (shard ran) {
	r.Execution.StallSeconds = 5
	synctest.Test(t, func(t *testing.T) { shard = r.run(t) })
	return shard
}

func TestAStalledLegFailsInItsOpenTestAndTheOthersStillRun(t *testing.T) {
	stalled, other := legOf(project.JSLeg, "jsTest"), legOf(project.JVMLeg, "test")
	r := newRig(t, stalled, other)
	r.hangs = true
	r.then(func() fakegradle.Answer {
		return fakegradle.Answer{Tests: []gradle.TestEvent{
			{Task: stalled.Task, Event: events.LegStarted},
			{Task: stalled.Task, Event: events.TestStarted, Class: "ATest", Name: "works"},
			{Task: stalled.Task, Event: events.TestEnded, Class: "ATest", Name: "works", Outcome: "passed"},
			{Task: stalled.Task, Event: events.TestStarted, Class: "ATest", Name: "hangs"},
		}}
	})
	r.thenReports(other, Pass("BTest", "works"))
	shard := r.runOnFakeTime(t)

	Equal(t, "errors", codesOf(shard.Errors), []result.Code{result.Stalled})
	Equal(t, "where it stalled", shard.Legs[0].Interrupted,
		&shardfile.Interruption{Class: "ATest", Name: "hangs", Stalled: true})
	Equal(t, "the stalled leg", shard.Legs[0].Outcome, shardfile.Failed)
	Equal(t, "the other leg", shard.Legs[1].Outcome, shardfile.Executed)
	Equal(t, "the stalled leg is asked for again", slices.Contains(r.launches[1].Args, stalled.Task), false)
}

func TestABuildThatIsSilentOutsideAnyTestIsStopped(t *testing.T) {
	r := newRig(t, legOf(project.JVMLeg, "test"))
	r.hangs = true
	r.then(func() fakegradle.Answer { return fakegradle.Answer{} })
	shard := r.runOnFakeTime(t)

	Equal(t, "errors", codesOf(shard.Errors), []result.Code{result.Stalled})
	Contains(t, shard.Errors[0].Message, "silent for 15s")
	Equal(t, "the leg", shard.Legs[0].Outcome, shardfile.NotStarted)
}
