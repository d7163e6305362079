package merge_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestMain(m *testing.M) {
	// These are only defaults: the command line is parsed later, and can ask for other runs.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "30")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// drawLeg makes up a leg of a module that executes its own code and that of the modules before it.
func drawLeg(t *rapid.T, module int, target string) ranLeg {
	leg := ranLeg{covered: map[string]string{}}
	leg.Task = fmt.Sprintf(":m%d:%sTest", module, target)
	leg.Outcome = shardfile.Executed
	class := fmt.Sprintf("m%d.MainTest", module)
	for test := range rapid.IntRange(1, 6).Draw(t, "tests") {
		name := fmt.Sprintf("case%d[%s]", test, target)
		if rapid.Bool().Draw(t, "passes") {
			seconds := rapid.IntRange(0, 3).Draw(t, "seconds")
			leg.cases = append(leg.cases, strings.Replace(Pass(class, name), "0.01", fmt.Sprint(seconds), 1))
			continue
		}
		// Line 0 gives a frame that cannot be used.
		line := rapid.SampledFrom([]int{0, 3, 6}).Draw(t, "line")
		frame := fmt.Sprintf("%s.case%d(MainTest.kt:%d)", class, test, line)
		leg.cases = append(leg.cases, Fail(class, name, "on "+target, frame))
		leg.Outcome = shardfile.Failed
	}
	marks := rapid.StringOfN(rapid.RuneFrom([]rune("--+")), linesPerSource, linesPerSource, -1)
	for other := range module + 1 {
		leg.covered[fmt.Sprint("m", other)] = marks.Draw(t, "lines")
	}
	return leg
}

func drawBuild(t *rapid.T) (modules int, legs []ranLeg) {
	modules = rapid.IntRange(1, 5).Draw(t, "modules")
	for module := range modules {
		targets := rapid.IntRange(1, 3).Draw(t, "targets")
		for _, target := range []string{"jvm", "desktop", "linuxX64"}[:targets] {
			legs = append(legs, drawLeg(t, module, target))
		}
	}
	return modules, legs
}

// drawSplit leaves no shard empty.
func drawSplit(t *rapid.T, legs []ranLeg) [][]ranLeg {
	shards := make([][]ranLeg, rapid.IntRange(1, len(legs)).Draw(t, "shards"))
	for i, leg := range rapid.Permutation(legs).Draw(t, "order") {
		shard := i
		if i >= len(shards) {
			shard = rapid.IntRange(0, len(shards)-1).Draw(t, "shard")
		}
		shards[shard] = append(shards[shard], leg)
	}
	return shards
}

func TestTheResultDoesNotDependOnTheSplit(t *testing.T) {
	rapid.Check(t, func(property *rapid.T) {
		modules, legs := drawBuild(property)
		want, _ := mergeShards(t, modules, legs)
		got, _ := mergeShards(t, modules, drawSplit(property, legs)...)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(result.Result{}, "Plan", "Ledger")); diff != "" {
			property.Fatalf("the result (-one shard +split):\n%s", diff)
		}
	})
}

func TestALineIsCoveredIfAnyShardCoversIt(t *testing.T) {
	rapid.Check(t, func(property *rapid.T) {
		modules, legs := drawBuild(property)
		covered := sets.Set{}
		for _, leg := range legs {
			for module, marks := range leg.covered {
				for line, mark := range marks {
					if mark == '+' {
						covered.Add(fmt.Sprint(module, ":", line))
					}
				}
			}
		}
		want := result.Ratio{Covered: len(covered), Missed: modules*linesPerSource - len(covered)}
		r, _ := mergeShards(t, modules, drawSplit(property, legs)...)
		if got := r.Coverage.Lines(); got != want {
			property.Fatalf("lines: got %+v, want %+v", got, want)
		}
	})
}
