package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// A wider grid does not fit a comment, so rarer tasks share the last column.
const gridColumns = 8

type table struct {
	title         string
	inBrief, open bool
	write         func(*document) string
}

// tables lists a page's folded sections, the most important first.
func tables() []table {
	return []table{
		{"Modules and targets", true, true, (*document).grid},
		{"Coverage by module", true, false, (*document).coverageTable},
		{"Slowest tests", true, false, (*document).slowest},
		{"Legs left out", false, false, (*document).skips},
		{"Plan", false, true, (*document).plan},
	}
}

// markdownTable is "" without rows. A heading that ends in > is for a column of numbers.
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
	for _, module := range d.r.Modules {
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
		columns, headings = columns[:gridColumns], append(headings, "Others")
	}
	var rows [][]string
	for _, module := range d.r.Modules {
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
		return "✅ " + number(leg.Tests.Passed)
	case result.LegReused:
		return "♻️ " + number(leg.Tests.Passed) + " reused"
	case result.LegFailed:
		if leg.Tests.Failed == 0 {
			return "❌ task failed"
		}
		return fmt.Sprintf("❌ %s of %s", number(leg.Tests.Failed), number(leg.Tests.Total))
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
	for _, module := range d.r.Coverage.Modules {
		name := cell(module.Module)
		var lines, missed, branchShare, patch string
		if module.Status != result.WithData {
			name += " (" + inTable(prose(strings.ReplaceAll(string(module.Status), "_", " "), maxNameBytes)) + ")"
		}
		if module.TotalLines != nil && module.Status.Whole() {
			lines, missed = percent(module.Lines()), number(module.Lines().Missed)
			branchShare = branches(module.Branches)
		}
		if module.Patch != nil && module.Patch.Total() > 0 {
			patch = fmt.Sprintf("%d of %d", module.Patch.Covered, module.Patch.Total())
		}
		rows = append(rows, []string{name, lines, signed(module.Delta), missed, branchShare, patch})
	}
	text := markdownTable([]string{"Module", "Lines>", "Change>", "Missed>", "Branches>", "Changed lines>"}, rows)
	if patch := d.r.Coverage.Patch; patch != nil && len(patch.UnmeasuredFiles) > 0 {
		text += "\n\nChanged and not measured: " + some(patch.UnmeasuredFiles, 10, code)
	}
	return text
}

func (d *document) slowest() string {
	var rows [][]string
	for _, test := range d.r.Slowest {
		rows = append(
			rows,
			[]string{cell(shortName(test.Test)), cell(test.Module), cell(test.Task), duration(test.DurationMS)},
		)
	}
	return markdownTable([]string{"Test", "Module", "Task", "Time>"}, rows)
}

func (d *document) skips() string {
	var rows [][]string
	for _, group := range groupSkips(d.r.Skipped) {
		rows = append(rows, []string{inTable(prose(group.reason, d.textBytes)), some(group.names, d.entries, cell)})
	}
	return markdownTable([]string{"Why", "Legs"}, rows)
}

func (d *document) plan() string {
	plan := d.r.Plan
	if plan == nil || len(plan.Selected) == 0 {
		return ""
	}
	var shards, reasons [][]string
	for _, shard := range plan.Shards {
		actual := ""
		if shard.ActualMS != nil {
			actual = duration(*shard.ActualMS)
		}
		shards = append(shards, []string{cell(shard.ID), cell(shard.Runner), number(len(shard.Tasks)),
			bar(plan, shard) + " " + duration(shard.EstimateMS), duration(shard.GradleMS), actual})
	}
	for _, selected := range plan.Selected {
		reasons = append(
			reasons,
			[]string{inTable(prose(selected.Reason, d.textBytes)), some(selected.Tasks, d.entries, cell)},
		)
	}
	return strings.Join([]string{
		estimateLine(plan) + " " + prose(plan.Note, d.textBytes),
		markdownTable(
			[]string{"Shard", "Runner", "Legs>", "Job, estimated", "Gradle, estimated>", "Gradle, actual>"},
			shards,
		),
		markdownTable([]string{"Why", "Legs"}, reasons),
	}, "\n\n")
}
