package suite

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// Android is which variants are tested, and on what devices.
type Android struct {
	// Variant is auto, all, a build type or a whole variant.
	Variant, Flavor string
	APILevels       []project.APILevel
	// DeviceTasks chooses device tasks by glob, in place of the connected ones.
	DeviceTasks []string
}

// The emulator of a sharded run that asks for device tests and names no level.
const defaultAPILevel project.APILevel = "34"

// WantsDevices reports whether Android device legs were asked for.
func (in Input) WantsDevices() bool {
	namesDevices := in.Attached || len(in.APILevels) > 0 || len(in.DeviceTasks) > 0
	forBenchmarks := in.Benchmarks != nil && slices.Contains(in.Benchmarks.Platforms, "android")
	return namesDevices || forBenchmarks || slices.Contains(in.Types, project.DeviceTestType)
}

// takesDeviceTask takes a managed device's task only by name.
func (a Android) takesDeviceTask(leg project.Leg) bool {
	if len(a.DeviceTasks) == 0 {
		return !leg.OnManagedDevice()
	}
	return project.MatchTask(leg.Task, a.DeviceTasks...)
}

// devicesFor returns what a leg runs on, once for each time that it runs.
func (in Input) devicesFor(leg project.Leg) []project.Device {
	switch {
	case leg.OnManagedDevice():
		return []project.Device{project.ManagedDevice}
	case !leg.OnConnectedDevice():
		return []project.Device{project.NoDevice}
	case len(in.APILevels) == 0 && (in.Local || in.Attached):
		return []project.Device{project.AttachedDevice}
	case len(in.APILevels) == 0:
		return []project.Device{project.Emulator(defaultAPILevel)}
	}
	var devices []project.Device
	for _, level := range in.APILevels {
		devices = append(devices, project.Emulator(level))
	}
	return devices
}
