package mutate

import (
	"os"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

func TestProposals(t *testing.T) {
	text := "val a: List<Int> = f(\"x == y\") // 1 + 2\r\nif (b >= 1 && c) return true\r\nprint(\"n\" + n)\r\nval d = e - 1\r\nval f = g * 2\r\n"
	lines := coverage.Lines{
		{Number: 1, Covered: true},
		{Number: 2, Covered: true},
		{Number: 3, Covered: true},
		{Number: 4},
		{Number: 5, Covered: true},
	}
	got := Propose(coverage.Source{Path: "A.kt", Lines: lines, Changed: [][2]int{{1, 4}}}, text)
	Equal(
		t,
		"the one on a changed, covered line with an operator in its code",
		[]any{len(got), got[0].Label, text[got[0].at:][:4]},
		[]any{1, ">= to <", ">= 1"},
	)
}

func TestAManifestFitsAFileWithOtherLineEnds(t *testing.T) {
	dir := NewDir(
		t,
		map[string]string{
			"src/A.kt": "a\r\nb\r\nc\r\nb\r\n",
			"m.json":   `[{"file": ".\\src\\A.kt", "find": "b\nc", "replace": "c"}, {"file": "src/A.kt", "find": "b", "replace": "", "line": 4}]`,
		},
	)
	w, err := workspace.Open(t.Context(), dir.Root, nil)
	Must(t, err)
	got, err := ReadManifest(dir.Path("m.json"), w)
	Must(t, err)
	Equal(t, "places", []int{got[0].Line, got[0].at, got[1].at}, []int{2, 3, 9})
}

func TestNoLinkLeadsAMutationIntoTheWorkTree(t *testing.T) {
	dir := NewDir(t, map[string]string{"Real.kt": "a"})
	Must(t, os.Symlink(dir.Path("Real.kt"), dir.Path("Link.kt")))
	w, err := workspace.Open(t.Context(), dir.Root, nil)
	Must(t, err)
	tree, err := NewCopy(t.Context(), w, t.TempDir())
	Must(t, err)
	defer tree.Remove()
	if err := tree.with(
		Mutation{File: "Link.kt", Find: "a", Replace: "b"},
		func() { t.Errorf("Real.kt holds %s", dir.Read("Real.kt")) },
	); err == nil {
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
