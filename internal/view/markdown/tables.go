package markdown

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

// A wider grid does not fit a comment, so rarer tasks share the last column.
const gridColumns = 8

type table struct {
	title string
	// inBrief says that a brief page of a red run has the table too.
	inBrief bool
	// open says that a full page shows the table unfolded.
	open  bool
	write func(*document) string
}

// tables lists a page's folded sections, the most important first.
func tables() []table {
	return []table{
		{title: "Modules and targets", inBrief: true, open: true, write: (*document).grid},
		{title: "Coverage by module", inBrief: true, write: (*document).coverageTable},
		{title: "Slowest tests", inBrief: true, write: (*document).slowest},
		{title: "Legs left out", write: (*document).skips},
		{title: "Plan", open: true, write: (*document).plan},
	}
}

// markdownTable returns "" if there are no rows. A heading that ends in > marks a column of numbers.
func markdownTable(headings []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	names, rules := make([]string, len(headings)), make([]string, len(headings))
	for i, heading := range headings {
		names[i], rules[i] = heading, "---"
		if name, numeric := strings.CutSuffix(heading, ">"); numeric {
			names[i], rules[i] = name, "--:"
		}
	}
	var lines []string
	for _, row := range slices.Concat([][]string{names, rules}, rows) {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	return strings.Join(lines, "\n")
}

func (d *document) grid() string {
	uses := map[string]int{}
	for _, module := range d.result.Modules {
		for _, leg := range module.Legs {
			uses[leg.Task]++
		}
	}
	columns := sets.Keys(uses)
	slices.SortStableFunc(columns, func(a, b string) int { return uses[b] - uses[a] })
	headings := []string{"Module"}
	for _, task := range columns[:min(len(columns), gridColumns)] {
		headings = append(headings, cell(task))
	}
	if len(columns) > gridColumns {
		columns = columns[:gridColumns]
		headings = append(headings, "Others")
	}
	var rows [][]string
	for _, module := range d.result.Modules {
		row := make([]string, len(headings))
		row[0] = cell(module.Name)
		for _, leg := range module.Legs {
			if i := slices.Index(columns, leg.Task); i >= 0 {
				row[i+1] = legCell(leg)
			} else {
				row[len(row)-1] += cell(leg.Task) + " " + legCell(leg) + " "
			}
		}
		rows = append(rows, row)
	}
	return markdownTable(headings, rows)
}

func legCell(leg result.Leg) string {
	switch leg.Status {
	case result.LegPassed:
		return "✅ " + wording.Number(leg.Tests.Passed)
	case result.LegReused:
		return "♻️ " + wording.Number(leg.Tests.Passed) + " reused"
	case result.LegFailed:
		if leg.Tests.Failed == 0 {
			return "❌ task failed"
		}
		return fmt.Sprintf("❌ %s of %s", wording.Number(leg.Tests.Failed), wording.Number(leg.Tests.Total))
	case result.LegBlocked:
		return "⏸️ blocked"
	case result.LegSkipped:
		return "skipped"
	default:
		return "❓ no result"
	}
}

func (d *document) coverageTable() string {
	var rows [][]string
	for _, module := range d.result.Coverage.Modules {
		name := cell(module.Module)
		var lines, missed, branchShare, patch string
		if module.Status != result.WithData {
			name += " (" + inTable(prose(strings.ReplaceAll(string(module.Status), "_", " "), maxNameBytes)) + ")"
		}
		if module.TotalLines != nil && module.Status.Whole() {
			lines = wording.Percent(module.Lines())
			missed = wording.Number(module.Lines().Missed)
			branchShare = wording.Branches(module.Branches)
		}
		if module.Patch != nil && module.Patch.Total() > 0 {
			patch = fmt.Sprintf("%d of %d", module.Patch.Covered, module.Patch.Total())
		}
		rows = append(rows, []string{name, lines, wording.Signed(module.Delta), missed, branchShare, patch})
	}
	text := markdownTable([]string{"Module", "Lines>", "Change>", "Missed>", "Branches>", "Changed lines>"}, rows)
	if patch := d.result.Coverage.Patch; patch != nil && len(patch.UnmeasuredFiles) > 0 {
		text += "\n\nChanged and not measured: " + wording.Some(patch.UnmeasuredFiles, 10, code)
	}
	return text
}

func (d *document) slowest() string {
	var rows [][]string
	for _, test := range d.result.Slowest {
		name := cell(wording.ShortName(test.Test))
		rows = append(rows, []string{name, cell(test.Module), cell(test.Task), wording.Duration(test.DurationMS)})
	}
	return markdownTable([]string{"Test", "Module", "Task", "Time>"}, rows)
}

func (d *document) skips() string {
	var rows [][]string
	for _, group := range wording.GroupSkips(d.result.Skipped) {
		reason := inTable(prose(group.Reason, d.textBytes))
		rows = append(rows, []string{reason, wording.Some(group.Names, d.entries, cell)})
	}
	return markdownTable([]string{"Why", "Legs"}, rows)
}

func (d *document) plan() string {
	plan := d.result.Plan
	if plan == nil || len(plan.Selected) == 0 {
		return ""
	}
	var shards, reasons [][]string
	for _, shard := range plan.Shards {
		actual := ""
		if shard.ActualMS != nil {
			actual = wording.Duration(*shard.ActualMS)
		}
		shards = append(shards, []string{
			cell(shard.ID),
			cell(shard.Runner),
			wording.Number(len(shard.Tasks)),
			wording.Bar(plan, shard) + " " + wording.Duration(shard.EstimateMS),
			wording.Duration(shard.GradleMS),
			actual,
		})
	}
	for _, selected := range plan.Selected {
		reason := inTable(prose(selected.Reason, d.textBytes))
		reasons = append(reasons, []string{reason, wording.Some(selected.Tasks, d.entries, cell)})
	}
	headings := []string{"Shard", "Runner", "Legs>", "Job, estimated", "Gradle, estimated>", "Gradle, actual>"}
	return strings.Join([]string{
		wording.EstimateLine(plan) + " " + prose(plan.Note, d.textBytes),
		markdownTable(headings, shards),
		markdownTable([]string{"Why", "Legs"}, reasons),
	}, "\n\n")
}
