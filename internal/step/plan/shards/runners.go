package shards

import (
	"cmp"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

// What a job costs around its tasks, in seconds. History replaces Gradle's start-up with a measured one.
const (
	jobSetupSeconds      = 30
	gradleStartupSeconds = 30
	planJobSeconds       = jobSetupSeconds
	mergeJobSeconds      = jobSetupSeconds
	// What installing and booting an emulator adds to the compilation beside which it happens.
	emulatorSeconds = 60
)

// The standard runners of a private repository have two cores, and an account may run five macOS jobs at once.
const (
	defaultWorkers   = 2
	macOSConcurrency = 5
	macOSPool        = "macos"
)

// hosted returns GitHub's standard runner for a host, with its list price.
func hosted(host project.Host) matrix.Runner {
	switch host {
	case project.MacOS:
		return matrix.Runner{Label: "macos-latest", Pool: macOSPool, PricePerMinute: 0.062}
	case project.MacOSX64:
		return matrix.Runner{Label: "macos-15-intel", Pool: macOSPool, PricePerMinute: 0.062}
	case project.Windows:
		return matrix.Runner{Label: "windows-latest", PricePerMinute: 0.010}
	default:
		return matrix.Runner{Label: "ubuntu-latest", PricePerMinute: 0.006}
	}
}

// Label is the runner label for a host.
func (s Sharding) Label(host project.Host) string { return cmp.Or(s.Runners[host], hosted(host).Label) }

// HostFor sends a leg that can run anywhere to Linux, the cheapest.
func (s Sharding) HostFor(model *project.Model, leg project.Leg) project.Host {
	if s.Local {
		return model.Host
	}
	return cmp.Or(leg.Host(), project.Linux)
}

// runnerFor returns the runner of a leg, and the name of the group of shards that use it.
// Each Android device has shards of its own.
func runnerFor(in Input, leg planfile.Leg) (group string, runner matrix.Runner) {
	host := in.HostFor(in.Model, leg.Leg)
	measured := in.Timings.Hosts[string(host)]
	runner = hosted(host)
	runner.Label = in.Label(host)
	runner.StartupSeconds = jobSetupSeconds + max(0, cmp.Or(measured.StartupSeconds, gradleStartupSeconds))
	runner.Parallelism = float64(max(1, cmp.Or(measured.Workers, defaultWorkers)))
	if in.Model.Serial() {
		runner.Parallelism = 1
	}
	if leg.OnConnectedDevice() {
		runner.Parallelism = 1 // The legs take turns on the one device.
		runner.StartupSeconds += emulatorSeconds
	}
	if leg.Device != project.NoDevice {
		return leg.Device.ShardGroup(), runner
	}
	return string(host), runner
}
