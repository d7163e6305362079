package matrix

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// bitset is a set of the tasks that take time.
type bitset []uint64

func (b bitset) set(i int)      { b[i/64] |= 1 << (i % 64) }
func (b bitset) has(i int) bool { return b[i/64]&(1<<(i%64)) != 0 }

// graph knows, for each task, everything that must run before it and how long the longest chain of that takes.
type graph struct {
	tasks map[string]Task
	// index numbers the tasks that take time, and seconds holds their times by that number.
	index   map[string]int
	seconds []float64
	nodes   map[string]*node
}

// node describes what must run before a task.
type node struct {
	needs bitset
	chain float64
	done  bool
}

func newGraph(tasks map[string]Task) (*graph, error) {
	g := &graph{tasks: tasks, index: map[string]int{}, nodes: make(map[string]*node, len(tasks))}
	names := slices.Sorted(maps.Keys(tasks))
	for _, name := range names {
		seconds := tasks[name].Seconds
		if seconds < 0 || math.IsNaN(seconds) || math.IsInf(seconds, 0) {
			return nil, fmt.Errorf("matrix: task %s takes %v seconds", name, seconds)
		}
		if seconds > 0 {
			g.index[name] = len(g.seconds)
			g.seconds = append(g.seconds, seconds)
		}
	}
	for _, name := range names {
		if _, err := g.visit(name); err != nil {
			return nil, err
		}
	}
	return g, nil
}

func (g *graph) visit(name string) (*node, error) {
	if known := g.nodes[name]; known != nil {
		if !known.done {
			return nil, fmt.Errorf("matrix: task %s needs itself", name)
		}
		return known, nil
	}
	task, exists := g.tasks[name]
	if !exists {
		return nil, fmt.Errorf("matrix: task %s is needed but not listed", name)
	}
	n := &node{needs: g.newSet()}
	g.nodes[name] = n
	for _, need := range task.Needs {
		before, err := g.visit(need)
		if err != nil {
			return nil, err
		}
		for i, word := range before.needs {
			n.needs[i] |= word
		}
		if i, takesTime := g.index[need]; takesTime {
			n.needs.set(i)
		}
		n.chain = max(n.chain, before.chain+g.tasks[need].Seconds)
	}
	n.done = true
	return n, nil
}

func (g *graph) newSet() bitset { return make(bitset, (len(g.seconds)+63)/64) }

// weigh sums the seconds of the tasks that are in both set and mask. With all bits of flip on, it takes those that
// are in set and not in mask. It also returns the steps that it took, which the search counts in place of a clock.
func (g *graph) weigh(set, mask bitset, flip uint64) (seconds float64, steps int) {
	for i, word := range set {
		for word &= mask[i] ^ flip; word != 0; word &= word - 1 {
			seconds += g.seconds[i*64+bits.TrailingZeros64(word)]
			steps++
		}
	}
	return seconds, steps + len(set)
}
