// Package gate owns the coverage gates, and the comparison with the default branch that one of them needs.
package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
)

// Rules is a set of gates. A nil or zero field is off.
type Rules struct {
	MinLine, MinBranch, MinPatch, MaxDrop *float64
	MaxMissedLines                        int
}

// Any reports whether some gate is on.
func (r Rules) Any() bool { return r != Rules{} }

// Gates is the rules for the whole project, and those for each module that a glob names.
type Gates struct {
	Overall Rules
	Modules map[string]Rules
}

func (g Gates) any(is func(Rules) bool) bool {
	return is(g.Overall) || slices.ContainsFunc(project.KeysOf(g.Modules), func(glob string) bool { return is(g.Modules[glob]) })
}

// Any reports whether some gate is on.
func (g Gates) Any() bool { return g.any(Rules.Any) }

// NeedBase reports whether a gate is about changed lines.
func (g Gates) NeedBase() bool { return g.any(func(r Rules) bool { return r.MinPatch != nil }) }

// measure is what gates look at, for one module or several.
type measure struct {
	lines, branches, patch, baseline result.Ratio
	inexact                          bool
}

func (m *measure) add(module result.ModuleCoverage, baseline map[string]result.Ratio) {
	m.lines.Add(module.Lines())
	m.baseline.Add(baseline[module.Module])
	if module.Branches != nil {
		m.branches.Add(module.Branches.Ratio())
		m.inexact = m.inexact || !module.Branches.Exact
	}
	if module.Patch != nil {
		m.patch.Add(*module.Patch)
	}
}

func (m measure) delta() *float64 {
	if m.lines.Total() == 0 || m.baseline.Total() == 0 {
		return nil
	}
	return result.Ptr(result.Hundredths(m.lines.Exact() - m.baseline.Exact()))
}

// Apply sets the result's deltas and adds an error for each gate that it misses. Only modules that
// were measured whole count. baseline holds the default branch's lines by module, and may be nil.
func Apply(r *result.Result, gates Gates, baseline map[string]result.Ratio) {
	var total measure
	measures := map[string]measure{}
	for i, module := range r.Coverage.Modules {
		if module.Status.Whole() {
			var own measure
			own.add(module, baseline)
			total.add(module, baseline)
			measures[module.Module], r.Coverage.Modules[i].Delta = own, own.delta()
		}
	}
	if !r.Coverage.Partial {
		total.baseline = result.Ratio{} // modules that are gone were part of the old total
		for name, lines := range baseline {
			if !slices.ContainsFunc(r.Coverage.Modules, func(m result.ModuleCoverage) bool { return m.Module == name && m.Status == result.SkippedByUser }) {
				total.baseline.Add(lines)
			}
		}
		r.Coverage.Delta = total.delta()
	}
	if !gates.Any() || !hasData(r, total) {
		return
	}
	if gates.any(func(r Rules) bool { return r.MaxDrop != nil }) && total.delta() == nil {
		r.Warn(result.NoBaseline, "--max-coverage-drop was not checked: --history has no figures from the default branch yet.")
	}
	r.Errors = append(r.Errors, check(gates.Overall, total, result.CoverageThresholdExceeded, "")...)
	for _, glob := range project.KeysOf(gates.Modules) {
		matched := false
		for _, module := range r.Coverage.Modules {
			if project.MatchName(glob, module.Module) {
				matched = true
				r.Errors = append(r.Errors, check(gates.Modules[glob], measures[module.Module], result.ModuleCoverageThresholdExceeded, module.Module)...)
			}
		}
		if !matched {
			r.Fail(result.Errorf(result.CoverageDataUnavailable, "The gate for %q matches no module with coverage. Check its name in .kmp-test-runner.json.", glob))
		}
	}
}

// hasData fails the run when a report that should exist is absent, and says so when the gates see only part of the project.
func hasData(r *result.Result, total measure) bool {
	var absent []string
	for _, module := range r.Coverage.Modules {
		if module.Status == result.NoXML {
			absent = append(absent, module.Module)
		}
	}
	switch {
	case len(absent) > 0:
		r.Fail(result.Errorf(result.CoverageDataUnavailable,
			"A coverage gate is set, and there is no report for %s. See why in the shard's gradle.log.", strings.Join(absent, ", ")))
	case r.Coverage.Partial:
		r.Warn(result.CoveragePartial, "Coverage is partial, so the gates count only the modules that were measured whole.")
	case total.lines.Total() == 0:
		r.Fail(result.Errorf(result.CoverageDataUnavailable,
			"A coverage gate is set, and no report has any line. Apply the Kover or JaCoCo plugin, or name the reports with --coverage."))
	}
	return total.lines.Total() > 0
}

func check(rules Rules, m measure, code result.Code, module string) []result.Problem {
	// Keeps a figure that is exactly at its limit from failing by a rounding error.
	const slack = 1e-9
	var missed []result.Problem
	miss := func(flag string, limit float64, finding string) {
		missed = append(missed, result.Problem{Code: code, Module: module, Flag: flag, Threshold: &limit,
			Message: fmt.Sprintf("%s, and %s is %v. Add tests, or change the gate.", finding, flag, limit)})
	}
	atLeast := func(flag string, limit *float64, what string, got result.Ratio) {
		if limit != nil && got.Total() > 0 && got.Exact() < *limit-slack {
			miss(flag, *limit, fmt.Sprintf("%s %s%% (%d of %d)", what, apart(got.Exact(), *limit), got.Covered, got.Total()))
		}
	}
	atLeast("--min-line-coverage", rules.MinLine, "Line coverage is", m.lines)
	if m.inexact {
		atLeast("--min-branch-coverage", rules.MinBranch, "Branch coverage is only known to be at least", m.branches)
	} else {
		atLeast("--min-branch-coverage", rules.MinBranch, "Branch coverage is", m.branches)
	}
	atLeast("--min-patch-coverage", rules.MinPatch, "Coverage of the changed lines is", m.patch)
	if rules.MaxDrop != nil && m.delta() != nil {
		if drop := m.baseline.Exact() - m.lines.Exact(); drop > *rules.MaxDrop+slack {
			miss("--max-coverage-drop", *rules.MaxDrop, fmt.Sprintf("Line coverage fell by %s points", apart(drop, *rules.MaxDrop)))
		}
	}
	if rules.MaxMissedLines > 0 && m.lines.Missed > rules.MaxMissedLines {
		miss("--min-missed-lines", float64(rules.MaxMissedLines), fmt.Sprintf("%d lines are not covered", m.lines.Missed))
	}
	return missed
}

// apart writes a value with enough decimals to differ from the limit that it missed.
func apart(value, limit float64) string {
	decimals := 2
	for decimals < 9 && strconv.FormatFloat(value, 'f', decimals, 64) == strconv.FormatFloat(limit, 'f', decimals, 64) {
		decimals++
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}
