package doctor

import (
	"cmp"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Describe returns the modules that are not left out, and are no build logic.
func Describe(model *project.Model, leftOut sets.Set) *result.Description {
	description := &result.Description{Gradle: model.Gradle, Java: model.Java, Modules: []result.DescribedModule{}}
	for _, module := range model.Modules {
		if leftOut[module.Path] || slices.Contains(model.BuildLogic, module.Path) {
			continue
		}
		described := result.DescribedModule{
			Name: project.Name(
				module.Path,
			),
			Path:      cmp.Or(module.Dir, "."),
			Type:      module.Type,
			DependsOn: []string{},
			TestTasks: map[string][]string{},
		}
		for _, path := range module.DependsOn {
			described.DependsOn = append(described.DependsOn, project.Name(path))
		}
		for _, leg := range module.Legs {
			_, name := project.SplitTask(leg.Task)
			described.TestTasks[leg.Type()] = append(described.TestTasks[leg.Type()], name)
		}
		described.TestBuildType, described.Flavors = module.Android()
		for _, report := range module.CoverageReports {
			_, described.CoverageTask = project.SplitTask(report.Task)
			described.CoveragePlugin = report.Tool
			if description.CoverageTool = cmp.Or(
				description.CoverageTool,
				report.Tool,
			); description.CoverageTool != report.Tool {
				description.CoverageTool = "mixed"
			}
		}
		description.Modules = append(description.Modules, described)
	}
	description.CoverageTool = cmp.Or(description.CoverageTool, "none")
	return description
}
