package cli_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestInfoSaysWhereEachSettingCameFrom(t *testing.T) {
	home := NewDir(t, map[string]string{".kmp-test/config.json": `{"projects": {
		"https://example.invalid/shop.git": {"defaults": {"retries": 1, "timeout": 1, "maxShards": 1}, "java_home": "/jdk"},
		"shop": {"defaults": {"flavor": "free"}}}}`})
	c := clitest.Call{
		Dir: NewDir(
			t,
			map[string]string{
				"settings.gradle":       "rootProject.name = 'shop'",
				".kmp-test-runner.json": `{"defaults": {"retries": 2, "timeout": 2}}`,
			},
		),
	}
	c = c.With("HOME="+home.Root, "KMP_TEST_RETRIES=3", "KMP_TEST_GITHUB_TOKEN=hidden-token")
	sources := func() map[string]string {
		all := map[string]string{}
		for _, setting := range c.JSON("info", "--no-adb").OK().Info.Settings {
			all[setting.Flag] = setting.Value + " " + strings.TrimPrefix(setting.Source, home.Root)
		}
		delete(all, "verbosity")
		return all
	}
	const local, user = "2 defaults.timeout in .kmp-test-runner.json", " /.kmp-test/config.json"
	Equal(
		t,
		"by the root project's name",
		sources(),
		map[string]string{"retries": "3 KMP_TEST_RETRIES", "timeout": local, "flavor": "free" + user},
	)
	c.Commit()
	c.Git("remote", "add", "origin", "https://example.invalid/shop")
	Equal(
		t,
		"by the remote",
		sources(),
		map[string]string{
			"retries":    "3 KMP_TEST_RETRIES",
			"timeout":    local,
			"max-shards": "1" + user,
			"java-home":  "/jdk" + user,
		},
	)
}

func TestWhatHasNoMeaningHereWarns(t *testing.T) {
	c := clitest.Call{
		Dir: NewDir(
			t,
			map[string]string{".kmp-test-runner.json": `{"sharedProject": {"name": "x"}, "cleanup": {"auto": false}}`},
		),
	}
	c = c.With("KMP_TEST_NO_SWEEP=1", "KMP_GRADLE_MAXBUFFER_MB=1", "KMP_JUNIT_XML_MAX_MB=1")
	e := clitest.Parse(
		t,
		c.Text(
			"changed",
			"--format",
			"json",
			"--verbosity",
			"full",
			"--capture-on-fail",
			"--include-dependents",
			"--include-shared",
			"--include-untested",
			"--no-coverage-xml-autofix",
			"--strict-timeouts",
		),
	)
	Equal(
		t,
		"warnings",
		[]any{len(e.Warnings), clitest.Codes(e.Warnings)},
		[]any{11, []result.Code{result.InputUnused}},
	)
}

func TestTheReportOfMissedLines(t *testing.T) {
	c := clitest.Call{Dir: NewDir(t, map[string]string{
		"a/build.gradle":                   "",
		"a/src/main/kotlin/demo/A.kt":      Source("demo", 9),
		"a/build/reports/kover/report.xml": Kover(Covered("demo", "A.kt", "+-- -+-")),
		"b/build.gradle":                   "",
		"b/src/main/kotlin/other/B.kt":     Source("other", 9),
		"b/build/reports/kover/report.xml": Kover(Covered("other", "B.kt", "+-")),
	})}
	e := c.JSON("coverage", "--coverage-modules", ":a", "--min-missed-lines", "3").
		Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
	Equal(t, "lines", e.Coverage.Lines(), result.Ratio{Covered: 2, Missed: 4})
	Contains(
		t,
		c.Read(".kmp-test-runner/reports/coverage/latest.md"),
		"- `a/src/main/kotlin/demo/A.kt`: 2-5, 7\n",
		"skipped_by_user",
	)
	c.JSON("coverage", "--coverage-modules", "a,c").Want(2, result.ConfigError, result.InvalidFlagValue)
}

func TestColour(t *testing.T) {
	c := clitest.Call{Dir: NewDir(t, nil)}
	Equal(
		t,
		"piped, and forced",
		[]bool{
			strings.Contains(c.Text("coverage").Stdout, "\x1b["),
			strings.Contains(c.Text("coverage", "--color", "always").Stdout, "\x1b["),
		},
		[]bool{false, true},
	)
}

func TestCompletion(t *testing.T) {
	c := clitest.Call{Dir: NewDir(t, nil)}
	registered, err := exec.Command("bash", "-c", c.Text("completion", "bash").Stdout+"complete -p kmp-test").Output()
	Must(t, err)
	Contains(t, string(registered), "-C 'kmp-test completion words'")
	// Bash adds the program, the word and the one before it.
	asked := c.With("COMP_LINE=kmp-test cov --json", "COMP_POINT=12").Text("completion", "words", "kmp-test", "cov", "")
	Equal(t, "words", asked.Stdout, "coverage\n")
	Equal(t, "another shell", c.Text("completion", "csh").ExitCode, 2)
}

func TestAnOldGradleIsNamedAsTheCause(t *testing.T) {
	c := clitest.Call{
		Dir: NewDir(
			t,
			map[string]string{
				"gradlew": `printf "* What went wrong:\nCould not compile initialization script '%s'.\n" "$2"; exit 1`,
			},
		),
	}
	Contains(
		t,
		c.JSON("describe").Want(3, result.EnvironmentError, result.ProjectModelFailed).Errors[0].Message,
		"Gradle 8.11 or later",
	)
}

func TestCoverageTakesTheNewerOfTwoReports(t *testing.T) {
	c := project(t)
	Must(t, os.Chtimes(c.Path(coverageFile), time.Unix(1, 0), time.Unix(1, 0)))
	Equal(t, "alone", clitest.Codes(c.JSON("coverage").OK().Warnings), []result.Code{result.CoverageStale})
	c.Write("build/reports/kover/report.xml", Kover(Covered("demo", "Sums.kt", " --")))
	e := c.JSON("coverage").OK()
	Equal(t, "beside the root's", []any{e.Coverage.Lines(), len(e.Warnings)}, []any{result.Ratio{Missed: 2}, 0})
}
