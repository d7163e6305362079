package measure

import (
	"path"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// ChooseReports picks the report tasks that measure each module once.
// It fails when a gate needs a report and there is none.
func ChooseReports(in Input) (reports []planfile.Report, warnings []result.Problem, err error) {
	hasCoverage := func(leg planfile.Leg) bool { return leg.ProducesCoverage() && !leg.CompileOnly }
	if slices.ContainsFunc(in.Suite.Legs, hasCoverage) {
		reports, warnings = chooseReports(in)
	}
	if in.NeedsReports && len(reports) == 0 && len(in.Suite.Legs) > 0 {
		return nil, warnings, result.Errorf(result.CoverageDataUnavailable,
			"A coverage gate is set, and no leg has a coverage report. "+
				"Apply the Kover or JaCoCo plugin, and check --coverage-tool.")
	}
	return reports, warnings, nil
}

// chooseReports prefers the build's own merged report, since it counts what one module's tests
// cover of another, and has the build's filters.
func chooseReports(in Input) (chosen []planfile.Report, warnings []result.Problem) {
	merged, own := candidates(in)
	covered, clashing := sets.Set{}, sets.Set{}
	for _, report := range merged {
		if !slices.ContainsFunc(merged, func(other planfile.Report) bool { return supersedes(other, report) }) {
			chosen = append(chosen, report)
			covered.Add(report.Modules...)
			clashing.Add(clashingModules(in, report)...)
		}
	}
	legTasks := sets.Of(in.Model.LegTasks()...)
	for _, path := range sets.Keys(own) {
		if covered[path] && !clashing[path] {
			continue
		}
		legs := slices.DeleteFunc(slices.Clone(in.Suite.Legs), func(leg planfile.Leg) bool {
			return project.ModuleOf(leg.Task) != path
		})
		reports := ofTestedVariants(own[path], in.Model.Module(path), legs)
		if len(reports) == 0 {
			warnings = append(warnings, *result.Errorf(result.NoCoverageData,
				"%s is not measured, since %s is for a variant that does not run. "+
					"Choose that --variant, or switch coverage on for this one.",
				path, own[path][0].Task))
			continue
		}
		built := in.Model.Graph.Closure(planfile.TasksOf(legs)...)
		for _, report := range cheapest(reports, func(task string) bool { return built[task] || legTasks[task] }) {
			report.TieBreak = covered[path]
			chosen = append(chosen, report)
		}
	}
	return chosen, warnings
}

// candidates returns the usable reports: those that merge modules, and by module, those that measure only their own.
func candidates(in Input) (merged []planfile.Report, own map[string][]planfile.Report) {
	own = map[string][]planfile.Report{}
	for _, owner := range in.Model.Modules {
		for _, task := range owner.CoverageReports {
			ofOtherTool := in.CoverageTool != "auto" && in.CoverageTool != task.Tool
			if ofOtherTool || project.MatchTask(task.Task, in.ExcludeTasks...) {
				continue
			}
			report := describeReport(in, owner, task)
			switch {
			case slices.Equal(report.Modules, []string{owner.Path}):
				own[owner.Path] = append(own[owner.Path], report)
			case len(report.Modules) > 0:
				merged = append(merged, report)
			}
		}
	}
	return merged, own
}

func describeReport(in Input, owner project.Module, task project.CoverageReport) planfile.Report {
	report := planfile.Report{CoverageReport: task, Inputs: in.Model.Graph.ReportInputs(task.Task)}
	reached := sets.Of(owner.Path)
	for _, input := range report.Inputs {
		reached.Add(project.ModuleOf(input))
	}
	for _, module := range in.Modules {
		if reached[module.Path] && len(module.MainSources) > 0 && !slices.Contains(in.Model.BuildLogic, module.Path) {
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

// ofTestedVariants leaves out the reports that count only Android variants which do not run,
// since they would show every line as missed. legs are the module's legs in the suite.
func ofTestedVariants(reports []planfile.Report, module *project.Module, legs []planfile.Leg) []planfile.Report {
	variants, tested := sets.Set{}, sets.Set{}
	for _, leg := range module.Legs {
		if measuresVariant(leg) {
			variants.Add(leg.Task)
		}
	}
	for _, leg := range legs {
		if leg.ProducesCoverage() {
			tested.Add(leg.Task)
		}
	}
	return slices.DeleteFunc(slices.Clone(reports), func(report planfile.Report) bool {
		return len(tested) > 0 && variants.HasAny(report.Inputs) && !tested.HasAny(report.Inputs)
	})
}

// cheapest keeps a module's Kover report, or else those of its JaCoCo reports that need the fewest tasks
// which are not free. That leaves out the reports of variants that are not tested.
func cheapest(reports []planfile.Report, isFree func(task string) bool) []planfile.Report {
	if last := reports[len(reports)-1]; last.Tool == "kover" {
		return []planfile.Report{last}
	}
	cost := func(report planfile.Report) int { return len(slices.DeleteFunc(slices.Clone(report.Inputs), isFree)) }
	least := cost(slices.MinFunc(reports, func(a, b planfile.Report) int { return cost(a) - cost(b) }))
	return slices.DeleteFunc(reports, func(report planfile.Report) bool { return cost(report) > least })
}

// clashingModules lists the modules that share a package and a file name, which a merged report takes for one file.
func clashingModules(in Input, report planfile.Report) (clashing []string) {
	sources := in.Workspace.Sources()
	type sourceFile struct{ module, path string }
	byName := map[string][]sourceFile{}
	for _, module := range in.Modules {
		if !slices.Contains(report.Modules, module.Path) {
			continue
		}
		for _, dir := range module.MainSources {
			for _, file := range sources.Under(dir) {
				name := path.Base(file)
				byName[name] = append(byName[name], sourceFile{module.Path, file})
			}
		}
	}
	for name, files := range byName {
		if len(files) == 1 || !repopath.IsCode(name) {
			continue
		}
		owners := map[string]string{}
		for _, file := range files {
			pkg := sources.Package(file.path)
			if owner, seen := owners[pkg]; seen && owner != file.module {
				clashing = append(clashing, owner, file.module)
			}
			owners[pkg] = file.module
		}
	}
	return clashing
}
