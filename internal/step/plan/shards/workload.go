package shards

import (
	"slices"
	"strconv"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

func workloadOf(in Input) matrix.Workload {
	work := matrix.Workload{
		Tasks:      estimateTasks(in),
		Runners:    map[string]matrix.Runner{},
		PoolLimits: map[string]int{macOSPool: macOSConcurrency},
	}
	for _, leg := range in.Legs {
		task := work.Tasks[leg.Task]
		group, runner := runnerFor(in, leg)
		work.Tasks[leg.ID()] = task
		work.Runners[group] = runner
		work.Legs = append(work.Legs, matrix.Leg{Task: leg.ID(), Runner: group, Parts: partsOf(in, leg, task.Seconds)})
	}
	return work
}

// partsOf returns the seconds of each part into which a leg can be sliced, or nil when it stays whole.
func partsOf(in Input, leg planfile.Leg, seconds float64) map[string]float64 {
	classes := in.Timings.Tasks[leg.Task].Classes
	switch {
	case leg.Slicing() == project.ByRunner:
		return runnerParts(seconds)
	case leg.Slicing() == project.ByClass && len(classes) > 0 && maySliceByClass(in, leg):
		return classParts(classes, seconds)
	}
	return nil
}

// maySliceByClass is false under TestNG, whose suite files and dependencies between tests ignore a slice's
// classes. It is also false where an extra task or the build's own coverage gate would see one slice at a time.
func maySliceByClass(in Input, leg planfile.Leg) bool {
	neededByExtra := slices.ContainsFunc(in.Suite, func(other planfile.Leg) bool {
		return other.IsExtra() && in.Model.Graph.Closure(other.Task)[leg.Task]
	})
	hasOwnGate := len(in.Model.Graph.CoverageChecks(leg.Task)) > 0
	return !leg.TestNG && !leg.CompileOnly && !neededByExtra && !hasOwnGate
}

// classParts scales a leg's class times to fit within its own, which is less when it forks or is often cached.
func classParts(classes map[string]float64, legSeconds float64) map[string]float64 {
	sum := 0.0
	for _, name := range sets.Keys(classes) {
		sum += classes[name]
	}
	parts := make(map[string]float64, len(classes))
	for name, seconds := range classes {
		parts[name] = seconds * min(1, legSeconds/max(sum, 1e-9))
	}
	return parts
}

// runnerParts lets a long device leg be split. The test runner deals tests out by a hash, so the
// parts are only nominal, and each slice installs the app again.
func runnerParts(legSeconds float64) map[string]float64 {
	const count, installSeconds = 24, 30
	parts := map[string]float64{}
	if legSeconds <= 2*installSeconds {
		return parts
	}
	for i := range count {
		parts[strconv.Itoa(i)] = (legSeconds - installSeconds) / count
	}
	return parts
}
