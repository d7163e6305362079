package project

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
)

// PickModules returns the paths that the globs name, and the globs that name none. A glob that
// matches no whole path is tried on the last part of each.
func PickModules(paths, globs []string) (picked sets.Set, unmatched []string) {
	picked = sets.Set{}
	for _, glob := range globs {
		found := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !MatchName(glob, path) })
		if len(found) == 0 {
			found = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !MatchTask(path, glob) })
		}
		if len(found) == 0 {
			unmatched = append(unmatched, glob)
		}
		for _, path := range found {
			picked[path] = true
		}
	}
	return picked, unmatched
}

// ModuleChoice is globs of modules. With none in Only, it takes all but those in Except.
type ModuleChoice struct{ Only, Except []string }

// LeftOut returns the paths that are not chosen, and the globs of Only that name none.
func (c ModuleChoice) LeftOut(paths []string) (left sets.Set, unmatched []string) {
	only, unmatched := PickModules(paths, c.Only)
	left, _ = PickModules(paths, c.Except)
	for _, path := range paths {
		if len(c.Only) > 0 && !only[path] {
			left[path] = true
		}
	}
	return left, unmatched
}

// Paths lists the modules' paths.
func (m *Model) Paths() []string {
	paths := make([]string, len(m.Modules))
	for i, module := range m.Modules {
		paths[i] = module.Path
	}
	return paths
}

// TestPattern matches a test's name, with or without its package.
// Only * is special, since test names hold brackets and slashes.
func TestPattern(glob string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(strings.NewReplacer("#", ".", "$", ".").Replace(glob), ""))
	return regexp.MustCompile(`^(.*\.)?` + strings.ReplaceAll(quoted, `\*`, ".*") + `$`)
}
