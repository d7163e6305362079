package plan_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
)

// twoSlowLegs take ten minutes each, one after the other, unless they come from a cache.
func twoSlowLegs(t *testing.T, hitRate float64) plan.Request {
	request := buildOf(t, jvmLeg(":a:x"), jvmLeg(":a:y"))
	request.Model.Parallel = "false"
	slow := history.TaskTiming{Seconds: result.Ptr(600.0), HitRate: hitRate}
	instant := history.TaskTiming{Seconds: result.Ptr(0.0)}
	giveTimings(t, request, map[string]history.TaskTiming{
		":a:x": slow, ":a:y": slow, ":a:xClasses": instant, ":a:yClasses": instant,
	})
	return request
}

func TestTheEstimateCountsThePlanAndMergeJobs(t *testing.T) {
	made := mustPlan(t, twoSlowLegs(t, 0))
	Equal(t, "shards", len(made.Shards), 2)
	Equal(t, "milliseconds", made.Estimate.FinishMS, 720_000)
	Equal(t, "billed minutes", made.Estimate.BilledMinutes, 24)
	Equal(t, "note", made.Note, "")
}

func TestAWarmCacheIsPlannedOnExpectedCost(t *testing.T) {
	made := mustPlan(t, twoSlowLegs(t, 0.999))
	Equal(t, "shards", len(made.Shards), 1)
	Contains(t, made.Note, "One job on ubuntu-latest would do as well")
}

func TestWhatAChangeReachesIsNotExpectedFromACache(t *testing.T) {
	request := twoSlowLegs(t, 0.999)
	request.Change = &narrow.Change{Files: []string{"a/x/test/CodeTest.kt", "a/y/test/CodeTest.kt"}}
	Equal(t, "shards", len(mustPlan(t, request).Shards), 2)
}

func TestALegThatTheBuildsOwnCoverageGateFollowsIsNotSliced(t *testing.T) {
	for finalizer, want := range map[string]int{
		"org.gradle.api.tasks.Copy":                                  2,
		"org.gradle.testing.jacoco.tasks.JacocoCoverageVerification": 1,
		"kotlinx.kover.gradle.plugin.tasks.reports.KoverVerifyTask":  1,
	} {
		request := buildOf(t, jvmLeg(":a:x"))
		request.Model.Graph = project.Graph{
			":a:x":      {Finalizers: []string{":a:report"}},
			":a:report": {Finalizers: []string{":a:last"}},
			":a:last":   {Type: finalizer},
		}
		giveTimings(t, request, map[string]history.TaskTiming{
			":a:x": {Seconds: result.Ptr(1200.0), Classes: map[string]float64{"A": 600, "B": 600}},
		})
		Equal(t, "shards with "+finalizer, len(mustPlan(t, request).Shards), want)
	}
}

func deviceLeg() project.Leg {
	leg := variantLeg("free", "debug")
	leg.Kind = project.AndroidDeviceLeg
	return leg
}

func TestEachAPILevelHasShardsOfItsOwn(t *testing.T) {
	request := buildOf(t, deviceLeg())
	request.APILevels = []project.APILevel{"30", "37.0"}
	devices := map[string]project.Device{}
	for _, shard := range mustPlan(t, request).Shards {
		devices[shard.ID] = shard.Device
	}
	Equal(t, "devices", devices, map[string]project.Device{"android-30-1": "api-30", "android-37.0-1": "api-37.0"})
}

func TestALongDeviceLegIsSlicedByItsRunner(t *testing.T) {
	leg := deviceLeg()
	request := buildOf(t, leg)
	request.Types = []string{project.DeviceTestType}
	request.Shards = 2
	giveTimings(t, request, map[string]history.TaskTiming{leg.Task: {Seconds: result.Ptr(1800.0)}})
	var got []*planfile.Slice
	for _, shard := range mustPlan(t, request).Shards {
		got = append(got, shard.Slices[leg.Task])
	}
	Equal(t, "slices", got, []*planfile.Slice{{Index: 0, Count: 2}, {Index: 1, Count: 2}})
}
