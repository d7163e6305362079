package project

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Leg is one test task.
type Leg struct {
	Task        string  `json:"task"`
	Kind        LegKind `json:"kind"`
	Target      string  `json:"target,omitempty"`
	KonanTarget string  `json:"konan_target,omitempty"`
	Variant     string  `json:"variant,omitempty"`
	// Flavors and BuildType make up an Android variant. TestedByDefault is set for the module's testBuildType.
	Flavors         []string `json:"flavors,omitempty"`
	BuildType       string   `json:"build_type,omitempty"`
	TestedByDefault bool     `json:"tested_by_default,omitempty"`
	// Package is the id of the app under test on a device.
	Package  string `json:"package,omitempty"`
	Browser  bool   `json:"browser,omitempty"`
	FailFast bool   `json:"fail_fast,omitempty"`
	// TestNG is set for a framework in which a test can depend on another class's, and a file can choose the classes.
	TestNG bool `json:"testng,omitempty"`
	// TempDir is on the command line of a JVM leg's workers.
	TempDir        string `json:"temp_dir,omitempty"`
	Enabled        bool   `json:"enabled"`
	IgnoreFailures bool   `json:"ignore_failures,omitempty"`
	// Reports is the folder of its JUnit XML.
	Reports string `json:"reports"`
	// Scores is the folder of a benchmark's results, and Config the name of its kotlinx-benchmark configuration.
	Scores string `json:"scores,omitempty"`
	Config string `json:"config,omitempty"`
	// CoverageData lists the files in which a coverage agent records what the leg executed.
	CoverageData []string `json:"coverage_data,omitempty"`
	// Compilations names the compilations that hold its tests, and is empty when they are not known.
	Compilations []string `json:"compilations,omitempty"`
}

// Host is a kind of machine. Its values are also the kinds of runner.
type Host string

// The hosts that Kotlin/Native can run tests on. AnyHost is what the other legs need.
const (
	AnyHost  Host = ""
	Linux    Host = "linux"
	MacOS    Host = "macos"
	MacOSX64 Host = "macos-x64"
	Windows  Host = "windows"
)

// HostOf names a machine from Go's words for it. One that can run no Native test gets a name of its own.
func HostOf(goos, goarch string) Host {
	switch goos + "/" + goarch {
	case "linux/amd64":
		return Linux
	case "darwin/arm64":
		return MacOS
	case "darwin/amd64":
		return MacOSX64
	case "windows/amd64":
		return Windows
	}
	return Host(goos + "-" + goarch)
}

// Name is the name of the leg's task, without its module.
func (l Leg) Name() string {
	_, name := SplitTask(l.Task)
	return name
}

// Family is the OS of a Native leg's target: ios, tvos, watchos, macos, linux or mingw.
func (l Leg) Family() string {
	family, _, _ := strings.Cut(l.KonanTarget, "_")
	return family
}

// Host is the machine that the leg needs. Anywhere else Gradle skips it and still succeeds.
func (l Leg) Host() Host {
	switch l.Family() {
	case "":
		return AnyHost
	case "linux":
		return Linux
	case "mingw":
		return Windows
	}
	if strings.HasSuffix(l.KonanTarget, "_x64") {
		return MacOSX64
	}
	return MacOS
}

// RunsOn reports whether a machine can run the leg.
func (l Leg) RunsOn(host Host) bool { return l.Host() == AnyHost || l.Host() == host }

// OnJVM reports whether the leg's tests run in a JVM on the host.
func (l Leg) OnJVM() bool { return l.Kind.traits().onJVM }

// ProducesCoverage reports whether coverage reports count what the leg executes.
func (l Leg) ProducesCoverage() bool { return l.Kind.traits().coverage }

// Slicing is how the leg's tests can be spread over several shards.
func (l Leg) Slicing() Slicing { return l.Kind.traits().slicing }

// Platform is what the leg's tests are compiled for.
func (l Leg) Platform() Platform {
	if l.Kind.traits().byTarget {
		return Platform(l.KonanTarget)
	}
	return l.Kind.traits().platform
}

// IsTestTask is false for the tasks that take no test filter, and need write no JUnit XML.
func (l Leg) IsTestTask() bool { return !l.Kind.traits().plainTask }

// IsExtra reports whether the task is a leg only because the user has named it.
func (l Leg) IsExtra() bool { return l.Kind == ExtraLeg }

// IsBenchmark reports whether the task is one of kotlinx-benchmark's. Android's benchmarks are device tests.
func (l Leg) IsBenchmark() bool { return l.Kind == BenchmarkLeg }

// OnAndroidDevice reports whether the leg runs on a connected device, or on a managed one.
func (l Leg) OnAndroidDevice() bool { return l.Kind.traits().device != noDevice }

// OnConnectedDevice reports whether the leg runs on an Android device that is provided for it.
func (l Leg) OnConnectedDevice() bool { return l.Kind.traits().device == connectedDevice }

// OnManagedDevice reports whether the leg runs on an Android device that Gradle starts.
func (l Leg) OnManagedDevice() bool { return l.Kind.traits().device == managedDevice }

// OnSimulator reports whether the leg runs in an Apple simulator.
func (l Leg) OnSimulator() bool {
	return slices.Contains([]string{"ios", "tvos", "watchos"}, l.Family())
}

// Type is the --test-type that selects the leg.
func (l Leg) Type() string {
	if l.Family() == "mingw" {
		return "windows"
	}
	return cmp.Or(l.Family(), l.Kind.traits().testType, string(l.Kind))
}

// MatchTask reports whether any glob names a task: by its path, with or without the first colon, or by its name alone.
func MatchTask(task string, globs ...string) bool {
	_, name := SplitTask(task)
	return slices.ContainsFunc(globs, func(glob string) bool {
		return MatchName(glob, task) || !strings.Contains(glob, ":") && MatchName(glob, name)
	})
}

// MatchName matches a Gradle path against a glob in which * also crosses colons.
// Letter case and the first colon do not count.
func MatchName(glob, path string) bool {
	plain := func(text string) string { return strings.ToLower(strings.TrimPrefix(text, ":")) }
	return doublestar.MatchUnvalidated(plain(glob), plain(path)) ||
		doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(path))
}
