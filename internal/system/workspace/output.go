package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
)

// maxLinks is the longest chain of links that is followed. A longer one is taken for a loop.
const maxLinks = 40

// reusedStateLevels is how deep the state folder is searched for links. Deeper folders are made anew before use.
const reusedStateLevels = 3

// Destination follows the links at an output path that the user named, and returns the file to write.
//
// It returns the path itself, so that the link is replaced, where a stranger could have chosen the file:
// in the state folder, and when a committed link leads out of the work tree.
func (w *Workspace) Destination(path string) string {
	if slices.Contains(strings.Split(filepath.ToSlash(path), "/"), StateDirName) {
		return path
	}
	links, target := followLinks(path)
	if len(links) == 0 || target == "" {
		return path
	}
	inWorkTree := repopath.Within(w.Rel(target), "") && !filepath.IsAbs(w.Rel(target)) &&
		!strings.Contains(strings.ToLower("/"+w.Rel(target)+"/"), "/.git/")
	if !inWorkTree && w.Git != nil && len(w.committed(context.Background(), links)) > 0 {
		return path
	}
	return target
}

// followLinks returns a chain of links and its end, which need not exist. The end is "" if it cannot be reached.
func followLinks(path string) (links []string, target string) {
	for range maxLinks {
		// Split leaves ".." in place, which after a link is not the folder that the path spells.
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return links, ""
		}
		path = filepath.Join(dir, name)
		next, err := os.Readlink(path)
		if err != nil || store.IsDescriptor(path) {
			return links, path
		}
		links = append(links, path)
		path = next
		if !filepath.IsAbs(next) {
			path = dir + string(filepath.Separator) + next
		}
	}
	return links, ""
}

// committed returns those of the files that came with the checkout. If git cannot tell, it returns all of them.
func (w *Workspace) committed(ctx context.Context, files []string) []string {
	if w.Git == nil || len(files) == 0 {
		return files
	}
	listed, err := w.Git.Tracked(ctx)
	if err != nil {
		return files
	}
	// The file system may ignore letter case, and git lists a submodule without its files.
	tracked := sets.Set{}
	for _, file := range listed {
		tracked[strings.ToLower(file)] = true
	}
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
		lineage := repopath.Lineage(strings.ToLower(w.Rel(file)))
		return !slices.ContainsFunc(lineage, func(path string) bool { return tracked[path] })
	})
}

// removePlantedLinks deletes the committed links in the state folder, or in its place. Logs, locks and results
// would otherwise be written, and old ones deleted, wherever a pull request points.
func (w *Workspace) removePlantedLinks(ctx context.Context) error {
	state, err := os.Lstat(w.StatePath())
	if err != nil {
		return nil //nolint:nilerr // There is no state folder yet.
	}
	for _, link := range w.committed(ctx, findLinks(w.StatePath(), state.Mode(), reusedStateLevels)) {
		if err := os.Remove(link); err != nil {
			return err
		}
	}
	return nil
}

func findLinks(path string, mode fs.FileMode, levels int) (links []string) {
	if mode&fs.ModeSymlink != 0 {
		return []string{path}
	}
	if !mode.IsDir() || levels == 0 {
		return nil
	}
	entries, _ := os.ReadDir(path) // What cannot be read did not come with the checkout.
	for _, entry := range entries {
		links = append(links, findLinks(filepath.Join(path, entry.Name()), entry.Type(), levels-1)...)
	}
	return links
}
