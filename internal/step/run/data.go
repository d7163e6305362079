package run

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

const journalFormat = 1

// executionData moves the coverage agents' files aside for a time. A report task reads every such
// file on disk, also one that an earlier run of some other leg left.
//
// It keeps a journal, from which the next run puts back what a killed one could not.
type executionData struct {
	workspace *workspace.Workspace
	// name tells its journal and its files from those of another reason to move them.
	name    string
	journal journal
}

type journal struct {
	Format int `json:"format"`
	// Existed says of each file whether there was one to move.
	Existed map[string]bool `json:"existed"`
	// Planted holds a digest of what was put in a file's place.
	Planted map[string]string `json:"planted"`
}

// The reasons for which files are moved, in the order in which they must be put back.
const (
	forRetry   = "retried"
	forReports = "aside"
)

func newExecutionData(w *workspace.Workspace, name string) *executionData {
	empty := journal{Format: journalFormat, Existed: map[string]bool{}, Planted: map[string]string{}}
	return &executionData{workspace: w, name: name, journal: empty}
}

// recoverExecutionData undoes what a run that was killed had moved.
func recoverExecutionData(w *workspace.Workspace) error {
	for _, name := range []string{forRetry, forReports} {
		data := newExecutionData(w, name)
		if store.ReadJSON(data.journalPath(), journalFormat, &data.journal) != nil {
			continue
		}
		// A retry's own data cannot be told from a later build's.
		if name == forReports {
			if err := data.keepNewer(); err != nil {
				return err
			}
		}
		if err := data.restore(); err != nil {
			return err
		}
	}
	return nil
}

// keepNewer leaves restore nothing to do for a file that a build has written since the kill.
func (d *executionData) keepNewer() error {
	for file := range d.journal.Existed {
		content, err := os.ReadFile(d.workspace.Abs(file))
		if err != nil || !repopath.Within(file, "") || digestOf(content) == d.journal.Planted[file] {
			continue
		}
		if err := unlessAbsent(os.Remove(d.asidePath(file))); err != nil {
			return err
		}
		d.journal.Existed[file] = true
	}
	return nil
}

func digestOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func (d *executionData) journalPath() string {
	return d.workspace.StatePath("data-" + d.name + ".json")
}

func (d *executionData) asidePath(file string) string {
	return d.workspace.Abs(file) + ".kmp-test-" + d.name
}

// moveAside moves the files that it has not moved yet.
func (d *executionData) moveAside(files ...string) error {
	var fresh []string
	for _, file := range files {
		if _, moved := d.journal.Existed[file]; !moved && repopath.Within(file, "") {
			d.journal.Existed[file] = d.workspace.Exists(file) || d.workspace.Exists(d.asidePath(file))
			fresh = append(fresh, file)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	if err := store.WriteJSON(d.journalPath(), d.journal); err != nil {
		return err
	}
	for _, file := range fresh {
		var err error
		if d.workspace.Exists(d.asidePath(file)) { // the original, from a killed run whose journal is gone
			err = os.Remove(d.workspace.Abs(file))
		} else {
			err = os.Rename(d.workspace.Abs(file), d.asidePath(file))
		}
		if unlessAbsent(err) != nil {
			return err
		}
	}
	return nil
}

// plant writes files in place of some that have been moved aside.
func (d *executionData) plant(contents map[string][]byte) error {
	if len(contents) == 0 {
		return nil
	}
	for file, content := range contents {
		d.journal.Planted[file] = digestOf(content)
	}
	if err := store.WriteJSON(d.journalPath(), d.journal); err != nil {
		return err
	}
	for file, content := range contents {
		if err := store.Write(d.workspace.Abs(file), content); err != nil {
			return err
		}
	}
	return nil
}

// restore puts the files back, which keeps their tasks up to date.
func (d *executionData) restore() error {
	if len(d.journal.Existed) == 0 {
		return nil
	}
	for file, existed := range d.journal.Existed {
		var err error
		switch {
		case !repopath.Within(file, ""):
		case existed:
			err = os.Rename(d.asidePath(file), d.workspace.Abs(file))
		default:
			err = os.Remove(d.workspace.Abs(file))
		}
		if unlessAbsent(err) != nil {
			return err
		}
	}
	clear(d.journal.Existed)
	return unlessAbsent(os.Remove(d.journalPath()))
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
