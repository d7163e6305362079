// Package plan is the first step: from the model to the legs that must run, and their shards.
//
// Make strings four parts together, each of which has a package:
//
//   - suite selects the legs that a full run would execute.
//   - narrow leaves out those that no change reaches, and those with an earlier green result.
//   - shards spreads the rest over runners.
//   - measure decides where each module's coverage comes from.
package plan

import (
	"errors"
	"maps"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/measure"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/shards"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/suite"
)

// Make plans a run. It returns the plan also with an error, with what was known by then.
func Make(request Request) (*planfile.Plan, error) {
	sourceBytes := cachedSourceBytes(request.Workspace)
	plan := newPlan(request)
	plan.Modules = describeModules(request.Model, sourceBytes)

	selected, err := suite.Select(request.forSuite())
	forCoverage := request.forCoverage(selected, plan.Modules)
	reports, reportWarnings, reportErr := measure.ChooseReports(forCoverage)
	plan.Extent = selected.Extent
	plan.Seen = selected.Seen
	plan.Skipped = selected.Skipped
	plan.Warnings = slices.Concat(selected.Warnings, reportWarnings)
	plan.Coverage = planfile.Coverage{Reports: reports, Unmeasured: selected.Modules.Unmeasured.Sorted()}
	if err != nil || reportErr != nil {
		return plan, errors.Join(err, reportErr)
	}
	plan.Warnings = append(plan.Warnings, suite.Caveats(request.forSuite(), selected)...)

	analysis := narrow.Analyze(request.forNarrowing(selected))
	measured := measure.FindModules(forCoverage, reports, analysis)
	decisions := analysis.Decide()
	maps.Copy(decisions, measured.NeededLegs(decisions))
	narrowed := analysis.Apply(decisions)
	plan.Inputs = analysis.Inputs
	plan.Legs = narrowed.Legs
	plan.Skipped = narrowed.Skipped
	plan.Partial = narrowed.Partial
	if narrowed.ReliesOnModel {
		addShapes(plan.Modules, request.Model)
	}

	split, err := shards.Split(shards.Input{
		Model:        request.Model,
		Sharding:     request.Sharding,
		Legs:         narrowed.Running,
		Suite:        selected.Legs,
		Timings:      request.History.Timings(),
		Affected:     analysis.Affected,
		SourceBytes:  sourceBytes,
		WantsDevices: request.WantsDevices(),
	})
	plan.Shards = split.Shards
	plan.Estimate = split.Estimate
	plan.OneJob = split.OneJob
	plan.Note = split.Note
	if err != nil {
		return plan, err
	}

	plan.Coverage, plan.Shards = measured.Plan(split.Shards)
	plan.Graph = graphFor(request.Model, plan.Shards)
	return plan, nil
}

// newPlan holds what a plan takes from its request unchanged.
func newPlan(request Request) *planfile.Plan {
	return &planfile.Plan{
		Sources:      request.Sources,
		Host:         request.Model.Host,
		Build:        request.Model.Build,
		Dependents:   request.Model.Dependents(),
		Gates:        request.Gates,
		ExtraTasks:   request.ExtraTasks,
		Exclude:      request.ExcludeTasks,
		AllowSkipped: request.AllowSkipped,
		Execution:    request.Execution,
		Reuse:        request.Reuse,
	}
}
