package plan

import (
	"path"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// chooseReports picks the report tasks that measure each module once. The build's own merged
// report wins, since it counts what one module's tests cover of another, and has the build's filters.
func (p *planner) chooseReports() []planfile.Report {
	var merged []planfile.Report
	own := map[string][]planfile.Report{}
	for _, module := range p.Model.Modules {
		for _, candidate := range module.CoverageReports {
			report := p.describeReport(module, candidate)
			switch {
			case len(report.Modules) == 0 || project.MatchTask(report.Task, p.ExcludeTasks...) || p.CoverageTool != "auto" && p.CoverageTool != report.Tool:
			case slices.Equal(report.Modules, []string{module.Path}):
				own[module.Path] = append(own[module.Path], report)
			default:
				merged = append(merged, report)
			}
		}
	}
	var chosen []planfile.Report
	covered, clashing := sets.Set{}, sets.Set{}
	for _, report := range merged {
		if !slices.ContainsFunc(merged, func(other planfile.Report) bool { return supersedes(other, report) }) {
			chosen = append(chosen, report)
			for _, module := range report.Modules {
				covered[module] = true
			}
			p.findClashes(report.Modules, clashing)
		}
	}
	for _, module := range sets.Keys(own) {
		if !covered[module] || clashing[module] {
			for _, report := range p.cheapest(module, p.ofTestedVariants(module, own[module])) {
				report.TieBreak = covered[module]
				chosen = append(chosen, report)
			}
		}
	}
	return chosen
}

func (p *planner) describeReport(owner project.Module, task project.CoverageReport) planfile.Report {
	report := planfile.Report{CoverageReport: task, Inputs: p.Model.Graph.ReportInputs(task.Task)}
	modules := sets.Of(owner.Path)
	for _, input := range report.Inputs {
		modules[project.ModuleOf(input)] = true
	}
	for _, module := range p.plan.Modules {
		if modules[module.Path] && len(module.MainSources) > 0 && !slices.Contains(p.Model.BuildLogic, module.Path) {
			report.Modules = append(report.Modules, module.Path)
		}
	}
	return report
}

// supersedes reports whether a measures all that b does and more, or the same with Kover, which understands Kotlin.
func supersedes(a, b planfile.Report) bool {
	if slices.ContainsFunc(b.Modules, func(module string) bool { return !slices.Contains(a.Modules, module) }) {
		return false
	}
	return len(a.Modules) > len(b.Modules) || a.Tool == "kover" && b.Tool != "kover"
}

// ofTestedVariants leaves out the reports that count only Android variants other than those that run, since they would show every line as missed.
func (p *planner) ofTestedVariants(module string, reports []planfile.Report) []planfile.Report {
	tested, others := sets.Set{}, sets.Set{}
	for _, leg := range p.Model.Module(module).Legs {
		others[leg.Task] = leg.ProducesCoverage() && leg.Platform() == project.Android
	}
	for _, leg := range p.suite {
		if leg.ProducesCoverage() && project.ModuleOf(leg.Task) == module {
			tested[leg.Task] = true
		}
	}
	first := reports[0].Task
	reports = slices.DeleteFunc(reports, func(report planfile.Report) bool {
		return len(tested) > 0 && others.HasAny(report.Inputs) && !tested.HasAny(report.Inputs)
	})
	if len(reports) == 0 {
		p.warn(
			result.NoCoverageData,
			"%s is not measured, since %s is for a variant that does not run. Choose that --variant, or switch coverage on for this one.",
			module,
			first,
		)
	}
	return reports
}

// cheapest keeps a module's Kover report, or else those of its JaCoCo reports that need the least
// beyond what its legs build anyway. That leaves out the reports of variants that are not tested.
func (p *planner) cheapest(module string, reports []planfile.Report) []planfile.Report {
	if len(reports) == 0 {
		return nil
	}
	if last := reports[len(reports)-1]; last.Tool == "kover" {
		return []planfile.Report{last}
	}
	var legs []string
	for _, leg := range p.suite {
		if project.ModuleOf(leg.Task) == module {
			legs = append(legs, leg.Task)
		}
	}
	built := p.Model.Graph.Closure(legs...)
	extra := func(report planfile.Report) int {
		return len(
			slices.DeleteFunc(
				slices.Clone(report.Inputs),
				func(task string) bool { return built[task] || p.legTasks[task] },
			),
		)
	}
	least := extra(slices.MinFunc(reports, func(a, b planfile.Report) int { return extra(a) - extra(b) }))
	return slices.DeleteFunc(reports, func(report planfile.Report) bool { return extra(report) > least })
}

// findClashes marks the modules that share a package and file name, which a merged report takes for one file.
func (p *planner) findClashes(modules []string, clashing sets.Set) {
	sources := p.Workspace.Sources()
	type owned struct{ module, file string }
	byName := map[string][]owned{}
	for _, module := range p.plan.Modules {
		if !slices.Contains(modules, module.Path) {
			continue
		}
		for _, dir := range module.MainSources {
			for _, file := range sources.Under(dir) {
				byName[path.Base(file)] = append(byName[path.Base(file)], owned{module.Path, file})
			}
		}
	}
	for name, files := range byName {
		if len(files) == 1 || !repopath.IsCode(name) {
			continue
		}
		owners := map[string]string{}
		for _, f := range files {
			pkg := sources.Package(f.file)
			if first, seen := owners[pkg]; seen && first != f.module {
				clashing[first], clashing[f.module] = true, true
			}
			owners[pkg] = f.module
		}
	}
}
