// Package gate owns the coverage gates, and the comparison with the default branch that one of them needs.
package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Rules is a set of gates. A nil or zero field is off.
type Rules struct {
	MinLine        *float64 `json:"min_line,omitempty"`
	MinBranch      *float64 `json:"min_branch,omitempty"`
	MinPatch       *float64 `json:"min_patch,omitempty"`
	MaxDrop        *float64 `json:"max_drop,omitempty"`
	MaxMissedLines int      `json:"max_missed_lines,omitempty"`
}

// Any reports whether some gate is on.
func (r Rules) Any() bool { return r != Rules{} }

// onTotal reports whether a gate needs all lines, and not only the changed ones.
func (r Rules) onTotal(hasBaseline bool) bool {
	return r.MinLine != nil || r.MinBranch != nil || r.MaxMissedLines > 0 || r.MaxDrop != nil && hasBaseline
}

// Gates is the rules for the whole project, and those for each module that a glob names.
type Gates struct {
	Overall Rules            `json:"overall,omitzero"`
	Modules map[string]Rules `json:"modules,omitempty"`
}

// IsZero keeps gates that are all off out of a plan.
func (g Gates) IsZero() bool { return !g.Any() }

// Or fills the gates that are off from other.
func (g Gates) Or(other Gates) Gates {
	own, others := g.Overall, other.Overall
	g.Overall = Rules{
		MinLine:        cmp.Or(own.MinLine, others.MinLine),
		MinBranch:      cmp.Or(own.MinBranch, others.MinBranch),
		MinPatch:       cmp.Or(own.MinPatch, others.MinPatch),
		MaxDrop:        cmp.Or(own.MaxDrop, others.MaxDrop),
		MaxMissedLines: cmp.Or(own.MaxMissedLines, others.MaxMissedLines),
	}
	if len(g.Modules) == 0 {
		g.Modules = other.Modules
	}
	return g
}

// NeedWhole reports whether some gate cannot be judged without all of a module's lines.
func (g Gates) NeedWhole(module string, hasBaseline bool) bool {
	for glob, rules := range g.Modules {
		if rules.onTotal(hasBaseline) && project.MatchName(glob, module) {
			return true
		}
	}
	return g.Overall.onTotal(hasBaseline)
}

func (g Gates) any(is func(Rules) bool) bool {
	return is(g.Overall) ||
		slices.ContainsFunc(sets.Keys(g.Modules), func(glob string) bool { return is(g.Modules[glob]) })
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

// Apply sets the result's deltas and adds an error for each gate that it misses, or that cannot
// be judged. baseline holds the default branch's lines by module, and may be nil.
func Apply(r *result.Result, gates Gates, baseline map[string]result.Ratio) {
	var total measure
	measures := map[string]measure{}
	for i, module := range r.Coverage.Modules {
		if module.Status.Whole() {
			var own measure
			own.add(module, baseline)
			total.add(module, baseline)
			measures[module.Module] = own
			r.Coverage.Modules[i].Delta = own.delta()
		}
	}
	if !r.Coverage.Partial {
		total.baseline = result.Ratio{} // modules that are gone were part of the old total
		for name, lines := range baseline {
			leftOut := func(m result.ModuleCoverage) bool {
				return m.Module == name && m.Status == result.SkippedByUser
			}
			if !slices.ContainsFunc(r.Coverage.Modules, leftOut) {
				total.baseline.Add(lines)
			}
		}
		r.Coverage.Delta = total.delta()
	}
	if gates.Any() && hasData(r, total) {
		judge(r, gates, total, measures, len(baseline) > 0)
	}
}

// judge gives the verdict that a full run would, or says that it cannot be known.
func judge(r *result.Result, gates Gates, total measure, measures map[string]measure, hasBaseline bool) {
	// What has kept the modules from being measured is reported already, and is the better verdict.
	alreadyRed := len(r.Errors) > 0
	unknown := sets.Set{}
	judgeModules := func(rules Rules, m measure, modules []result.ModuleCoverage, code result.Code, name string) {
		for _, module := range modules {
			if module.Status.Incomplete() && rules.onTotal(hasBaseline) {
				unknown[module.Module] = true
			}
			if module.PatchUnknown && rules.MinPatch != nil {
				unknown[module.Module] = true
			}
		}
		r.Errors = append(r.Errors, check(rules.knowable(modules), m, code, name)...)
	}
	if gates.any(func(r Rules) bool { return r.MaxDrop != nil }) &&
		(!hasBaseline || !r.Coverage.Partial && total.delta() == nil) {
		r.Warn(
			result.NoBaseline,
			"--max-coverage-drop was not checked: --history has no figures from the default branch yet.",
		)
	}
	judgeModules(gates.Overall, total, r.Coverage.Modules, result.CoverageThresholdExceeded, "")
	for _, glob := range sets.Keys(gates.Modules) {
		matched := false
		for i, module := range r.Coverage.Modules {
			if project.MatchName(glob, module.Module) {
				matched = true
				judgeModules(
					gates.Modules[glob],
					measures[module.Module],
					r.Coverage.Modules[i:i+1],
					result.ModuleCoverageThresholdExceeded,
					module.Module,
				)
			}
		}
		if !matched {
			r.Fail(
				result.Errorf(
					result.CoverageDataUnavailable,
					"The gate for %q matches no module with coverage. Check its name in .kmp-test-runner.json.",
					glob,
				),
			)
		}
	}
	switch names := unknown.Sorted(); {
	case len(names) == 0:
	case alreadyRed:
		r.Warn(result.CoveragePartial, "Coverage is partial, so some gates were not judged.")
	default:
		r.Fail(result.Errorf(result.CoverageDataUnavailable,
			"A coverage gate needs %s that this run did not measure whole, such as %s. "+
				"Give plan the same gates as merge, or leave out the filter of modules or tests.",
			result.Count(len(names), "module"), names[0]))
	}
}

// knowable switches off the gates for which some of the modules lack figures.
func (r Rules) knowable(modules []result.ModuleCoverage) Rules {
	for _, module := range modules {
		if module.Status.Incomplete() {
			r = Rules{MinPatch: r.MinPatch}
		}
		if module.PatchUnknown {
			r.MinPatch = nil
		}
	}
	return r
}

// hasData fails the run when a report that should exist is absent.
func hasData(r *result.Result, total measure) bool {
	var absent []string
	for _, module := range r.Coverage.Modules {
		if module.Status == result.NoXML {
			absent = append(absent, module.Module)
		}
	}
	switch {
	case len(absent) > 0:
		r.Fail(result.Errorf(
			result.CoverageDataUnavailable,
			"A coverage gate is set, and there is no report for %s. See why in the shard's gradle.log.",
			strings.Join(absent, ", "),
		))
	case total.lines.Total() == 0 && !r.Coverage.Partial:
		r.Fail(result.Errorf(
			result.CoverageDataUnavailable,
			"A coverage gate is set, and no report has any line. "+
				"Apply the Kover or JaCoCo plugin, or name the reports with --coverage.",
		))
		return false
	}
	return true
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
			miss(
				flag,
				*limit,
				fmt.Sprintf("%s %s%% (%d of %d)", what, apart(got.Exact(), *limit), got.Covered, got.Total()),
			)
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
			miss(
				"--max-coverage-drop",
				*rules.MaxDrop,
				fmt.Sprintf("Line coverage fell by %s points", apart(drop, *rules.MaxDrop)),
			)
		}
	}
	if rules.MaxMissedLines > 0 && m.lines.Missed > rules.MaxMissedLines {
		miss(
			"--min-missed-lines",
			float64(rules.MaxMissedLines),
			fmt.Sprintf("%d lines are not covered", m.lines.Missed),
		)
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
