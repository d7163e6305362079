package mutate

import (
	"os"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

func TestOnlyAChangedCoveredLineWithAnOperatorInItsCodeIsMutated(t *testing.T) {
	text := strings.Join([]string{
		`val a: List<Int> = f("x == y") // 1 + 2`,
		`if (b >= 1 && c) return true`,
		`print("n" + n)`,
		`val notCovered = e - 1`,
		`val notChanged = g * 2`,
	}, "\r\n")
	lines := coverage.Lines{
		{Number: 1, Covered: true},
		{Number: 2, Covered: true},
		{Number: 3, Covered: true},
		{Number: 4},
		{Number: 5, Covered: true},
	}
	got := Propose(coverage.Source{Path: "A.kt", Lines: lines, Changed: [][2]int{{1, 4}}}, text)
	if len(got) != 1 {
		t.Fatalf("proposals: %+v", got)
	}
	Equal(t, "label", got[0].Label, ">= to <")
	Equal(t, "offset", got[0].at, strings.Index(text, ">="))
}

func TestAManifestFitsAFileWithOtherLineEnds(t *testing.T) {
	const manifest = `[
		{"file": ".\\src\\A.kt", "find": "b\nc", "replace": "c"},
		{"file": "src/A.kt", "find": "b", "replace": "", "line": 4}]`
	dir := NewDir(t, map[string]string{"src/A.kt": "a\r\nb\r\nc\r\nb\r\n", "m.json": manifest})
	w, err := workspace.Open(t.Context(), dir.Root, nil)
	Must(t, err)
	got, err := ReadManifest(dir.Path("m.json"), w)
	Must(t, err)
	Equal(t, "line of the first", got[0].Line, 2)
	Equal(t, "offset of the first", got[0].at, 3)
	Equal(t, "offset of the second", got[1].at, 9)
}

func TestNoLinkLeadsAMutationIntoTheWorkTree(t *testing.T) {
	dir := NewDir(t, map[string]string{"Real.kt": "a"})
	Must(t, os.Symlink(dir.Path("Real.kt"), dir.Path("Link.kt")))
	w, err := workspace.Open(t.Context(), dir.Root, nil)
	Must(t, err)
	tree, err := NewCopy(t.Context(), w, t.TempDir())
	Must(t, err)
	defer tree.Remove()
	mutation := Mutation{File: "Link.kt", Find: "a", Replace: "b"}
	err = tree.with(mutation, func() { t.Errorf("Real.kt holds %s", dir.Read("Real.kt")) })
	if err == nil {
		t.Error("the link was followed")
	}
}

func TestNothingIsCopiedAfterTheCloneFailed(t *testing.T) {
	dir := NewDir(t, map[string]string{".git/damaged": "", "A.kt": "a"})
	w, err := workspace.Open(t.Context(), dir.Root, nil)
	Must(t, err)
	tree := &Copy{Root: NewDir(t, nil).Path("copy")}
	Equal(t, "it fails", tree.replace(t.Context(), w) != nil, true)
	_, err = os.Stat(tree.Root + "/A.kt")
	Equal(t, "the source was not copied", os.IsNotExist(err), true)
}
