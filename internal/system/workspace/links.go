package workspace

import (
	"io/fs"
	"path/filepath"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
)

// LinkTargets lists where the symbolic links at, above or below a path lead. It follows links in those places too.
func (w *Workspace) LinkTargets(path string) []string {
	seen := sets.Set{}
	for queue := []string{path}; len(queue) > 0; queue = queue[1:] {
		resolved, err := filepath.EvalSymlinks(w.Abs(queue[0]))
		if target := w.Rel(resolved); err == nil && !seen[target] {
			seen[target] = true
			if !repopath.Within(target, "") { // Git cannot show a change outside the repository.
				continue
			}
			w.Walk(target, func(file string, entry fs.DirEntry) bool {
				if entry.Type()&fs.ModeSymlink != 0 {
					queue = append(queue, file)
				}
				return true
			})
		}
	}
	delete(seen, path)
	return seen.Sorted()
}
