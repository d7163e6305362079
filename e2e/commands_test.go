//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

func statuses(e clitest.Envelope) map[string]result.CoverageStatus {
	all := map[string]result.CoverageStatus{}
	for _, module := range e.Coverage.Modules {
		all[module.Module] = module.Status
	}
	return all
}

func TestSelection(t *testing.T) {
	b := basic(t)
	whole := b.JSON("parallel").OK()
	planned := func(c clitest.Call, flags ...string) []string {
		return c.JSON(append([]string{"parallel", "--list-only"}, flags...)...).OK().Planned()
	}
	Equal(t, "by filter", planned(b.Call, "--module-filter", ":tools, LIB"), []string{":lib:test", ":tools:test"})
	Equal(t, "by exclusion", planned(b.Call, "--exclude-modules", "t*"), []string{":app:test", ":lib:test"})
	Equal(
		t,
		"by variable",
		planned(b.With("SKIP_DESKTOP_MODULES=app", "PARENT_ONLY_MODULES=lib", "SKIP_IOS_MODULES=tools")),
		[]string{":tools:test"},
	)
	Contains(
		t,
		b.JSON("parallel", "--dry-run", "--module-filter", "lib,toosl").Want(2, result.NoTestsFound, result.NoTestModules).Errors[0].Message,
		"Did you mean tools?",
	)
	Equal(
		t,
		"an exclusion of nothing",
		clitest.Codes(b.JSON("plan", "--exclude-modules", "lbi").OK().Warnings),
		[]result.Code{result.ExcludeUnused},
	)

	// The other modules' reports are still on disk.
	one := b.JSON("parallel", "--module-filter", "tools", "--rerun").OK()
	Equal(
		t,
		"one module",
		[]any{outcomes(one), statuses(one), one.Coverage.Partial},
		[]any{
			map[string]string{"tools:test": "executed"},
			map[string]result.CoverageStatus{"app": result.NotRun, "lib": result.NotRun, "tools": result.WithData},
			true,
		},
	)
	less := b.JSON("parallel", "--exclude-coverage", "app,lib").OK()
	Equal(
		t,
		"coverage of one",
		[]any{counts(less), less.Coverage.Lines(), less.Coverage.Partial, statuses(less)["app"]},
		[]any{counts(whole), one.Coverage.Lines(), false, result.SkippedByUser},
	)
	none := b.JSON("parallel", "--no-coverage", "--no-configuration-cache", "--max-workers", "1", "--isolated-cache-dir", "build/own").
		OK()
	Equal(
		t,
		"no coverage",
		[]any{
			none.Coverage.TotalLines == nil,
			strings.Contains(b.lastLog(), "jacoco"),
			strings.Contains(b.lastLog(), "onfiguration cache entry"),
			len(b.glob("build/own")),
		},
		[]any{true, false, false, 1},
	)

	for filter, want := range map[string]int{"SumsTest#addsZero": 1, "*Upper*": whole.Modules[2].Tests, "demo.SumsTest": whole.Modules[1].Tests} {
		e := b.JSON("parallel", "--test-filter", filter).OK()
		Equal(
			t,
			filter,
			[]any{e.Tests.Total, e.Tasks.Total, len(e.SkippedFor(result.FilteredOut)), e.Coverage.Partial},
			[]any{want, 1, 2, true},
		)
	}
	Contains(t, b.Text("parallel", "--test-filter", "SumsTest#addsZero").Stdout, "in 1 leg of 1 module\n")
	b.JSON("parallel", "--test-filter", "NoSuchTest").Want(2, result.NoTestsFound, result.NoTestModules)
	Equal(t, "afterwards", counts(b.JSON("parallel").OK()), counts(whole))
}

func TestATestFilterReachesEveryTargetOfTheShop(t *testing.T) {
	b := shop(t)
	for filter, want := range map[string]int{"MoneyTest#addsCents": 3, "shop.money.MoneyTest": 12} {
		e := b.JSON("parallel", "--test-type", "all", "--module-filter", "money", "--no-coverage", "--test-filter", filter).
			OK()
		Equal(t, filter, []int{e.Tests.Total, e.Tasks.Passed}, []int{want, 3})
	}
	Equal(
		t,
		"by --match",
		b.JSON("parallel", "--test-type", "all", "--no-coverage", "--match", `MoneyTest\.(adds|pads)`).OK().Tests.Total,
		6,
	)
	b.JSON("parallel", "--test-type", "all", "--module-filter", "money", "--no-coverage", "--test-filter", "Money").
		Want(2, result.NoTestsFound, result.NoTestModules)

	b.Edit("core/catalog/build.gradle.kts", "kotlin {", "kotlin {\n    macosArm64()")
	onAMac := func(c clitest.Call) bool {
		return slices.Contains(c.JSON("plan").OK().Planned(), ":core:catalog:macosArm64Test")
	}
	Equal(
		t,
		"a new target, and the same skipped",
		[]bool{onAMac(b.Call), onAMac(b.With("SKIP_MACOS_MODULES=core:catalog"))},
		[]bool{true, false},
	)

	described := b.JSON("describe", "--module-filter", "feature:cart").OK().Describe.Modules[0]
	Equal(
		t,
		"described",
		[]any{described.Type, described.TestTasks["js"], described.CoveragePlugin},
		[]any{"kmp", []string{"jsNodeTest"}, "kover"},
	)
	Contains(t, b.Text("doctor").Stdout, "WARN Tasks for macos: :core:catalog:iosSimulatorArm64Test")
	b.JSON("init").OK()
	Contains(t, b.Read(".github/workflows/kmp-test.yml"), "/.github/workflows/kmp-test.yml@v1")
	b.Edit(
		".github/workflows/kmp-test.yml",
		release.Repository()+"/.github/workflows/kmp-test.yml@v1",
		"./.github/workflows/called.yml",
	)
	b.Write(".github/workflows/called.yml", Dir{T: t, Root: ProjectRoot()}.Read(".github/workflows/kmp-test.yml"))
	lint(t, b)
}

func lint(t *testing.T, b build) {
	actionlint := exec.Command("actionlint")
	actionlint.Dir = b.Root
	if out, err := actionlint.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestChanged(t *testing.T) {
	b := basic(t)
	Equal(t, "no change", b.JSON("changed").OK().Tasks.Total, 0)
	b.Append(sums, "// edited\n")
	want := result.Changed{
		BaseRef:   b.Git("rev-parse", "HEAD"),
		Detected:  []string{"lib"},
		Dependent: []string{"app"},
		Selected:  []string{"app", "lib"},
	}
	Equal(t, "uncommitted", *b.JSON("changed", "--show-modules-only").OK().Changed, want)
	b.Commit()
	e := b.JSON("changed").OK()
	Equal(t, "committed", []any{*e.Changed, e.Tasks.Passed}, []any{want, 2})

	b.Append(upperTest, "// staged\n")
	b.Git("add", ".")
	b.Append(sums, "// not staged\n")
	Equal(t, "staged", b.JSON("changed", "--staged-only", "--dry-run").OK().Planned(), []string{":tools:test"})
	b.JSON("changed", "--base", "no-such-branch").Want(3, result.EnvironmentError, result.GitError)
}

func TestLookingAtABuild(t *testing.T) {
	b := basic(t)
	Contains(t, b.Text("describe", "--mermaid").Stdout, "m1[\"app\"]", "m2[\"lib\"]", "m1 --> m2")
	noJava := b.With("PATH=" + t.TempDir())
	Equal(
		t,
		"from the cache, with no JVM to start",
		noJava.JSON("describe", "--skip-probe").OK().Describe.Modules[1].DependsOn,
		[]string{"lib"},
	)
	b.Write("extra/build.gradle", "dependencies { api project(':tools') }")
	b.Append("settings.gradle", "include 'extra'\n")
	Equal(t, "a new module", b.JSON("describe").OK().Describe.Modules[2].DependsOn, []string{"tools"})

	b.Write("lib/build.gradle", "test.ignoreFailures = true")
	Contains(
		t,
		b.Text("doctor").Stdout,
		"OK   Build: Gradle 9.3.1, 5 modules, 3 test tasks",
		"WARN ignoreFailures: :lib:test",
	)
	b.Write("lib/build.gradle", "broken(")
	checks := b.JSON("doctor").Want(3, result.EnvironmentError, result.ProjectModelFailed).Checks
	Equal(t, "the last check", checks[len(checks)-1].Status, result.CheckFail)
}

func TestCoverageCleanAndTheLock(t *testing.T) {
	b := basic(t)
	b.JSON("coverage").Want(3, result.Incomplete, result.CoverageDataUnavailable)
	ran := b.JSON("parallel", "--history", ".kmp-test-runner/history").OK()
	saved := b.JSON("parallel", "--skip-tests", "--output-file", "build/missed.md").OK()
	Equal(
		t,
		"saved reports",
		[]any{saved.Subcommand, saved.Tests.Total, saved.Coverage.Lines(), b.Read("build/missed.md")},
		[]any{"coverage", 0, ran.Coverage.Lines(), b.Read(".kmp-test-runner/reports/coverage/latest.md")},
	)
	b.Append(sums, "\n")
	Equal(
		t,
		"after an edit",
		clitest.Codes(b.JSON("parallel", "--coverage-only").OK().Warnings),
		[]result.Code{result.CoverageStale},
	)

	other := flock.New(b.Path(".kmp-test-runner/lock"))
	Must(t, other.Lock())
	b.JSON("parallel").Want(3, result.EnvironmentError, result.LockHeld)
	b.JSON("clean").Want(3, result.EnvironmentError, result.LockHeld)
	Contains(t, b.JSON("parallel", "--force").OK().EnvelopePath, "forced")
	Equal(
		t,
		"without the lock",
		*b.JSON("parallel", "--isolated-no-lock", "--module-filter", "tools").OK().Isolated,
		result.Isolated{Enabled: true},
	)
	Must(t, other.Close())

	dry := b.JSON("clean", "--dry-run").OK().Clean
	cleaned := b.JSON("clean").OK().Clean
	Equal(
		t,
		"deleted",
		[]any{dry.Removed, cleaned.Removed, cleaned.BytesFreed > 0},
		[]any{[]string{}, dry.Targets, true},
	)
	left := func() []string { return b.glob(".kmp-test-runner/{last-run,forced,cache,reports,history}") }
	Equal(t, "folders left", len(left()), 3)
	b.JSON("clean", "--all").OK()
	Equal(t, "left by --all", left(), []string{".kmp-test-runner/history"})
}

func TestAnIsolatedRunHasADaemonOfItsOwn(t *testing.T) {
	b := basic(t)
	b.Append("build.gradle", "file('daemon').text = ProcessHandle.current().pid()\n")
	survives := func(flags ...string) bool {
		b.JSON(append([]string{"parallel", "--no-configuration-cache", "--no-coverage", "--module-filter", "tools"}, flags...)...).
			OK()
		return len(
			proc.Find(func(p proc.Process) bool { return fmt.Sprint(p.Pid) == b.Read("daemon") && p.Command() != "" }),
		) > 0
	}
	Equal(
		t,
		"the daemon outlives a plain run, and the others",
		[]bool{survives(), survives("--isolated"), survives("--fresh-daemon")},
		[]bool{true, false, false},
	)
}

func TestColourOnATerminal(t *testing.T) {
	coloured := func(env ...string) bool {
		cmd := exec.Command("script", "-qc", "stty cols 80; "+binary(t, "kmp-test")+" merge", os.DevNull)
		cmd.Dir, cmd.Env = t.TempDir(), slices.Concat(clitest.Environ(), []string{"TERM=xterm", "NO_COLOR="}, env)
		out, err := cmd.Output()
		Must(t, err)
		return regexp.MustCompile(`\x1b\[[\d;]+m`).Match(out)
	}
	Equal(t, "by default, and with NO_COLOR", []bool{coloured(), coloured("NO_COLOR=1")}, []bool{true, false})
}

func TestActWhatInitWrites(t *testing.T) {
	b := newBuild(t, "e2e/testdata/basic", "my app", gradle9)
	Equal(t, "files", len(b.JSON("init", "--project-root", "my app").OK().Written), 2)
	lint(t, b)
	workflow := b.Read(".github/workflows/kmp-test.yml")
	b.Commit()
	c := newCI(t, b)
	c.home.Write("action/examples/workflows/init.yml", workflow)
	c.Git("checkout", "-q", "-b", "topic")
	c.Append("my app/"+sums, "// edited\n")
	run, _ := c.push("init.yml")
	Equal(t, "legs and comments", []int{run.envelope.OK().Tasks.Passed, len(c.github.Comments)}, []int{2, 1})

	b.Append(".github/workflows/kmp-test.yml", "# mine\n")
	b.JSON("init", "--project-root", "my app").Want(2, result.ConfigError, result.NotOverwritten)
	Contains(t, b.Read(".github/workflows/kmp-test.yml"), "# mine")
}

func TestTheGradlePlugin(t *testing.T) {
	b := basic(t)
	b.Write("gradle/kmp-test.gradle", Dir{T: t, Root: ProjectRoot()}.Read("gradle/kmp-test.gradle"))
	b.Append(
		"build.gradle",
		"apply from: 'gradle/kmp-test.gradle'\nkmpTestRunner { executable = '"+binary(
			t,
			"kmp-test",
		)+"'; coverageModules = 'lib' }\n",
	)
	b.Commit()
	Contains(t, b.mustGradle("parallelTests"), "ok: 4 tests passed")
	Contains(t, b.mustGradle("coverageTask"), "Coverage was merged")
	b.Edit(sumsTest, "assertEquals(3,", "assertEquals(4,")
	out, ok := b.gradle("--continue", "changedTests", "androidTests", "benchmarkTests")
	Contains(t, out, "FAILED demo.SumsTest.adds", "No test task is left", "No benchmark task is left")
	Equal(t, "succeeded", ok, false)
}

func TestAnotherJDKIsChosen(t *testing.T) {
	b := basic(t)
	java, err := exec.LookPath("java")
	Must(t, err)
	tooNew := NewDir(t, map[string]string{"release": `JAVA_VERSION="26.0.1"`, "bin/java": "#!/bin/sh\nexit 9"})
	Must(t, os.Chmod(tooNew.Path("bin/java"), 0o755))
	b.Write(
		"gradle/wrapper/gradle-wrapper.properties",
		"distributionUrl=https\\://example.invalid/gradle-9.3.1-bin.zip\r\n",
	)
	c := b.With("JAVA_HOME=" + tooNew.Root)
	problem := c.JSON("parallel", "--no-jdk-autoselect").Want(3, result.EnvironmentError, result.JDKMismatch).Errors[0]
	Equal(t, "JDKs", []int{problem.CurrentJDK, problem.RequiredJDK}, []int{26, 25})
	c.JSON("parallel", "--no-jdk-autoselect", "--ignore-jdk-mismatch").
		Want(3, result.EnvironmentError, result.ProjectModelFailed)
	Equal(t, "warnings", clitest.Codes(c.JSON("describe").OK().Warnings), []result.Code{result.JDKSelected})
	c.JSON("describe", "--java-home", java).Want(2, result.ConfigError, result.InvalidFlagValue)
	Equal(t, "named", len(c.JSON("describe", "--java-home", b.JSON("info").OK().Info.JDK.Home).OK().Warnings), 0)
}
