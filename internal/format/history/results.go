package history

import (
	"maps"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Results is what green runs left to be reused.
type Results struct {
	Format int `json:"format"`
	// Legs is keyed by task path, and Modules by module path. Each keeps only its latest.
	Legs    map[string]LegResult    `json:"legs"`
	Modules map[string]ModuleResult `json:"modules"`
}

// LegResult is a run of a leg.
type LegResult struct {
	Fingerprint string `json:"fingerprint"`
	// Green is false for a failed or flaky run, which is kept so that it hides an earlier green one.
	Green bool         `json:"green"`
	Tests result.Tests `json:"tests"`
	// Data holds the leg's execution data files by path. It is nil for a leg that ran in slices.
	Data map[string][]byte `json:"data"`
}

// ModuleResult is a module's whole coverage.
type ModuleResult struct {
	Fingerprint string         `json:"fingerprint"`
	Files       []FileCoverage `json:"files"`
}

// FileCoverage is one file's lines, as coverage.Lines packs them.
type FileCoverage struct {
	File  string `json:"file"`
	Lines []byte `json:"lines"`
}

// Results returns this branch's results, then the default branch's.
func (s *Store) Results() []Results {
	branch, _ := load[Results](s, BranchDir, "results.json")
	shared, _ := load[Results](s, SharedDir, "results.json")
	return []Results{branch, shared}
}

// SaveResults adds a run's results.
func (s *Store) SaveResults(fresh Results, onDefaultBranch bool) {
	if len(fresh.Legs)+len(fresh.Modules) == 0 {
		return
	}
	part := BranchDir
	if onDefaultBranch {
		part = SharedDir
	}
	old, _ := load[Results](s, part, "results.json")
	all := Results{Format: Format, Legs: map[string]LegResult{}, Modules: map[string]ModuleResult{}}
	for _, results := range []Results{old, fresh} {
		maps.Copy(all.Legs, results.Legs)
		maps.Copy(all.Modules, results.Modules)
	}
	s.save(all, part, "results.json")
}
