package cli_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	model "github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// effect is what a user can see of a command: its result, and how it launched Gradle.
type effect struct {
	Command  string
	Status   result.Status
	DryRun   bool
	Tests    result.Tests
	Lines    result.Ratio
	Errors   []result.Code
	Skipped  []result.Skip
	Isolated *result.Isolated
	Launches []string
	// WroteOut says whether the folder build/out has an envelope.
	WroteOut bool
}

// effectOf runs a command line in a copy of the build, so that no call finds what another has left.
func (c calculator) effectOf(t *testing.T, line string) effect {
	call := c.Call
	call.Dir = NewDir(t, nil)
	Must(t, os.CopyFS(call.Root, os.DirFS(c.Root)))
	gradle := &calculatorGradle{t: t, adjust: c.gradle.adjust}
	call.Gradle = gradle
	e := call.JSON(strings.Fields(line)...)
	_, err := os.Stat(call.Path("build/out/envelope.json"))
	seen := effect{
		Command:  e.Subcommand,
		Status:   e.Status,
		DryRun:   e.DryRun,
		Tests:    e.Tests,
		Lines:    e.Coverage.Lines(),
		Errors:   clitest.Codes(e.Errors),
		Skipped:  e.Skipped,
		Isolated: e.Isolated,
		WroteOut: err == nil,
	}
	for _, run := range gradle.runs {
		seen.Launches = append(seen.Launches, strings.ReplaceAll(strings.Join(run.Args, " "), call.Root, ""))
	}
	return seen
}

func TestEachSynonymHasTheEffectOfItsOption(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.Write(calcCoverage, Kover(Covered("demo", "Calc.java", "    +   -   -")))
	plain := c.effectOf(t, "parallel")
	for synonym, own := range map[string]string{
		"--list-only":              "parallel --dry-run",
		"--show-modules-only":      "parallel --dry-run",
		"--no-coverage":            "parallel --coverage-tool none",
		"--no-configuration-cache": "parallel --gradle-args=--no-configuration-cache",
		"--fresh-daemon":           "parallel --isolated",
		"--isolated-no-lock":       "parallel --isolated --force",
		"--capture-dir build/out":  "parallel --out build/out",
		"--skip-tests":             "coverage",
		"--coverage-only":          "coverage",
		"--benchmark":              "benchmark",

		"--skip-tests --min-missed-lines 1": "coverage --min-missed-lines 1",
	} {
		t.Run(synonym, func(t *testing.T) {
			want := c.effectOf(t, own)
			if reflect.DeepEqual(want, plain) {
				t.Fatalf("%s has no effect to compare with", own)
			}
			Equal(t, "effect", c.effectOf(t, "parallel "+synonym), want)
		})
	}
}

func TestEveryCommandThatTestsTakesTheSynonyms(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	for _, command := range []string{"changed", "android", "benchmark"} {
		Equal(t, command+" with --skip-tests", c.JSON(command, "--skip-tests").Subcommand, "coverage")
	}
}

func TestFormatJSONIsJSON(t *testing.T) {
	t.Parallel()
	c := project(t)
	clitest.Parse(t, c.Text("merge", "--format", "json")).OK()
	c.JSON("merge", "--format", "yaml").Want(2, result.ConfigError, result.InvalidFlagValue)
}

func TestIsolatedCacheDirIsGradlesProjectCache(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	dir := t.TempDir()
	e := c.JSON("parallel", "--isolated-cache-dir", dir).OK()
	Contains(t, c.gradle.lastArgs(), "--project-cache-dir="+dir)
	Equal(t, "block", *e.Isolated, result.Isolated{Enabled: true, CacheDir: &dir, Kept: true, Locked: true})
}

func TestIsolatedNoLockRunsBesideAnotherRun(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.JSON("describe").OK()
	other := flock.New(c.Path(".kmp-test-runner/lock"))
	Must(t, other.Lock())
	defer other.Close()
	c.JSON("parallel", "--isolated").Want(3, result.EnvironmentError, result.LockHeld)
	Equal(t, "locked", c.JSON("parallel", "--isolated-no-lock").OK().Isolated.Locked, false)
}

func TestIgnoreGradleTimeoutLiftsTheTimeout(t *testing.T) {
	t.Parallel()
	e := newCalculator(t).JSON("parallel", "--timeout", "900", "--ignore-gradle-timeout").OK()
	Equal(t, "timeout", e.Parallel.TimeoutS, 0)
}

// withDeviceTests turns app's tests into those of an Android variant on a device.
func withDeviceTests(t *testing.T) calculator {
	c := newCalculator(t)
	c.gradle.adjust = func(modules []model.Module) {
		leg := &modules[1].Legs[0]
		leg.Kind = model.AndroidDeviceLeg
		leg.Variant = "debug"
		leg.BuildType = "debug"
		leg.TestedByDefault = true
	}
	return c
}

func TestWithoutADBTheDeviceTestsAreOnlyListed(t *testing.T) {
	t.Parallel()
	c := withDeviceTests(t)
	for name, e := range map[string]clitest.Envelope{
		"the flag":     c.JSON("android", "--no-adb"),
		"the variable": c.With("KMP_TEST_SKIP_ADB=1").JSON("android"),
	} {
		Equal(t, "a dry run, with "+name, e.OK().DryRun, true)
		Equal(t, "warnings, with "+name, clitest.Codes(e.Warnings), []result.Code{result.ListOnly})
		Equal(t, "modules, with "+name, e.Android.Modules, []string{"app"})
	}
	Equal(t, "runs of Gradle", len(c.gradle.runs), 0)
}

func TestAndroidVariantIsVariant(t *testing.T) {
	t.Parallel()
	c := withDeviceTests(t)
	want := c.effectOf(t, "android --dry-run --variant release")
	Equal(t, "the debug tests are left out", len(want.Errors) > 0, true)
	Equal(t, "effect", c.effectOf(t, "android --dry-run --android-variant release"), want)
}

func TestTheOldWaysToLeaveAModuleOut(t *testing.T) {
	t.Parallel()
	for name, s := range map[string]struct{ variable, config string }{
		"PARENT_ONLY_MODULES":  {"PARENT_ONLY_MODULES=app", `{}`},
		"SKIP_DESKTOP_MODULES": {"SKIP_DESKTOP_MODULES=app", `{}`},
		"skip in the config":   {"SKIP_IOS_MODULES=calc", `{"skip": {"Desktop": ["app"]}}`},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCalculator(t)
			c.Write(".kmp-test-runner.json", s.config)
			e := c.With(s.variable).JSON("parallel", "--dry-run").OK()
			Equal(t, "tasks", e.Planned(), []string{":calc:test"})
		})
	}
}

func TestTheParallelBlockCountsLegsByOutcome(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.breakAdd()
	e := c.JSON("parallel", "--max-workers", "2", "--timeout", "900").Want(1, result.TestsFailed, result.ModuleFailed)
	legs := result.TypeLegs{TestType: "jvm", ExitCode: 1, Execution: result.Execution{Fresh: 1, Failed: 1}}
	want := result.Parallel{TestType: "auto", Legs: []result.TypeLegs{legs}, MaxWorkers: 2, TimeoutS: 900}
	Equal(t, "block", *e.Parallel, want)
}

func TestWhatHasNoMeaningHereWarns(t *testing.T) {
	t.Parallel()
	keys := []string{"sharedProject", "cleanup"}
	variables := []string{"KMP_TEST_NO_SWEEP", "KMP_GRADLE_MAXBUFFER_MB", "KMP_JUNIT_XML_MAX_MB"}
	flags := []string{
		"--strict-timeouts", "--capture-on-fail", "--include-dependents",
		"--include-shared", "--include-untested", "--no-coverage-xml-autofix",
	}
	const config = `{"sharedProject": {"name": "x"}, "cleanup": {"auto": false}}`
	c := folder(t, map[string]string{".kmp-test-runner.json": config})
	for _, variable := range variables {
		c = c.With(variable + "=1")
	}
	e := c.JSON(append([]string{"changed"}, flags...)...)
	var named []string
	for _, warning := range e.Warnings {
		name, _, _ := strings.Cut(warning.Message, " does nothing")
		named = append(named, name)
	}
	Equal(t, "what the warnings name", named, slices.Concat(keys, variables, flags))
	Equal(t, "codes", clitest.Codes(e.Warnings), []result.Code{result.InputUnused})
}
