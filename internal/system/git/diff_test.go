package git

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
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
	// Settings that would change the diff's form.
	dir.Git("config", "diff.noprefix", "true")
	dir.Git("config", "diff.interHunkContext", "9")
	for seed := range uint64(20) {
		random, after := rand.New(rand.NewPCG(seed, 0)), slices.Clone(before)
		for edit := range 6 {
			at := random.IntN(len(after))
			after = slices.Replace(
				after,
				at,
				min(len(after), at+random.IntN(3)),
				slices.Repeat([]string{fmt.Sprintln("new", edit)}, random.IntN(3))...)
		}
		dir.Write("a b.kt", strings.Join(after, ""))
		diffs, err := repo.Diff(context.Background(), "HEAD")
		Must(t, err)
		for i, text := range before {
			got := diffs[0].Follow(i + 1)
			if want := slices.Index(after, text) + 1; want > 0 && got != want || got < 1 || got > len(after) {
				t.Errorf("seed %d: line %d is now %d, and was mapped to %d", seed, i+1, want, got)
			}
		}
	}
}
