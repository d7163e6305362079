package git

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/property"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

func TestFollowFindsEveryLineThatIsLeft(t *testing.T) {
	dir := NewDir(t, nil)
	repo := &Repo{Root: dir.Root, Env: proc.ParseEnv(os.Environ())}
	var before []string
	for line := range 40 {
		before = append(before, fmt.Sprintln("old", line))
	}
	dir.Write("a b.kt", strings.Join(before, ""))
	dir.Commit()
	// These settings would change the form of the diff.
	dir.Git("config", "diff.noprefix", "true")
	dir.Git("config", "diff.interHunkContext", "9")
	property.Check(t, 20, func(t *rapid.T) {
		after := slices.Clone(before)
		for edit := range rapid.IntRange(1, 6).Draw(t, "edits") {
			from := rapid.IntRange(0, len(after)-1).Draw(t, "line")
			to := min(len(after), from+rapid.IntRange(0, 2).Draw(t, "lines removed"))
			added := slices.Repeat([]string{fmt.Sprintln("new", edit)}, rapid.IntRange(0, 2).Draw(t, "lines added"))
			after = slices.Replace(after, from, to, added...)
		}
		if slices.Equal(after, before) {
			t.Skip("nothing changed")
		}
		dir.Write("a b.kt", strings.Join(after, ""))
		diffs, err := repo.Diff(t.Context(), "HEAD")
		Must(t, err)
		for i, text := range before {
			got := diffs[0].Follow(i + 1)
			if want := slices.Index(after, text) + 1; want > 0 && got != want || got < 1 || got > len(after) {
				t.Errorf("line %d is now %d, and was mapped to %d", i+1, want, got)
			}
		}
	})
}
