package covjoin

import (
	"cmp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// Summarise sets a result's coverage figures. With listMissed, each module also gets its missed lines.
func (j Joined) Summarise(listMissed bool, into *result.Result) {
	summary := &into.Coverage
	var total coverage.Tally
	hasLines := false
	for _, m := range j.modules.sorted() {
		if m.status == "" {
			continue
		}
		share := result.ModuleCoverage{Module: m.name(), Status: m.status}
		if m.reported || m.status == result.CarriedOver {
			share = m.share(listMissed)
			hasLines = true
		}
		for _, lines := range m.files {
			total.Add(lines)
		}
		if m.status == result.NoXML {
			into.Warnings = append(into.Warnings, missingReport(m))
		}
		summary.Partial = summary.Partial || m.status.Incomplete()
		summary.Modules = append(summary.Modules, share)
	}

	if hasLines {
		summary.CoveredLines = result.Ptr(total.Lines.Covered)
		summary.MissedLines = result.Ptr(total.Lines.Missed)
		summary.TotalLines = result.Ptr(total.Lines.Total())
	}
	// The share of what happens to be measured is not the project's, and would be read as that.
	if !summary.Partial {
		summary.Percent = total.Lines.Percent()
	}
	summary.Branches = total.BranchResult()
	summary.Tool = cmp.Or(j.tool(), summary.Tool)
	summary.CoverageAccounts = j.accounts()
}

// share returns the figures of a module that has lines.
func (m *module) share(listMissed bool) result.ModuleCoverage {
	var own coverage.Tally
	for _, lines := range m.files {
		own.Add(lines)
	}
	share := result.ModuleCoverage{
		Module:       m.name(),
		Status:       m.status,
		CoveredLines: result.Ptr(own.Lines.Covered),
		MissedLines:  result.Ptr(own.Lines.Missed),
		TotalLines:   result.Ptr(own.Lines.Total()),
		Branches:     own.BranchResult(),
	}
	if m.status.Whole() {
		share.Percent = own.Lines.Percent()
	}
	if listMissed {
		for _, file := range sets.Keys(m.files) {
			ranges := missedRanges(strings.TrimLeft(file, "/"), m.files[file].Counted())
			share.MissedRanges = append(share.MissedRanges, ranges...)
		}
	}
	return share
}

// missedRanges joins missed lines into ranges. Only a covered line ends a range.
func missedRanges(file string, lines coverage.Lines) []result.Place {
	var ranges []result.Place
	for i, line := range lines {
		number := int(line.Number)
		switch {
		case line.Covered:
		case i > 0 && !lines[i-1].Covered:
			ranges[len(ranges)-1].EndLine = number
		default:
			ranges = append(ranges, result.Place{File: file, Line: number, EndLine: number})
		}
	}
	return ranges
}

func missingReport(m *module) result.Problem {
	warning := result.Errorf(result.NoCoverageData,
		"A coverage report of %s was planned and not written. See why in the shard's gradle.log.", m.name())
	warning.Module = m.name()
	return *warning
}

// tool names the tool that measured the lines, or is "" when none did.
func (j Joined) tool() string {
	tools := sets.Set{}
	for _, file := range j.run.Coverage {
		tools.Add(cmp.Or(file.Plugin, file.Tool))
	}
	for _, m := range j.modules.byPath {
		if m.status == result.CarriedOver {
			tools.Add(m.expected.Tool)
		}
	}
	switch len(tools) {
	case 0:
		return ""
	case 1:
		return tools.Sorted()[0]
	}
	return "mixed"
}

func (j Joined) accounts() result.CoverageAccounts {
	accounts := result.CoverageAccounts{Buckets: map[result.CoverageStatus][]string{}}
	byPlugin := map[string][]string{"kover": {}, "jacoco": {}}
	for _, m := range j.modules.sorted() {
		byPlugin[m.CoveragePlugin] = append(byPlugin[m.CoveragePlugin], m.name())
		if m.status != "" {
			accounts.Buckets[m.status] = append(accounts.Buckets[m.status], m.name())
		}
		if m.reported {
			accounts.Contributing++
		}
	}
	if j.run.KnowsPlugins {
		accounts.WithKover = byPlugin["kover"]
		accounts.WithJaCoCo = byPlugin["jacoco"]
	}
	return accounts
}
