package mutate

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Copy is the work tree in another folder, so that a run which is killed leaves no mutation in the user's own.
type Copy struct {
	// Root is the repository's copy, and Dir the build's.
	Root, Dir string
	lock      *flock.Flock
}

// NewCopy uses the same folder for a checkout each time, so that it replaces what a killed run left.
func NewCopy(ctx context.Context, w *workspace.Workspace, cacheDir string) (*Copy, error) {
	home := filepath.Join(cacheDir, "mutate", store.Hash(w.Root))
	// The copy keeps the folder's name, since Gradle names a build after its folder by default.
	c := &Copy{Root: filepath.Join(home, filepath.Base(w.Root)), lock: flock.New(home + ".lock")}
	c.Dir = filepath.Join(c.Root, w.Project)
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	locked, err := c.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, result.Errorf(result.LockHeld, "Another kmp-test is mutating %s. Wait for it.", w.Root)
	}
	if err := c.replace(ctx, w); err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

func (c *Copy) replace(ctx context.Context, w *workspace.Workspace) error {
	if err := os.RemoveAll(c.Root); err != nil {
		return err
	}
	if w.Git != nil { // Builds ask git for their version.
		if err := w.Git.CloneTo(ctx, c.Root); err != nil {
			return err
		}
	}
	return c.fill(w)
}

// fill copies the files. It also takes those that git ignores, such as local.properties.
func (c *Copy) fill(w *workspace.Workspace) error {
	var err error
	w.Walk("", func(file string, entry fs.DirEntry) bool {
		if err != nil {
			return false
		}
		if entry.IsDir() {
			return c.takesFolder(w, file)
		}
		if entry.Type().IsRegular() || entry.Type()&fs.ModeSymlink != 0 {
			err = copyFile(w.Abs(file), filepath.Join(c.Root, file))
		}
		return false
	})
	return err
}

// takesFolder leaves out our own folders, the copy itself, and what a build has written.
func (c *Copy) takesFolder(w *workspace.Workspace, dir string) bool {
	if store.IsOwnDir(w.Abs(dir)) || w.Abs(dir) == filepath.Dir(c.Root) {
		return false
	}
	return filepath.Base(dir) != "build" || len(w.Sources().Under(dir)) > 0
}

func copyFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	const ownerMayWrite = 0o200
	return os.WriteFile(to, content, info.Mode().Perm()|ownerMayWrite)
}

// with applies a mutation for the length of a call. No link can lead the edit out of the copy.
func (c *Copy) with(m Mutation, call func()) error {
	root, err := os.OpenRoot(c.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	raw, err := root.ReadFile(m.File)
	if err != nil {
		return err
	}
	text := string(raw)
	if !strings.HasPrefix(text[min(m.at, len(text)):], m.Find) {
		return fmt.Errorf("%s was edited while it was being copied", m.File)
	}
	mutated := text[:m.at] + m.Replace + text[m.at+len(m.Find):]
	if err := root.WriteFile(m.File, []byte(mutated), 0o644); err != nil {
		return err
	}
	call()
	return root.WriteFile(m.File, raw, 0o644)
}

// Remove deletes the copy.
func (c *Copy) Remove() {
	_ = os.RemoveAll(filepath.Dir(c.Root)) // the next run deletes what is left
	_ = c.lock.Close()                     // the lock ends with the process anyway
}
