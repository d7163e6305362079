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
	// Dependents counts the modules that need the file's, directly or not.
	Dependents int
	// Commits counts the recent commits that touched the file.
	Commits int
}

// Examine judges the methods of one file. Methods come from the source and their coverage from its
// lines, since reports' own method counters can be neither placed nor joined across shards.
func Examine(file coverage.Source, text string, exposure Exposure) result.Advice {
	functions := outline.Parse(file.Path, text).Functions
	advice := result.Advice{UncoveredBranches: uncoveredBranches(file, functions)}
	for _, function := range functions {
		var tally coverage.Tally
		tally.Add(file.Lines.Between(function.Line, function.EndLine))
		if tally.Lines.Missed+tally.Branches.Missed == 0 {
			continue
		}
		method := result.UncoveredMethod{
			Module: file.Module,
			Method: function.Title(),
			Place:  result.Place{File: file.Path, Line: function.Line, EndLine: function.EndLine},
		}
		if tally.Lines.Covered == 0 {
			advice.UncoveredMethods = append(advice.UncoveredMethods, method)
		}
		risk := riskOf(method, tally, exposure)
		risk.Changed = file.ChangedBetween(function.Line, function.EndLine)
		advice.Risk = append(advice.Risk, risk)
	}
	return advice
}

func riskOf(method result.UncoveredMethod, tally coverage.Tally, exposure Exposure) result.Risk {
	missed := tally.Lines.Missed + tally.Branches.Missed
	share := float64(missed) / float64(tally.Lines.Total()+tally.Branches.Total())
	// Most decisions have two branches.
	complexity := 1 + (tally.Branches.Total()+1)/2
	score := float64(complexity) * share * weight(exposure.Dependents) * weight(exposure.Commits)
	return result.Risk{
		UncoveredMethod: method,
		Complexity:      complexity,
		Uncovered:       result.Hundredths(100 * share),
		Dependents:      exposure.Dependents,
		Commits:         exposure.Commits,
		Score:           result.Hundredths(score),
	}
}

// weight grows slowly, so that one hub or one busy file does not hide all else.
func weight(count int) float64 { return 1 + math.Log2(1+float64(count)) }

// uncoveredBranches lists the lines that ran without taking every branch.
func uncoveredBranches(file coverage.Source, functions []outline.Function) []result.UncoveredBranch {
	var branches []result.UncoveredBranch
	for _, line := range file.Lines {
		if !line.Covered || line.Taken >= line.Branches {
			continue
		}
		number := int(line.Number)
		branches = append(branches, result.UncoveredBranch{
			UncoveredMethod: result.UncoveredMethod{
				Module: file.Module,
				Method: titleAt(functions, number),
				Place:  result.Place{File: file.Path, Line: number},
			},
			Missed: int(line.Branches - line.Taken),
			Total:  int(line.Branches),
		})
	}
	return branches
}

// titleAt names the function that holds a line, or is "" when none does.
func titleAt(functions []outline.Function, line int) string {
	for _, function := range functions {
		if function.Line <= line && line <= function.EndLine {
			return function.Title()
		}
	}
	return ""
}

// Join puts the advice on several files together, the riskiest method first.
// A changed method is ranked however low it is.
func Join(parts []result.Advice) result.Advice {
	var all result.Advice
	for _, part := range parts {
		all.UncoveredMethods = append(all.UncoveredMethods, part.UncoveredMethods...)
		all.UncoveredBranches = append(all.UncoveredBranches, part.UncoveredBranches...)
		all.Risk = append(all.Risk, part.Risk...)
	}
	slices.SortFunc(all.Risk, riskiestFirst)
	ranked := map[string]int{}
	all.Risk = slices.DeleteFunc(all.Risk, func(method result.Risk) bool {
		ranked[method.Module]++
		return ranked[method.Module] > rankedPerModule && !method.Changed
	})
	return all
}

func riskiestFirst(a, b result.Risk) int {
	if a.Score != b.Score {
		return cmp.Compare(b.Score, a.Score)
	}
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
}
