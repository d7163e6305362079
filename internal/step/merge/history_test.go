package merge_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// mergeCarried merges a plan that takes a module's lines from an earlier run, after a change to the plan's folder.
func mergeCarried(t *testing.T, change func(planDir Dir)) *result.Result {
	leg := passedLeg(":m0:test")
	leg.covered = map[string]string{"m0": " ++-"}
	_, earlier := mergeShards(t, 1, []ranLeg{leg})

	checkout := NewDir(t, nil)
	made := planOf(checkout, 1, nil)
	made.Coverage.Modules[0].Expect = result.CarriedOver
	made.Coverage.Modules[0].Carried = earlier.Results.Modules[":m0"].Files
	made.Seal()
	planDir := NewDir(t, nil)
	Must(t, made.Write(planDir.Root))
	change(planDir)
	read, err := planfile.Read(planDir.Path(planfile.Name))
	Must(t, err)
	r, _ := mergePlan(checkout, read)
	return r
}

func TestLinesFromAnEarlierRunCount(t *testing.T) {
	r := mergeCarried(t, func(Dir) {})
	Equal(t, "status", r.Status, result.OK)
	Equal(t, "lines", r.Coverage.Lines(), result.Ratio{Covered: 2, Missed: 1})
}

func TestLinesThatWereLostOnTheWayAreNotTakenForNone(t *testing.T) {
	r := mergeCarried(t, func(planDir Dir) { planDir.Remove(planfile.DataDirName) })
	Equal(t, "the plan is missing", r.Has(result.PlanMissing), true)
	Equal(t, "partial", r.Coverage.Partial, true)
}
