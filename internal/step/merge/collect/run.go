// Package collect holds what a collector hands to the merge: a run's judged legs and its coverage reports.
//
// There are two collectors. The package planned reads a plan's shard folders, and loose reads reports that are
// already on disk. Nothing that takes a Run needs to know which of them made it.
package collect

import (
	"maps"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// Run is all that is known of a run, before it is added up.
type Run struct {
	Layout  Layout
	Modules Modules
	// KnowsPlugins is set when the modules come with their coverage plugins.
	KnowsPlugins bool

	// Coverage holds the reports that could be read.
	Coverage []*CoverageFile
	// Expected lists the modules that were to be measured.
	Expected []ExpectedCoverage
	// Unmeasured lists the paths of the modules whose coverage was never meant to count.
	Unmeasured []string

	// BuildErrors are the failures of tasks that are no leg, such as compilations.
	BuildErrors []result.Problem
	// Gaps say why the run proves too little to be green. Any other error may be their cause, and replaces them.
	Gaps []result.Problem
}

// Module is a Gradle project, or a folder that has reports.
type Module struct {
	planfile.Module
	Legs []*Leg
}

// Name is the module's name in a result.
func (m *Module) Name() string { return project.Name(m.Path) }

// Modules is keyed by Gradle path.
type Modules map[string]*Module

// Add returns the entry of a module, and makes it on first use.
func (m Modules) Add(module planfile.Module) *Module {
	if m[module.Path] == nil {
		m[module.Path] = &Module{Module: module}
	}
	return m[module.Path]
}

// AddLeg gives a module a leg, and keeps its legs in the order of their names.
func (m Modules) AddLeg(module planfile.Module, leg *Leg) {
	owner := m.Add(module)
	owner.Legs = append(owner.Legs, leg)
	slices.SortStableFunc(owner.Legs, func(a, b *Leg) int { return strings.Compare(a.Task, b.Task) })
}

// Sorted lists the modules in the order of their paths.
func (m Modules) Sorted() []*Module {
	return slices.SortedFunc(maps.Values(m), func(a, b *Module) int { return strings.Compare(a.Path, b.Path) })
}

// Tests counts the tests of all legs.
func (m Modules) Tests() result.Tests {
	var tests result.Tests
	for _, module := range m {
		for _, leg := range module.Legs {
			tests.Add(leg.Tests)
		}
	}
	return tests
}

// Leg is a test task that has been judged, with its slices and retries joined.
type Leg struct {
	result.Leg
	Cases []junit.Case
	// SourceDirs are the folders of its tests, where they are known.
	SourceDirs []string
	// TaskFailure is set when the task failed and no test did.
	TaskFailure *result.Problem
}

// ExpectedCoverage says how a module was to be measured, and what got in the way.
type ExpectedCoverage struct {
	// Module is a Gradle path.
	Module string
	// Status is the module's if nothing got in the way.
	Status result.CoverageStatus
	// Carried holds the lines that an earlier run measured with Tool, by file.
	Carried map[string]coverage.Lines
	Tool    string
	// CutShort is set when some tests that execute the module did not run to their end.
	CutShort bool
	// LacksReport is set when a report on the module was not written, or cannot be read.
	LacksReport bool
}

// AllSkipped is the gap of a run whose tests were all skipped.
func AllSkipped(code result.Code, tests result.Tests) *result.Problem {
	return result.Errorf(code, "No test executed: all %d were skipped. See what disables them.", tests.Skipped)
}
