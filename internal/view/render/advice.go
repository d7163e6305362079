package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func riskLine(method result.Risk) string {
	return fmt.Sprintf(
		"risk %v: complexity %d, %.0f%% uncovered, %s, %s",
		method.Score,
		method.Complexity,
		method.Uncovered,
		count(method.Dependents, "dependent module"),
		count(method.Commits, "recent commit"),
	)
}

func scoreOf(score result.Score) string {
	value := strconv.FormatFloat(score.Score, 'g', 4, 64)
	if math.Abs(score.Score) >= 1e4 && math.Abs(score.Score) < 1e15 {
		value = number(int(score.Score))
	}
	if score.Error != nil && score.Score != 0 {
		value += fmt.Sprintf(" ±%.0f%%", 100**score.Error/math.Abs(score.Score))
	}
	return value
}

func scoreName(score result.Score) string {
	return strings.TrimSpace(shortName(score.Name) + " " + score.Metric + " " + score.Params)
}

func changeOf(score result.Score) string {
	if score.Change == nil {
		return ""
	}
	return signed(
		score.Change,
	) + "% " + map[string]string{"better": "(better)", "worse": "(worse)", "same": "(within noise)"}[score.Verdict]
}

func (d *document) risk() {
	var lines []string
	for _, method := range d.r.RiskiestChanged() {
		lines = append(
			lines,
			fmt.Sprintf("- %s · %s · %s", code(method.Method), d.page.Links.place(method.Place), riskLine(method)),
		)
	}
	if len(lines) > 0 {
		d.add("**Riskiest changed methods**\n\n%s", strings.Join(lines, "\n"))
	}
}

func (d *document) scores() {
	if d.r.Benchmark == nil || len(d.r.Benchmark.Scores) == 0 {
		return
	}
	scores := slices.Clone(d.r.Benchmark.Scores)
	rank := map[string]int{"worse": -2, "better": -1}
	slices.SortStableFunc(scores, func(a, b result.Score) int { return rank[a.Verdict] - rank[b.Verdict] })
	var rows [][]string
	for _, score := range first(d, scores, d.entries, "score") {
		rows = append(
			rows,
			[]string{cell(scoreName(score)), cell(score.Task), scoreOf(score), cell(score.Unit), changeOf(score)},
		)
	}
	d.add("%s", markdownTable([]string{"Benchmark", "Task", "Score>", "Unit", "Change>"}, rows))
}

func mutantsOf(r *result.Result) []result.Mutant {
	if r.Mutation == nil {
		return nil
	}
	return r.Mutation.Mutants
}

func (d *document) mutants() {
	var rows [][]string
	for _, mutant := range first(d, mutantsOf(d.r), d.entries, "mutation") {
		rows = append(
			rows,
			[]string{
				cell(mutant.Verdict),
				cell(mutant.Label),
				inTable(d.page.Links.place(mutant.Place)),
				cell(mutant.Detail),
			},
		)
	}
	if len(rows) > 0 {
		d.add("%s", markdownTable([]string{"Verdict", "Mutation", "Place", "Detail"}, rows))
	}
}

func (t *terminal) advice(r *result.Result) {
	at := func(method result.UncoveredMethod) string {
		return oneLine(fmt.Sprintf("%s:%d %s", method.File, method.Line, method.Method))
	}
	for _, method := range r.UncoveredMethods {
		t.line("uncovered: %s", at(method))
	}
	for _, branch := range r.UncoveredBranches {
		t.line("%d of %d branches missed: %s", branch.Missed, branch.Total, at(branch.UncoveredMethod))
	}
	for _, method := range r.Risk {
		t.line("%s %s", at(method.UncoveredMethod), t.paint(dim, "("+riskLine(method)+")"))
	}
	for _, mutant := range mutantsOf(r) {
		colour := cmp.Or(map[string]string{result.Killed: green, result.DidNotCompile: yellow}[mutant.Verdict], red)
		t.line(
			"%s %s",
			t.paint(colour, fmt.Sprintf("%-15s", mutant.Verdict)),
			oneLine(fmt.Sprintf("%s:%d %s (%s)", mutant.File, mutant.Line, mutant.Label, mutant.Detail)),
		)
	}
	for i := 0; r.Benchmark != nil && i < len(r.Benchmark.Scores); i++ {
		score := r.Benchmark.Scores[i]
		t.line(
			"%s",
			oneLine(
				strings.Join(
					[]string{score.Task, scoreName(score) + ":", scoreOf(score), score.Unit, changeOf(score)},
					" ",
				),
			),
		)
	}
}
