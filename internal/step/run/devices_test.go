//go:build linux

package run_test

import (
	"os"
	"slices"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakedevices"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegradle"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestMain(m *testing.M) {
	fakedevices.Main()
	os.Exit(m.Run())
}

const runnerArgument = "-Pandroid.testInstrumentationRunnerArguments."

func deviceLeg(on project.Device) planfile.Leg {
	leg := legOf(project.AndroidDeviceLeg, "connectedTest")
	leg.Device = on
	leg.Package = "demo.app"
	return leg
}

// rigInLab has a phone attached. The stand-ins for the device tools look into /proc.
func rigInLab(t *testing.T, leg planfile.Leg, faults ...string) (*rig, fakedevices.Lab) {
	t.Parallel()
	r, lab := newRig(t, leg), fakedevices.NewLab(t, faults...)
	lab.SetState("phone", "device")
	lab.Write("android/phone/log", "I TestRunner: started: opens(demo.ScreenTest)")
	r.Build.Env = lab.Env
	return r, lab
}

func attachmentKinds(shard ran) (kinds []string) {
	for _, attachment := range shard.Attachments {
		kinds = append(kinds, attachment.Kind)
	}
	return kinds
}

func TestAFailureOnADeviceIsCapturedAndRetriedAlone(t *testing.T) {
	leg := deviceLeg(project.AttachedDevice)
	r, lab := rigInLab(t, leg)
	r.Execution.ClearData = true
	r.thenReports(leg, Fail("demo.ScreenTest", "opens", "no view"), Pass("demo.ScreenTest", "scrolls"))
	r.thenReports(leg, Pass("demo.ScreenTest", "opens"))
	shard := r.run(t)

	Equal(t, "the shard failed", shard.Failed, false)
	Equal(t, "Gradle's device", r.launches[0].Env["ANDROID_SERIAL"], "phone")
	Contains(t, r.commandLine(2), runnerArgument+"class=demo.ScreenTest#opens ")
	Equal(t, "times the app's data was cleared", lab.Calls("adb .* pm clear demo.app"), 1)
	Equal(t, "attachments", attachmentKinds(shard), []string{"screenshot", "device_log", "ui_hierarchy"})
}

func TestASliceAndAFilterGoToTheDevicesTestRunner(t *testing.T) {
	leg := deviceLeg(project.AttachedDevice)
	r, _ := rigInLab(t, leg)
	r.Shard.Slices = map[string]*planfile.Slice{leg.Task: {Index: 1, Count: 3}}
	r.Plan.TestFilter = "*ScreenTest"
	r.thenReports(leg, Pass("demo.ScreenTest", "opens"))
	r.run(t)

	Contains(t, r.commandLine(1),
		runnerArgument+"numShards=3", runnerArgument+"shardIndex=1", runnerArgument+"tests_regex=.*ScreenTest# ")
}

func TestADeviceThatIsNotThereKeepsGradleFromStarting(t *testing.T) {
	r, _ := rigInLab(t, deviceLeg(project.AttachedDevice))
	r.Execution.Serial = "tablet"
	shard := r.run(t)
	Equal(t, "errors", codesOf(shard.Errors), []result.Code{result.InstrumentedSetupFailed})
}

func TestAnEmulatorThatCannotBootIsTheShardsOnlyError(t *testing.T) {
	leg := deviceLeg(project.Emulator("34"))
	r, _ := rigInLab(t, leg, "no-kvm")
	r.hangs = true // Gradle goes on compiling, which is of no use now.
	r.then(func() fakegradle.Answer { return ending(leg.Task, shardfile.Skipped) })
	shard := r.run(t)

	Equal(t, "errors", codesOf(shard.Errors), []result.Code{result.KVMUnavailable})
	Equal(t, "the leg", shard.Legs[0].Outcome, shardfile.NotStarted)
}

// rigOnAMac has one leg that needs an iOS simulator.
func rigOnAMac(t *testing.T) (*rig, fakedevices.Lab) {
	leg := legOf(project.NativeLeg, "iosTest")
	leg.KonanTarget = "ios_simulator_arm64"
	r, lab := rigInLab(t, leg)
	r.Build.Host = project.MacOS
	r.Build.Env["JAVA_HOME"] = lab.Path("jdk")
	lab.Write("jdk/release", `OS_ARCH="aarch64"`)
	return r, lab
}

// simulatorOf is the one that the latest launch names.
func simulatorOf(r *rig) string {
	args := r.launches[len(r.launches)-1].Args
	return args[slices.Index(args, "--device")+1]
}

func thenTheSimulatorDies(r *rig, lab fakedevices.Lab) {
	r.then(func() fakegradle.Answer {
		lab.Write("apple/"+simulatorOf(r)+"/state", "Shutdown")
		return failing(r.Plan.Legs[0].Task, "The simulator is gone.")
	})
}

func TestAFailureInASimulatorIsCapturedBeforeThatIsDeleted(t *testing.T) {
	r, lab := rigOnAMac(t)
	r.thenReports(r.Plan.Legs[0], Fail("SharedTest", "works", "no"))
	shard := r.run(t)

	Equal(t, "attachments", attachmentKinds(shard), []string{"screenshot", "device_log"})
	Equal(t, "boots of the simulator that Gradle got", lab.Calls("xcrun simctl bootstatus "+simulatorOf(r)), 1)
	Equal(t, "simulators deleted", lab.Calls("xcrun simctl delete"), 1)
}

func TestADeviceThatDiesGetsOneRestart(t *testing.T) {
	r, lab := rigOnAMac(t)
	thenTheSimulatorDies(r, lab)
	r.thenReports(r.Plan.Legs[0], Pass("SharedTest", "works"))
	shard := r.run(t)

	Equal(t, "the shard failed", shard.Failed, false)
	Equal(t, "warnings", codesOf(shard.Warnings), []result.Code{result.DeviceRestarted})
	Equal(t, "the leg", shard.Legs[0].Outcome, shardfile.Executed)
}

func TestADeviceThatDiesTwiceLeavesItsLegWithoutAResult(t *testing.T) {
	r, lab := rigOnAMac(t)
	thenTheSimulatorDies(r, lab)
	thenTheSimulatorDies(r, lab)
	shard := r.run(t)

	Equal(t, "errors", codesOf(shard.Errors), []result.Code{result.DeviceDied})
	Equal(t, "the leg", shard.Legs[0].Outcome, shardfile.NotStarted)
}

func TestAnIntelJDKOnAnAppleChipKeepsGradleFromStarting(t *testing.T) {
	r, lab := rigOnAMac(t)
	lab.Write("jdk/release", `OS_ARCH="x86_64"`)
	Equal(t, "errors", codesOf(r.run(t).Errors), []result.Code{result.JDKMismatch})
}
