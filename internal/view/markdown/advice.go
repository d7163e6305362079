package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

func (d *document) risk() {
	var lines []string
	for _, method := range d.result.RiskiestChanged() {
		place := d.page.Links.place(method.Place)
		lines = append(lines, fmt.Sprintf("- %s · %s · %s", code(method.Method), place, wording.RiskLine(method)))
	}
	if len(lines) > 0 {
		d.add("**Riskiest changed methods**\n\n%s", strings.Join(lines, "\n"))
	}
}

func (d *document) scores() {
	if d.result.Benchmark == nil || len(d.result.Benchmark.Scores) == 0 {
		return
	}
	scores := slices.Clone(d.result.Benchmark.Scores)
	rank := map[string]int{"worse": -2, "better": -1}
	slices.SortStableFunc(scores, func(a, b result.Score) int { return rank[a.Verdict] - rank[b.Verdict] })
	var rows [][]string
	for _, score := range first(d, scores, d.entries, "score") {
		rows = append(rows, []string{
			cell(wording.ScoreName(score)),
			cell(score.Task),
			wording.ScoreValue(score),
			cell(score.Unit),
			wording.ScoreChange(score),
		})
	}
	d.add("%s", markdownTable([]string{"Benchmark", "Task", "Score>", "Unit", "Change>"}, rows))
}

func (d *document) mutants() {
	var rows [][]string
	for _, mutant := range first(d, wording.Mutants(d.result), d.entries, "mutation") {
		place := inTable(d.page.Links.place(mutant.Place))
		rows = append(rows, []string{cell(mutant.Verdict), cell(mutant.Label), place, cell(mutant.Detail)})
	}
	if len(rows) > 0 {
		d.add("%s", markdownTable([]string{"Verdict", "Mutation", "Place", "Detail"}, rows))
	}
}
