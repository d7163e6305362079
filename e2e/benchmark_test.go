//go:build e2e

package e2e

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestBenchmarks(t *testing.T) {
	const naps = "src/main/java/demo/Naps.java"
	b := newBuild(t, "e2e/testdata/benchmarks", "", gradle9)
	b.Call = b.With("KMP_TEST_HISTORY=" + t.TempDir())
	first := b.JSON("benchmark").OK()
	score := first.Benchmark.Scores[1]
	Equal(
		t,
		"block",
		[]any{first.Planned(), first.Benchmark.Passed, first.Benchmark.Platforms, len(first.Benchmark.Scores)},
		[]any{[]string{":jvmSmokeBenchmark"}, 1, []string{"jvm"}, 2},
	)
	Equal(
		t,
		"score",
		[]any{score.Name, score.Params, score.Unit, score.Score > 0 && score.Score <= 500, score.Verdict},
		[]any{"demo.Naps.nap", "times=2", "ops/s", true, ""},
	)

	planned := func(flags ...string) clitest.Envelope {
		return b.JSON(append([]string{"benchmark", "--dry-run"}, flags...)...)
	}
	Equal(t, "main", planned("--config", "Main", "--platform", "jvm").OK().Planned(), []string{":jvmBenchmark"})
	Contains(
		t,
		planned("--benchmark-config", "stress").Want(2, result.ConfigError, result.InvalidFlagValue).Errors[0].Message,
		"main, smoke",
	)
	planned("--platform", "js").Want(2, result.NoTestsFound, result.NoTestModules)
	Equal(
		t,
		"with a filter",
		clitest.Codes(planned("--test-filter", "Naps").Warnings),
		[]result.Code{result.TestFilterUnsupported},
	)

	b.Git("checkout", "-q", "-b", "topic")
	b.Edit(naps, "sleep(times)", "sleep(times * 400)")
	summary := NewDir(t, nil)
	slower := b.With("GITHUB_ACTIONS=true", "GITHUB_STEP_SUMMARY="+summary.Path("summary")).
		JSON("parallel", "--benchmark", "--timeout", "1", "--ignore-gradle-timeout").
		OK()
	Equal(
		t,
		"against the history, without the older file",
		[]any{len(slower.Benchmark.Scores), slower.Benchmark.Scores[0].Verdict},
		[]any{2, "worse"},
	)
	Contains(t, summary.Read("summary"), "1 benchmark task ran", "| `Naps.nap thrpt times=1` |", "(worse)")

	b.Edit("build.gradle", "'-rf', 'json', '-rff', report", "'-l'")
	b.JSON("benchmark").Want(3, result.Incomplete, result.LegNotRun)
}
