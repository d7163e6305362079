// Package learn picks from a planned run what later runs can use: how long things took, and what may be reused.
package learn

import (
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect/planned"
)

// Timings returns the times of the tasks that succeeded, and which tests were flaky.
func Timings(shards *planned.Shards, flaky []result.Flaky) history.Timings {
	timings := history.Timings{Tasks: taskTimes(shards.Latest), Hosts: hostTimes(shards), Flakes: map[string]int{}}
	for _, test := range flaky {
		timings.Flakes[history.FlakeKey(test.Module, test.Test)] = 1
	}
	for _, leg := range shards.Legs {
		task := leg.Planned.Task
		timing, timed := timings.Tasks[task]
		switch {
		case !timed || leg.Status == result.LegReused:
		case leg.Status != result.LegPassed: // It may have stopped early.
			delete(timings.Tasks, task)
		case leg.Planned.OnJVM():
			timings.Tasks[task] = withClassTimes(timing, leg.Parts)
		case timing.Seconds != nil: // This is the mean of its slices.
			timing.Seconds = result.Ptr(*timing.Seconds * float64(len(leg.Parts)))
			timings.Tasks[task] = timing
		}
	}
	return timings
}

// taskTimes averages over the shards that ran a task.
func taskTimes(folders []*planned.Folder) map[string]history.TaskTiming {
	executed, cached := map[string][]float64{}, map[string][]float64{}
	for _, folder := range folders {
		for _, task := range folder.Tasks {
			seconds := float64(max(0, task.EndMS-task.StartMS)) / 1000
			switch task.Outcome {
			case shardfile.Executed, shardfile.NoSource:
				executed[task.Path] = append(executed[task.Path], seconds)
			case shardfile.UpToDate, shardfile.FromCache:
				cached[task.Path] = append(cached[task.Path], seconds)
			default:
			}
		}
	}
	times := map[string]history.TaskTiming{}
	for _, path := range append(sets.Keys(executed), sets.Keys(cached)...) {
		hits, misses := cached[path], executed[path]
		timing := history.TaskTiming{
			HitRate:    float64(len(hits)) / float64(len(hits)+len(misses)),
			HitSeconds: mean(hits),
		}
		if len(misses) > 0 {
			timing.Seconds = result.Ptr(mean(misses))
		}
		times[path] = timing
	}
	return times
}

func hostTimes(shards *planned.Shards) map[string]history.HostTiming {
	startups := map[string][]float64{}
	hosts := map[string]history.HostTiming{}
	for _, folder := range shards.Latest {
		if folder.StartupMS <= 0 {
			continue
		}
		host := string(shards.Plan.Shard(folder.ID).Host)
		startups[host] = append(startups[host], float64(folder.StartupMS)/1000)
		hosts[host] = history.HostTiming{StartupSeconds: mean(startups[host]), Workers: folder.Build.Workers}
	}
	return hosts
}

// withClassTimes adds the times of a leg's classes, and puts the time of its slices together again.
func withClassTimes(timing history.TaskTiming, parts []*planned.Part) history.TaskTiming {
	timing.Classes = map[string]float64{}
	inClasses := 0.0
	var overheads []float64
	for _, part := range parts {
		seconds := 0.0
		for _, file := range part.Files {
			seconds += addClassTimes(timing.Classes, file.Report)
		}
		inClasses += seconds
		if part.Ran.Outcome == shardfile.Executed {
			overheads = append(overheads, float64(part.Ran.DurationMS)/1000-seconds)
		}
	}
	if len(parts) > 1 && len(overheads) > 0 {
		timing.Seconds = result.Ptr(inClasses + max(0, mean(overheads)))
	}
	return timing
}

// addClassTimes returns a report's whole time. The time between its cases, such as a class's set-up, is shared out.
func addClassTimes(classes map[string]float64, report junit.Report) float64 {
	inCases := 0.0
	for _, c := range report.Cases {
		inCases += float64(c.Seconds)
	}
	between := max(0, float64(report.Seconds)-inCases)
	for _, c := range report.Cases {
		classes[junit.OuterClass(c.Class)] += float64(c.Seconds) + between/float64(len(report.Cases))
	}
	return inCases + between
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += value / float64(len(values))
	}
	return sum
}
