// Package history owns what one run leaves for the next: the default branch's figures, task times
// and green results. Losing it costs speed and comparisons, and never changes a test's verdict.
package history

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Format is the version of every file in the folder.
const Format = 2

// The two parts of the folder. CI keeps the shared one from the default branch,
// and the branch's in each pull request's own cache scope.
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

func (s *Store) path(part, name string) string { return filepath.Join(s.Dir, part, name) }

func load[T any](s *Store, part, name string) (value T, found bool) {
	if s.Dir == "" {
		return value, false
	}
	path := s.path(part, name)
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

// readyToSave makes the folder, and reports whether a file that was loaded may be replaced.
func (s *Store) readyToSave(part, name string) bool {
	if s.Dir == "" || slices.Contains(s.tooNew, s.path(part, name)) {
		return false
	}
	if err := store.MakeDir(s.Dir); err != nil {
		s.warn(err)
		return false
	}
	return true
}

func (s *Store) save(value any, part, name string) (saved bool) {
	if !s.readyToSave(part, name) {
		return false
	}
	if err := store.WriteJSON(s.path(part, name), value); err != nil {
		s.warn(err)
		return false
	}
	s.written = append(s.written, part)
	return true
}

// Wrote reports whether a file was saved in SharedDir or BranchDir.
func (s *Store) Wrote(part string) bool { return slices.Contains(s.written, part) }

func (s *Store) warn(err error) {
	warning := *result.Errorf(result.HistoryUnusable,
		"Part of the history was not used, which costs speed and comparisons only: %v", err)
	for _, seen := range s.Warnings {
		if seen.Message == warning.Message {
			return
		}
	}
	s.Warnings = append(s.Warnings, warning)
}
