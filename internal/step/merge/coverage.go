package merge

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// joinCoverage takes the union of every report's lines, file by file.
func (m *merger) joinCoverage(changes *Changes) {
	if m.Plan != nil {
		m.indexSourceDirs()
	}
	matches := make([][]match, len(m.reports))
	for _, report := range m.reports {
		if report.planned != nil {
			report.author = m.moduleAt(project.ModuleOf(report.planned.Task), "")
		} else {
			report.author = m.looseModule(report.name, report.Module)
		}
	}
	legs := m.legNames()
	inParallel(len(m.reports), func() func(int) {
		return func(i int) { matches[i] = m.splitBySourceSet(m.reports[i], m.findAll(m.reports[i]), legs) }
	})
	for _, report := range m.reports {
		if report.err != nil { // it was read a second time to be split
			m.unreadable(report.source, "")
		}
	}

	if m.CoverageOnly {
		m.dropStaleReports(matches)
	}
	// A file that a merged report cannot tell from its namesakes is left to the modules' own reports.
	unclear := sets.Set{}
	for i, report := range m.reports {
		for j, file := range report.Files {
			if len(matches[i][j]) > 1 {
				unclear[nameOf(file)] = true
			}
		}
	}
	var leftovers []leftover
	for i, report := range m.reports {
		leftovers = append(leftovers, m.addReport(report, matches[i], unclear)...)
	}
	m.placeLeftovers(leftovers)
	dropLinesPastTheEnd(m.Workspace, m.sortedModules())
	m.carryOver()
	m.dropUnmeasured()
	warnOfDoubts(m.result, m.sortedModules())
	m.tally(changes)
}

// nameOf keys a file that has no path. No path of the repository starts with a slash.
func nameOf(file coverage.File) string {
	return "/" + file.Group + "/" + file.Package + "/" + file.Name
}

func (mod *module) add(key string, lines coverage.Lines) {
	mod.files[key], mod.reported = mod.files[key].Union(lines), true
}

func (m *merger) addReport(report *coverageFile, matches []match, unclear sets.Set) (leftovers []leftover) {
	owner, packages := report.author, map[string]*module{}
	merged := report.planned != nil && !slices.Equal(report.planned.Modules, []string{owner.Path})
	for j, file := range report.Files {
		if report.planned != nil && report.planned.TieBreak && !unclear[nameOf(file)] {
			continue
		}
		if len(matches[j]) != 1 {
			leftovers = append(leftovers, leftover{file: file, match: matches[j], report: report, owner: owner})
			continue
		}
		mod := m.moduleOf(matches[j][0])
		if report.holdsFor(mod) {
			mod.add(matches[j][0].file, file.Lines)
		}
		merged = merged || mod != owner
		if first, seen := packages[file.Package]; !seen || first == mod {
			packages[file.Package] = mod
		} else {
			packages[file.Package] = nil
		}
	}
	for _, path := range report.compiled {
		m.moduleAt(path, "").reported = true
	}
	owner.reported = owner.reported || report.planned == nil && len(report.Files) == 0
	for i := range leftovers {
		leftovers[i].merged = merged || owner.Dir == m.Workspace.Project
		// In a merged report, generated code goes with the module that has the package, or the nearest above it.
		for pkg := leftovers[i].file.Package; merged && pkg != ""; pkg = pkg[:max(0, strings.LastIndexByte(pkg, '.'))] {
			if mod := packages[pkg]; mod != nil {
				leftovers[i].owner = mod
				break
			}
		}
	}
	return leftovers
}

// holdsFor is false for a module that the report's shard did not compile, whose classes on disk may be old.
func (f *coverageFile) holdsFor(mod *module) bool {
	return f.planned == nil || slices.Contains(f.compiled, mod.Path) || !slices.Contains(f.planned.Modules, mod.Path)
}

func (m *merger) expected() []planfile.ModuleCoverage {
	if m.Plan == nil {
		return nil
	}
	return m.Plan.Coverage.Modules
}

func (m *merger) carryOver() {
	for _, expected := range m.expected() {
		mod := m.moduleAt(expected.Module, "")
		mod.expected = &expected
		for _, file := range expected.Carried {
			if lines, err := coverage.Unpack(file.Lines); err == nil {
				mod.add(file.File, lines)
			}
		}
	}
}

// coverageStatus says whether every leg and report that the plan counted on for a module came through.
func (m *merger) coverageStatus(mod *module, legs map[string]*leg) result.CoverageStatus {
	if mod.expected == nil {
		return result.WithData
	}
	if expect := mod.expected.Expect; expect == result.CarriedOver || expect == result.NotRun {
		return expect
	}
	cutShort := slices.ContainsFunc(mod.expected.Feeders, func(task string) bool {
		l := legs[task]
		return l == nil || l.status == result.LegBlocked || l.status == result.LegMissing || l.broke != "" ||
			slices.ContainsFunc(l.parts, (*part).endedEarly)
	})
	absent := false
	for _, shard := range m.Plan.Shards {
		for task, modules := range shard.Reports {
			if !slices.Contains(modules, mod.Path) || slices.ContainsFunc(m.reports, func(f *coverageFile) bool {
				return f.shard == shard.ID && f.planned.Task == task && slices.Contains(f.compiled, mod.Path)
			}) {
				continue
			}
			absent = true
			cutShort = cutShort ||
				!slices.ContainsFunc(
					m.shards,
					func(s *shardFolder) bool { return s.ID == shard.ID && len(s.CompileFailures) == 0 },
				)
		}
	}
	switch {
	case cutShort && !mod.reported:
		return result.NotRun
	case cutShort:
		return result.PartialData
	case absent || !mod.reported:
		return result.NoXML
	}
	return mod.expected.Expect
}

func (m *merger) tally(changes *Changes) {
	summary := &m.result.Coverage
	legs, tools := map[string]*leg{}, sets.Set{}
	for _, mod := range m.modules {
		for _, l := range slices.Concat(mod.legs, mod.hidden) {
			if l.planned != nil {
				legs[l.planned.Task] = l
			}
		}
	}
	for _, report := range m.reports {
		if report.planned != nil {
			report.Tool = report.planned.Tool // Kover can write with JaCoCo's engine
		}
		tools[report.Tool] = true
	}
	var total coverage.Tally
	for _, mod := range m.sortedModules() {
		if mod.status == result.SkippedByUser {
			summary.Modules = append(summary.Modules, result.ModuleCoverage{Module: mod.name(), Status: mod.status})
		}
		if !mod.reported && mod.expected == nil {
			continue
		}
		mod.status = m.coverageStatus(mod, legs)
		share := result.ModuleCoverage{Module: mod.name(), Status: mod.status}
		if mod.reported || mod.status == result.CarriedOver {
			var own coverage.Tally
			for _, lines := range mod.files {
				own.Add(lines)
				total.Add(lines)
			}
			share.CoveredLines, share.MissedLines, share.TotalLines, share.Percent = figures(own.Lines)
			if share.Branches = own.BranchResult(); m.ListMissed {
				share.MissedRanges = missedLines(mod.files)
			}
			summary.CoveredLines, summary.MissedLines, summary.TotalLines, summary.Percent = figures(total.Lines)
		}
		if mod.status == result.CarriedOver {
			tools[m.Plan.Coverage.Reports[0].Tool] = true
		}
		if mod.status == result.NoXML {
			m.result.Warnings = append(
				m.result.Warnings,
				result.Problem{
					Code:    result.NoCoverageData,
					Module:  mod.name(),
					Message: "A coverage report of " + mod.name() + " was planned and not written. See why in the shard's gradle.log.",
				},
			)
		}
		summary.Partial = summary.Partial || !mod.status.Whole()
		summary.Modules = append(summary.Modules, share)
	}
	summary.Branches, summary.CoverageAccounts = total.BranchResult(), m.accounts()
	// The share of what happens to be measured is not the project's, and would be read as that.
	for i, module := range summary.Modules {
		if !module.Status.Whole() {
			summary.Modules[i].Percent = nil
		}
	}
	if summary.Partial {
		summary.Percent = nil
	}
	if len(tools) > 0 {
		if summary.Tool = tools.Sorted()[0]; len(tools) > 1 {
			summary.Tool = "mixed"
		}
	}
	if changes != nil && (summary.TotalLines != nil || summary.Partial) {
		m.measurePatch(changes)
	}
}

func (m *merger) accounts() (accounts result.CoverageAccounts) {
	byPlugin := map[string][]string{"kover": {}, "jacoco": {}}
	accounts.Buckets = map[result.CoverageStatus][]string{}
	for _, mod := range m.sortedModules() {
		if byPlugin[mod.CoveragePlugin] = append(byPlugin[mod.CoveragePlugin], mod.name()); mod.status != "" {
			accounts.Buckets[mod.status] = append(accounts.Buckets[mod.status], mod.name())
		}
		if mod.reported {
			accounts.Contributing++
		}
	}
	if m.Plan != nil {
		accounts.WithKover, accounts.WithJaCoCo = byPlugin["kover"], byPlugin["jacoco"]
	}
	return accounts
}

func figures(lines result.Ratio) (covered, missed, total *int, percent *float64) {
	return &lines.Covered, &lines.Missed, result.Ptr(lines.Total()), lines.Percent()
}
