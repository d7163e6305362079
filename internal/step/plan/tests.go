package plan

import (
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
	var legs []planfile.Leg
	for _, leg := range p.suite {
		if !p.modules.filtered[project.ModuleOf(leg.Task)] {
			legs = append(legs, leg)
		}
	}
	selections, err := choose.Tests(p.Workspace, p.Model, legs, p.Tests)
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
