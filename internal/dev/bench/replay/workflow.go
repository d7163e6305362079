package replay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
)

// planEntry and the shards' entries are artifacts.
const planEntry entry = "plan"

const shardsDir = "shards"

func shardEntry(id string) entry { return entry(shardsDir + "/" + id) }

func planFile(j *job) string { return filepath.Join(j.path(string(planEntry)), planfile.Name) }

// workflow is kmp-test in a plan job, a job for each shard and a merge job.
type workflow struct {
	machine runner
	program product
}

func (w workflow) run(ctx context.Context, e event) (run, error) {
	planJob, shards, err := w.planJob(ctx, e)
	if err != nil {
		return run{}, err
	}
	stages := [][]jobCost{{planJob.cost}}
	e.caches = e.caches.with(planJob.saved)

	if len(shards) > 1 {
		costs, saved, err := w.shardJobs(ctx, e, shards)
		if err != nil {
			return run{}, err
		}
		stages = append(stages, costs)
		e.caches = e.caches.with(saved)
	}

	mergeJob, found, err := w.mergeJob(ctx, e, shards)
	if err != nil {
		return run{}, err
	}
	left := e.caches.with(mergeJob.saved)
	// Artifacts belong to one run.
	delete(left, planEntry)
	for _, id := range shards {
		delete(left, shardEntry(id))
	}
	return run{Stages: append(stages, []jobCost{mergeJob.cost}), Outcome: found, Caches: left}, nil
}

// planJob returns the shards' ids. If there is only one, it has run that too.
func (w workflow) planJob(ctx context.Context, e event) (*job, []string, error) {
	j, err := w.plan(ctx, e)
	if err != nil {
		return nil, nil, err
	}
	shards, err := linuxShards(planFile(j))
	if err != nil {
		return nil, nil, err
	}
	j.cost.Tests = len(shards) <= 1
	toSave := []entry{planEntry}
	if len(shards) == 1 {
		if err := w.runShard(ctx, j, shards[0]); err != nil {
			return nil, nil, err
		}
		toSave = append(toSave, shardEntry(shards[0]))
	}
	for _, warm := range warmEntries() {
		// A save of an entry that the job has not restored would hide the whole one.
		if _, taken := j.restored[warm]; taken {
			toSave = append(toSave, warm)
		}
	}
	return j, shards, j.finish(ctx, toSave...)
}

// plan tries with the model alone. If that starts Gradle, the try is thrown away, and a new job takes every entry.
func (w workflow) plan(ctx context.Context, e event) (*job, error) {
	j, err := w.machine.start(ctx, "plan", e)
	if err != nil {
		return nil, err
	}
	trial, stop := context.WithCancel(ctx)
	defer stop()
	go w.stopOnGradle(trial, stop)
	err = w.planFrom(trial, j, modelEntry)
	stop()
	if !w.gradleHasStarted() {
		return j, err
	}
	j, err = w.machine.start(ctx, "plan", e)
	if err != nil {
		return nil, err
	}
	return j, w.planFrom(ctx, j, warmEntries()...)
}

func (w workflow) planFrom(ctx context.Context, j *job, warm ...entry) error {
	if err := j.restore(ctx, append(warm, sharedHistory)...); err != nil {
		return err
	}
	args := []string{"--test-type", "all", "--out", j.path(string(planEntry))}
	return kmpTest(ctx, j, w.program, "plan", slices.Concat(args, skipping())...)
}

func (w workflow) stopOnGradle(ctx context.Context, stop func()) {
	for ctx.Err() == nil && !w.gradleHasStarted() {
		time.Sleep(50 * time.Millisecond)
	}
	stop()
}

// gradleHasStarted looks for the first folders that the wrapper and Gradle make in an empty home.
func (w workflow) gradleHasStarted() bool {
	return slices.ContainsFunc([]string{"/wrapper", "/native"}, func(folder string) bool {
		_, err := os.Stat(w.machine.path(gradleHomeDir + folder))
		return err == nil
	})
}

func linuxShards(file string) ([]string, error) {
	plan, err := planfile.Read(file)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, shard := range plan.Shards {
		if !strings.HasPrefix(shard.ID, "linux-") {
			return nil, fmt.Errorf("shard %s needs another runner: leave its legs out with FLAGS", shard.ID)
		}
		ids = append(ids, shard.ID)
	}
	return ids, nil
}

// shardJobs gives each shard its own copy of the same caches, and joins what they save.
func (w workflow) shardJobs(ctx context.Context, e event, shards []string) ([]jobCost, caches, error) {
	var costs []jobCost
	var saves []caches
	for _, id := range shards {
		j, err := w.shardJob(ctx, e, id)
		if err != nil {
			return nil, nil, err
		}
		costs = append(costs, j.cost)
		saves = append(saves, j.saved)
	}
	joined, err := join(ctx, e.dir, saves)
	return costs, joined, err
}

func (w workflow) shardJob(ctx context.Context, e event, id string) (*job, error) {
	j, err := w.machine.start(ctx, id, e)
	if err != nil {
		return nil, err
	}
	j.cost.Tests = true
	if err := j.restore(ctx, planEntry); err != nil {
		return nil, err
	}
	if err := w.runShard(ctx, j, id); err != nil {
		return nil, err
	}
	return j, j.finish(ctx, append(warmEntries(), shardEntry(id))...)
}

func (w workflow) runShard(ctx context.Context, j *job, id string) error {
	if err := j.restore(ctx, warmEntries()...); err != nil {
		return err
	}
	out := j.path(string(shardEntry(id)))
	return kmpTest(ctx, j, w.program, "run", "--plan", planFile(j), "--shard", id, "--out", out)
}

func (w workflow) mergeJob(ctx context.Context, e event, shards []string) (*job, outcome, error) {
	j, err := w.machine.start(ctx, "merge", e)
	if err != nil {
		return nil, outcome{}, err
	}
	toRestore := []entry{sharedHistory, planEntry}
	toSave := []entry{ownHistory(e)}
	if !e.pullRequest {
		toRestore = append(toRestore, stateEntry)
		toSave = append(toSave, stateEntry)
	}
	for _, id := range shards {
		toRestore = append(toRestore, shardEntry(id))
	}
	if err := j.restore(ctx, toRestore...); err != nil {
		return nil, outcome{}, err
	}
	found, err := conclude(ctx, j, w.program, "merge", "--plan", planFile(j), "--results", j.path(shardsDir))
	if err != nil {
		return nil, outcome{}, err
	}
	return j, found, j.finish(ctx, toSave...)
}
