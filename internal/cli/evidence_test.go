package cli_test

import (
	"maps"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestAPackHoldsNoSecretAndKeepsItsSealInAnotherZip(t *testing.T) {
	t.Parallel()
	c := project(t).With("DEPLOY_TOKEN=tok-12345678")
	c.Write(junitFile, Suite(failing("adds", "got tok-12345678", 3)))
	pack := c.JSON("merge", "--evidence", "out/run.zip").Evidence
	members := clitest.Unzip(t, pack.File)
	for name, content := range members {
		if strings.Contains(content, "tok-12345678") {
			t.Errorf("%s holds the secret", name)
		}
	}
	Equal(t, "seal", c.JSON("evidence", "verify", clitest.Zip(t, members)).OK().Evidence.Seal, pack.Seal)
}

func TestAPackFindsAnyChange(t *testing.T) {
	t.Parallel()
	const report = "reports/" + junitFile
	c := project(t)
	c.Write(junitFile, Suite(failing("adds", "no", 3)))
	pack := c.JSON("merge", "--evidence", "out/run.zip").Evidence
	members := clitest.Unzip(t, pack.File)
	wantInvalid := func(args ...string) string {
		t.Helper()
		return c.JSON(args...).Want(3, result.EnvironmentError, result.EvidenceInvalid).Errors[0].Message
	}
	type files = map[string]string
	for message, change := range map[string]func(files){
		"was changed":       func(m files) { m[report] = strings.Replace(m[report], "failure", "skipped", 2) },
		"was added":         func(m files) { m["more.txt"] = "" },
		"is missing":        func(m files) { delete(m, "badge.svg") },
		"manifest was":      func(m files) { m["manifest.json"] += "\n" },
		"leaves its folder": func(m files) { m["../../escaped"] = "" },
		`"/etc/x" is a`:     func(m files) { m["/etc/x"] = "" },
		`"a\\..\\b" is a`:   func(m files) { m[`a\..\b`] = "" },
	} {
		changed := maps.Clone(members)
		change(changed)
		file := clitest.Zip(t, changed)
		for _, action := range []string{"verify", "view", "rerun"} {
			Contains(t, wantInvalid("evidence", action, file), message)
		}
	}
	wantInvalid("evidence", "verify", pack.File, "--seal", strings.Repeat("0", 64))
	wantInvalid("evidence", "verify", mainFile)
}

func TestRerunRunsOnlyThePacksFailures(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.breakAdd()
	first := c.JSON("parallel", "--evidence", "build/red.zip").Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "tests of the whole run", first.Tests.Total, 3)

	again := c.JSON("evidence", "rerun", "build/red.zip").Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "tasks", again.Planned(), []string{":calc:test"})
	Equal(t, "tests", again.Tests.Total, 1)
	Contains(t, c.gradle.lastArgs(), "--tests demo.CalcTest.adds", "--rerun")

	c.Write(calcFile, calcSource)
	Equal(t, "passed tests after the fix", c.JSON("evidence", "rerun", "build/red.zip").OK().Tests.Passed, 1)
}

func TestRerunRunsTheLegsThatACompileErrorBlocked(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.Edit(calcFile, "a + b", "???")
	c.JSON("parallel", "--evidence", "build/red.zip").Want(1, result.CompileFailed, result.ModuleFailed)
	c.Write(calcFile, calcSource)
	Equal(t, "passed tests", c.JSON("evidence", "rerun", "build/red.zip").OK().Tests.Passed, 3)
}

func TestRerunOfAGreenPackRunsNothing(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.JSON("parallel", "--evidence", "build/green.zip").OK()
	c.JSON("evidence", "rerun", "build/green.zip").OK()
	Equal(t, "runs of Gradle", len(c.gradle.runs), 1)
}

func TestRerunOfARedPackWithoutAFailedTestIsNotGreen(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	low := c.JSON("parallel", "--evidence", "build/low.zip", "--min-line-coverage", "90")
	low.Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
	e := c.JSON("evidence", "rerun", "build/low.zip").Want(3, result.NoTestsFound, result.NoTestModules)
	Contains(t, e.Errors[0].Message, "coverage-low")
}
