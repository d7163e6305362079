package matrix_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/bench/workload"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/property"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

func split(t testkit.T, w matrix.Workload, options matrix.Options) matrix.Plan {
	t.Helper()
	plan, err := matrix.Split(w, options)
	testkit.Must(t, err)
	return plan
}

func TestPublicWorkloads(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testkit.PublicData(t), "workloads", "*.json"))
	bill := 1.0
	for _, path := range paths {
		file, err := workload.Read(path)
		testkit.Must(t, err)
		for shards, best := range file.BestKnown {
			finish, _ := file.Score(workload.Legs(split(t, file.Workload(), matrix.Options{Shards: shards})))
			if byTiming, _ := file.Score(file.ByTiming(shards)); finish > 1.02*best || finish > byTiming+0.01 {
				t.Errorf("%s at %d shards: %.1f s, against %.1f best known and %.1f by timing",
					path, shards, finish, best, byTiming)
			}
		}
		finish, minutes := file.Score(workload.Legs(split(t, file.Workload(), matrix.Options{})))
		theirFinish, theirMinutes := file.Score(file.ByTiming(8))
		if finish > 1.05*theirFinish {
			t.Errorf("%s: auto takes %.1f s against %.1f", path, finish, theirFinish)
		}
		bill *= math.Pow(float64(minutes)/float64(theirMinutes), 1/float64(len(paths)))
	}
	if bill > 0.55 {
		t.Errorf("auto costs %.2f of a split by timing", bill)
	}
}

func TestPlansAreWholeHonestAndRepeatable(t *testing.T) {
	property.Check(t, 12, func(t *rapid.T) {
		file := workload.Generate(rapid.IntRange(1, 34).Draw(t, "modules"), rapid.Uint64().Draw(t, "seed"))
		options := matrix.Options{Shards: rapid.IntRange(0, 4).Draw(t, "shards")}
		w := file.Workload()
		plan := split(t, w, options)

		legs := workload.Legs(plan)
		planned := slices.Sorted(slices.Values(slices.Concat(legs...)))
		testkit.Equal(t, "legs", planned, slices.Sorted(slices.Values(file.Legs)))

		finish, minutes := file.Score(legs)
		testkit.Equal(t, "billed minutes", plan.BilledMinutes, minutes)
		if math.Abs(finish-plan.FinishSeconds) > 0.001 {
			t.Errorf("the plan says %.1f s, and the scorer %.1f", plan.FinishSeconds, finish)
		}
		if options.Shards > 0 {
			byTiming, _ := file.Score(file.ByTiming(options.Shards))
			if finish > byTiming+0.01 || len(legs) > options.Shards {
				t.Errorf("%d shards in %.1f s, against %.1f by timing", len(legs), finish, byTiming)
			}
		}

		w.Legs = rapid.Permutation(w.Legs).Draw(t, "order")
		testkit.Equal(t, "the plan for shuffled legs", split(t, w, options), plan)
	})
}

func flat(seconds ...float64) matrix.Workload {
	file := workload.File{Overhead: 60, Parallelism: 1, Tasks: map[string]matrix.Task{}}
	for i, s := range seconds {
		file.Legs = append(file.Legs, fmt.Sprint("leg", i))
		file.Tasks[file.Legs[i]] = matrix.Task{Seconds: s}
	}
	return file.Workload()
}

func TestNoMoreShardsThanHelp(t *testing.T) {
	testkit.Equal(t, "shards", len(split(t, flat(300, 10, 10, 10, 10), matrix.Options{Shards: 5}).Shards), 2)
}

func TestNoShardsWithoutLegs(t *testing.T) {
	testkit.Equal(t, "shards", len(split(t, flat(), matrix.Options{}).Shards), 0)
}

func TestAutoFinishesWithASplitByTiming(t *testing.T) {
	for _, modules := range []int{15, 60, 120} {
		t.Run(fmt.Sprint(modules, " modules"), func(t *testing.T) {
			file := workload.Generate(modules, 5)
			auto := split(t, file.Workload(), matrix.Options{})
			earliest := split(t, file.Workload(), matrix.Options{Shards: 8})
			finish, minutes := file.Score(file.ByTiming(8))
			if auto.FinishSeconds > 1.05*finish {
				t.Errorf("it takes %.0f s, against %.0f by timing", auto.FinishSeconds, finish)
			}
			if auto.BilledMinutes > earliest.BilledMinutes || 3*auto.BilledMinutes > 2*minutes {
				t.Errorf("it bills %d min, against %d for the earliest plan and %d by timing",
					auto.BilledMinutes, earliest.BilledMinutes, minutes)
			}
		})
	}
}

// withApple adds an iOS leg to every module, which builds the module again for macOS.
func withApple(file workload.File) matrix.Workload {
	w := file.Workload()
	w.Tasks = map[string]matrix.Task{}
	for name, task := range file.Tasks {
		ios := matrix.Task{Seconds: task.Seconds}
		for _, need := range task.Needs {
			ios.Needs = append(ios.Needs, need+"Ios")
		}
		w.Tasks[name], w.Tasks[name+"Ios"] = task, ios
	}
	for _, leg := range file.Legs {
		w.Legs = append(w.Legs, matrix.Leg{Task: leg + "Ios", Runner: "macos"})
	}
	w.Runners["linux"] = matrix.Runner{StartupSeconds: 60, Parallelism: 2, PricePerMinute: 0.006}
	w.Runners["macos"] = matrix.Runner{Pool: "apple", StartupSeconds: 60, Parallelism: 2, PricePerMinute: 0.062}
	w.PoolLimits = map[string]int{"apple": 5}
	return w
}

func TestAppleLegsCostAtMostHalfOfAnEvenSplitOverMacs(t *testing.T) {
	file := workload.Generate(40, 9)
	w := withApple(file)
	plan := split(t, w, matrix.Options{})
	for _, shard := range plan.Shards {
		for _, work := range shard.Work {
			if strings.HasSuffix(work.Task, "Ios") != (shard.Runner == "macos") {
				t.Errorf("%s is on %s", work.Task, shard.Runner)
			}
		}
	}
	file.Tasks = w.Tasks
	evenSplit := func(runners int) float64 {
		shards := make([][]string, runners)
		for i, leg := range file.Legs {
			shards[i%runners] = append(shards[i%runners], leg, leg+"Ios")
		}
		finish, minutes := file.Score(shards)
		dollars := float64(minutes) * w.Runners["macos"].PricePerMinute
		t.Logf("%.2f dollars in %.0f s, against %.2f in %.0f s on %d Macs",
			plan.Price, plan.FinishSeconds, dollars, finish, runners)
		return dollars
	}
	if plan.Price > min(evenSplit(matrix.DefaultMaxShards), evenSplit(w.PoolLimits["apple"]))/2 {
		t.Error("the plan costs too much")
	}
}

func shardIDs(plan matrix.Plan) (ids []string) {
	for _, shard := range plan.Shards {
		ids = append(ids, shard.ID)
	}
	return ids
}

func TestAPoolsLimitHolds(t *testing.T) {
	w := withApple(workload.Generate(30, 3))
	w.PoolLimits["apple"] = 2
	plan := split(t, w, matrix.Options{Shards: 8})
	testkit.Equal(t, "shards", shardIDs(plan), []string{"linux-1", "linux-2", "macos-1", "macos-2"})
}

func TestEachKindOfRunnerGetsAShardWhateverTheLimit(t *testing.T) {
	plan := split(t, withApple(workload.Generate(30, 3)), matrix.Options{MaxShards: 1})
	testkit.Equal(t, "shards", shardIDs(plan), []string{"linux-1", "macos-1"})
}

// withLongLeg has one leg of ten minutes that can be sliced, and one short leg.
func withLongLeg() matrix.Workload {
	w := flat(605, 20)
	w.Legs[0].Parts = map[string]float64{"A": 200, "B": 150, "C": 100, "D": 100, "E": 50}
	return w
}

func TestEveryClassRunsInExactlyOneSlice(t *testing.T) {
	plan := split(t, withLongLeg(), matrix.Options{Shards: 3})
	if plan.FinishSeconds > 60+225 {
		t.Errorf("the finish is %.0f s", plan.FinishSeconds)
	}
	for _, class := range []string{"A", "B", "C", "D", "E", "New"} {
		runs := 0
		for _, shard := range plan.Shards {
			for _, work := range shard.Work {
				if work.Slice != nil && slices.Contains(work.Slice.Parts, class) != work.Slice.Rest {
					runs++
				}
			}
		}
		testkit.Equal(t, "runs of "+class, runs, 1)
	}
}

func TestAutoSlicesALongLeg(t *testing.T) {
	if auto := split(t, withLongLeg(), matrix.Options{}); auto.FinishSeconds > 60+300 {
		t.Errorf("auto takes %.0f s, as if the leg could not be sliced", auto.FinishSeconds)
	}
}

func TestASingleShardGetsNoSlice(t *testing.T) {
	if whole := split(t, withLongLeg(), matrix.Options{Shards: 1}); whole.Shards[0].Work[0].Slice != nil {
		t.Error("one shard got a slice")
	}
}

func TestBadWorkloads(t *testing.T) {
	for name, spoil := range map[string]func(*matrix.Workload){
		"a cycle":           func(w *matrix.Workload) { w.Tasks["leg0"] = matrix.Task{Needs: []string{"leg0"}} },
		"an unknown need":   func(w *matrix.Workload) { w.Tasks["leg0"] = matrix.Task{Needs: []string{"x"}} },
		"an unknown runner": func(w *matrix.Workload) { w.Legs[0].Runner = "x" },
		"a leg twice":       func(w *matrix.Workload) { w.Legs = append(w.Legs, w.Legs[0]) },
		"no number":         func(w *matrix.Workload) { w.Tasks["leg0"] = matrix.Task{Seconds: math.NaN()} },
	} {
		w := flat(1)
		spoil(&w)
		if _, err := matrix.Split(w, matrix.Options{}); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}
