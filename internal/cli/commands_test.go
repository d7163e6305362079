package cli_test

import (
	"os/exec"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

func TestColour(t *testing.T) {
	t.Parallel()
	const escapeCode = "\x1b["
	c := folder(t, nil)
	Equal(t, "colour in a pipe", strings.Contains(c.Text("coverage").Stdout, escapeCode), false)
	Contains(t, c.Text("coverage", "--color", "always").Stdout, escapeCode)
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	c := folder(t, nil)
	registered, err := exec.Command("bash", "-c", c.Text("completion", "bash").Stdout+"complete -p kmp-test").Output()
	Must(t, err)
	Contains(t, string(registered), "-C 'kmp-test completion words'")
	// Bash adds the program, the word and the one before it.
	asked := c.With("COMP_LINE=kmp-test cov --json", "COMP_POINT=12").Text("completion", "words", "kmp-test", "cov", "")
	Equal(t, "words", asked.Stdout, "coverage\n")
	Equal(t, "another shell", c.Text("completion", "csh").ExitCode, 2)
}

func TestAnOldGradleIsNamedAsTheCause(t *testing.T) {
	t.Parallel()
	const gradlew = `printf "* What went wrong:\nCould not compile initialization script '%s'.\n" "$2"; exit 1`
	c := folder(t, map[string]string{"gradlew": gradlew})
	e := c.JSON("describe").Want(3, result.EnvironmentError, result.ProjectModelFailed)
	Contains(t, e.Errors[0].Message, "Gradle 8.11 or later")
}

func TestUsageErrorsAreEnvelopesToo(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.JSON("merge", "--nope").Want(2, result.ConfigError, result.UnknownFlag)
	c.JSON("marge").Want(2, result.ConfigError, result.UnknownFlag)
	c.JSON("merge", "--project-root", "nowhere").Want(2, result.ConfigError, result.InvalidFlagValue)
	c.JSON("publish").Want(2, result.ConfigError, result.InvalidConfig)
	c.JSON("parallel").Want(3, result.EnvironmentError, result.NoGradlew)
	c.JSON("plan", "--gradle-command", "no-such-gradle").Want(3, result.EnvironmentError, result.NoGradlew)
	c.JSON("plan", "--gradle-command", "true").Want(3, result.EnvironmentError, result.ProjectModelFailed)
	Contains(t, c.Text("merge", "--help").Stdout, "--min-patch-coverage")
	Contains(t, c.Text("--version").Stdout, "kmp-test "+release.Version)
}
