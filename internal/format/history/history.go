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
const Format = 1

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
	warning := *result.Errorf(result.HistoryUnusable,
		"Part of the history was not used, which costs speed and comparisons only: %v", err)
	for _, seen := range s.Warnings {
		if seen.Message == warning.Message {
			return
		}
	}
	s.Warnings = append(s.Warnings, warning)
}
