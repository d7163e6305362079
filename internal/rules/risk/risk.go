// Package risk owns the answer to what to test next: uncovered methods and branches, and their ranking.
package risk

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
)

// rankedPerModule bounds the ranking, which in a large build would otherwise outweigh all else in a result.
const rankedPerModule = 100

// Exposure is how much a fault in a file could reach.
type Exposure struct {
	// Dependents counts the modules that need the file's, directly or not, and Commits the recent ones that touched the file.
	Dependents, Commits int
}

// Examine judges the methods of one file. Methods come from the source and their coverage from its
// lines, since reports' own method counters can be neither placed nor joined across shards.
func Examine(file coverage.Source, text string, exposure Exposure) (advice result.Advice) {
	functions := outline.Parse(file.Path, text).Functions
	for _, function := range functions {
		lines := file.Lines.Between(function.Line, function.EndLine)
		var tally coverage.Tally
		tally.Add(lines)
		method := result.UncoveredMethod{
			Module: file.Module,
			Method: function.Title(),
			Place:  result.Place{File: file.Path, Line: function.Line, EndLine: function.EndLine},
		}
		if tally.Lines.Covered == 0 && tally.Lines.Missed > 0 {
			advice.UncoveredMethods = append(advice.UncoveredMethods, method)
		}
		if missed := tally.Lines.Missed + tally.Branches.Missed; missed > 0 {
			share, complexity := float64(
				missed,
			)/float64(
				tally.Lines.Total()+tally.Branches.Total(),
			), 1+(tally.Branches.Total()+1)/2
			advice.Risk = append(advice.Risk, result.Risk{
				UncoveredMethod: method,
				Complexity:      complexity,
				Uncovered:       result.Hundredths(100 * share),
				Dependents:      exposure.Dependents,
				Commits:         exposure.Commits,
				Score: result.Hundredths(
					float64(complexity) * share * weight(exposure.Dependents) * weight(exposure.Commits),
				),
				Changed: file.ChangedBetween(function.Line, function.EndLine),
			})
		}
	}
	for _, line := range file.Lines {
		if number := int(line.Number); line.Covered && line.Taken < line.Branches {
			branch := result.UncoveredBranch{Missed: int(line.Branches - line.Taken), Total: int(line.Branches)}
			branch.Module, branch.Place = file.Module, result.Place{File: file.Path, Line: number}
			if i := slices.IndexFunc(
				functions,
				func(f outline.Function) bool { return f.Line <= number && number <= f.EndLine },
			); i >= 0 {
				branch.Method = functions[i].Title()
			}
			advice.UncoveredBranches = append(advice.UncoveredBranches, branch)
		}
	}
	return advice
}

// weight grows slowly, so that one hub or one busy file does not hide all else.
func weight(count int) float64 { return 1 + math.Log2(1+float64(count)) }

// Join puts the advice on several files together, the riskiest method first. A changed method is ranked however low it is.
func Join(parts []result.Advice) (all result.Advice) {
	methods, branches, risks := make(
		[][]result.UncoveredMethod,
		len(parts),
	), make(
		[][]result.UncoveredBranch,
		len(parts),
	), make(
		[][]result.Risk,
		len(parts),
	)
	for i, part := range parts {
		methods[i], branches[i], risks[i] = part.UncoveredMethods, part.UncoveredBranches, part.Risk
	}
	all = result.Advice{
		UncoveredMethods:  slices.Concat(methods...),
		UncoveredBranches: slices.Concat(branches...),
		Risk:              slices.Concat(risks...),
	}
	slices.SortFunc(all.Risk, func(a, b result.Risk) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	ranked := map[string]int{}
	all.Risk = slices.DeleteFunc(all.Risk, func(method result.Risk) bool {
		ranked[method.Module]++
		return ranked[method.Module] > rankedPerModule && !method.Changed
	})
	return all
}
