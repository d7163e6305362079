// Package workspace describes the checkout on disk: where the repository and the build are, and which files they hold.
package workspace

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// StateDirName is the folder of the build that local output goes to.
const StateDirName = ".kmp-test-runner"

// Workspace is a build within a repository.
type Workspace struct {
	// Root is the repository's folder and Dir the build's. Project is Dir relative to Root.
	Root, Dir, Project string
	// OwnState names a subfolder that serves as the state folder, so that two runs can work side by side.
	OwnState string
	// Git is nil outside a git work tree.
	Git *git.Repo
	// Untracked lists the new files that git does not ignore.
	Untracked func() ([]string, error)
	// Sources indexes the repository's files. It is built on first use.
	Sources func() *annotate.Sources
}

// Open finds the repository around a build's folder.
func Open(ctx context.Context, dir string, env proc.Env) (*Workspace, error) {
	resolved, err := filepath.EvalSymlinks(dir) // Gradle reports paths without links, so ours must have none either.
	if info, statErr := os.Stat(resolved); err != nil || statErr != nil || !info.IsDir() {
		return nil, result.BadFlag("--project-root",
			"%s is not a folder. Name the one that holds settings.gradle.kts.", dir)
	}
	w := &Workspace{Root: resolved, Dir: resolved, Untracked: func() ([]string, error) { return nil, nil }}
	if root := git.FindRoot(resolved); root != "" {
		w.Root = root
		w.Git = &git.Repo{Root: root, Env: env}
		w.Untracked = sync.OnceValues(func() ([]string, error) {
			files, err := w.Git.Untracked(ctx)
			// A restored cache fills the state folder before anything has marked it as ignored.
			return slices.DeleteFunc(files, isInStateDir), err
		})
	} else if checkout := checkoutAround(resolved, env); checkout != "" {
		w.Root = checkout
	}
	w.Project = w.Rel(resolved)
	w.Sources = sync.OnceValue(func() *annotate.Sources { return annotate.NewSources(os.DirFS(w.Root), w.list(ctx)) })
	if err := w.removePlantedLinks(ctx); err != nil {
		return nil, err
	}
	return w, nil
}

func isInStateDir(file string) bool { return strings.Contains("/"+file, "/"+StateDirName+"/") }

// checkoutAround returns the workflow's checkout folder if dir lies in it, and otherwise "".
func checkoutAround(dir string, env proc.Env) string {
	checkout, err := filepath.EvalSymlinks(env["GITHUB_WORKSPACE"])
	if err != nil || !filepath.IsAbs(checkout) || !repopath.Within(filepath.ToSlash(dir), filepath.ToSlash(checkout)) {
		return ""
	}
	return checkout
}

// list returns the repository's files. It asks git, and walks the folders if git fails or ignores the whole build.
func (w *Workspace) list(ctx context.Context) []string {
	if w.Git != nil {
		go w.Untracked() //nolint:errcheck // This only starts the work. The call below gets the result.
		tracked, trackedErr := w.Git.Tracked(ctx)
		untracked, untrackedErr := w.Untracked()
		files := slices.Concat(tracked, untracked)
		if trackedErr == nil && untrackedErr == nil &&
			slices.ContainsFunc(files, func(file string) bool { return repopath.Within(file, w.Project) }) {
			return files
		}
	}
	var files []string
	w.Walk(w.Project, func(file string, entry fs.DirEntry) bool {
		if !entry.IsDir() {
			files = append(files, file)
		}
		return !strings.HasPrefix(entry.Name(), ".") && (entry.Name() != "build" || strings.Contains("/"+file, "/src/"))
	})
	return files
}

// Walk visits what lies below a folder, in order, and enters the folders for which visit returns
// true. It passes over what cannot be read, and the folders in which tools keep their own state.
func (w *Workspace) Walk(dir string, visit func(path string, entry fs.DirEntry) bool) {
	entries, _ := os.ReadDir(w.Abs(dir))
	for _, entry := range entries {
		switch entry.Name() {
		case ".git", ".gradle", ".kotlin", "node_modules", StateDirName:
			continue
		}
		path := strings.TrimPrefix(dir+"/"+entry.Name(), "/")
		if visit(path, entry) && entry.IsDir() {
			w.Walk(path, visit)
		}
	}
}

// Abs turns a path of the model into one for this machine.
func (w *Workspace) Abs(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(w.Root, filepath.FromSlash(path))
}

// Rel turns a path of this machine into one of the model. One on another drive stays as it is.
func (w *Workspace) Rel(path string) string {
	relative, err := filepath.Rel(w.Root, path)
	switch {
	case err != nil:
		return path
	case relative == ".":
		return ""
	}
	return filepath.ToSlash(relative)
}

// StatePath names a file or folder in the state folder.
func (w *Workspace) StatePath(names ...string) string {
	return filepath.Join(append([]string{w.Dir, StateDirName, w.OwnState}, names...)...)
}

// MakeStateDir makes the state folder. It ignores itself for git, also when a restored cache made it first.
func (w *Workspace) MakeStateDir() error { return store.Claim(w.StatePath()) }

// Read returns a file's text, or "" for one that is gone.
func (w *Workspace) Read(file string) string {
	text, _ := os.ReadFile(w.Abs(file))
	return string(text)
}

// Exists reports whether a path is there.
func (w *Workspace) Exists(path string) bool {
	_, err := os.Lstat(w.Abs(path))
	return err == nil
}

// ReadSource returns the text of a source file that is to be shown, and "" for a link or any other file.
func (w *Workspace) ReadSource(file string) string {
	const maxBytes = 4 << 20
	isSource := repopath.IsCode(file) || path.Ext(file) == ".kts" || path.Ext(file) == ".gradle"
	if !isSource {
		return ""
	}
	info, err := os.Lstat(w.Abs(file))
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return ""
	}
	if !slices.Contains(w.Sources().Named(path.Base(file)), file) {
		return ""
	}
	return w.Sources().Read(file)
}

// SourceBytes sums the files below a folder, whether or not git knows them.
func (w *Workspace) SourceBytes(dir string) (total int64) {
	w.Walk(dir, func(_ string, entry fs.DirEntry) bool {
		if info, err := entry.Info(); err == nil && !entry.IsDir() {
			total += info.Size()
		}
		return true
	})
	return total
}

// MayHaveTests is false only for a leg whose source folders are known, empty, and not generated.
func (w *Workspace) MayHaveTests(module project.Module, leg project.Leg) bool {
	written, generated := w.HasSources(module, module.TestSources(leg))
	return written || generated || len(leg.Compilations) == 0
}

// HasSources reports whether any of a module's source folders holds a file that a person wrote,
// and whether any is a folder that the build generates.
func (w *Workspace) HasSources(module project.Module, dirs []string) (written, generated bool) {
	for _, dir := range dirs {
		if repopath.Within(dir, module.BuildDir) {
			generated = true
			continue
		}
		w.Walk(dir, func(_ string, entry fs.DirEntry) bool {
			written = written || !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".")
			return !written
		})
	}
	return written, generated
}
