package history

import (
	"maps"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/blob"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Each part of the folder is cached by itself, and so has its own files of data.
const (
	resultsName = "results.json"
	dataDirName = "data"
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
	// Data holds the leg's execution data files by path. It is nil when they are not known, as for a sliced leg.
	Data map[string]blob.Blob `json:"data_files"`
}

// ModuleResult is a module's whole coverage.
type ModuleResult struct {
	Fingerprint string `json:"fingerprint"`
	// Files is what PackFiles makes of the module's lines.
	Files blob.Blob `json:"lines_file,omitzero"`
}

// Results returns this branch's results, then the default branch's. All the data that they name can be read.
func (s *Store) Results() []Results {
	var all []Results
	for _, part := range []string{BranchDir, SharedDir} {
		results := s.loadResults(part)
		s.dropUnusable(results, func(b blob.Blob) error {
			_, err := b.Read()
			return err
		})
		all = append(all, results)
	}
	return all
}

// SaveResults adds a run's results, and removes the data of those that they replace.
func (s *Store) SaveResults(fresh Results, onDefaultBranch bool) {
	if len(fresh.Legs)+len(fresh.Modules) == 0 {
		return
	}
	part := BranchDir
	if onDefaultBranch {
		part = SharedDir
	}
	all := s.loadResults(part)
	if !s.readyToSave(part, resultsName) {
		return
	}
	all.Format = Format
	maps.Copy(all.Legs, fresh.Legs)
	maps.Copy(all.Modules, fresh.Modules)

	// In this order, a run that is killed leaves no result without its data.
	dir := s.path(part, dataDirName)
	var kept []blob.Blob
	s.dropUnusable(all, func(b blob.Blob) error {
		kept = append(kept, b)
		return b.Save(dir)
	})
	if !s.save(all, part, resultsName) {
		return
	}
	if err := blob.Prune(dir, kept); err != nil {
		s.warn(err)
	}
}

func (s *Store) loadResults(part string) Results {
	stored, _ := load[storedResults](s, part, resultsName)
	return stored.results(s.path(part, dataDirName))
}

// dropUnusable forgets the data that fails a check, so that the legs which made it run again. It warns once.
func (s *Store) dropUnusable(results Results, check func(blob.Blob) error) {
	var failures []error
	for _, id := range sets.Keys(results.Legs) {
		leg := results.Legs[id]
		for _, data := range leg.Data {
			if err := check(data); err != nil {
				failures = append(failures, err)
				leg.Data = nil
			}
		}
		results.Legs[id] = leg
	}
	for _, path := range sets.Keys(results.Modules) {
		if err := check(results.Modules[path].Files); err != nil {
			failures = append(failures, err)
			delete(results.Modules, path)
		}
	}
	if len(failures) > 0 {
		s.warn(failures[0])
	}
}
