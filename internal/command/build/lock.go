package build

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Lock keeps two runs from writing the same build folders. The operating system frees it if the process dies.
type Lock struct {
	workspace *workspace.Workspace
	force     bool
	file      *flock.Flock
}

// NewLock takes nothing yet. With force, a run goes ahead also when another holds the lock.
func NewLock(w *workspace.Workspace, force bool) *Lock { return &Lock{workspace: w, force: force} }

// IsHeld reports whether Take has succeeded.
func (l *Lock) IsHeld() bool { return l.file != nil }

// Take does nothing when this run holds the lock already.
func (l *Lock) Take() error {
	if l.IsHeld() {
		return nil
	}
	if err := l.workspace.MakeStateDir(); err != nil {
		return err
	}
	file := flock.New(l.workspace.StatePath("lock"))
	locked, err := file.TryLock()
	switch {
	case err != nil:
		return err
	case !locked && !l.force:
		const held = "Another kmp-test is running Gradle in %s. Wait for it, or use a second checkout."
		return result.Errorf(result.LockHeld, held, l.workspace.Dir)
	case !locked:
		if err := l.useOwnState(); err != nil {
			return err
		}
	}
	l.file = file
	return nil
}

// useOwnState gives a forced run files of its own, so that neither run reads the other's task events.
func (l *Lock) useOwnState() error {
	forced := l.workspace.StatePath(workspace.ForcedDirName)
	if err := os.MkdirAll(forced, 0o755); err != nil {
		return err
	}
	own, err := os.MkdirTemp(forced, "run")
	if err != nil {
		return err
	}
	l.workspace.OwnState = filepath.Join(workspace.ForcedDirName, filepath.Base(own))
	return nil
}

// Release frees the lock.
func (l *Lock) Release() {
	if l.IsHeld() {
		_ = l.file.Close() // the lock ends with the process anyway
	}
}
