// Package inspect has the commands that look at a build or a machine, and change nothing: describe, doctor and info.
package inspect

import (
	"cmp"
	"context"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/suite"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/view/mermaid"
)

// Describe lists the modules, their test tasks and their dependencies.
type Describe struct {
	Modules options.Modules `embed:""`
	Mermaid bool            `everyday:"" sources:"input,env" help:"Print the modules' dependencies as a Mermaid flowchart."`
	Probe   options.Probe   `embed:"" group:"Gradle"`
	Gradle  options.Gradle  `embed:"" group:"Gradle"`
}

// Run implements session.Command.
func (d *Describe) Run(ctx context.Context, s *session.Session) error {
	b, err := build.Open(s, d.Gradle, options.Machine{}, gradle.Extent{})
	if err != nil {
		return err
	}
	defer b.Close()
	model, err := b.Inspect(ctx, d.Probe)
	if err != nil {
		return err
	}
	leftOut, err := suite.FilterModules(model, d.Modules.Filter)
	if err != nil {
		return err
	}
	description := describe(model, leftOut)
	if d.Mermaid {
		description.Mermaid = mermaid.Render(description.Modules)
	}
	s.Result.Describe = description
	return nil
}

// describe returns the modules that are not left out, and are no build logic.
func describe(model *project.Model, leftOut sets.Set) *result.Description {
	description := &result.Description{Gradle: model.Gradle, Java: model.Java, Modules: []result.DescribedModule{}}
	tools := sets.Set{}
	for _, module := range model.Modules {
		if leftOut[module.Path] || slices.Contains(model.BuildLogic, module.Path) {
			continue
		}
		description.Modules = append(description.Modules, describeModule(module))
		for _, report := range module.CoverageReports {
			tools.Add(report.Tool)
		}
	}
	switch len(tools) {
	case 0:
		description.CoverageTool = "none"
	case 1:
		description.CoverageTool = tools.Sorted()[0]
	default:
		description.CoverageTool = "mixed"
	}
	return description
}

func describeModule(module project.Module) result.DescribedModule {
	described := result.DescribedModule{
		Name:      project.Name(module.Path),
		Path:      cmp.Or(module.Dir, "."),
		Type:      module.Type,
		DependsOn: []string{},
		TestTasks: map[string][]string{},
	}
	described.TestBuildType, described.Flavors = module.Android()
	for _, path := range module.DependsOn {
		described.DependsOn = append(described.DependsOn, project.Name(path))
	}
	for _, leg := range module.Legs {
		_, name := project.SplitTask(leg.Task)
		described.TestTasks[leg.Type()] = append(described.TestTasks[leg.Type()], name)
	}
	for _, report := range module.CoverageReports {
		_, described.CoverageTask = project.SplitTask(report.Task)
		described.CoveragePlugin = report.Tool
	}
	return described
}
