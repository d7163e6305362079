package cli_test

import (
	"strings"
	"testing"

	"gotest.tools/v3/golden"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestHelp(t *testing.T) {
	t.Parallel()
	c := folder(t, nil)
	for file, line := range map[string]string{
		"help.txt":             "--help",
		"help-changed.txt":     "changed --help",
		"help-changed-all.txt": "help changed --help-all",
		"help-merge.txt":       "merge -h",
		"help-evidence.txt":    "help evidence",
	} {
		golden.Assert(t, c.Text(strings.Fields(line)...).Stdout, file)
	}
}

func TestEveryCommandsHelpFitsAScreen(t *testing.T) {
	t.Parallel()
	const screenLines = 45
	c := folder(t, nil)
	for _, command := range cli.Commands() {
		if lines := strings.Count(c.Text(command.Name, "--help").Stdout, "\n"); lines > screenLines {
			t.Errorf("the help of %s has %d lines", command.Name, lines)
		}
	}
}

func TestHelpAllHasEveryFlag(t *testing.T) {
	t.Parallel()
	c := folder(t, nil)
	helps := map[string]string{}
	for _, command := range cli.Commands() {
		helps[command.Name] = c.Text(command.Name, "--help-all").Stdout
	}
	for _, option := range cli.Commands().Options() {
		for _, command := range option.Commands {
			Contains(t, helps[command], "--"+option.Flag)
		}
	}
}
