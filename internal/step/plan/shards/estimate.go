package shards

import (
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

// guess is a task's seconds without history: a fixed part, and a part for each KiB of its sources.
type guess struct {
	// typeSuffix is how the type of such a task ends.
	typeSuffix    string
	fixed, perKiB float64
}

// guesses are rough figures for a cold daemon on a two-core runner. The first that fits counts.
var guesses = []guess{
	{"KotlinNativeLink", 20, 0},
	{"KotlinNativeCompile", 6, 0.06},
	{"KotlinJsIrLink", 8, 0},
	{"KotlinNpmInstallTask", 10, 0},
	{"JavaCompile", 0.5, 0.01},
	{"Compile", 2.5, 0.05},
	{"Test", 2, 0.1},
}

func guessFor(taskType string) guess {
	for _, candidate := range guesses {
		if strings.HasSuffix(taskType, candidate.typeSuffix) {
			return candidate
		}
	}
	return guess{fixed: 0.1}
}

// estimateTasks gives the expected seconds of the legs' tasks, and of all that they need.
func estimateTasks(in Input) map[string]matrix.Task {
	sources := sourcesByTask(in.Model)
	legs := map[string]planfile.Leg{}
	for _, leg := range in.Legs {
		legs[leg.Task] = leg
	}
	estimates := map[string]matrix.Task{}
	for path := range in.Model.Graph.Closure(planfile.TasksOf(in.Legs)...) {
		task := in.Model.Graph[path]
		if leg, isLeg := legs[path]; isLeg {
			task.Type = "Test"
			task.Idle = leg.CompileOnly
		}
		timing := in.Timings.Tasks[path]
		seconds := 0.0
		if timing.Seconds != nil {
			seconds = *timing.Seconds
		} else if !task.Idle {
			seconds = guessFor(task.Type).seconds(sources[path], in.SourceBytes)
		}
		// A task that the change reaches has new inputs, so no cache can have it.
		if in.Affected == nil || in.Affected.Why(path) == "" {
			seconds += timing.HitRate * (timing.HitSeconds - seconds)
		}
		estimates[path] = matrix.Task{Seconds: seconds, Needs: task.Needs}
	}
	return estimates
}

func (g guess) seconds(dirs []string, sourceBytes func(dir string) int64) float64 {
	seconds := g.fixed
	for _, dir := range dirs {
		seconds += g.perKiB * float64(sourceBytes(dir)) / 1024
	}
	return seconds
}

// sourcesByTask maps each compilation's and each leg's task to its source folders.
func sourcesByTask(model *project.Model) map[string][]string {
	sources := map[string][]string{}
	for _, module := range model.Modules {
		for _, compilation := range module.Compilations {
			for _, task := range compilation.Tasks {
				sources[task] = compilation.Sources
			}
		}
		for _, leg := range module.Legs {
			sources[leg.Task] = module.TestSources(leg)
		}
	}
	return sources
}
