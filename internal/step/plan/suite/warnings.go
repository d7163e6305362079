package suite

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Caveats warns of what limits a suite that can run: legs with unknown needs, and checks that it leaves out.
func Caveats(in Input, s Suite) []result.Problem {
	return slices.Concat(unknownNeeds(in.Model, s.Legs), checksNotRun(in, s))
}

func unknownNeeds(model *project.Model, legs []planfile.Leg) []result.Problem {
	unknown := slices.DeleteFunc(planfile.TasksOf(legs), func(task string) bool { return model.Obstacles[task] == "" })
	if len(unknown) == 0 {
		return nil
	}
	return []result.Problem{*result.Errorf(result.GraphUnavailable,
		"Gradle could not work out the needs of %s, and such a leg always runs. "+
			"Fix that, or use --exclude-task. Of %s it said: %s",
		result.Count(len(unknown), "leg"), unknown[0], model.Obstacles[unknown[0]])}
}

// checksNotRun names what Gradle's check task would run and this suite does not.
func checksNotRun(in Input, s Suite) []result.Problem {
	if s.Extent.Filtered || s.Extent.Benchmarks {
		return nil
	}
	accepted := slices.Concat(in.AllowUnchecked, in.ExcludeTasks)
	missed := slices.DeleteFunc(in.Model.ChecksBesides(planfile.TasksOf(s.Legs)), func(task string) bool {
		return project.MatchTask(task, accepted...) || s.Modules.excluded[project.ModuleOf(task)]
	})
	if len(missed) == 0 {
		return nil
	}
	return []result.Problem{*result.Errorf(result.ChecksNotRun,
		"Gradle's check also runs %s, and this run does not. Name them in --extra-task, "+
			"or accept that with allowUnchecked in .kmp-test-runner.json.",
		strings.Join(project.TaskNames(missed), ", "))}
}

func unusedExclusions(model *project.Model, globs []string) (warnings []result.Problem) {
	tasks := model.LegTasks()
	for _, module := range model.Modules {
		tasks = append(tasks, model.Ties[module.Path].Checks...)
		for _, report := range module.CoverageReports {
			tasks = append(tasks, report.Task)
		}
	}
	for _, glob := range globs {
		if !matchesAny(glob, tasks) {
			warnings = append(warnings, *result.Errorf(result.ExcludeUnused,
				"--exclude-task %q matches no test or coverage task. Check its spelling.", glob))
		}
	}
	return warnings
}

// unverifiedScreenshots warns of screenshot tests that pass without comparing anything.
func unverifiedScreenshots(model *project.Model, legs []planfile.Leg) (warnings []result.Problem) {
	for _, module := range model.Modules {
		verifies := func(leg planfile.Leg) bool {
			return project.ModuleOf(leg.Task) == module.Path && project.MatchTask(leg.Task, "{verify,validate}*")
		}
		if module.ScreenshotPlugin != "" && !slices.ContainsFunc(legs, verifies) {
			warnings = append(warnings, *result.Errorf(result.ScreenshotsNotVerified,
				"%s applies %s, and no task that verifies its screenshots is planned. Name one with --extra-task.",
				module.Path, module.ScreenshotPlugin))
		}
	}
	return warnings
}

// deviceOnlyModules warns of the modules that have tests, none of which runs without a device.
func deviceOnlyModules(in Input, s Suite) (warnings []result.Problem) {
	if in.WantsDevices() {
		return nil
	}
	modules := sets.Set{}
	for _, skip := range s.Skipped {
		if skip.Code == result.NeedsDevice {
			modules.Add(skip.Module)
		}
	}
	for _, leg := range s.Legs {
		delete(modules, project.Name(project.ModuleOf(leg.Task)))
	}
	for _, module := range modules.Sorted() {
		warnings = append(warnings, result.Problem{
			Code:    result.InstrumentedOnly,
			Module:  module,
			Message: "Its tests need a device, so none ran. Use kmp-test android, or --api-levels.",
		})
	}
	return warnings
}
