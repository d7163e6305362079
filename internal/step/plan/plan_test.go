package plan_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// fates maps each task to the host that runs it, or to the code for which it is skipped.
func fates(made *planfile.Plan) map[string]string {
	fates := map[string]string{}
	for _, skip := range made.Skipped {
		fates[skip.Task] = string(skip.Code)
	}
	for _, shard := range made.Shards {
		for _, task := range shard.Tasks {
			fates[task] = string(shard.Host)
		}
	}
	return fates
}

func TestEveryLegRunsOrHasAReason(t *testing.T) {
	// The build switches two tasks off, which means something only on their own hosts.
	arm, linux := nativeLeg(":a:iosArm", "ios_simulator_arm64"), nativeLeg(":a:linux", "linux_x64")
	arm.Enabled = false
	linux.Enabled = false
	legs := []project.Leg{
		arm, linux, nativeLeg(":a:iosIntel", "ios_x64"),
		variantLeg("free", "debug"), variantLeg("demo", "release"), variantLeg("paid", "debug"),
	}
	t.Run("planned on Linux", func(t *testing.T) {
		Equal(t, "fates", fates(mustPlan(t, buildOf(t, legs...))), map[string]string{
			":a:iosArm":         "macos",
			":a:iosIntel":       "other_architecture",
			":a:linux":          "linux", // It only compiles.
			":app:free-debug":   "linux",
			":app:demo-release": "other_variant",
			":app:paid-debug":   "other_variant",
		})
	})
	t.Run("run on an Intel Mac", func(t *testing.T) {
		request := buildOf(t, legs...)
		request.Model.Host = project.MacOSX64
		request.Local = true
		Equal(t, "fates", fates(mustPlan(t, request)), map[string]string{
			":a:iosArm":         "other_host",
			":a:iosIntel":       "macos-x64",
			":a:linux":          "other_host",
			":app:free-debug":   "macos-x64",
			":app:demo-release": "other_variant",
			":app:paid-debug":   "other_variant",
		})
	})
}

func TestATaskThatRecordsSnapshotsRunsOnlyByName(t *testing.T) {
	request := buildOf(t, jvmLeg(":a:updateGoldens"), jvmLeg(":a:recordJvmSnapshots"),
		jvmLeg(":a:updateServiceTest"), jvmLeg(":a:recorderSnapshotTest"))
	request.ExtraTasks = []string{"recordJvmSnapshots"}
	Equal(t, "fates", fates(mustPlan(t, request)), map[string]string{
		":a:updateGoldens":        "records_snapshots",
		":a:recordJvmSnapshots":   "linux",
		":a:updateServiceTest":    "linux",
		":a:recorderSnapshotTest": "linux",
	})
}
