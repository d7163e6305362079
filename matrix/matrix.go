package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// DefaultMaxShards is the limit when Options gives none.
const DefaultMaxShards = 8

// Workload is the work to split.
type Workload struct {
	// Tasks holds the legs' tasks and all that they need.
	Tasks map[string]Task
	Legs  []Leg
	// Runners maps a kind of runner to what it costs.
	Runners map[string]Runner
	// PoolLimits caps the concurrent jobs of the runners in a pool.
	PoolLimits map[string]int
}

// Task is a unit of work.
type Task struct {
	Seconds float64
	Needs   []string
}

// Leg is a task that must run in exactly one shard, or be sliced over several.
type Leg struct {
	Task   string
	Runner string
	// Parts are the known classes of a leg that may be sliced, with their share of its seconds.
	Parts map[string]float64
}

// Runner is a kind of machine.
type Runner struct {
	Label          string
	Pool           string
	StartupSeconds float64
	// Parallelism is how many tasks it runs at once.
	Parallelism    float64
	PricePerMinute float64
}

// Options says what to aim for.
type Options struct {
	// Shards asks for the earliest finish with at most this many. With 0, Split takes the cheapest
	// plan with at most MaxShards that finishes close to the earliest, or to a split by test time.
	// Each kind of runner gets at least one.
	Shards    int
	MaxShards int
}

// Plan is a split.
type Plan struct {
	Shards        []Shard
	FinishSeconds float64
	BilledMinutes int
	Price         float64
}

// Shard is one job. Its ID, such as linux-2, depends only on its runner's kind and its rank.
type Shard struct {
	ID, Runner, Label string
	Work              []Work
	Seconds           float64
}

// Work is a leg, or a slice of one.
type Work struct {
	Task string
	// Slice is nil for a whole leg.
	Slice *Slice
}

// Slice is some of a leg's classes.
type Slice struct {
	// Parts are the classes to run. If Rest is set, they are the classes to leave to the other slices.
	Parts []string
	// Rest is set on exactly one slice of a leg, so that a class nobody has seen still runs.
	Rest bool
}

// GitHubMatrix is the value for a job's strategy.matrix.
type GitHubMatrix struct {
	Include []GitHubEntry `json:"include"`
}

// GitHubEntry is one job of the matrix.
type GitHubEntry struct {
	ID     string `json:"id"`
	Runner string `json:"runner"`
}

// Split plans the workload.
func Split(w Workload, options Options) (Plan, error) {
	if options.Shards < 0 || options.MaxShards < 0 {
		return Plan{}, errors.New("matrix: a shard count is negative")
	}
	graph, err := newGraph(w.Tasks)
	if err != nil {
		return Plan{}, err
	}
	byRunner := map[string][]Leg{}
	legs := slices.SortedFunc(slices.Values(w.Legs), func(a, b Leg) int { return cmp.Compare(a.Task, b.Task) })
	for i, leg := range legs {
		_, hasTask := w.Tasks[leg.Task]
		if !hasTask || w.Runners[leg.Runner].Parallelism <= 0 || i > 0 && legs[i-1].Task == leg.Task {
			return Plan{}, fmt.Errorf(
				"matrix: leg %s is listed twice, or lacks its task or a runner with some parallelism",
				leg.Task,
			)
		}
		byRunner[leg.Runner] = append(byRunner[leg.Runner], leg)
	}

	limit := max(cmp.Or(options.Shards, options.MaxShards, DefaultMaxShards), len(byRunner))
	var groups []*group
	for _, kind := range slices.Sorted(maps.Keys(byRunner)) {
		runner := w.Runners[kind]
		most := min(limit-len(byRunner)+1, cmp.Or(w.PoolLimits[runner.Pool], limit))
		groups = append(groups, newGroup(graph, kind, runner, byRunner[kind], most))
	}
	return assemble(groups, choose(groups, limit, w.PoolLimits, options.Shards == 0)), nil
}

func assemble(groups []*group, chosen []*split) Plan {
	var plan Plan
	for i, g := range groups {
		for rank, shard := range chosen[i].shards() {
			shard.ID = fmt.Sprintf("%s-%d", g.kind, rank+1)
			shard.Runner = g.kind
			shard.Label = g.runner.Label
			plan.Shards = append(plan.Shards, shard)
			plan.FinishSeconds = max(plan.FinishSeconds, shard.Seconds)
			plan.BilledMinutes += BilledMinutes(shard.Seconds)
			plan.Price += float64(BilledMinutes(shard.Seconds)) * g.runner.PricePerMinute
		}
	}
	return plan
}
