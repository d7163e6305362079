package pipeline

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// The folder within the state folder that forced runs keep their files in.
const forcedDirName = "forced"

// lockProject keeps two runs from writing the same build folders. The operating system frees the lock if the process dies.
func (p *Pipeline) lockProject() error {
	if p.lock != nil {
		return nil
	}
	if err := p.workspace.MakeStateDir(); err != nil {
		return err
	}
	lock := flock.New(p.workspace.StatePath("lock"))
	locked, err := lock.TryLock()
	switch {
	case err != nil:
		return err
	case locked:
	case p.Force: // with files of its own, so that neither run reads the other's task events
		if err = os.MkdirAll(p.workspace.StatePath(forcedDirName), 0o755); err != nil {
			return err
		}
		own, err := os.MkdirTemp(p.workspace.StatePath(forcedDirName), "run")
		if err != nil {
			return err
		}
		p.workspace.OwnState = filepath.Join(forcedDirName, filepath.Base(own))
	default:
		return result.Errorf(
			result.LockHeld,
			"Another kmp-test is running Gradle in %s. Wait for it, or use a second checkout.",
			p.workspace.Dir,
		)
	}
	p.lock = lock
	return nil
}

func (p *Pipeline) unlock() {
	if p.lock != nil {
		_ = p.lock.Close() // the lock ends with the process anyway
	}
}

// readyToLaunch comes before each launch of Gradle.
func (p *Pipeline) readyToLaunch() error {
	if p.jdkProblem != nil {
		return p.jdkProblem
	}
	return p.lockProject()
}
