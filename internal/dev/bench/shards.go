package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/bench/workload"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

// Runners cannot be measured here, so every job is charged this for its start and checkout.
const setupSeconds = 30

// shards runs each job alone, with a new JVM and no build folder, and adds the jobs up as GitHub would.
func (b bench) shards(in language) {
	fmt.Printf(
		"Our shards beside a split by test time into 8, on %d %s modules with uneven tests\n",
		buildModules,
		in.name,
	)
	dir := b.layeredBuild(in.name, in, true)
	b.compare("from clean", dir, "--no-build-cache", func() {})

	job(
		command{dir: dir, args: []string{"./gradlew", "--no-daemon", "--build-cache", "testClasses"}},
	) // from clean, since what is up to date is not stored
	edits := 0
	b.compare("with a warm build cache, after an edit to the base module", dir, "--build-cache", func() {
		edits++
		write(filepath.Join(dir, "m0/src/main/resources/edit.txt"), fmt.Sprint(edits))
	})
}

// workflow is the jobs of one run, in seconds.
type workflow struct {
	plan, merge float64
	shards      []float64
}

func (w workflow) cost() (finish float64, minutes int) {
	for _, seconds := range append([]float64{w.plan, w.merge}, w.shards...) {
		minutes += matrix.BilledMinutes(seconds)
	}
	return w.plan + slices.Max(w.shards) + w.merge, minutes
}

func (b bench) compare(name, dir, cacheFlag string, edit func()) {
	kept := dir + "-history" + cacheFlag
	edit()
	b.ourWorkflow(dir, kept, cacheFlag, "2")
	timings := (&history.Store{Dir: kept}).Timings()
	edit()
	ours, merged := b.ourWorkflow(dir, kept, cacheFlag, "auto")

	edit()
	legs := slices.DeleteFunc(
		sets.Keys(timings.Tasks),
		func(task string) bool { return !strings.HasSuffix(task, ":test") },
	)
	theirs := workflow{plan: setupSeconds, merge: setupSeconds}
	for _, tasks := range workload.ByTiming(legs, func(leg string) float64 { return *timings.Tasks[leg].Seconds }, 8) {
		args := []string{"./gradlew", "--no-daemon", cacheFlag, "--continue"}
		for _, task := range tasks {
			args = append(args, task, project.ModuleOf(task)+":jacocoTestReport")
		}
		theirs.shards = append(theirs.shards, job(command{dir: dir, args: args}))
	}

	finish, minutes := ours.cost()
	fmt.Printf(
		"  %s\n    ours: %d shards, %.0f s, %d billed minutes; %s\n",
		name,
		len(ours.shards),
		finish,
		minutes,
		estimateError(merged),
	)
	for i, other := range []workflow{theirs, {merge: setupSeconds, shards: theirs.shards}} {
		theirFinish, theirMinutes := other.cost()
		fmt.Printf(
			"    %.2fx the finish and %.2fx the bill of the split %s a plan job (%.0f s, %d minutes)\n",
			finish/theirFinish,
			float64(minutes)/float64(theirMinutes),
			[]string{"with", "without"}[i],
			theirFinish,
			theirMinutes,
		)
	}
}

func (b bench) ourWorkflow(dir, kept, cacheFlag, shards string) (workflow, result.Result) {
	results, gradleArgs := b.path("results"), "--gradle-args=--no-daemon "+cacheFlag
	must(os.RemoveAll(results))
	planned := b.kmpTest(dir, "plan", "--json", "--shards", shards, "--history", kept, "--out", results, gradleArgs).
		run()
	w, plan := workflow{plan: setupSeconds + planned.seconds}, filepath.Join(results, "plan.json")
	for _, shard := range envelopeOf(planned).Plan.Shards {
		w.shards = append(
			w.shards,
			job(b.kmpTest(dir, "run", "--plan", plan, "--shard", shard.ID, "--out", results, gradleArgs)),
		)
	}
	merged := b.kmpTest(dir, "merge", "--json", "--verbosity", "full", "--plan", plan, "--results", results, "--history", kept).
		run()
	w.merge = setupSeconds + merged.seconds
	return w, envelopeOf(merged)
}

func job(c command) float64 {
	outputs, err := filepath.Glob(filepath.Join(c.dir, "*", "build"))
	must(err)
	for _, dir := range append(outputs, filepath.Join(c.dir, ".gradle")) {
		must(os.RemoveAll(dir))
	}
	return setupSeconds + c.run().seconds
}

func estimateError(merged result.Result) string {
	worst := 0.0
	for _, shard := range merged.Plan.Shards {
		worst = max(worst, math.Abs(float64(shard.GradleMS)/float64(*shard.ActualMS)-1))
	}
	return fmt.Sprintf("the worst estimate of a shard's time in Gradle is off by %.0f%%", 100*worst)
}
