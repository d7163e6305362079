package merge_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

type counts struct{ Total, Failed, Flaky int }

func countsOf(r *result.Result) counts {
	return counts{Total: r.Tests.Total, Failed: r.Tests.Failed, Flaky: r.Tests.Flaky}
}

func TestARepeatIsARetryOnlyOnEvidence(t *testing.T) {
	const task = ":m0:test"
	failure, pass := Fail("m0.MainTest", "a", "m"), Pass("m0.MainTest", "a")
	for name, tc := range map[string]struct {
		leg   shardfile.Leg
		cases []string
		want  counts
	}{
		"a later pass in a task that succeeded": {
			leg:   shardfile.Leg{Task: task, Outcome: shardfile.Executed},
			cases: []string{failure, failure, pass},
			want:  counts{Total: 1, Flaky: 1},
		},
		"the pass came first": {
			leg:   shardfile.Leg{Task: task, Outcome: shardfile.Executed},
			cases: []string{pass, failure},
			want:  counts{Total: 2, Failed: 1},
		},
		"the task ignores failures": {
			leg:   shardfile.Leg{Task: task, Outcome: shardfile.Executed, IgnoreFailures: true},
			cases: []string{failure, pass},
			want:  counts{Total: 2, Failed: 1},
		},
		"the task failed": {
			leg:   shardfile.Leg{Task: task, Outcome: shardfile.Failed},
			cases: []string{failure, pass},
			want:  counts{Total: 2, Failed: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r, merged := mergeShards(t, 1, []ranLeg{{Leg: tc.leg, cases: tc.cases}})
			Equal(t, "tests", countsOf(r), tc.want)
			Equal(t, "may be reused", merged.Results.Legs[task].Green, false)
			_, timed := merged.Timings.Tasks[task]
			Equal(t, "its time was kept", timed, tc.want.Failed == 0)
		})
	}
}

func TestAClassWhoseSetUpFailedIsTakenFromItsRetry(t *testing.T) {
	const outer, inner = "m0.MainTest", "m0.MainTest$Inner"
	var (
		setUp      = Fail(outer, "initializationError", "no db")
		tearDown   = Fail(outer, "executionError", "m")
		innerSetUp = Fail(inner, "classMethod", "m")
		a          = Pass(outer, "a")
		aSkipped   = `<testcase classname="m0.MainTest" name="a"><skipped/></testcase>`
		b          = Pass(outer, "b")
		bFails     = Fail(outer, "b", "m")
		c          = Pass(inner, "c")
		other      = Pass("m0.MainTests", "a")
	)
	for name, tc := range map[string]struct {
		launches [][]string
		want     counts
	}{
		"it passes":                   {[][]string{{setUp, other}, {a, b, c}}, counts{Total: 4, Flaky: 1}},
		"it fails again":              {[][]string{{setUp}, {setUp}}, counts{Total: 1, Failed: 1}},
		"it passes in the end":        {[][]string{{setUp}, {setUp}, {a, b}}, counts{Total: 2, Flaky: 1}},
		"then a test fails":           {[][]string{{setUp}, {a, bFails}}, counts{Total: 2, Failed: 1, Flaky: 1}},
		"then a test fails once":      {[][]string{{setUp}, {a, bFails}, {b}}, counts{Total: 2, Flaky: 2}},
		"then an inner class's fails": {[][]string{{setUp}, {a, b, innerSetUp}, {c}}, counts{Total: 3, Flaky: 2}},
		"its tests are skipped":       {[][]string{{setUp}, {aSkipped}}, counts{Total: 1, Failed: 1}},
		"only another class ran":      {[][]string{{setUp}, {other}}, counts{Total: 1, Failed: 1}},
		"the tear-down failed":        {[][]string{{a, bFails, tearDown}, {a, b}}, counts{Total: 2, Flaky: 2}},
	} {
		t.Run(name, func(t *testing.T) {
			leg := shardfile.Leg{Task: ":m0:test", Outcome: shardfile.Failed, OnlyTestsFailed: true}
			r, _ := mergeShards(t, 1, []ranLeg{{Leg: leg, cases: tc.launches[0], retries: tc.launches[1:]}})
			Equal(t, "tests", countsOf(r), tc.want)
			Equal(t, "green", r.Status == result.OK, tc.want.Failed == 0)
		})
	}
}

func TestANativeProcessThatDiedIsExplained(t *testing.T) {
	leg := shardfile.Leg{
		Task:    ":m0:linuxX64Test",
		Outcome: shardfile.Failed,
		Detail:  "Execution failed for task.\nTest running process exited unexpectedly.",
	}
	died := `<testcase classname="m0.MainTest" name="a"><failure message="Unknown" type="Unknown"/></testcase>`
	r, _ := mergeShards(t, 1, []ranLeg{{Leg: leg, cases: []string{died}}})
	Contains(t, r.Modules[0].Failures[0].Cause, "later tests did not run", "exited unexpectedly")
}

func passedLeg(task string) ranLeg {
	return ranLeg{Leg: shardfile.Leg{Task: task, Outcome: shardfile.Executed}, cases: []string{Pass("a.B", "c")}}
}

func TestAManifestCannotNameAFileOutsideItsFolder(t *testing.T) {
	other := passedLeg(":m0:other")
	other.Reports = []string{"../s0/0.xml"}
	r, _ := mergeShards(t, 1, []ranLeg{passedLeg(":m0:test")}, []ranLeg{other})
	Equal(t, "status", r.Status, result.Incomplete)
	Equal(t, "code", r.Errors[0].Code, result.ReportUnreadable)
	Equal(t, "tests", r.Tests.Total, 2)
}

func TestTheRootKeepsItsShareOfAFileThatASubmoduleHasToo(t *testing.T) {
	checkout := NewDir(t, map[string]string{
		"src/App.kt":       Source("demo", 5),
		"sub/src/App.kt":   Source("demo", 6),
		"results/root.xml": Kover(Covered("demo", "App.kt", " ++- +")),
		"results/sub.xml":  Kover(Covered("demo", "App.kt", " +   +")),
	})
	both, sub := []string{":", ":sub"}, []string{":sub"}
	plan := &planfile.Plan{
		Modules: []planfile.Module{
			{Path: ":", MainSources: []string{"src"}},
			{Path: ":sub", Dir: "sub", MainSources: []string{"sub/src"}},
		},
		Shards: []planfile.Shard{{ID: "s"}},
		Coverage: planfile.Coverage{Reports: []planfile.Report{
			{CoverageReport: project.CoverageReport{Task: ":report"}, Modules: both},
			{CoverageReport: project.CoverageReport{Task: ":sub:report"}, Modules: sub, TieBreak: true},
		}},
	}
	plan.Seal()
	manifest := finishedShard(plan, "s")
	manifest.Reports = []shardfile.Report{
		{Task: ":report", File: "root.xml", Modules: both},
		{Task: ":sub:report", File: "sub.xml", Modules: sub},
	}
	Must(t, manifest.Write(checkout.Path("results")))

	r, _ := mergePlan(checkout, plan)
	Equal(t, "the root's lines", r.Coverage.Modules[0].Lines(), result.Ratio{Covered: 1, Missed: 2})
	Equal(t, "the submodule's lines", r.Coverage.Modules[1].Lines(), result.Ratio{Covered: 2})
	Equal(t, "warning", r.Warnings[0].Code, result.CoverageFilesJoined)
}
