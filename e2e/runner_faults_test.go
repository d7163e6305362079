//go:build e2e

package e2e

import (
	"errors"
	"io"
	"os/exec"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Each case is a fault that some release of kmp-test-runner has had.
func TestKmpTestRunnersFaultsAreNotOurs(t *testing.T) {
	whole := basic(t)
	whole.Write(
		"settings.gradle",
		strings.Replace(
			whole.Read("settings.gradle"),
			"'tools'",
			"\n  'tools', // 'gone',\n  'feature:login:impl', 'untested'",
			1,
		)+
			"project(':feature:login:impl').projectDir = file('moved')\n",
	)
	whole.Write(
		"moved/src/test/java/LoginTest.java",
		"public class LoginTest { @org.junit.Test public void opens() {} }",
	)
	whole.Write("feature/login/build.gradle", "")
	whole.Write("untested/src/main/java/Idle.java", "class Idle {}")
	whole.Write("gradle/libs.versions.toml", "")
	whole.Commit()
	green := whole.JSON("parallel").OK()
	greenLog, everyLeg := whole.lastLog(), []string{":app:test", ":feature:login:impl:test", ":lib:test", ":tools:test"}
	each := func(name string, test func(*testing.T, build)) {
		t.Run(name, func(t *testing.T) {
			b := whole
			b.T = t
			start := b.Git("rev-parse", "HEAD")
			defer b.Git("clean", "-fdq")
			defer b.Git("reset", "-q", "--hard", start)
			test(t, b)
		})
	}
	changed := func(b build) []string { return b.JSON("changed", "--dry-run").OK().Planned() }

	each("every included module is found, and cases are counted", func(t *testing.T, b build) {
		Equal(
			t,
			"legs and cases",
			[]any{green.Planned(), counts(green), counts(green)},
			[]any{everyLeg, b.gradlesCounts(), [3]int{6, 0, 1}},
		)
		Equal(
			t,
			"the blocks of its envelope",
			[]any{green.Parallel.Legs[0].Execution.Fresh, green.Isolated.Locked, len(green.Coverage.WithJaCoCo)},
			[]any{4, true, 7},
		)
	})
	each("one launch, no colour and no litter", func(t *testing.T, b build) {
		out := b.Text("parallel")
		Equal(
			t,
			"launches, colour, size and files",
			[]any{
				launches(greenLog),
				strings.Contains(out.Stdout+out.Stderr, "\x1b"),
				len(out.Stdout+out.Stderr) < len(b.lastLog()),
				b.Git("status", "--porcelain"),
				b.glob(".*"),
			},
			[]any{1, false, true, "", []string{".git", ".gitignore", ".gradle", ".kmp-test-runner"}},
		)
	})
	each(
		"a failing JVM test fails, and its module and the untested one keep their coverage",
		func(t *testing.T, b build) {
			b.Edit(sumsTest, "assertEquals(3,", "assertEquals(4,")
			e := b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed)
			Equal(
				t,
				"coverage",
				[]any{e.Coverage.Lines(), statuses(e)["untested"], e.Parallel.Legs[0].ExitCode},
				[]any{green.Coverage.Lines(), result.WithData, 1},
			)
		},
	)
	each("a syntax error is reported once", func(t *testing.T, b build) {
		b.Edit(sums, "a + b;", "a + ;")
		e := b.JSON("parallel").Want(1, result.CompileFailed, result.ModuleFailed)
		Equal(
			t,
			"errors",
			[]any{
				len(e.Errors),
				place(e.Errors[0].CompileFailures[0].Diagnostics[0].Place),
				e.Coverage.Partial,
				launches(b.lastLog()) <= 2,
			},
			[]any{1, b.at(sums, "a + ;"), true, true},
		)
	})
	each("changed takes dependents, commits, moved folders and both ends of a rename", func(t *testing.T, b build) {
		b.Append(sums, "\n")
		Equal(t, "for a library", changed(b), []string{":app:test", ":lib:test"})
		b.Commit()
		Equal(t, "once committed", changed(b), []string{":app:test", ":lib:test"})
		b.Git("mv", upperTest, "moved/src/test/java")
		b.Write("tools/src/test/java/OtherTest.java", "")
		b.Git("add", ".")
		b.Git("commit", "-qm", "Add", "tools/src/test/java/OtherTest.java")
		Equal(t, "for a rename", changed(b), []string{":feature:login:impl:test", ":tools:test"})
	})
	for _, file := range []string{"build.gradle", "settings.gradle", "gradle.properties", "gradle/libs.versions.toml"} {
		each("changed runs everything for "+file, func(t *testing.T, b build) {
			b.Append(
				file,
				map[bool]string{true: "[plugins]\nkover = 'org.jetbrains.kotlinx.kover:0.9.9'", false: "\n"}[strings.HasSuffix(file, ".toml")],
			)
			Equal(t, "legs", changed(b), everyLeg)
		})
	}
	each("a gate gates, and no coverage runs no report", func(t *testing.T, b build) {
		b.JSON("parallel", "--min-missed-lines", "1").Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
		e := b.JSON("parallel", "--coverage-tool", "none").OK()
		Equal(
			t,
			"missed lines and reports",
			[]bool{e.Coverage.MissedLines == nil, strings.Contains(b.lastLog(), "jacocoTestReport")},
			[]bool{true, false},
		)
	})
	each("a filter binds to every task, and its coverage is not taken for the whole", func(t *testing.T, b build) {
		Equal(t, "cases", b.JSON("parallel", "--test-filter", "SumsTest#addsZero").OK().Tests.Total, 1)
		Equal(t, "reports of a part", b.glob("lib/build/reports/jacoco/**/*.xml"), nil)
	})
	each("flags are strict", func(t *testing.T, b build) {
		b.JSON("parallel", "--modul-filter", "x").Want(2, result.ConfigError, result.UnknownFlag)
		b.JSON("parallel", "--dry-run", "--test-type", "nonsense").Want(2, result.ConfigError, result.InvalidFlagValue)
		Equal(
			t,
			"with a colon",
			b.JSON("parallel", "--dry-run", "--module-filter", ":tools").OK().Planned(),
			[]string{":tools:test"},
		)
		b.JSON("parallel", "--module-filter", "untested").Want(2, result.NoTestsFound, result.NoTestModules)
	})
	each("tasks run side by side unless told not to", func(t *testing.T, b build) {
		// Each test passes only if it meets the other.
		meeting := t.TempDir()
		for file, call := range map[string]string{sumsTest: addsZero, upperTest: `assertEquals("A", Upper.of("a"));`} {
			b.Edit(
				file,
				call,
				`try { java.io.File here = new java.io.File("`+meeting+`"), me = java.io.File.createTempFile("test", "", here);
				for (int i = 0; i < Integer.parseInt(System.getenv("PATIENCE")) && here.list().length < 2; i++) Thread.sleep(100);
				if (here.list().length < 2) { me.delete(); throw new AssertionError("alone"); } } catch (Exception e) { throw new AssertionError(e); }`,
			)
		}
		flags := []string{
			"parallel",
			"--module-filter",
			"lib,tools",
			"--no-coverage",
			"--no-configuration-cache",
			"--max-workers",
		}
		Equal(t, "with one worker", b.With("PATIENCE=10").JSON(append(flags, "1")...).Tests.Failed, 2)
		b.With("PATIENCE=600").JSON(append(flags, "2")...).OK()
	})
	each("a timeout fails, and ends nobody else's process", func(t *testing.T, b build) {
		other := exec.Command("sh", "-c", "read line", "worker.org.gradle.process.internal.worker.GradleWorkerMain")
		input, err := other.StdinPipe()
		Must(t, errors.Join(err, other.Start()))
		b.Write(".gradle/slow", "sleep 600")
		b.JSON("parallel", "--timeout", "1", "--gradle-command", "sh .gradle/slow").
			Want(3, result.Incomplete, result.GradleTimeout)
		_, err = io.WriteString(input, "still there\n")
		Must(t, errors.Join(err, other.Wait()))
	})
}
