package action

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// handOff is an artifact that carries a plan or a shard's results to a later job.
//
// Artifacts belong to the whole workflow run, so two suites of one name see each other's. Each upload therefore has a
// name of its own and replaces nothing, and the jobs that download them can tell that there are too many.
type handOff struct {
	// suite, kind and source have no dot. kind is plan or shard, and source the plan's job or the shard's id.
	suite, kind, source string
	attempt             int
	unique              string
}

func (h handOff) name() string {
	return fmt.Sprintf("kmp-test.%s.%s.%s.%d.%s", h.suite, h.kind, h.source, h.attempt, h.unique)
}

// downloadedHandOffs lists the artifacts in a folder, the latest attempt first.
// It is empty when there is only one, since download-artifact gives that one no folder of its own.
func downloadedHandOffs(dir string) []handOff {
	entries, _ := os.ReadDir(dir) // there is no folder when nothing was downloaded
	var found []handOff
	for _, entry := range entries {
		parts := strings.Split(entry.Name(), ".")
		if len(parts) != 6 || parts[0] != "kmp-test" {
			continue
		}
		if attempt, err := strconv.Atoi(parts[4]); err == nil {
			found = append(found, handOff{
				suite: parts[1], kind: parts[2], source: parts[3], attempt: attempt, unique: parts[5],
			})
		}
	}
	slices.SortStableFunc(found, func(a, b handOff) int { return cmp.Compare(b.attempt, a.attempt) })
	return found
}

// latestPlan returns the path of the plan to follow among the downloads. A re-run of its job replaces an earlier one.
func latestPlan(dir string) string {
	if plans := downloadedHandOffs(dir); len(plans) > 0 {
		dir = filepath.Join(dir, plans[0].name())
	}
	return filepath.Join(dir, planfile.Name)
}

// checkOneSuite fails unless the downloads can be those of one suite and its re-runs.
// ownPlan is the artifact of this suite's plan job, or "" where the workflow does not say.
func checkOneSuite(plans, shards []handOff, ownPlan string) error {
	const advice = "Give each suite a name of its own, in all its jobs. In a matrix, put the matrix's values into it."
	if len(plans) > 0 {
		latest := plans[0]
		otherJob := slices.ContainsFunc(plans, func(plan handOff) bool { return plan.source != latest.source })
		if otherJob || madeTwice(plans) != nil || ownPlan != "" && ownPlan != latest.name() {
			return result.Errorf(result.SuitesClash,
				"Several jobs of this run made a plan under the name %q, so their results would be mixed. %s",
				latest.suite, advice)
		}
	}
	if shard := madeTwice(shards); shard != nil {
		return result.Errorf(result.SuitesClash,
			"Several jobs of this run ran the shard %s under the name %q, so one would hide another. %s",
			shard.source, shard.suite, advice)
	}
	return nil
}

// madeTwice returns an artifact that has a twin in the same attempt, or nil.
func madeTwice(artifacts []handOff) *handOff {
	seen := map[handOff]bool{}
	for _, artifact := range artifacts {
		artifact.unique = ""
		if seen[artifact] {
			return &artifact
		}
		seen[artifact] = true
	}
	return nil
}

// leaveFailedPlan gives a plan step that failed early something to upload.
// Without it, the merge would take the plan of another suite or of an earlier attempt for this one's.
func leaveFailedPlan(dir string) error {
	path := filepath.Join(dir, planfile.Name)
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	problem := result.Errorf(result.PlanMissing, "The plan step failed before it made a plan. See its log.")
	plan := planfile.Plan{Errors: []result.Problem{*problem}}
	plan.Seal()
	return store.WriteJSON(path, plan)
}
