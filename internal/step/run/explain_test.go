package run_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegradle"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

func TestAFailedTestTaskIsBlamedOnTheExtraTaskThatNeedsIt(t *testing.T) {
	extra, test := legOf(project.ExtraLeg, "verify"), legOf(project.JVMLeg, "test")
	r := newRig(t, extra)
	r.Plan.Graph = project.Graph{extra.Task: {Needs: []string{test.Task}}}
	r.then(func() fakegradle.Answer {
		r.Write(test.Reports+"/ATest.xml", Suite(Fail("ATest", "looks", "1 image differs")))
		answer := failing(test.Task, "There were failing tests.")
		live := project.Leg{Task: test.Task, Reports: r.Path(test.Reports)}
		answer.Modules = []project.Module{{Path: ":a", Legs: []project.Leg{live}}}
		return answer
	})
	shard := r.run(t)

	Equal(t, "the extra task", shard.Legs[0].Outcome, shardfile.Failed)
	Equal(t, "its reports", len(shard.Legs[0].Reports), 1)
	Equal(t, "compile failures", shard.CompileFailures, nil)
}

func TestALegForAnotherHostIsNotLaunched(t *testing.T) {
	leg := legOf(project.NativeLeg, "mingwTest")
	leg.KonanTarget = "mingw_x64"
	shard := newRig(t, leg).run(t)
	Equal(t, "legs", shard.Legs, []shardfile.Leg{{Task: leg.Task, Outcome: shardfile.WrongHost, Detail: "linux"}})
}
