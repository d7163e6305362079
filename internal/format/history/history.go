// Package history owns what one run leaves for the next: the default branch's figures, task times
// and green results. Losing it costs speed and comparisons, and never changes a test's verdict.
package history

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Format is the version of every file in the folder.
const Format = 1

// The two parts of the folder. CI keeps Shared from the default branch, and Branch in each pull request's own cache scope.
const (
	SharedDir = "shared"
	BranchDir = "branch"
)

// Store is a history folder. With no folder, it holds nothing and keeps nothing.
type Store struct {
	Dir string
	// Warnings says which files could not be used.
	Warnings []result.Problem
	// tooNew marks the files that a later release wrote, which must not be replaced.
	tooNew  []string
	written []string
}

// Baseline is the default branch's figures.
type Baseline struct {
	Format int `json:"format"`
	// Lines has an entry for each module that was measured whole.
	Lines map[string]result.Ratio `json:"lines"`
	// Failing lists each module's failing tests.
	Failing map[string][]string `json:"failing"`
	// Scores holds the latest of each benchmark, by its key.
	Scores map[string]result.Score `json:"scores,omitempty"`
}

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

func load[T any](s *Store, names ...string) (value T, found bool) {
	if s.Dir == "" {
		return value, false
	}
	path := filepath.Join(append([]string{s.Dir}, names...)...)
	var read T
	err := store.ReadJSON(path, Format, &read)
	if err == nil {
		return read, true
	}
	var problem *result.Problem
	if errors.As(err, &problem) && problem.Code == result.FormatUnsupported {
		s.tooNew = append(s.tooNew, path)
	}
	if !errors.Is(err, os.ErrNotExist) {
		s.warn(err)
	}
	return value, false
}

func (s *Store) save(value any, names ...string) {
	path := filepath.Join(append([]string{s.Dir}, names...)...)
	if s.Dir == "" || slices.Contains(s.tooNew, path) {
		return
	}
	err := store.MakeDir(s.Dir)
	if err == nil {
		err = store.WriteJSON(path, value)
	}
	if err != nil {
		s.warn(err)
		return
	}
	s.written = append(s.written, names[0])
}

// Wrote reports whether a file was saved in SharedDir or BranchDir.
func (s *Store) Wrote(part string) bool { return slices.Contains(s.written, part) }

func (s *Store) warn(err error) {
	warning := *result.Errorf(result.HistoryUnusable, "Part of the history was not used, which costs speed and comparisons only: %v", err)
	for _, seen := range s.Warnings {
		if seen.Message == warning.Message {
			return
		}
	}
	s.Warnings = append(s.Warnings, warning)
}

// Baseline returns the default branch's figures, or nil.
func (s *Store) Baseline() *Baseline {
	if baseline, found := load[Baseline](s, SharedDir, "baseline.json"); found {
		return &baseline
	}
	return nil
}

// SaveBaseline makes a result the baseline. A module that it did not test or measure whole keeps its earlier entry.
func (s *Store) SaveBaseline(r *result.Result) {
	old, _ := load[Baseline](s, SharedDir, "baseline.json")
	baseline := Baseline{
		Format:  Format,
		Lines:   map[string]result.Ratio{},
		Failing: map[string][]string{},
		Scores:  old.Scores,
	}
	if len(r.Coverage.Modules) == 0 {
		maps.Copy(baseline.Lines, old.Lines)
	}
	for _, module := range r.Coverage.Modules {
		if module.Status.Whole() {
			baseline.Lines[module.Module] = module.Lines()
		} else if lines, known := old.Lines[module.Module]; known && module.Status != result.SkippedByUser {
			baseline.Lines[module.Module] = lines
		}
	}
	maps.Copy(baseline.Failing, old.Failing)
	for _, module := range r.Modules {
		if module.Tests > 0 {
			delete(baseline.Failing, module.Name)
		}
		for _, failure := range module.Failures {
			baseline.Failing[module.Name] = append(baseline.Failing[module.Name], failure.Test)
		}
	}
	s.save(baseline, SharedDir, "baseline.json")
}

// SaveScores makes benchmarks' scores the ones that later runs are compared with.
func (s *Store) SaveScores(scores []result.Score) {
	baseline, _ := load[Baseline](s, SharedDir, "baseline.json")
	if baseline.Format = Format; baseline.Scores == nil {
		baseline.Scores = map[string]result.Score{}
	}
	for _, score := range scores {
		score.Change, score.Verdict = nil, ""
		baseline.Scores[score.Key()] = score
	}
	s.save(baseline, SharedDir, "baseline.json")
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
