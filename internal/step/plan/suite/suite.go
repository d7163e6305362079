// Package suite selects the legs that a full run would execute, and gives a reason for each of the others.
package suite

import (
	"errors"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/choose"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Selection is which tasks and tests the user has asked for.
type Selection struct {
	// Types are the test types that the user asked for, and DefaultTypes apply without any.
	Types, DefaultTypes []string
	// ExtraTasks are the names that the model was asked to add as legs.
	ExtraTasks   []string
	ExcludeTasks []string
	// AllowUnchecked holds globs of the check tasks that the user knows not to run.
	AllowUnchecked []string

	ModuleFilter, ExcludeModules []string
	// SkipByType holds the modules whose legs of a test type are left out.
	SkipByType map[string][]string

	Tests choose.Options
	// Benchmarks is nil when tests are to run.
	Benchmarks *BenchmarkChoice
}

// Input is all that decides the suite.
type Input struct {
	Workspace *workspace.Workspace
	Model     *project.Model
	Selection
	Android
	// Measured chooses the modules whose coverage counts.
	Measured project.ModuleChoice
	// Local leaves out what the model's own host cannot run.
	Local bool
	// Attached is set when the user has named a device.
	Attached bool
	// HostFor is the kind of machine that a leg would be sent to.
	HostFor func(project.Leg) project.Host
}

// Suite is the legs of a full run.
type Suite struct {
	Legs    []planfile.Leg
	Skipped []result.Skip
	// Seen lists the tasks that are known to have tests, whether or not they run.
	Seen     []string
	Warnings []result.Problem
	Extent   planfile.Extent
	Modules  Modules
	// OtherVariants holds the Android tasks of the variants that were not chosen.
	OtherVariants sets.Set
	// Unchosen holds the legs that have none of the chosen tests.
	Unchosen sets.Set
}

// Select decides of every leg of the model whether a full run would execute it.
// It reports all wrong names at once, and returns the suite also with an error.
func Select(in Input) (Suite, error) {
	modules, moduleWarnings, moduleErr := resolveModules(in.Model, in.Selection, in.Measured)
	otherVariants, variantErr := findOtherVariants(in)
	benchmarkWarnings, benchmarkErr := checkBenchmarks(in.Model, in.Selection)

	s := Suite{
		Warnings:      slices.Concat(moduleWarnings, benchmarkWarnings),
		Extent:        extentOf(in.Selection, modules),
		Modules:       modules,
		OtherVariants: otherVariants,
	}
	rules := skipRules{Input: in, modules: modules, otherVariants: otherVariants}
	for _, module := range in.Model.Modules {
		s.addModule(module, rules)
	}
	s.Warnings = append(s.Warnings, unusedExclusions(in.Model, in.ExcludeTasks)...)
	if in.Benchmarks == nil {
		s.Warnings = append(s.Warnings, unverifiedScreenshots(in.Model, s.Legs)...)
		s.Warnings = append(s.Warnings, deviceOnlyModules(in, s)...)
	}
	if in.Benchmarks == nil && !s.Extent.ChoosesTests() && len(s.Legs) > 0 {
		s.Legs = append(s.Legs, compileOnlyLegs(s.Legs, rules)...)
	}

	// An empty suite is no news after a name that matches nothing.
	err := errors.Join(moduleErr, variantErr, benchmarkErr, checkHost(in, s.Legs), checkExtraTasks(in))
	if err != nil {
		return s, err
	}
	if err := checkNotEmpty(in.Selection, s); err != nil {
		return s, err
	}
	err = s.chooseTests(in)
	return s, err
}

func extentOf(selection Selection, modules Modules) planfile.Extent {
	chosenBy := selection.Tests.String()
	return planfile.Extent{
		Filtered:   chosenBy != "" || len(modules.Filtered) > 0,
		ChosenBy:   chosenBy,
		Benchmarks: selection.Benchmarks != nil,
	}
}

const everythingRuns = "everything runs"

// addModule puts each of a module's legs into the suite, or into the skipped list.
func (s *Suite) addModule(module project.Module, rules skipRules) {
	var untested []string
	for _, leg := range module.Legs {
		switch {
		case rules.Benchmarks != nil && leg.Scores == "":
			s.Seen = append(s.Seen, leg.Task)
		case rules.mayHaveTests(module, leg):
			s.addLeg(module, leg, rules)
		default:
			untested = append(untested, leg.Task)
		}
	}
	const reason = "no test sources"
	if len(untested) > 0 && len(untested) == len(module.Legs) {
		whole := result.Skip{Module: project.Name(module.Path), Code: result.NoTestSources, Reason: reason}
		s.Skipped = append(s.Skipped, whole)
		return
	}
	for _, task := range untested {
		s.Skipped = append(s.Skipped, Skip(task, result.NoTestSources, reason))
	}
}

func (s *Suite) addLeg(module project.Module, leg project.Leg, rules skipRules) {
	code, reason := rules.whySkipped(module, leg)
	if code == result.TaskDisabled {
		warning := result.Errorf(code, "%s is switched off in the build, so its tests do not run.", leg.Task)
		s.Warnings = append(s.Warnings, *warning)
	} else {
		s.Seen = append(s.Seen, leg.Task)
	}
	if code != "" {
		s.Skipped = append(s.Skipped, Skip(leg.Task, code, reason))
		return
	}
	planned := planfile.Leg{Leg: leg, Sources: module.TestSources(leg), Why: everythingRuns}
	written, _ := rules.Workspace.HasSources(module, planned.Sources)
	planned.MayBeEmpty = !written && len(leg.Compilations) > 0
	for _, device := range rules.devicesFor(leg) {
		planned.Device = device
		s.Legs = append(s.Legs, planned)
	}
}

// chooseTests gives each leg its chosen tests, and marks the legs that have none.
func (s *Suite) chooseTests(in Input) error {
	if !in.Tests.NeedSources() {
		s.Extent.TestFilter = in.Tests.Filter
		return nil
	}
	candidates := slices.DeleteFunc(slices.Clone(s.Legs), s.IsFiltered)
	selections, err := choose.Tests(in.Workspace, in.Model, candidates, in.Tests)
	s.Unchosen = sets.Set{}
	for i := range s.Legs {
		leg := &s.Legs[i]
		selection, runs := selections[leg.Task]
		leg.Tests = selection.Tests
		switch {
		case !runs:
			s.Unchosen.Add(leg.Task)
		case selection.WholeBecause != "":
			leg.Why = "all its tests run, because " + selection.WholeBecause
		case len(selection.Tests) > 0:
			leg.Why = "has some of the chosen tests"
		}
	}
	return err
}

// IsFiltered reports whether --module-filter leaves a leg out of this run.
func (s *Suite) IsFiltered(leg planfile.Leg) bool {
	return s.Modules.Filtered[project.ModuleOf(leg.Task)]
}

// Skip is a task's entry in the skipped list.
func Skip(task string, code result.Code, reason string) result.Skip {
	return result.Skip{Module: project.Name(project.ModuleOf(task)), Task: task, Code: code, Reason: reason}
}
