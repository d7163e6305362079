package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/buildscript"
)

// LooksLikeSource tells a new file that a build would read from one that a job left, such as a downloaded plan.
func LooksLikeSource(file string) bool {
	return repopath.IsCode(file) || buildscript.IsScript(file) || strings.Contains("/"+file, "/src/")
}

// IsIgnored reports whether git ignores a file.
func (w *Workspace) IsIgnored(file string) bool {
	return w.Git != nil && w.Git.Ignores(context.Background(), file)
}

// Edits returns a digest of each tracked file that differs from HEAD, and of each new source.
// A change of mode alone is not an edit, because many workflows make the wrapper executable in only some jobs.
func (w *Workspace) Edits(ctx context.Context) (map[string]string, error) {
	edited, err := w.Git.EditedPaths(ctx)
	if err != nil {
		return nil, err
	}
	untracked, err := w.Untracked()
	if err != nil {
		return nil, err
	}
	sources := slices.DeleteFunc(slices.Clone(untracked), func(file string) bool { return !LooksLikeSource(file) })
	digests := w.Digest(append(edited, sources...))
	edits := make(map[string]string, len(digests))
	for file := range digests {
		edits[file] = digests.Content(file)
	}
	return edits, nil
}
