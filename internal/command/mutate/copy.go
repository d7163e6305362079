package mutate

import (
	"cmp"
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
	// A build without a name of its own takes its folder's.
	c := &Copy{Root: filepath.Join(home, filepath.Base(w.Root)), lock: flock.New(home + ".lock")}
	c.Dir = filepath.Join(c.Root, w.Project)
	if err := os.MkdirAll(home, 0o700); err != nil {
		return nil, err
	}
	if locked, err := c.lock.TryLock(); !locked {
		return nil, cmp.Or(
			err,
			error(result.Errorf(result.LockHeld, "Another kmp-test is mutating %s. Wait for it.", w.Root)),
		)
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

// fill also takes what git ignores, such as local.properties, but no build's output.
func (c *Copy) fill(w *workspace.Workspace) (err error) {
	w.Walk("", func(file string, entry fs.DirEntry) bool {
		from, to := w.Abs(file), filepath.Join(c.Root, file)
		switch {
		case err != nil:
		case entry.IsDir():
			return !store.IsOwnDir(from) && from != filepath.Dir(c.Root) &&
				(entry.Name() != "build" || len(w.Sources().Under(file)) > 0)
		case entry.Type().IsRegular() || entry.Type()&fs.ModeSymlink != 0:
			err = copyFile(from, to)
		}
		return false
	})
	return err
}

func copyFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	if target, err := os.Readlink(from); err == nil {
		return os.Symlink(target, to)
	}
	info, statErr := os.Stat(from)
	content, readErr := os.ReadFile(from)
	if err := cmp.Or(statErr, readErr); err != nil {
		return err
	}
	return os.WriteFile(to, content, info.Mode().Perm()|0o200)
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
	if err := root.WriteFile(m.File, []byte(text[:m.at]+m.Replace+text[m.at+len(m.Find):]), 0o644); err != nil {
		return err
	}
	call()
	return root.WriteFile(m.File, raw, 0o644)
}

// Remove deletes the copy.
func (c *Copy) Remove() {
	_, _ = os.RemoveAll(filepath.Dir(c.Root)), c.lock.Close() // the next run deletes what is left
}
