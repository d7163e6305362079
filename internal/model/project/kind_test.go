package project_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

func TestALegsKindAndTargetDecideItsTypeHostAndPlatform(t *testing.T) {
	for _, c := range []struct {
		kind     project.LegKind
		target   string
		testType string
		host     project.Host
		platform project.Platform
	}{
		{project.JVMLeg, "", "jvm", project.AnyHost, project.JVM},
		{project.AndroidUnitLeg, "", "androidUnit", project.AnyHost, project.Android},
		{project.AndroidManagedLeg, "", "androidInstrumented", project.AnyHost, project.Android},
		{project.WasmLeg, "", "wasm", project.AnyHost, "wasm"},
		{project.NativeLeg, "mingw_x64", "windows", project.Windows, "mingw_x64"},
		{project.NativeLeg, "ios_x64", "ios", project.MacOSX64, "ios_x64"},
		{project.NativeLeg, "", "native", project.AnyHost, project.AnyPlatform},
		{"unheard_of", "", "unheard_of", project.AnyHost, project.AnyPlatform},
	} {
		t.Run(string(c.kind)+" "+c.target, func(t *testing.T) {
			leg := project.Leg{Kind: c.kind, KonanTarget: c.target}
			Equal(t, "test type", leg.Type(), c.testType)
			Equal(t, "host", leg.Host(), c.host)
			Equal(t, "platform", leg.Platform(), c.platform)
		})
	}
}

func TestAShardsIDGivesItsEmulatorsLevel(t *testing.T) {
	for _, device := range []project.Device{
		project.Emulator("34"), project.Emulator("37.0"), project.AttachedDevice, project.ManagedDevice,
	} {
		id := device.ShardGroup() + "-2"
		Equal(t, id, project.APILevelOfShard(id), device.APILevel())
	}
	Equal(t, "a level with a dot", project.APILevelOfShard("android-37.0-1"), "37.0")
	Equal(t, "a shard without a device", project.APILevelOfShard("macos-x64-1"), "")
}
