package workspace

import (
	"os"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestLinkTargets(t *testing.T) {
	dir := NewDir(t, map[string]string{
		"repo/a/src/A.kt": "",
		"repo/b/data/one": "",
		"repo/c/two":      "",
		"repo/README.md":  "",
		"outside/three":   "",
	})
	for link, target := range map[string]string{
		"a/src/data":  "../../b/data",
		"b/data/two":  "../../c/two",
		"b/data/back": "../../a/src",
		"a/src/dead":  "nowhere",
		"alias":       "c",
		"c/out":       "../../outside",
	} {
		Must(t, os.Symlink(target, dir.Path("repo/"+link)))
	}
	w, err := Open(t.Context(), dir.Path("repo"), nil)
	Must(t, err)
	for path, want := range map[string][]string{
		"a/src": {"b/data", "c/two"}, "alias/two": {"c/two"}, "c": {"../outside"}, "README.md": nil, "absent": nil,
	} {
		Equal(t, path, w.LinkTargets(path), want)
	}
}
