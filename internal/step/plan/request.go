package plan

import (
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/measure"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/shards"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/suite"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Request is what to plan.
type Request struct {
	Workspace *workspace.Workspace
	Model     *project.Model
	History   *history.Store

	suite.Selection
	suite.Android
	narrow.Narrowing
	measure.Coverage
	shards.Sharding

	// The plan hands these on to the shards and the merge.
	Sources      planfile.Sources
	Execution    planfile.Execution
	AllowSkipped []string
}

// WantsDevices reports whether Android device legs were asked for.
func (r Request) WantsDevices() bool { return r.forSuite().WantsDevices() }

func (r Request) forSuite() suite.Input {
	return suite.Input{
		Workspace: r.Workspace,
		Model:     r.Model,
		Selection: r.Selection,
		Android:   r.Android,
		Measured:  r.Measured,
		Local:     r.Local,
		Attached:  r.Execution.Serial != "",
		HostFor:   func(leg project.Leg) project.Host { return r.HostFor(r.Model, leg) },
	}
}

func (r Request) forNarrowing(selected suite.Suite) narrow.Input {
	return narrow.Input{
		Workspace:    r.Workspace,
		Model:        r.Model,
		History:      r.History,
		Narrowing:    r.Narrowing,
		Suite:        selected,
		ExcludeTasks: r.ExcludeTasks,
		CoverageTool: r.CoverageTool,
		Execution:    r.Execution,
		RunnerFor:    func(leg project.Leg) string { return r.Label(r.HostFor(r.Model, leg)) },
	}
}

func (r Request) forCoverage(selected suite.Suite, modules []planfile.Module) measure.Input {
	return measure.Input{
		Workspace:    r.Workspace,
		Model:        r.Model,
		History:      r.History,
		Coverage:     r.Coverage,
		Suite:        selected,
		Modules:      modules,
		Change:       r.Change,
		ExcludeTasks: r.ExcludeTasks,
		Local:        r.Local,
	}
}
