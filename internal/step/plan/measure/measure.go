// Package measure plans coverage: which report tasks run, in which shards, and what comes from the history.
//
// ChooseReports picks the report tasks, and FindModules links each module to the legs that can execute
// its code. Those modules say which legs must run after all, and once there are shards, complete the plan.
package measure

import (
	"slices"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/suite"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Coverage is what the user wants measured.
type Coverage struct {
	// CoverageTool is auto, kover, jacoco or none.
	CoverageTool string
	Measured     project.ModuleChoice
	// Gates say which modules' coverage must be known.
	Gates gate.Gates
	// NeedsReports is set when a gate can get its coverage from this plan alone.
	NeedsReports bool
}

// Input is all that decides how coverage is measured.
type Input struct {
	Workspace *workspace.Workspace
	Model     *project.Model
	History   *history.Store
	Coverage
	Suite   suite.Suite
	Modules []planfile.Module
	// Change is nil when everything is to run.
	Change       *narrow.Change
	ExcludeTasks []string
	// Local is set when all shards run on the model's own host.
	Local bool
}

// Modules is the modules whose coverage counts.
type Modules struct {
	in      Input
	reports []planfile.Report
	modules []module
	earlier narrow.Earlier
	// hasBaseline reads the history, so it is asked only when there is a module.
	hasBaseline func() bool
}

// module is a module whose coverage counts.
type module struct {
	planfile.Module
	// legs are those of the suite that can execute its code.
	legs []planfile.Leg
	// fingerprint stands for the inputs of its legs and its compilations, and is "" when some leg has none.
	fingerprint string
}

// FindModules links each module that the reports measure to the legs that can execute its code.
func FindModules(in Input, reports []planfile.Report, analysis narrow.Analysis) Modules {
	found := Modules{in: in, reports: reports, earlier: analysis.Earlier}
	found.hasBaseline = sync.OnceValue(func() bool {
		baseline := in.History.Baseline()
		return baseline != nil && len(baseline.Lines) > 0
	})
	if len(reports) == 0 {
		return found
	}
	legs := slices.DeleteFunc(
		slices.Clone(analysis.Legs),
		func(leg planfile.Leg) bool { return !leg.ProducesCoverage() },
	)
	needs := map[string]sets.Set{}
	for _, leg := range legs {
		needs[leg.Task] = in.Model.Graph.Closure(leg.Task)
	}
	legTasks := sets.Of(in.Model.LegTasks()...)
	for _, described := range in.Modules {
		counted, compilations := reportedWith(described.Path, reports, legTasks)
		if len(counted) == 0 || in.Suite.Modules.Unmeasured[described.Path] {
			continue
		}
		m := module{Module: described}
		for _, leg := range legs {
			owner := project.ModuleOf(leg.Task)
			if counted[owner] && (owner == m.Path || len(compilations) == 0 || needs[leg.Task].HasAny(compilations)) {
				m.legs = append(m.legs, leg)
			}
		}
		m.fingerprint = fingerprintOf(m.legs, compilations, analysis.Fingerprints)
		found.modules = append(found.modules, m)
	}
	return found
}

// reportedWith looks at the reports that measure a module. It returns the modules whose tests they count,
// and the tasks that compile this one for them. Both are empty for a module without a report.
func reportedWith(path string, reports []planfile.Report, legTasks sets.Set) (counted sets.Set, compilations []string) {
	counted = sets.Set{}
	for _, report := range reports {
		if !slices.Contains(report.Modules, path) {
			continue
		}
		counted.Add(report.Modules...)
		for _, input := range report.Inputs {
			counted.Add(project.ModuleOf(input))
		}
		compilations = append(compilations, compilationsOf(path, report, legTasks)...)
	}
	return counted, compilations
}

// compilationsOf lists the tasks of a module that a report needs, other than tests.
func compilationsOf(path string, report planfile.Report, legTasks sets.Set) (tasks []string) {
	for _, input := range report.Inputs {
		if project.ModuleOf(input) == path && !legTasks[input] {
			tasks = append(tasks, input)
		}
	}
	return tasks
}

func fingerprintOf(legs []planfile.Leg, compilations []string, fingerprints *impact.Fingerprints) string {
	var ofLegs []string
	for _, leg := range legs {
		ofLegs = append(ofLegs, leg.Fingerprint)
	}
	if fingerprints == nil || slices.Contains(ofLegs, "") {
		return ""
	}
	return store.Hash(ofLegs, fingerprints.Of(compilations...))
}

// measuresVariant reports whether a leg's coverage is that of one Android variant.
func measuresVariant(leg project.Leg) bool {
	return leg.ProducesCoverage() && leg.Platform() == project.Android
}
