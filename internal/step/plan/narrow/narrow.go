// Package narrow decides which legs of the suite need not run this time: those that a filter leaves
// out, those that no change reaches, and those with an earlier green result for the same inputs.
//
// Analyze gathers the facts, Decide gives each leg a fate, and Apply sorts the legs by their fates.
// Between the last two, the caller can make a leg run after all.
package narrow

import (
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/suite"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Narrowing is what lets a run do less than the whole suite.
type Narrowing struct {
	// Change is nil when everything is to run.
	Change *Change
	// Ignore holds globs of the files whose changes reach no test.
	Ignore []string
	// OwnPaths are this command's outputs, which are no input of any test.
	OwnPaths []string

	// Reuse lets an earlier green result stand in for a leg.
	Reuse bool
	// Version is this tool's, since another may judge a result differently.
	Version      string
	Surroundings Surroundings
}

// Input is all that decides which legs run.
type Input struct {
	Workspace *workspace.Workspace
	Model     *project.Model
	History   *history.Store
	Suite     suite.Suite
	Narrowing

	// These can change a leg's result, and so are part of its fingerprint.
	ExcludeTasks []string
	CoverageTool string
	Execution    planfile.Execution
	RunnerFor    func(project.Leg) string
}

// Analysis is what the change and the history say about a suite.
type Analysis struct {
	// Legs are the suite's, with their fingerprints.
	Legs []planfile.Leg
	// Affected is nil when everything is to run.
	Affected *impact.Affected
	// Fingerprints and Inputs are nil when no result of this run is to be remembered.
	Fingerprints *impact.Fingerprints
	Inputs       *planfile.Inputs
	Earlier      Earlier

	in Input
	// changing is what depends on libraries that can change by themselves, such as snapshots.
	changing func() *impact.Affected
}

// Analyze looks at the change and the history.
func Analyze(in Input) Analysis {
	// The map walks the sources, so it is made only for a change or a history.
	impactMap := sync.OnceValue(func() *impact.Map { return impact.New(in.Model, in.Ignore, in.Workspace) })
	a := Analysis{
		Legs:     in.Suite.Legs,
		in:       in,
		changing: sync.OnceValue(func() *impact.Affected { return impactMap().Changing() }),
	}
	if in.Change != nil {
		a.Affected = findAffected(in, impactMap())
	}
	// Fingerprints are made whenever there is a history, since a later run may want this one's results.
	if in.History.Dir == "" || len(in.Model.Graph) == 0 || in.Suite.Extent.ChoosesTests() {
		return a
	}
	a.Fingerprints, a.Inputs = fingerprintTasks(in, impactMap())
	a.Legs = withFingerprints(in, a.Fingerprints)
	if in.Reuse || in.Change != nil || in.Suite.Extent.Filtered {
		a.Earlier = in.History.Results()
	}
	return a
}
