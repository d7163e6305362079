//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// stream reads the whole lines of an events file, and holds each to the published schema.
func stream(t *testing.T, path string) (all []events.Event) {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text[:bytes.LastIndexByte(text, '\n')+1])) {
		var event events.Event
		clitest.Decode(t, "events", line, &event)
		all = append(all, event)
	}
	return all
}

// ran lists the tests that Gradle reported.
func ran(t *testing.T, path string) []string {
	tests := sets.Set{}
	for _, event := range stream(t, path) {
		if event.Kind == events.TestEnded {
			tests[junit.Method(strings.TrimPrefix(event.Test, "demo."))] = true
		}
	}
	return tests.Sorted()
}

func TestTagsAndMatchSelectExactly(t *testing.T) {
	b := basic(t)
	b.Write(
		"tools/build.gradle",
		`dependencies { testImplementation 'org.junit.jupiter:junit-jupiter:5.14.5'; testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.14.5' }
		test.useJUnitPlatform()`,
	)
	b.Write(upperTest, `package demo.tools;
		import org.junit.jupiter.api.*;
		@Tag("db") @java.lang.annotation.Retention(java.lang.annotation.RetentionPolicy.RUNTIME) @interface Database {}
		abstract class Base { static final String QUICK = "fast"; @Test @Tag("slow") void inherited() {} }
		class UpperTest extends Base {
			@Test @Tag(QUICK) @DisplayName("Shouts.") void shouts() {}
			@Test @Database void stores() {}
			// @Tag("slow")
			@Test void plain() {}
			@Nested @Tag("slow") class Inner { @Test void deep() {} }
		}`)
	b.Write("lib/src/test/java/demo/Slow.java", "package demo; public interface Slow {}")
	b.Write("lib/src/test/java/demo/RowsTest.java", `package demo;
		@org.junit.runner.RunWith(org.junit.runners.Parameterized.class) public class RowsTest {
			@org.junit.runners.Parameterized.Parameters public static Object[] rows() { return new Object[] {1, 2}; }
			public RowsTest(int row) {}
			@org.junit.Test public void addsRows() {}
			@org.junit.Test public void other() {}
		}`)
	b.Edit(sumsTest, "public void adds()", "@org.junit.experimental.categories.Category(Slow.class) public void adds()")
	file := filepath.Join(t.TempDir(), "events")
	for flags, want := range map[string]string{
		"--tags SLOW":                        "SumsTest.adds tools.UpperTest.Inner.deep tools.UpperTest.inherited",
		"--tags fast,db":                     "tools.UpperTest.shouts tools.UpperTest.stores",
		"--match adds(Rows|Zero)$":           "RowsTest.addsRows SumsTest.addsZero",
		"--match ^lib/ --tags demo.Slow":     "SumsTest.adds",
		"--test tools::UpperTest.Inner.deep": "tools.UpperTest.Inner.deep",
	} {
		b.JSON(append([]string{"parallel", "--no-coverage", "--rerun", "--events", file}, strings.Fields(flags)...)...).
			OK()
		Equal(t, flags, ran(t, file), strings.Fields(want))
	}
	b.JSON("parallel", "--dry-run", "--tags", "none").Want(2, result.NoTestsFound, result.NoTestModules)
	Equal(
		t,
		"candidates",
		b.JSON("parallel", "--dry-run", "--test", "adds*").Want(2, result.ConfigError, result.AmbiguousTest).Errors[0].Candidates,
		[]string{"lib::demo.RowsTest.addsRows", "lib::demo.SumsTest.adds", "lib::demo.SumsTest.addsZero"},
	)

	wrong := b.JSON(
		"parallel",
		"--dry-run",
		"--scope",
		"changed",
		"--base",
		"nowhere",
		"--module-filter",
		"x,y",
		"--variant",
		"beta",
		"--flavor",
		"free",
		"--extra-task",
		"z",
	)
	Equal(
		t,
		"problems in one preflight",
		len(
			wrong.Want(
				2,
				result.ConfigError,
				result.GitError,
				result.NoTestModules,
				result.InvalidFlagValue,
				result.FlavorUnused,
			).Errors,
		),
		6,
	)
}

// The samples are those that a reader of sources could get wrong. JUnit's own tag filter says what must run.
func TestTagsLoseNothingThatJUnitWouldRun(t *testing.T) {
	b := basic(t)
	b.Write("tools/build.gradle", `dependencies {
			testImplementation 'org.junit.jupiter:junit-jupiter:5.14.5'
			testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.14.5'
		}
		test.useJUnitPlatform { if (project.hasProperty('byJUnit')) includeTags 'smoke' }`)
	for name, text := range map[string]string{
		"a/Base":      `@Tag("smoke") public abstract class Base {}`,
		"b/Base":      `public abstract class Base { @Nested class Inner { @Test void deep() {} } }`,
		"a/ATest":     `class ATest extends Base { @Test void one() {} }`,
		"b/PlainTest": `class PlainTest extends Base { @Test void untagged() {} }`,
		"b/OuterTest": `@Tag("smoke") class OuterTest extends Base {}`,
		"b/OffTest":   `@Disabled class OffTest { @Test @Tag("smoke") void off() {} }`,
		"b/MixedTest": `class MixedTest {
			@Test @Tag("sm" + "oke") void joined() {}
			@Test void twice() {}
			@Test @Tag("smoke") void twice(TestInfo info) {}
			@Test void untagged() {}
		}`,
	} {
		b.Write("tools/src/test/java/"+name+".java", "package "+name[:1]+"; import org.junit.jupiter.api.*; "+text)
	}
	byJUnit, byUs := filepath.Join(t.TempDir(), "events"), filepath.Join(t.TempDir(), "events")
	b.Call = b.With("KMP_TEST_MODULE_FILTER=tools", "KMP_TEST_COVERAGE_TOOL=none")
	b.JSON("parallel", "--events", byJUnit, "--gradle-args=-PbyJUnit").OK()
	b.JSON("parallel", "--events", byUs, "--tags", "smoke").OK()
	Equal(t, "by JUnit", ran(t, byJUnit),
		[]string{"a.ATest.one", "b.Base.Inner.deep", "b.MixedTest.joined", "b.MixedTest.twice", "b.OffTest.off"})
	Equal(t, "by --tags", ran(t, byUs), ran(t, byJUnit))
}

func TestFailFast(t *testing.T) {
	b := basic(t)
	b.Call = b.With("KMP_TEST_ON_FAILURE=fail-fast", "KMP_TEST_MAX_WORKERS=1", "KMP_TEST_COVERAGE_TOOL=none")
	b.Write("tools/build.gradle", "test.mustRunAfter ':lib:test'")
	b.Edit(
		sumsTest,
		addsZero,
		`java.io.File mark = new java.io.File("build/failed"); assertEquals(false, !mark.delete() && mark.mkdirs());`,
	)
	e := b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(
		t,
		"not run",
		[]any{slices.Contains(e.SkippedFor(result.FailFast), ":tools:test"), b.glob("tools/build/test-results")},
		[]any{true, []string(nil)},
	)

	b.Remove("lib/build/failed")
	e = b.JSON("parallel", "--retries", "1").OK()
	Equal(t, "after a failure that a retry took back", []int{e.Tasks.Passed, e.Tests.Flaky}, []int{3, 1})
}

func TestEventsArriveLiveAndCtrlCSeals(t *testing.T) {
	b := basic(t)
	b.Edit(sumsTest, addsZero, "try { Thread.sleep(600_000); } catch (InterruptedException e) {}")
	interrupt := func(ready func([]events.Event) bool, times int, flags ...string) ([]events.Event, string) {
		var stdout bytes.Buffer
		file := filepath.Join(t.TempDir(), "events")
		cmd := exec.Command(
			binary(t, "kmp-test"),
			append([]string{"parallel", "--json", "--events", file}, flags...)...)
		cmd.Dir, cmd.Env, cmd.Stdout = b.Root, clitest.Environ(), &stdout
		Must(t, cmd.Start())
		waitFor(t, func() bool { return ready(stream(t, file)) })
		for range times {
			Must(t, cmd.Process.Signal(syscall.SIGINT))
			time.Sleep(200 * time.Millisecond)
		}
		_ = cmd.Wait()
		all := stream(t, file)
		verdicts := slices.DeleteFunc(
			slices.Clone(all),
			func(event events.Event) bool { return event.Kind != events.Verdict },
		)
		Equal(
			t,
			"the end",
			[]any{cmd.ProcessState.ExitCode(), len(verdicts), all[len(all)-1].Status},
			[]any{3, 1, result.Cancelled},
		)
		return all, stdout.String()
	}
	all, printed := interrupt(func(all []events.Event) bool {
		return slices.ContainsFunc(all, func(event events.Event) bool { return event.Test == "demo.SumsTest.addsZero" })
	}, 1)
	Equal(t, "first event", all[0].Kind, events.Plan)
	b.JSON("evidence", "verify", "--seal", clitest.Parse(t, clitest.Output{ExitCode: 3, Stdout: printed}).Evidence.Seal).
		OK()
	waitFor(t, func() bool { return workersIn(b) == 0 })

	// This one does not end when it is asked to, so only the second signal can stop the run early.
	b.Write(".gradle/stubborn", "trap '' TERM; touch .gradle/started; sleep 3")
	_, printed = interrupt(
		func([]events.Event) bool { return len(b.glob(".gradle/started")) > 0 },
		2,
		"--gradle-command",
		"sh .gradle/stubborn",
	)
	Equal(t, "output after a second signal", printed, "")
}

func workersIn(b build) int {
	return len(proc.Find(func(p proc.Process) bool { return strings.Contains(p.Command(), "worker.tmpdir="+b.Root) }))
}
