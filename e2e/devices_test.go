//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakedevices"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

const (
	screenTest = "app/src/androidTest/java/demo/ScreenTest.java"
	sharedTest = "shared/src/iosTest/java/demo/SharedTest.java"
	connected  = ":app:connectedFreeArmStagingAndroidTest"
)

// lab has the stand-ins in a program of their own, which Gradle and act can start too.
type lab struct {
	fakedevices.Lab
	env []string
}

func newLab(t *testing.T) lab {
	Contains(t, t.Name(), "Device") // the Makefile keeps these tests, which share ports and claims, in one lane
	l := lab{Lab: fakedevices.NewLabOf(t, binary(t, "fakedevices"))}
	l.env = l.Env.With(proc.Env{"PATH": l.Env["PATH"] + ":" + os.Getenv("PATH")}).List()
	t.Cleanup(func() { proc.End(l.processes()) })
	return l
}

func (l lab) processes() []proc.Process {
	return proc.Find(func(p proc.Process) bool {
		exe, _ := p.Exe()
		return strings.HasSuffix(exe, "/fakedevices") && p.Carries("FAKE_DEVICES="+l.Root)
	})
}

// wantNothingLeft fails the test if a process, a device or a claim of ours is still there.
func (l lab) wantNothingLeft(t *testing.T, b build) {
	t.Helper()
	claims := build{clitest.Call{Dir: Dir{T: t, Root: os.Getenv("KMP_RIG")}}}.glob("devices/*.json")
	simulators := build{clitest.Call{Dir: l.Dir}}.glob("apple/*")
	Equal(
		t,
		"processes, claims, emulators and simulators left",
		[]int{len(l.processes()), len(claims), len(b.glob("**/*.avd")), len(simulators)},
		[]int{0, 0, 0, 0},
	)
}

func deviceBuild(t *testing.T) (build, lab) {
	b, l := newBuild(t, "e2e/testdata/devices", "", gradle9), newLab(t)
	b.Call = b.With(l.env...)
	return b, l
}

func TestDevices(t *testing.T) {
	whole, l := deviceBuild(t)
	// Each case starts from the committed build, with its own faults, and must leave nothing behind.
	each := func(name, faults string, test func(*testing.T, build)) {
		t.Run(name, func(t *testing.T) {
			b := build{whole.With("KMP_TEST_TEST_TYPE=androidInstrumented")}
			b.T = t
			l.Write("faults", faults)
			l.Write("calls", "")
			defer b.Git("checkout", "-q", ".")
			test(t, b)
			l.wantNothingLeft(t, b)
		})
	}
	emulator := func(b build, flags ...string) clitest.Envelope {
		return b.JSON(append([]string{"parallel", "--api-levels", "34"}, flags...)...)
	}

	each("variants", "", func(t *testing.T, b build) {
		plan := func(flags ...string) clitest.Envelope {
			return b.JSON(append([]string{"plan", "--test-type", "androidUnit"}, flags...)...)
		}
		Equal(t, "by default", plan().OK().Planned(), []string{":app:testFreeArmStagingUnitTest"})
		Equal(t, "device legs left out", len(plan().SkippedFor(result.NeedsDevice)), 6)
		Equal(
			t,
			"a module with only device tests",
			clitest.Codes(b.With("SKIP_ANDROID_MODULES=app", "KMP_TEST_TEST_TYPE=all").JSON("plan").OK().Warnings),
			[]result.Code{result.InstrumentedOnly},
		)
		Equal(
			t,
			"by flavor and type",
			plan("--flavor", "paid", "--variant", "Release").OK().Planned(),
			[]string{":app:testPaidArmReleaseUnitTest"},
		)
		Equal(
			t,
			"by name",
			plan("--android-variant", "freeX86Debug").OK().Planned(),
			[]string{":app:testFreeX86DebugUnitTest"},
		)
		Equal(t, "all of a flavor", len(plan("--variant", "all", "--flavor", "arm").OK().Planned()), 6)
		Contains(
			t,
			plan("--flavor", "free").Want(2, result.ConfigError, result.InvalidFlagValue).Errors[0].Message,
			"freeArmStaging, freeX86Staging",
		)
		Contains(
			t,
			plan("--flavor", "gratis").Want(2, result.ConfigError, result.FlavorUnused).Errors[0].Message,
			"arm, free, paid, x86",
		)
		Contains(
			t,
			plan("--variant", "beta").Want(2, result.ConfigError, result.InvalidFlagValue).Errors[0].Message,
			"paidArmRelease",
		)
		for file, legs := range map[string]int{"app/src/main/res/values/strings.xml": 1, "shared/src/iosTest/a.txt": 0} {
			b.Write(file, "")
			atADesk := b.With("CI=").JSON("plan", "--test-type", "androidUnit", "--scope", "changed")
			Equal(t, "legs for "+file, len(atADesk.OK().Planned()), legs)
			b.Remove(file)
		}
		b.Write("app/build.gradle", "plugins { id 'com.android.base'; id 'com.android.compose.screenshot' }")
		e := plan().OK()
		Equal(
			t,
			"with Compose's screenshot tests",
			[]any{e.Planned(), len(e.SkippedFor(result.RecordsSnapshots)), len(e.Warnings)},
			[]any{[]string{":app:testFreeArmStagingUnitTest", ":app:validateFreeArmStagingScreenshotTest"}, 2, 0},
		)
	})

	each("Android's own coverage", "", func(t *testing.T, b build) {
		const unitTest = "app/src/test/java/demo/UnitTest.java"
		defer b.Git("clean", "-fdq")
		b.Call = b.With("KMP_TEST_TEST_TYPE=androidUnit")
		b.Write("app/build.gradle", "plugins { id 'com.android.base'; id 'standin.coverage' }")
		b.Write(
			"app/src/main/java/demo/App.java",
			"package demo;\nclass App {\n static void used() {}\n static void unused() {}\n}\n",
		)
		// A module whose only test sources are yet to be generated, and turn out to be none.
		b.Append("settings.gradle", "\ninclude 'idle'")
		b.Write("idle/build.gradle", b.Read("app/build.gradle")+"\nsourceSets.test.java.srcDir 'build/generated'")
		b.Write("idle/src/main/java/Idle.java", "class Idle {}")
		b.Edit(unitTest, "// works", "App.used();")
		want := result.Ratio{Covered: 1, Missed: 3}
		e := b.JSON("parallel", "--min-line-coverage", "25").OK()
		Equal(
			t,
			"lines, and the variants reported on",
			[]any{e.Coverage.Lines(), b.glob("app/build/reports/coverage/**/*.xml")},
			[]any{want, []string{"app/build/reports/coverage/test/freeArm/staging/report.xml"}},
		)
		b.Edit(unitTest, "App.used();", "App.used(); org.junit.Assert.fail();")
		Equal(
			t,
			"lines after a failure",
			b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed).Coverage.Lines(),
			want,
		)
		Equal(
			t,
			"for a variant without coverage",
			clitest.Codes(b.JSON("plan", "--variant", "release").OK().Warnings),
			[]result.Code{result.NoCoverageData},
		)
	})

	each("a failure is captured, and retried alone", "helper-holds-pipe", func(t *testing.T, b build) {
		b.Edit(
			screenTest,
			"// opens",
			`if (new java.io.File("`+t.TempDir()+`/failed").createNewFile()) throw new IllegalStateException("no view");`,
		)
		e := emulator(b, "--clear-data", "--system-image", "aosp_atd").OK()
		Equal(
			t,
			"tests",
			[]any{e.Tests.Total, e.Flaky[0].Test, e.Flaky[0].Tasks},
			[]any{3, "demo.ScreenTest.testOpens", []string{"connectedFreeArmStagingAndroidTest@api-34"}},
		)
		Equal(
			t,
			"tests started, data cleared, animations off, image",
			[]int{
				l.Calls("adb.*started"),
				l.Calls("adb.*pm clear demo.app"),
				l.Calls("adb.*_scale 0"),
				l.Calls("sdkmanager.*aosp_atd"),
			},
			[]int{4, 1, 3, 1},
		)
		for i, want := range []string{"\x89PNG", "started: testOpens", "</hierarchy>"} {
			Contains(t, b.Read(".kmp-test-runner/last-run/"+e.Attachments[i].File), want)
		}
		proc.End(l.processes()) // adb's helper is not ours to end
	})

	each(
		"a crash of the app is neither retried nor quarantined, since later tests never ran",
		"",
		func(t *testing.T, b build) {
			b.Edit(
				screenTest,
				"// opens",
				`if (new java.io.File("`+t.TempDir()+`/crashed").createNewFile()) throw new Error();`,
			)
			b.Write(
				".kmp-test-runner.json",
				`{"quarantine": [{"test": "ScreenTest#testOpens", "reason": "Crashes", "expires": "2999-01-01"}]}`,
			)
			defer b.Remove(".kmp-test-runner.json")
			failure := emulator(b, "--retries", "1").Want(1, result.TestsFailed, result.ModuleFailed).Failures()[0]
			Contains(t, failure.Test+" "+failure.Cause, "testOpens", "Process crashed")
		},
	)

	each("kmp-test-runner's names for a retry and its captures", "", func(t *testing.T, b build) {
		b.Edit(
			screenTest,
			"// opens",
			`if (new java.io.File("`+t.TempDir()+`/failed").createNewFile()) throw new IllegalStateException("no view");`,
		)
		captures := NewDir(t, nil)
		e := b.JSON("android", "--api-levels", "34", "--auto-retry", "--capture-dir", captures.Root).OK()
		Equal(
			t,
			"flaky, data cleared and modules",
			[]any{e.Tests.Flaky, l.Calls("adb.*pm clear"), e.Android.Modules},
			[]any{1, 0, []string{"app"}},
		)
		Contains(t, captures.Read(e.Attachments[0].File), "PNG")
	})

	// The compilation waits for the boot to start, and the boot for the compilation to end. One after the other, neither would.
	each("the emulator boots while Gradle compiles", "", func(t *testing.T, b build) {
		l.Write("boot-after", b.Path("app/build/compiled"))
		defer l.Remove("boot-after")
		b.Append("app/build.gradle", `
		File calls = new File(System.getenv('FAKE_DEVICES'), 'calls'), compiled = file('build/compiled')
		compileAndroidTestJava.outputs.upToDateWhen { false }
		compileAndroidTestJava.doLast { while (!calls.text.contains('emulator -avd')) sleep(20); compiled.text = '' }`)
		Equal(t, "tests", emulator(b, "--stall-timeout", "60").OK().Tests.Passed, 3)
	})

	each("Gradle starts no test on an emulator that never boots", "never-boots", func(t *testing.T, b build) {
		e := emulator(b, "--stall-timeout", "3").Want(3, result.EnvironmentError, result.DeviceBootFailed)
		Equal(t, "failed tests", e.Tests.Failed, 0)
	})
	each("one restart", "dies-once", func(t *testing.T, b build) {
		e := emulator(b).OK()
		Equal(
			t,
			"result",
			[]any{e.Tests.Passed, e.Tests.Flaky, clitest.Codes(e.Warnings), l.Calls("emulator -avd")},
			[]any{3, 0, []result.Code{result.DeviceRestarted}, 2},
		)
	})
	each("annotations choose tests", "", func(t *testing.T, b build) {
		b.Edit(screenTest, "class ScreenTest", "class ScreenTest implements Cloneable") // as JUnit 3 has it
		b.Edit(screenTest, "public void testScrolls", "@Deprecated public void testScrolls")
		e := emulator(b, "--tags", "java.lang.Deprecated").OK()
		Equal(t, "tests", []int{e.Tests.Total, l.Calls("adb.*started: testScrolls")}, []int{1, 1})
	})
	each("androidx benchmarks", "", func(t *testing.T, b build) {
		b.Append("app/build.gradle", `
		configurations.create('benchmarks')
		dependencies { benchmarks 'androidx.benchmark:benchmark-junit4:1.4.1' }
		connectedFreeArmStagingAndroidTest.doLast {
			File data = additionalTestOutputDir.file('connected/Pixel/demo.test-benchmarkData.json').get().asFile
			data.parentFile.mkdirs()
			data.text = '{"benchmarks": [{"name": "opens", "className": "demo.ScreenTest", "metrics": {"timeNs": {"median": 42}}}]}'
		}`)
		e := b.JSON("benchmark", "--platform", "android", "--api-levels", "34").OK()
		Equal(
			t,
			"scores",
			e.Benchmark.Scores,
			[]result.Score{
				{Task: connected + "@api-34", Name: "demo.ScreenTest.opens", Metric: "timeNs", Score: 42, Unit: "ns"},
			},
		)
	})
	each("zero tests", "", func(_ *testing.T, b build) {
		b.Write(screenTest, strings.ReplaceAll(b.Read(screenTest), "void test", "void check"))
		emulator(b).Want(3, result.Incomplete, result.LegNotRun)
	})
	each("a device test that hangs", "", func(t *testing.T, b build) {
		b.Edit(screenTest, "// opens", `while (new java.io.File("`+t.TempDir()+`").exists()) Thread.sleep(50);`)
		Contains(
			t,
			emulator(b, "--stall-timeout", "8").Want(3, result.Incomplete, result.Stalled, result.ModuleFailed).Errors[0].Message,
			"demo.ScreenTest.testOpens",
		)
	})

	each("a long leg is split", "", func(t *testing.T, b build) {
		timings, err := json.Marshal(
			history.Timings{
				Format: history.Format,
				Tasks:  map[string]history.TaskTiming{connected: {Seconds: result.Ptr(1800.0)}},
			},
		)
		Must(t, err)
		s := b.shard(
			"--shards",
			"2",
			"--history",
			NewDir(t, map[string]string{"shared/timings.json": string(timings)}).Root,
		)
		Equal(
			t,
			"shards, tests and test starts",
			[]int{len(s.runs), s.merge().OK().Tests.Total, l.Calls("adb.*started")},
			[]int{2, 3, 3},
		)
	})

	each("attached and managed devices", "", func(t *testing.T, b build) {
		defer l.Remove("android")
		l.Remove("android")
		l.Write("android/phone/state", "device")
		Equal(t, "tests", b.JSON("parallel", "--device", "phone").OK().Tests.Passed, 3)
		Equal(
			t,
			"one method",
			b.JSON("android", "--device", "phone", "--test-filter", "*Screen*#testOpens").OK().Tests.Total,
			1,
		)
		class := b.JSON("android", "--device", "phone", "--test-filter", "demo.ScreenTest").OK()
		Equal(
			t,
			"one class, in one launch",
			[]any{class.Tests.Total, launches(b.lastLog()), class.Android.DeviceSerial},
			[]any{3, 1, "phone"},
		)
		b.JSON("android", "--device", "phone", "--test-filter", "demo.Screen").
			Want(2, result.NoTestsFound, result.NoTestModules)
		listed := b.With("KMP_TEST_SKIP_ADB=1").JSON("android").OK()
		Equal(
			t,
			"without adb",
			[]any{listed.DryRun, listed.Planned(), clitest.Codes(listed.Warnings)},
			[]any{true, []string{connected}, []result.Code{result.ListOnly}},
		)
		Equal(t, "emulators started, and settings changed", l.Calls("emulator|adb.*settings"), 0)
		Equal(
			t,
			"frames",
			b.JSON("screenshot", "--android", "phone", "--file", t.TempDir()+"/a.png").OK().Screenshot.Attempts,
			2,
		)

		managed := b.JSON("parallel", "--device-task", "pixel2Paid*").OK()
		Equal(
			t,
			"managed",
			[]any{managed.Planned(), managed.Tests.Passed},
			[]any{[]string{":app:pixel2PaidArmStagingAndroidTest"}, 3},
		)
	})

	each("simulators", "", func(t *testing.T, b build) {
		b.Call = b.With("KMP_TEST_TEST_TYPE=ios")
		b.OS, b.Arch = "darwin", "arm64"
		jdk := func(arch string) string {
			home := NewDir(t, map[string]string{"release": `OS_ARCH="` + arch + `"`})
			java, err := exec.LookPath("java")
			Must(t, err)
			home.Write("bin/java", "#!/bin/sh\nexec "+java+` "$@"`)
			Must(t, os.Chmod(home.Path("bin/java"), 0o755))
			return "JAVA_HOME=" + home.Root
		}
		b.Call = b.With(jdk("aarch64"))
		b.JSON("parallel").OK()
		b.Edit(sharedTest, "// works", "org.junit.Assert.fail();")
		e := b.JSON("parallel", "--simulator", "Apple TV 4K, iphone 15@17").
			Want(1, result.TestsFailed, result.ModuleFailed)
		Equal(
			t,
			"simulators and captures",
			[]int{
				l.Calls("xcrun simctl create .*iPhone-16 .*iOS-18-2"),
				l.Calls("xcrun simctl create .*iPhone-15 .*iOS-17-5"),
				len(e.Attachments),
			},
			[]int{1, 1, 2},
		)
	})

	each("extra tasks", "", func(t *testing.T, b build) {
		b.Call = b.With("KMP_TEST_TEST_TYPE=androidUnit")
		b.Write("app/build.gradle", `plugins { id 'com.android.base'; id 'io.github.takahirom.roborazzi' }
		File diff = file('build/diffs/home: dark.png')
		tasks.register('verifyShots') { doLast { diff.parentFile.mkdirs(); diff.text = 'pixels'; throw new GradleException('1 image differs') } }
		tasks.register('verifyThroughTests') { dependsOn 'testPaidArmDebugUnitTest' }`)
		Equal(t, "warnings", clitest.Codes(b.JSON("plan").OK().Warnings), []result.Code{result.ScreenshotsNotVerified})
		b.JSON("plan", "--extra-task", "verifyShot").Want(2, result.ConfigError, result.InvalidFlagValue)
		e := b.JSON("parallel", "--extra-task", "app:verifyShots", "--attach", "**/diffs/*").
			Want(1, result.TestsFailed, result.ModuleFailed)
		Contains(t, e.Errors[0].Message, "1 image differs")
		Equal(
			t,
			"attached, and warnings",
			[]any{b.Read(".kmp-test-runner/last-run/" + e.Attachments[0].File), len(e.Warnings)},
			[]any{"pixels", 0},
		)

		b.Call = b.With(
			"KMP_TEST_EXTRA_TASK=verifyThroughTests",
			"KMP_TEST_VARIANT=staging",
			"KMP_TEST_EXCLUDE_TASK=*StagingUnitTest",
		)
		Equal(t, "legs", b.JSON("parallel").OK().Tasks.Passed, 1)
		b.Edit("app/src/test/java/demo/UnitTest.java", "// works", "org.junit.Assert.fail();")
		Equal(
			t,
			"failure",
			b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed).Failures()[0].Tasks,
			[]string{"verifyThroughTests"},
		)
	})

	each("cancellation", "never-boots", func(t *testing.T, b build) {
		var stdout bytes.Buffer
		cmd := exec.Command(binary(t, "kmp-test"), "parallel", "--api-levels", "34", "--json")
		cmd.Dir, cmd.Env, cmd.Stdout = b.Root, append(clitest.Environ(), b.Env...), &stdout
		Must(t, cmd.Start())
		waitFor(t, func() bool { return l.Calls("emulator -avd") > 0 })
		Must(t, cmd.Process.Signal(syscall.SIGTERM))
		_ = cmd.Wait()
		clitest.Parse(t, clitest.Output{ExitCode: cmd.ProcessState.ExitCode(), Stdout: stdout.String()}).
			Want(3, result.Cancelled, result.RunCancelled)
	})
}

// Two cores cannot hold eight daemons, so these runs have a Gradle that only waits. The last run has the real one.
func TestEightRunsNeverShareADevice(t *testing.T) {
	b, l := deviceBuild(t)
	plans := NewDir(t, nil)
	b.JSON("plan", "--test-type", "androidInstrumented", "--out", plans.Root).OK()
	// Its heap is unlike any other's, because Gradle itself retires a daemon that has a twin.
	const heap = "-Xmx333m"
	other := newBuild(t, "", "", gradle9)
	other.Write("settings.gradle", "")
	other.mustGradle("help", "-Dorg.gradle.jvmargs="+heap)
	theirDaemons := func() []proc.Process {
		return proc.Find(func(p proc.Process) bool { return strings.Contains(p.Command(), heap) })
	}
	defer func() { proc.End(theirDaemons()) }()

	l.Write("theirs/own.avd/config.ini", "")
	theirs := exec.Command(l.Path("sdk/emulator/emulator"), "-avd", "own", "-port", "5556", "-no-window")
	theirs.Env = append(slices.Clone(l.env), "ANDROID_AVD_HOME="+l.Path("theirs"))
	Must(t, theirs.Start())
	waitFor(t, func() bool { return len(l.processes()) == 2 })

	var runs []*exec.Cmd
	checkouts := build{clitest.Call{Dir: NewDir(t, nil)}}
	checkouts.Write("gradle", `echo "$ANDROID_SERIAL" >serial; until [ -e ../finish ]; do sleep 0.1; done`)
	for i := range 8 {
		b.Git("clone", "-q", ".", checkouts.Path(fmt.Sprint(i)))
		run := exec.Command(binary(t, "kmp-test"), "run", "--plan", plans.Path("plan.json"), "--shard", "android-34-1",
			"--gradle-command", "sh ../gradle")
		run.Dir, run.Env = checkouts.Path(fmt.Sprint(i)), append(clitest.Environ(), l.env...)
		Must(t, run.Start())
		runs = append(runs, run)
	}
	waitFor(t, func() bool { return l.Calls("adb.*animator_duration_scale") == 8 })
	serials := []string{"emulator-5556\n"}
	for i, run := range runs {
		if serials = append(serials, checkouts.Read(fmt.Sprint(i, "/serial"))); i%3 == 0 {
			Must(t, run.Process.Kill())
		}
	}
	slices.Sort(serials)
	Equal(t, "different devices", len(slices.Compact(serials)), 9)
	checkouts.Write("finish", "")
	for _, run := range runs {
		_ = run.Wait()
	}
	Equal(t, "what the killed runs left", len(checkouts.glob("**/*.avd")), 3)

	b.JSON("parallel", "--test-type", "androidInstrumented", "--api-levels", "34").OK()
	Equal(
		t,
		"their emulator with its helper, and their daemon",
		[]int{len(l.processes()), len(theirDaemons())},
		[]int{2, 1},
	)
	proc.End(l.processes())
	l.wantNothingLeft(t, checkouts)
}

func TestWithNoDeviceTheStandInAnswersAsRealADB(t *testing.T) {
	l := newLab(t)
	ask := func(adb string, args ...string) [2]any {
		cmd := exec.Command(adb, args...)
		cmd.Env = append(slices.Clone(l.env), "HOME="+l.Root)
		out, _ := cmd.CombinedOutput()
		return [2]any{
			strings.TrimPrefix(strings.TrimPrefix(string(out), "error: "), "adb: "),
			cmd.ProcessState.ExitCode(),
		}
	}
	ask("/usr/bin/adb", "start-server")
	defer ask("/usr/bin/adb", "kill-server")
	for _, args := range [][]string{{"devices"}, {"-s", "emulator-5554", "get-state"}, {"-s", "emulator-5554", "shell", "getprop", "sys.boot_completed"}} {
		Equal(t, fmt.Sprint(args), ask(l.Path("sdk/platform-tools/adb"), args...), ask("/usr/bin/adb", args...))
	}
}

func TestActShopAndDeviceShards(t *testing.T) {
	b, l := shop(t), newLab(t)
	CopyFromProject(b.Dir, "e2e/testdata/devices", "devices")
	b.Append("settings.gradle.kts", `includeBuild("devices")`)
	b.Write(".kmp-test-runner.json", `{"defaults": {"apiLevels": [30, 34], "shards": 4, "coverageTool": "none",
		"excludeTask": ["core:*:{ios,linux}*", "core:catalog:*", "feature:*", "server:*"]}}`)
	b.Commit()
	b.Git("checkout", "-q", "-b", "topic")
	b.Edit("devices/"+screenTest, "// opens", `throw new IllegalStateException("no view");`)
	c := newCI(t, b)
	// The JDK has no release file there, so the pretend Mac does not see that it is an Intel one.
	java, err := exec.LookPath("java")
	Must(t, err)
	l.Write("bin/java", "#!/bin/sh\nexec "+java+` "$@"`)
	Must(t, os.Chmod(l.Path("bin/java"), 0o755))
	c.env = append(slices.Clone(l.env), "KMP_TEST_ACTION_BINARY="+binary(t, "fakemac"))

	run, _ := c.push("sharded.yml")
	e := run.envelope.Want(1, result.TestsFailed, result.ModuleFailed)
	var shards []string
	for _, shard := range e.Plan.Shards {
		shards = append(shards, shard.ID+" "+shard.Runner)
	}
	Equal(
		t,
		"shards",
		shards,
		[]string{
			"android-30-1 ubuntu-latest",
			"android-34-1 ubuntu-latest",
			"linux-1 ubuntu-latest",
			"macos-1 macos-latest",
		},
	)
	Equal(
		t,
		"legs, comments and annotations",
		[]any{e.Tasks, len(c.github.Comments), len(c.github.Checks[0].Output.Annotations)},
		[]any{result.Tasks{Total: 6, Passed: 4, Failed: 2}, 1, 1},
	)
	annotation := c.github.Checks[0].Output.Annotations[0]
	Equal(
		t,
		"place",
		fmt.Sprintf("%s:%d", annotation.Path, annotation.StartLine),
		c.at("devices/"+screenTest, "no view"),
	)
	Contains(t, annotation.Title, "@api-30", "@api-34")
	const screenshot = "shard-android-34-1-attempt-1/attachments/android-screen.png"
	Contains(t, c.github.Comments[0].Body, screenshot, "#artifacts", "jsNodeTest", "iosSimulatorArm64Test")
	Equal(
		t,
		"uploaded screenshots",
		len(c.stored("artifacts/1/kmp-test.default.shard.android-34-1.1.*/"+screenshot)),
		1,
	)
	Equal(t, "processes left", len(l.processes()), 0)
}
