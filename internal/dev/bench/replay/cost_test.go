package replay

import (
	"math"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestAJobPaysForItsStartItsArchivesAndItsBytes(t *testing.T) {
	only := jobCost{Tests: true, StepSeconds: 20, ArchiveSeconds: 3, Bytes: 400e6}

	got := costOf([][]jobCost{{only}}, 50)

	testkit.Equal(t, "seconds in test jobs", got.testSeconds, 31)
	testkit.Equal(t, "seconds to the verdict", got.verdictSeconds, 61)
	testkit.Equal(t, "billed minutes", got.minutes, 2)
	testkit.Equal(t, "dollars", got.dollars(), 0.012)
}

func TestShardsRunSideBySideAndAreBilledOneByOne(t *testing.T) {
	plan := []jobCost{{StepSeconds: 1}}
	shards := []jobCost{{Tests: true, StepSeconds: 100}, {Tests: true, StepSeconds: 30}}
	merge := []jobCost{{StepSeconds: 2}}

	got := costOf([][]jobCost{plan, shards, merge}, 50)

	testkit.Equal(t, "seconds in test jobs", got.testSeconds, 130)
	testkit.Equal(t, "seconds to the verdict", got.verdictSeconds, 31+130+32)
	testkit.Equal(t, "billed minutes", got.minutes, 1+3+1+1)
}

func TestTheMeanIsGeometric(t *testing.T) {
	mean := geometricMean([]ratios{{tests: 0.25, verdict: 2, bill: 1}, {tests: 1, verdict: 0.5, bill: 9}})

	rounded := func(value float64) float64 { return math.Round(value*1e6) / 1e6 }
	testkit.Equal(t, "tests", rounded(mean.tests), 0.5)
	testkit.Equal(t, "verdict", rounded(mean.verdict), 1)
	testkit.Equal(t, "bill", rounded(mean.bill), 3)
}

func TestACommitWithoutTestsCountsAtItsRealSecondsAndIsAlsoShownApart(t *testing.T) {
	pull := func(seconds float64, tests int) run {
		return run{
			Stages:  [][]jobCost{{{Tests: true, StepSeconds: seconds}}},
			Outcome: outcome{Tests: map[string]int{":a:test": tests}},
		}
	}
	rows := []row{
		{pulls: map[string]run{plainWay: pull(100, 5), oursWay: pull(50, 5)}},
		{pulls: map[string]run{plainWay: pull(100, 5), oursWay: pull(2, 0)}},
	}
	var out strings.Builder

	printMeans(&out, settings{ways: []string{oursWay}, megabytesPerSecond: 50}, rows)

	testkit.Contains(t, strings.Join(strings.Fields(out.String()), " "), "ours 0.10 0.39 0.47 3 0.018 0.50 on 1 of 2")
}
