package cli_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestOutputThatCannotBeWrittenFails(t *testing.T) {
	t.Parallel()
	c := project(t)
	for _, line := range []string{
		"merge", "merge --json", "merge --typo", "help", "plan --help", "--version", "completion bash", "action merge",
	} {
		t.Run(line, func(t *testing.T) {
			out := c.Through(func(host cli.Host) int {
				host.Stdout = fullDisk{}
				return cli.Main(host)
			}, strings.Fields(line)...)
			Equal(t, "exit code", out.ExitCode, 3)
			Equal(t, "messages", strings.Count(out.Stderr, "error[io_error]"), 1)
			Contains(t, out.Stderr, "no space left")
		})
	}
}

func TestAFlagsValueIsNeitherTheCommandNorARequestForHelp(t *testing.T) {
	t.Parallel()
	c := project(t)
	Equal(t, "command", c.JSON("--out", "plan", "merge").OK().Subcommand, "merge")
	Contains(t, c.Read("plan/envelope.json"), `"subcommand":"merge"`)
	for _, value := range []string{"--help", "-h", "--version"} {
		Equal(t, "exit code of --name "+value, c.Text("merge", "--name", value).ExitCode, 2)
	}
}
