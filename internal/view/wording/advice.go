package wording

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// RiskLine gives a method's risk score and the figures behind it.
func RiskLine(method result.Risk) string {
	dependents := Count(method.Dependents, "dependent module")
	commits := Count(method.Commits, "recent commit")
	return fmt.Sprintf("risk %v: complexity %d, %.0f%% uncovered, %s, %s",
		method.Score, method.Complexity, method.Uncovered, dependents, commits)
}

// ScoreValue writes a benchmark's score, with its margin of error if it has one.
func ScoreValue(score result.Score) string {
	size := math.Abs(score.Score)
	value := strconv.FormatFloat(score.Score, 'g', 4, 64)
	if size >= 1e4 && size < 1e15 {
		value = Number(int(score.Score))
	}
	if score.Error != nil && score.Score != 0 {
		value += fmt.Sprintf(" ±%.0f%%", *score.Error*100/size)
	}
	return value
}

// ScoreName names a benchmark with its metric and parameters.
func ScoreName(score result.Score) string {
	return strings.TrimSpace(ShortName(score.Name) + " " + score.Metric + " " + score.Params)
}

// ScoreChange compares a score with its baseline. It returns "" if there is no baseline.
func ScoreChange(score result.Score) string {
	if score.Change == nil {
		return ""
	}
	verdicts := map[string]string{"better": "(better)", "worse": "(worse)", "same": "(within noise)"}
	return Signed(score.Change) + "% " + verdicts[score.Verdict]
}

// Mutants lists the mutations that were tried. Most runs have none.
func Mutants(r *result.Result) []result.Mutant {
	if r.Mutation == nil {
		return nil
	}
	return r.Mutation.Mutants
}
