package plan

import (
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

// guess is a task's seconds without history: a fixed part, and a part for each KiB of its sources.
type guess struct{ fixed, perKiB float64 }

// guessFor holds rough figures for a cold daemon on a two-core runner. History replaces them after one run.
func guessFor(taskType string) guess {
	for _, kind := range []struct {
		suffix string
		guess  guess
	}{
		{"KotlinNativeLink", guess{20, 0}},
		{"KotlinNativeCompile", guess{6, 0.06}},
		{"KotlinJsIrLink", guess{8, 0}},
		{"KotlinNpmInstallTask", guess{10, 0}},
		{"JavaCompile", guess{0.5, 0.01}},
		{"Compile", guess{2.5, 0.05}},
		{"Test", guess{2, 0.1}},
	} {
		if strings.HasSuffix(taskType, kind.suffix) {
			return kind.guess
		}
	}
	return guess{0.1, 0}
}

// estimateTasks gives the expected seconds of the tasks and of all that they need.
func (p *planner) estimateTasks(tasks []string, timings history.Timings) map[string]matrix.Task {
	sources := map[string][]string{}
	for _, module := range p.Model.Modules {
		for _, compilation := range module.Compilations {
			for _, task := range compilation.Tasks {
				sources[task] = compilation.Sources
			}
		}
		for _, leg := range module.Legs {
			sources[leg.Task] = module.TestSources(leg)
		}
	}
	legs, compileOnly := sets.Of(tasks...), sets.Set{}
	for _, leg := range p.suite {
		compileOnly[leg.Task] = leg.CompileOnly
	}
	estimates := map[string]matrix.Task{}
	for path := range p.Model.Graph.Closure(tasks...) {
		task, timing := p.Model.Graph[path], timings.Tasks[path]
		if legs[path] {
			task.Type = "Test"
			task.Idle = compileOnly[path]
		}
		seconds := 0.0
		if timing.Seconds != nil {
			seconds = *timing.Seconds
		} else if !task.Idle {
			rough := guessFor(task.Type)
			seconds = rough.fixed
			for _, dir := range sources[path] {
				seconds += rough.perKiB * float64(p.size(dir)) / 1024
			}
		}
		// A task that the change reaches has new inputs, so no cache can have it.
		if p.affected == nil || p.affected.Why(path) == "" {
			seconds += timing.HitRate * (timing.HitSeconds - seconds)
		}
		estimates[path] = matrix.Task{Seconds: seconds, Needs: task.Needs}
	}
	return estimates
}

// classShares scales a leg's class times to fit within its own, which is less when it forks or is often cached.
func classShares(classes map[string]float64, legSeconds float64) map[string]float64 {
	sum := 0.0
	for _, name := range sets.Keys(classes) {
		sum += classes[name]
	}
	shares := make(map[string]float64, len(classes))
	for name, seconds := range classes {
		shares[name] = seconds * min(1, legSeconds/max(sum, 1e-9))
	}
	return shares
}

// deviceShares lets a long device leg be split. The test runner deals tests out by a hash, so the
// shares are only nominal, and each slice installs the app again.
func deviceShares(legSeconds float64) map[string]float64 {
	const shares, installSeconds = 24, 30
	parts := map[string]float64{}
	for i := 0; i < shares && legSeconds > 2*installSeconds; i++ {
		parts[strconv.Itoa(i)] = (legSeconds - installSeconds) / shares
	}
	return parts
}
