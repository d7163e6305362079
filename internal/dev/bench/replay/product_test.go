package replay

import (
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestACommandGetsOnlyTheFlagsThatItTakes(t *testing.T) {
	const help = `Running
  --retries=N          Run failed tests again. See also
                       --shards.
  --gradle-args=ARGS   More arguments.`
	program := product{
		binary: "kmp-test",
		takes:  map[string]sets.Set{"run": flagsInHelp(help)},
		flags:  groupFlags([]string{"--shards", "2", "--retries", "1", "--gradle-args=--info"}),
	}

	line := program.commandLine("run", "--shard", "linux-1")

	want := []string{"kmp-test", "run", "--shard", "linux-1", "--retries", "1", "--gradle-args=--info"}
	testkit.Equal(t, "command line", line, want)
}
