package project

import "slices"

// LegKind is the sort of task that a leg is, as the init script names it.
type LegKind string

// The kinds of leg. A new one needs a constant, a row in legKinds, and a name in the init script.
const (
	JVMLeg            LegKind = "jvm"
	AndroidUnitLeg    LegKind = "android_unit"
	AndroidDeviceLeg  LegKind = "android_device"
	AndroidManagedLeg LegKind = "android_managed"
	JSLeg             LegKind = "js"
	WasmLeg           LegKind = "wasm"
	NativeLeg         LegKind = "native"
	// ExtraLeg is any task that the user names with --extra-task.
	ExtraLeg     LegKind = "extra"
	BenchmarkLeg LegKind = "benchmark"
	// OtherLeg is a test task of a type that the init script does not know.
	OtherLeg LegKind = "other"
)

// Slicing is how the tests of one leg can be spread over several shards.
type Slicing int

// The ways to slice a leg.
const (
	NoSlicing Slicing = iota
	// ByClass gives each shard a list of classes.
	ByClass
	// ByRunner leaves it to Android's test runner, which deals the tests out by a hash.
	ByRunner
)

// deviceNeed is the Android device that a leg runs on.
type deviceNeed int

const (
	noDevice deviceNeed = iota
	// connectedDevice is one that adb lists: our emulator, or the user's device.
	connectedDevice
	// managedDevice is one that Gradle starts and stops.
	managedDevice
)

// legTraits is all that differs between the kinds of leg.
type legTraits struct {
	kind LegKind
	// testType is the --test-type that selects it. Without one, the kind's name stands in.
	testType string
	platform Platform
	// byTarget is set when its Kotlin/Native target decides its host, platform and test type.
	// The other kinds have no such target, and run on every host.
	byTarget bool
	onJVM    bool
	// coverage is set when coverage reports count what it executes.
	coverage bool
	device   deviceNeed
	slicing  Slicing
	// plainTask is set for a task that takes no test filter, and need write no JUnit XML.
	plainTask bool
}

var legKinds = []legTraits{
	{kind: JVMLeg, testType: "jvm", platform: JVM, onJVM: true, coverage: true, slicing: ByClass},
	{kind: AndroidUnitLeg, testType: "androidUnit", platform: Android, onJVM: true, coverage: true, slicing: ByClass},
	{kind: AndroidDeviceLeg, testType: DeviceTestType, platform: Android, device: connectedDevice, slicing: ByRunner},
	{kind: AndroidManagedLeg, testType: DeviceTestType, platform: Android, device: managedDevice},
	{kind: JSLeg, testType: "js", platform: "js"},
	{kind: WasmLeg, testType: "wasm", platform: "wasm"},
	{kind: NativeLeg, byTarget: true},
	{kind: ExtraLeg, plainTask: true},
	{kind: BenchmarkLeg, plainTask: true},
	{kind: OtherLeg},
}

// DeviceTestType is the --test-type of the legs that need an Android device.
const DeviceTestType = "androidInstrumented"

var nativeTestTypes = []string{"linux", "windows", "macos", "ios", "tvos", "watchos"}

// traits treats a kind that it does not know like OtherLeg.
func (k LegKind) traits() *legTraits {
	for i := range legKinds {
		if legKinds[i].kind == k {
			return &legKinds[i]
		}
	}
	return OtherLeg.traits()
}

// TestTypes lists the values of --test-type that select some kind of leg.
func TestTypes() []string {
	var types []string
	for _, traits := range legKinds {
		switch {
		case traits.byTarget:
			types = append(types, nativeTestTypes...)
		case traits.testType != "" && !slices.Contains(types, traits.testType):
			types = append(types, traits.testType)
		}
	}
	return types
}
