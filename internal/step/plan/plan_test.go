package plan

import (
	"context"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// request plans one module with these legs, each of which has sources.
func request(t *testing.T, host project.Host, legs ...project.Leg) Request {
	dir := NewDir(t, map[string]string{"a/test/ATest.kt": "class ATest"})
	w, err := workspace.Open(context.Background(), dir.Root, nil)
	Must(t, err)
	model := &project.Model{Host: host, Graph: project.Graph{}}
	for i := range legs {
		legs[i].Compilations, model.Graph[legs[i].Task] = []string{"test"}, project.Task{}
	}
	model.Modules = []project.Module{
		{
			Path:         ":a",
			Dir:          "a",
			BuildDir:     "a/build",
			Legs:         legs,
			Compilations: []project.Compilation{{Name: "test", Sources: []string{"a/test"}}},
		},
	}
	return Request{
		Workspace:    w,
		Model:        model,
		DefaultTypes: []string{"all"},
		CoverageTool: "auto",
		Variant:      "auto",
		History:      &history.Store{},
		Surroundings: &gradle.Build{Workspace: w},
	}
}

func fates(t *testing.T, r Request) map[string]string {
	plan, err := Make(r)
	Must(t, err)
	fates := map[string]string{}
	for _, skip := range plan.Skipped {
		fates[skip.Task] = string(skip.Code)
	}
	for _, shard := range plan.Shards {
		for _, task := range shard.Tasks {
			fates[task] = string(shard.Host)
		}
	}
	return fates
}

func TestEveryLegRunsOrHasAReason(t *testing.T) {
	legs := []project.Leg{
		{Task: ":a:iosArm", Kind: "native", KonanTarget: "ios_simulator_arm64"},
		{Task: ":a:iosIntel", Kind: "native", KonanTarget: "ios_x64", Enabled: true},
		{Task: ":a:linux", Kind: "native", KonanTarget: "linux_x64"},
		{
			Task:            ":a:freeDebug",
			Kind:            "android_unit",
			Target:          "android",
			Variant:         "freeDebug",
			BuildType:       "debug",
			TestedByDefault: true,
			Flavors:         []string{"free"},
			Enabled:         true,
		},
		{
			Task:      ":a:demoRelease",
			Kind:      "android_unit",
			Target:    "android",
			Variant:   "demoRelease",
			BuildType: "release",
			Flavors:   []string{"demo"},
			Enabled:   true,
		},
		{
			Task:            ":a:paidDebug",
			Kind:            "android_unit",
			Target:          "android",
			Variant:         "paidDebug",
			BuildType:       "debug",
			TestedByDefault: true,
			Flavors:         []string{"paid"},
			Enabled:         true,
		},
	}
	Equal(t, "planned on Linux", fates(t, request(t, project.Linux, legs...)), map[string]string{
		":a:iosArm": "macos", ":a:iosIntel": "other_architecture", ":a:linux": "linux", // it only compiles
		":a:freeDebug": "linux", ":a:demoRelease": "other_variant", ":a:paidDebug": "other_variant",
	})
	local := request(t, project.MacOSX64, legs...)
	local.Local = true
	Equal(t, "on an Intel Mac", fates(t, local), map[string]string{
		":a:iosArm": "other_host", ":a:iosIntel": "macos-x64", ":a:linux": "other_host",
		":a:freeDebug": "macos-x64", ":a:demoRelease": "other_variant", ":a:paidDebug": "other_variant",
	})
}

func TestAWarmCacheIsPlannedOnExpectedCost(t *testing.T) {
	planWith := func(hitRate float64, change *Change) *planfile.Plan {
		r := request(
			t,
			project.Linux,
			project.Leg{Task: ":a:x", Kind: "jvm", Enabled: true},
			project.Leg{Task: ":a:y", Kind: "jvm", Enabled: true},
		)
		r.History.Dir, r.Change, r.Model.Parallel = t.TempDir(), change, "false"
		slow := history.TaskTiming{Seconds: result.Ptr(600.0), HitRate: hitRate}
		r.History.SaveTimings(history.Timings{Tasks: map[string]history.TaskTiming{":a:x": slow, ":a:y": slow}})
		plan, err := Make(r)
		Must(t, err)
		return plan
	}
	cold, warm, changed := planWith(
		0,
		nil,
	), planWith(
		0.999,
		nil,
	), planWith(
		0.999,
		&Change{Files: []string{"a/test/ATest.kt"}},
	)
	Equal(t, "shards", []int{len(cold.Shards), len(warm.Shards), len(changed.Shards)}, []int{2, 1, 2})
	Equal(
		t,
		"the cold estimate, with the plan and merge jobs",
		[]any{cold.Estimate.FinishMS, cold.Estimate.BilledMinutes, cold.Note},
		[]any{int64(720_000), 24, ""},
	)
	Contains(t, warm.Note, "One job on ubuntu-latest would do as well")
}

func TestALegThatTheBuildsOwnCoverageGateFollowsIsNotSliced(t *testing.T) {
	for finalizer, shards := range map[string]int{
		"org.gradle.api.tasks.Copy": 2, "org.gradle.testing.jacoco.tasks.JacocoCoverageVerification": 1, "kotlinx.kover.gradle.plugin.tasks.reports.KoverVerifyTask": 1,
	} {
		r := request(t, project.Linux, project.Leg{Task: ":a:x", Kind: "jvm", Enabled: true})
		r.Model.Graph = project.Graph{
			":a:x":      {Finalizers: []string{":a:report"}},
			":a:report": {Finalizers: []string{":a:last"}},
			":a:last":   {Type: finalizer},
		}
		r.History.Dir = t.TempDir()
		r.History.SaveTimings(
			history.Timings{
				Tasks: map[string]history.TaskTiming{
					":a:x": {Seconds: result.Ptr(1200.0), Classes: map[string]float64{"A": 600, "B": 600}},
				},
			},
		)
		plan, err := Make(r)
		Must(t, err)
		Equal(t, finalizer, len(plan.Shards), shards)
	}
}

func TestATaskThatRecordsSnapshotsRunsOnlyByName(t *testing.T) {
	var legs []project.Leg
	for _, name := range []string{"updateGoldens", "recordJvmSnapshots", "updateServiceTest", "recorderSnapshotTest"} {
		legs = append(legs, project.Leg{Task: ":a:" + name, Kind: "jvm", Enabled: true})
	}
	r := request(t, project.Linux, legs...)
	r.ExtraTasks = []string{"recordJvmSnapshots"}
	Equal(
		t,
		"fates",
		fates(t, r),
		map[string]string{
			":a:updateGoldens":        "records_snapshots",
			":a:recordJvmSnapshots":   "linux",
			":a:updateServiceTest":    "linux",
			":a:recorderSnapshotTest": "linux",
		},
	)
}
