// Package shards spreads the legs that run over runners. It estimates the work, and package matrix does the splitting.
package shards

import (
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

// Sharding is the runners that a plan may use.
type Sharding struct {
	// Local plans one shard for the model's own host, and leaves out what that host cannot run.
	Local bool
	// Shards is 0 for auto.
	Shards, MaxShards int
	// Runners holds the user's own runner labels.
	Runners map[project.Host]string
}

// Input is the work to spread.
type Input struct {
	Model *project.Model
	Sharding
	// Legs are those that run, and Suite those that a full run would.
	Legs, Suite []planfile.Leg
	Timings     history.Timings
	// Affected is nil when there is no change to go by.
	Affected *impact.Affected
	// SourceBytes sums the files below a folder.
	SourceBytes  func(dir string) int64
	WantsDevices bool
}

// Outcome is the shards, and what they are expected to cost.
type Outcome struct {
	Shards   []planfile.Shard
	Estimate result.Cost
	// OneJob is the cost without shards, and is nil where one job could not run everything.
	OneJob *result.Cost
	// Note is set when one job would do as well.
	Note string
}

// Split spreads the legs over shards.
func Split(in Input) (Outcome, error) {
	work := workloadOf(in)
	options := matrix.Options{Shards: in.Shards, MaxShards: in.MaxShards}
	if in.Local {
		options.Shards = 1
	}
	split, err := matrix.Split(work, options)
	if err != nil {
		return Outcome{}, result.Errorf(result.ProjectModelFailed,
			"The task graph cannot be planned: %v. Run again with --no-cache.", err)
	}
	outcome := Outcome{Shards: shardsOf(in, split)}
	if in.Local {
		outcome.Estimate = costOf(split)
		return outcome, nil
	}
	outcome.Estimate = costOf(split, planJobSeconds, mergeJobSeconds)
	if host, found := hostForOneJob(in); found {
		return compareWithOneJob(outcome, work, host)
	}
	return outcome, nil
}

// shardsOf puts a split into the plan's terms.
func shardsOf(in Input, split matrix.Plan) []planfile.Shard {
	legs := map[string]planfile.Leg{}
	for _, leg := range in.Legs {
		legs[leg.ID()] = leg
	}
	sliceCounts := map[string]int{}
	for _, planned := range split.Shards {
		for _, work := range planned.Work {
			sliceCounts[work.Task]++
		}
	}
	var shards []planfile.Shard
	nextIndex := map[string]int{}
	for _, planned := range split.Shards {
		first := legs[planned.Work[0].Task]
		shard := planfile.Shard{
			ID:         planned.ID,
			Host:       in.HostFor(in.Model, first.Leg),
			Runner:     planned.Label,
			Device:     first.Device,
			Slices:     map[string]*planfile.Slice{},
			EstimateMS: milliseconds(planned.Seconds),
			GradleMS:   milliseconds(planned.Seconds - jobSetupSeconds),
		}
		for _, work := range planned.Work {
			leg := legs[work.Task]
			shard.Tasks = append(shard.Tasks, leg.Task)
			switch {
			case work.Slice == nil:
			case leg.Slicing() == project.ByRunner:
				shard.Slices[leg.Task] = &planfile.Slice{Index: nextIndex[leg.ID()], Count: sliceCounts[leg.ID()]}
				nextIndex[leg.ID()]++
			default:
				shard.Slices[leg.Task] = &planfile.Slice{Classes: work.Slice.Parts, Rest: work.Slice.Rest}
			}
		}
		shards = append(shards, shard)
	}
	return shards
}
