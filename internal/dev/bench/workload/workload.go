// Package workload owns the planner's benchmark inputs, and a scorer that shares no code with the planner.
package workload

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/matrix"
)

// File is a task graph for one kind of runner.
type File struct {
	Overhead    float64                `json:"overhead_s"`
	Parallelism float64                `json:"parallelism"`
	BestKnown   map[int]float64        `json:"best_known_finish_s"`
	Legs        []string               `json:"legs"`
	Tasks       map[string]matrix.Task `json:"tasks"`
}

// Read reads a workload file.
func Read(path string) (File, error) {
	var file File
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	return file, err
}

// Generate makes a layered build: each module needs a few earlier ones, mostly the earliest, and test times are skewed.
func Generate(modules int, seed uint64) File {
	random := rand.New(rand.NewPCG(seed, 0))
	file := File{Overhead: 60, Parallelism: 2, Tasks: map[string]matrix.Task{}}
	name := func(module int, task string) string { return fmt.Sprintf(":m%d:%s", module, task) }
	for m := range modules {
		size := math.Exp(random.NormFloat64() * 0.8)
		compile := matrix.Task{Seconds: 3 + 3*size}
		for range min(m, 1+random.IntN(5)) {
			earlier := int(float64(m) * math.Pow(random.Float64(), 2))
			compile.Needs = append(compile.Needs, name(earlier, "compile"))
		}
		file.Tasks[name(m, "compile")] = compile
		file.Tasks[name(m, "compileTest")] = matrix.Task{Seconds: 2 + 2*size, Needs: []string{name(m, "compile")}}
		file.Tasks[name(m, "test")] = matrix.Task{
			Seconds: 2 + 5*size*math.Exp(random.NormFloat64()*0.6),
			Needs:   []string{name(m, "compileTest")},
		}
		file.Legs = append(file.Legs, name(m, "test"))
	}
	return file
}

// Workload is the file as the planner takes it.
func (f File) Workload() matrix.Workload {
	w := matrix.Workload{Tasks: f.Tasks, Runners: map[string]matrix.Runner{
		"linux": {StartupSeconds: f.Overhead, Parallelism: f.Parallelism, PricePerMinute: 1},
	}}
	for _, leg := range f.Legs {
		w.Legs = append(w.Legs, matrix.Leg{Task: leg, Runner: "linux"})
	}
	return w
}

// Legs lists each shard's legs.
func Legs(plan matrix.Plan) [][]string {
	shards := make([][]string, len(plan.Shards))
	for i, shard := range plan.Shards {
		for _, work := range shard.Work {
			shards[i] = append(shards[i], work.Task)
		}
	}
	return shards
}

// ByTiming splits as timing-based splitters do: the longest leg goes to the lightest shard, by its own time alone.
func ByTiming(legs []string, seconds func(leg string) float64, count int) [][]string {
	shards := make([][]string, min(count, len(legs)))
	times := make([]float64, len(shards))
	longestFirst := func(a, b string) int { return cmp.Or(cmp.Compare(seconds(b), seconds(a)), cmp.Compare(a, b)) }
	for _, leg := range slices.SortedFunc(slices.Values(legs), longestFirst) {
		lightest := slices.Index(times, slices.Min(times))
		shards[lightest] = append(shards[lightest], leg)
		times[lightest] += seconds(leg)
	}
	return shards
}

// ByTiming splits the file's legs by their own times.
func (f File) ByTiming(count int) [][]string {
	return ByTiming(f.Legs, func(leg string) float64 { return f.Tasks[leg].Seconds }, count)
}

// Score returns a split's finish in seconds and its billed minutes.
func (f File) Score(shards [][]string) (finish float64, minutes int) {
	const roundingError = 1e-9
	for _, legs := range shards {
		seconds := f.shardSeconds(legs)
		finish = max(finish, seconds)
		minutes += int(math.Ceil(seconds/60 - roundingError))
	}
	return finish, minutes
}

// shardSeconds is how long a shard takes. It is bound by its longest chain of tasks, or by all its work.
func (f File) shardSeconds(legs []string) float64 {
	work := 0.0
	// chainTo holds the time of the longest chain that ends with a task.
	chainTo := map[string]float64{}
	var longestChain func(tasks []string) float64
	longestChain = func(tasks []string) float64 {
		longest := 0.0
		for _, task := range tasks {
			if _, seen := chainTo[task]; !seen {
				work += f.Tasks[task].Seconds
				chainTo[task] = f.Tasks[task].Seconds + longestChain(f.Tasks[task].Needs)
			}
			longest = max(longest, chainTo[task])
		}
		return longest
	}
	longest := longestChain(legs)
	return f.Overhead + max(longest, work/f.Parallelism)
}
