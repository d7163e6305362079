package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/choose"
)

// TestChoice narrows legs to some of their tests.
type TestChoice = choose.Options

// chooseTests gives each leg its chosen tests, and marks those that have none.
func (p *planner) chooseTests() error {
	if !p.Tests.NeedSources() {
		p.plan.TestFilter = p.Tests.Filter
		return nil
	}
	var legs []choose.Leg
	for _, leg := range p.suite {
		if !p.modules.filtered[project.ModuleOf(leg.Task)] {
			legs = append(legs, legToChooseFrom(p.Model, leg))
		}
	}
	selections, err := choose.Tests(p.Workspace, legs, p.Tests)
	for i, leg := range p.suite {
		selection, runs := selections[leg.Task]
		p.unchosen[leg.Task] = !runs
		p.suite[i].Tests = selection.Tests
		if len(selection.Tests) > 0 {
			p.suite[i].Why = "has some of the chosen tests"
		}
		if selection.WholeBecause != "" {
			p.suite[i].Why = "all its tests run, because " + selection.WholeBecause
		}
	}
	return err
}

var generatedName = regexp.MustCompile(`(?i)(^|[/_-])gen(erated)?($|[/_-])`)

func legToChooseFrom(model *project.Model, leg planfile.Leg) choose.Leg {
	module := model.Module(project.ModuleOf(leg.Task))
	described := choose.Leg{Leg: leg.Leg, Guessed: len(leg.Sources) == 0}
	dirs := leg.Sources
	if described.Guessed {
		for _, compilation := range module.Compilations {
			dirs = slices.Concat(dirs, compilation.Sources)
		}
	}
	buildDirs := model.BuildDirs()
	for _, dir := range sets.Of(dirs...).Sorted() {
		inBuildDir := slices.ContainsFunc(buildDirs, func(build string) bool { return repopath.Within(dir, build) })
		if inBuildDir || generatedName.MatchString(strings.TrimPrefix(dir, module.Dir)) {
			described.Generated = append(described.Generated, dir)
		} else {
			described.Written = append(described.Written, dir)
		}
	}
	return described
}
