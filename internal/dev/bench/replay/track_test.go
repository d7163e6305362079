package replay

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

// diary is a way that notes which run's cache each run starts from.
type diary struct {
	entries []string
	// failAt is the name of a run that is interrupted.
	failAt string
}

func (d *diary) run(_ context.Context, e event) (run, error) {
	name := "main " + e.commit.original
	if e.pullRequest {
		name = "pull " + e.commit.original
	}
	if name == d.failAt {
		return run{}, context.Canceled
	}
	from := []byte("nothing")
	if archive := e.caches[stateEntry]; archive != "" {
		from, _ = os.ReadFile(archive) // one that is gone shows in the diary
	}
	d.entries = append(d.entries, name+" from "+string(from))
	saved := archivePath(e.dir, "job", stateEntry)
	return run{Caches: caches{stateEntry: saved}}, os.WriteFile(saved, []byte(name), 0o644)
}

func (d *diary) replay(ctx context.Context, dir string) error {
	ours := &track{name: oursWay, dir: dir, onDefault: d.run, pulls: map[string]way{oursWay: d.run}}
	commits := []commit{
		{original: "a"},
		{number: 1, original: "b", parent: "a"},
		{number: 2, original: "c", parent: "b"},
	}
	for _, c := range commits {
		if err := ours.advance(ctx, &row{commit: c, pulls: map[string]run{}}); err != nil {
			return err
		}
	}
	return nil
}

func TestEachRunStartsFromTheDefaultBranchsRunOfTheParent(t *testing.T) {
	var d diary
	dir := t.TempDir()

	testkit.Must(t, d.replay(t.Context(), dir))

	testkit.Equal(t, "runs", d.entries, []string{
		"main a from nothing", "main b from main a", "pull b from main a", "main c from main b", "pull c from main b",
	})
	archives, err := filepath.Glob(filepath.Join(dir, "*", "*", "*"+archiveExtension))
	testkit.Must(t, err)
	testkit.Equal(t, "archives left on disk", len(archives), 1)
}

func TestAReplayResumesWhereItWasInterrupted(t *testing.T) {
	dir := t.TempDir()
	first := diary{failAt: "pull c"}
	if err := first.replay(t.Context(), dir); !errors.Is(err, context.Canceled) {
		t.Fatalf("the first replay ended with %v", err)
	}
	var second diary

	testkit.Must(t, second.replay(t.Context(), dir))

	testkit.Equal(t, "runs", second.entries, []string{"pull c from main b"})
}

func TestAnEntryInWhichNothingChangedIsNotSaved(t *testing.T) {
	folder := testkit.NewDir(t, map[string]string{string(toolsEntry) + "/kept.jar": "jar"})
	j := &job{runner: runner{dir: folder.Root}, saved: caches{}, restored: map[entry]listing{}}
	testkit.Must(t, j.restore(t.Context(), warmEntries()...))

	testkit.Must(t, j.finish(t.Context(), warmEntries()...))

	testkit.Equal(t, "saved entries", j.saved, caches{})
	testkit.Equal(t, "cost", j.cost, jobCost{})
}
