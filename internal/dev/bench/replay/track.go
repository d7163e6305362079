package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
)

// event is a push to the default branch or a pull request.
type event struct {
	commit      commit
	pullRequest bool
	// caches is what the default branch's run of the parent has left.
	caches caches
	// dir takes the run's logs, results and archives.
	dir string
}

// run is all the jobs of one event.
type run struct {
	// Stages follow each other. The jobs of one stage would run side by side.
	Stages  [][]jobCost
	Outcome outcome
	Caches  caches
}

type way func(context.Context, event) (run, error)

// track is one default branch with its caches, and the ways of testing a pull request that start from them.
type track struct {
	name, dir string
	onDefault way
	// pulls is empty for plain Gradle, whose pull request is the same job as its default branch's.
	pulls map[string]way
	// caches is what the last default-branch run has left.
	caches caches
}

// row is what one commit's pull requests have cost and found.
type row struct {
	commit      commit
	pulls       map[string]run
	differences []string
}

// tracksOf names each folder after all that its results depend on.
// So a replay never resumes from another binary's results, while plain Gradle's stay good.
func tracksOf(s settings, machine runner, program product, commits []commit) []*track {
	folder := func(name string, inputs ...any) string {
		key := store.Hash(commits[len(commits)-1].id, s.root, inputs)
		return filepath.Join(s.results, name+"-"+key[:8])
	}
	tracks := []*track{{name: plainWay, dir: folder(plainWay, s.tasks), onDefault: plainGradle(machine, s.tasks)}}

	oneJob := map[string]way{
		oursWay:   parallel(machine, program, skipping()),
		noSkipWay: parallel(machine, program, nil),
	}
	onDefault := oneJob[oursWay]
	maps.DeleteFunc(oneJob, func(name string, _ way) bool { return !slices.Contains(s.ways, name) })
	if len(oneJob) > 0 {
		// A way cannot be added later, since the earlier commits' caches are gone by then.
		dir := folder(oursWay, program.digest, s.flags, slices.Sorted(maps.Keys(oneJob)))
		tracks = append(tracks, &track{name: oursWay, dir: dir, onDefault: onDefault, pulls: oneJob})
	}
	if slices.Contains(s.ways, workflowWay) {
		jobs := workflow{machine, program}.run
		dir := folder(workflowWay, program.digest, s.flags)
		tracks = append(
			tracks,
			&track{name: workflowWay, dir: dir, onDefault: jobs, pulls: map[string]way{workflowWay: jobs}},
		)
	}
	return tracks
}

// advance runs a commit as the default branch and as each way's pull request, all from the parent's caches.
// Plain Gradle's track must go first.
func (t *track) advance(ctx context.Context, r *row) error {
	merged, err := t.runOnce(ctx, "default-branch", t.onDefault, event{commit: r.commit})
	if err != nil {
		return err
	}
	if t.name == plainWay {
		r.pulls[plainWay] = merged
	}
	plain := r.pulls[plainWay].Outcome
	r.note(t.name+" on the default branch", testDifferences(merged.Outcome, plain), missingLegs(merged.Outcome, plain))

	for _, name := range slices.Sorted(maps.Keys(t.pulls)) {
		if r.commit.parent == "" {
			break
		}
		pull, err := t.runOnce(ctx, name, t.pulls[name], event{commit: r.commit, pullRequest: true})
		if err != nil {
			return err
		}
		r.pulls[name] = pull
		r.note(name, testDifferences(pull.Outcome, plain), coverageDifferences(pull.Outcome, merged.Outcome))
	}
	replaced := t.caches
	t.caches = merged.Caches
	return removeArchives(slices.Collect(maps.Values(replaced)), t.caches)
}

func (r *row) note(who string, differences ...[]string) {
	for _, difference := range slices.Concat(differences...) {
		log.Printf("%s: %s: %s", r.commit.name(), who, difference)
		r.differences = append(r.differences, who+": "+difference)
	}
}

// runOnce takes the result of an earlier replay if there is one.
func (t *track) runOnce(ctx context.Context, name string, jobs way, e event) (run, error) {
	e.caches = t.caches
	e.dir = filepath.Join(t.dir, e.commit.name(), name)
	record := filepath.Join(e.dir, "run.json")
	var done run
	if data, err := os.ReadFile(record); err == nil {
		log.Printf("%s is from an earlier replay", e.dir)
		err := json.Unmarshal(data, &done)
		return done, err
	}
	if err := emptyFolder(e.dir); err != nil {
		return done, err
	}
	done, err := jobs(ctx, e)
	if err != nil {
		return done, fmt.Errorf("%s: %w", e.dir, err)
	}
	if e.pullRequest {
		done.Caches = nil // no later run can read a pull request's entries
	}
	archives, err := filepath.Glob(filepath.Join(e.dir, "*"+archiveExtension))
	return done, errors.Join(err, removeArchives(archives, done.Caches), store.WriteJSON(record, done))
}

func emptyFolder(dir string) error {
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, 0o755)
}
