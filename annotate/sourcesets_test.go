package annotate_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func sourcesOf(texts map[string]string) *annotate.Sources {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return annotate.NewSources(files, slices.Collect(maps.Keys(files)))
}

const routeTest = "package maps\nclass RouteTest {\n  fun turns() {\n    fail()\n  }\n}\n"

func TestAFailureIsPlacedInTheSourceSetOfItsTask(t *testing.T) {
	for _, tc := range []struct{ task, want, others string }{
		{"testAndroidHostTest", "androidHostTest", "androidDeviceTest jvmTest"},
		{"connectedAndroidDeviceTest@api-34", "androidDeviceTest", "androidHostTest"},
		{"connected-androidMain", "androidDeviceTest", "androidHostTest"},
		{"testDebugUnitTest", "androidUnitTest", "androidInstrumentedTest desktopTest jvmTest"},
		{"connectedDebugAndroidTest", "androidInstrumentedTest", "androidUnitTest"},
		{"testDebugUnitTest", "test", "androidTest testRelease main"},
		{"pixel8DebugAndroidTest", "androidTest", "test testDebug"},
		{"managedDevice-debug-pixel8", "androidTest", "test"},
		{"testProDebugUnitTest", "testPro", "testLite testProPlus androidTestPro"},
		{"testProPlusDebugUnitTest", "testProPlus", "testPro"},
		{"testProEuReleaseUnitTest", "testEu", "testAsia testDebug"},
		{"connected-debug-flavors-pro", "androidTestPro", "androidTestLite testPro"},
		{"integrationTest", "integrationTest", "test functionalTest"},
		{"test", "test", "integrationTest testFixtures"},
		{"iosSimulatorArm64Test", "appleTest", "iosArm64Test linuxTest jvmTest"},
		{"macosArm64Test", "nativeTest", "mingwTest jvmTest"},
		{"wasmJsBrowserTest", "webTest", "jsTest wasmWasiTest"},
		{"jvmTest", "nonAndroidTest", "androidUnitTest jsTest"},
	} {
		t.Run(tc.task+" in "+tc.want, func(t *testing.T) {
			texts := map[string]string{}
			for _, set := range append(strings.Fields(tc.others), tc.want) {
				texts["nav/src/"+set+"/kotlin/RouteTest.kt"] = routeTest
			}
			want := "nav/src/" + tc.want + "/kotlin/RouteTest.kt"
			failure := annotate.Failure{Class: "maps.RouteTest", Name: "turns", Module: "nav", Task: tc.task}
			testkit.Equal(t, "file without a frame", sourcesOf(texts).Locate(failure).File, want)
			failure.Trace = "at maps.RouteTest.turns(RouteTest.kt:4)"
			testkit.Equal(t, "file of the frame", sourcesOf(texts).Locate(failure).File, want)
		})
	}
}

func TestADeviceFarmsFailureIsKnownByItsTrace(t *testing.T) {
	const onDevice = "nav/src/androidTest/kotlin/RouteTest.kt"
	sources := sourcesOf(map[string]string{onDevice: routeTest, "nav/src/test/kotlin/RouteTest.kt": routeTest})
	trace := "at maps.RouteTest.turns(RouteTest.kt:4)\n" +
		"at android.app.Instrumentation$InstrumentationThread.run(Instrumentation.java:9)"
	got := sources.Locate(annotate.Failure{Class: "maps.RouteTest", Name: "turns", Task: "farm", Trace: trace})
	testkit.Equal(t, "file", got.File, onDevice)
}

func TestTheRightSourceSetWinsOverAFileNamedLikeTheClass(t *testing.T) {
	const onHost = "nav/src/test/kotlin/Specs.kt"
	sources := sourcesOf(map[string]string{onHost: routeTest, "nav/src/androidTest/kotlin/RouteTest.kt": routeTest})
	got := sources.Locate(annotate.Failure{Class: "maps.RouteTest", Name: "turns", Module: "nav", Task: "test"})
	testkit.Equal(t, "file", got.File, onHost)
}

func TestAFrameIsPlacedInTheFileThatDeclaresItsClass(t *testing.T) {
	const common, jvm = "nav/src/commonMain/kotlin/Gps.kt", "nav/src/jvmMain/kotlin/Gps.kt"
	sources := sourcesOf(map[string]string{
		common: "@file:JvmName(\"Shared\")\npackage maps\n" +
			"expect class Chip\ndata class Fix(val x: Int)\nfun near() = 1\n",
		jvm: "package maps\nactual class Chip\ninternal fun far() = 2\n",
	})
	files := map[string]string{"Fix": common, "Fix$1": common, "Shared": common, "Chip": jvm, "GpsKt": jvm}
	for class, want := range files {
		failure := annotate.Failure{Module: "nav", Task: "jvmTest", Trace: "at maps." + class + ".run(Gps.kt:3)"}
		testkit.Equal(t, "file of "+class, sources.Locate(failure).File, want)
	}
}

func TestOnlyWhatCompilesToTheJVMIsAClass(t *testing.T) {
	for text, want := range map[string]bool{
		"class Chip":                         true,
		"fun near() = 1":                     true,
		"val range = 1":                      true,
		"expect class Chip { val id: Int }":  false,
		"expect fun near(): Int":             false,
		"expect val range: Int":              false,
		"typealias Metres = Int":             false,
		"/*\nclass Chip\n*/ typealias A = B": false,
	} {
		t.Run(text, func(t *testing.T) {
			sources := sourcesOf(map[string]string{"Gps.kt": "package maps\n" + text})
			testkit.Equal(t, "HasClasses", sources.HasClasses("Gps.kt"), want)
		})
	}
}
