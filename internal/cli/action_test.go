package cli_test

import (
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/action"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestTheActionTakesItsCommandFromInputs(t *testing.T) {
	t.Parallel()
	j := pullRequest(t)
	c := j.With(
		"KMP_TEST_INPUT_COMMAND=Merge ",
		"KMP_TEST_INPUT_JSON=true",
		"KMP_TEST_INPUT_MIN_LINE_COVERAGE=90",
		"KMP_TEST_INPUT_SHARDS=2",
		"KMP_TEST_INPUT_NAME=a:b",
	)
	Equal(t, "exit of prepare", c.Through(cli.ActionMain, "prepare").ExitCode, 0)
	prepared := j.outputs()
	Contains(t, prepared["download-shards"], "kmp-test.a-b-", ".shard.*")
	Equal(t, "a pull request saves only its own results", prepared["save-key"], prepared["branch-key"])

	c = c.With(action.ScratchVar + "=" + prepared["scratch"])
	e := clitest.Parse(t, c.Through(cli.ActionMain)).Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
	Equal(t, "warnings", clitest.Codes(e.Warnings), []result.Code{result.InputUnused})
	Equal(t, "envelope", e.EnvelopePath, prepared["upload-path"]+"/envelope.json")

	// With shards and no plan, the green reports on disk must not stand in.
	Dir{T: t, Root: prepared["scratch"]}.Write("results/a/shard.json", "{}")
	clitest.Parse(t, c.Through(cli.ActionMain)).Want(3, result.Incomplete, result.PlanMissing)
}
