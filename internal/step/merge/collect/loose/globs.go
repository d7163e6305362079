package loose

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// selection is what one value of --junit or --coverage matches.
type selection struct {
	glob  string
	files []string
	// isSearch is set for a folder, and for a glob such as **/*.xml, which are bound to meet XML of other kinds.
	// Any other value names its files as reports.
	isSearch bool
}

// selections is what all the values of one of those flags match.
type selections struct {
	flag string
	// code is the error for a value that matches no report.
	code result.Code
	all  []selection
}

// selectFiles expands globs from the build's folder, or failing that from the repository's.
func selectFiles(w *workspace.Workspace, globs []string, flag string, code result.Code) selections {
	selected := selections{flag: flag, code: code}
	for _, glob := range globs {
		found := expand(w, w.Dir, glob)
		if len(found.files) == 0 && w.Dir != w.Root {
			found = expand(w, w.Root, glob)
		}
		selected.all = append(selected.all, found)
	}
	return selected
}

// files lists each file once, in order.
func (s selections) files() []string {
	var files []string
	for _, found := range s.all {
		files = append(files, found.files...)
	}
	return sets.Of(files...).Sorted()
}

// named holds the files that the user has called reports.
func (s selections) named() sets.Set {
	named := sets.Set{}
	for _, found := range s.all {
		for _, file := range found.files {
			if !found.isSearch {
				named[file] = true
			}
		}
	}
	return named
}

// withoutReports returns an error for each value that matches no file, or only files that are passed over.
func (s selections) withoutReports(dir string, passedOver sets.Set) (problems []result.Problem) {
	for _, found := range s.all {
		reports := 0
		for _, file := range found.files {
			if !passedOver[file] {
				reports++
			}
		}
		if reports > 0 {
			continue
		}
		what := "no file"
		if len(found.files) > 0 {
			what = "only XML of other kinds"
		}
		problem := result.Errorf(s.code,
			"%s %q matches %s under %s. Check the glob, and that the step which writes the reports ran.",
			s.flag, found.glob, what, dir)
		problem.Flag = s.flag
		problems = append(problems, *problem)
	}
	return problems
}

func expand(w *workspace.Workspace, from, glob string) selection {
	locate := func(name string) string {
		if filepath.IsAbs(name) {
			return w.Rel(name)
		}
		return w.Rel(filepath.Join(from, name))
	}
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(glob))
	if info, err := os.Stat(w.Abs(locate(glob))); err == nil {
		if !info.IsDir() {
			return selection{glob: glob, files: []string{locate(glob)}}
		}
		base, pattern = glob, "**/*.xml"
	}
	base = locate(base)
	anyDepth := strings.Contains(pattern, "**")
	anyName := strings.Trim(strings.TrimSuffix(path.Base(pattern), ".xml"), "*") == ""
	found := selection{glob: glob, isSearch: anyDepth && anyName}
	w.Walk(base, func(file string, entry fs.DirEntry) bool {
		below := strings.TrimPrefix(file[len(base):], "/")
		if !entry.IsDir() && doublestar.MatchUnvalidated(pattern, below) {
			found.files = append(found.files, file)
		}
		return anyDepth || strings.Count(below, "/") < strings.Count(pattern, "/")
	})
	return found
}
