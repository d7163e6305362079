package matrix

import (
	"math"
	"math/bits"
	"slices"
)

// BilledMinutes rounds a job's time up, as GitHub does.
func BilledMinutes(seconds float64) int { return int(math.Ceil(seconds/60 - 1e-9)) }

// item is what the search places: a leg or a slice.
type item struct {
	work Work
	// shared holds the tasks that other items may need too, and own is the time that is this item's alone.
	shared bitset
	own    float64
	chain  float64
	// siblings are the other slices of the leg. Gradle runs a task once a build, so they cannot share a shard.
	siblings []int
}

// load is one shard during the search.
type load struct {
	// users counts, for each task, how many of the shard's items need it.
	users []int32
	// any marks the tasks that have a user, and sole the tasks that have exactly one.
	any, sole bitset
	work      float64
	chain     float64
	items     int
}

// split assigns each item to a shard.
type split struct {
	graph  *graph
	runner Runner
	items  []item
	// shardOf holds each item's shard, or -1.
	shardOf []int
	loads   []load
}

func newSplit(g *graph, runner Runner, items []item, shards int) *split {
	s := &split{
		graph:   g,
		runner:  runner,
		items:   items,
		shardOf: slices.Repeat([]int{-1}, len(items)),
		loads:   make([]load, shards),
	}
	for i := range s.loads {
		s.loads[i] = load{users: make([]int32, len(g.seconds)), any: g.newSet(), sole: g.newSet()}
	}
	return s
}

// with returns a new split of the same items, each on the given shard.
func (s *split) with(shardOf []int) *split {
	other := newSplit(s.graph, s.runner, s.items, len(s.loads))
	for i, shard := range shardOf {
		other.add(i, shard)
	}
	return other
}

func (s *split) seconds(work, chain float64, items int) float64 {
	if items == 0 {
		return 0
	}
	return s.runner.StartupSeconds + max(chain, work/s.runner.Parallelism)
}

func (s *split) shardSeconds(shard int) float64 {
	l := &s.loads[shard]
	return s.seconds(l.work, l.chain, l.items)
}

// score is a split's finish, bill and number of shards.
type score struct {
	finish          float64
	minutes, shards int
}

func (s *split) score() score {
	var total score
	for shard := range s.loads {
		seconds := s.shardSeconds(shard)
		total.finish = max(total.finish, math.Round(seconds*1000)/1000)
		total.minutes += BilledMinutes(seconds)
		total.shards += min(1, s.loads[shard].items)
	}
	return total
}

func (s *split) allowed(i, shard int) bool {
	return !slices.ContainsFunc(s.items[i].siblings, func(sibling int) bool { return s.shardOf[sibling] == shard })
}

// added is the work that an item would bring to a shard.
func (s *split) added(i, shard int) (float64, int) {
	work, steps := s.graph.weigh(s.items[i].shared, s.loads[shard].any, ^uint64(0))
	return work + s.items[i].own, steps
}

// freed is the work that an item would take out of its shard.
func (s *split) freed(i int) (float64, int) {
	work, steps := s.graph.weigh(s.items[i].shared, s.loads[s.shardOf[i]].sole, 0)
	return work + s.items[i].own, steps
}

// chainWithout is the longest chain of an item's shard if the item left.
func (s *split) chainWithout(i int) float64 {
	shard := s.shardOf[i]
	if s.items[i].chain < s.loads[shard].chain {
		return s.loads[shard].chain
	}
	chain := 0.0
	for other, assigned := range s.shardOf {
		if assigned == shard && other != i {
			chain = max(chain, s.items[other].chain)
		}
	}
	return chain
}

func (s *split) add(i, shard int) int {
	l := &s.loads[shard]
	work, _ := s.added(i, shard)
	l.work += work
	l.chain = max(l.chain, s.items[i].chain)
	s.shardOf[i] = shard
	return l.count(s.items[i].shared, 1)
}

func (s *split) remove(i int) int {
	l := &s.loads[s.shardOf[i]]
	work, _ := s.freed(i)
	l.work -= work
	l.chain = s.chainWithout(i)
	s.shardOf[i] = -1
	return l.count(s.items[i].shared, -1)
}

// count adds an item with these tasks to the load if change is 1, and takes it out if change is -1.
func (l *load) count(tasks bitset, change int32) (steps int) {
	l.items += int(change)
	for w, word := range tasks {
		var none, one uint64
		for rest := word; rest != 0; rest &= rest - 1 {
			users := &l.users[w*64+bits.TrailingZeros64(rest)]
			*users += change
			switch *users {
			case 0:
				none |= rest & -rest
			case 1:
				one |= rest & -rest
			}
		}
		l.any[w] = (l.any[w] | word) &^ none
		l.sole[w] = l.sole[w]&^word | one
		steps += 1 + bits.OnesCount64(word)
	}
	return steps
}

// shards lists the shards that have work. They are ranked by their first leg, not by their size,
// so that a leg tends to keep its shard's id, and with it a warm cache, from run to run.
func (s *split) shards() []Shard {
	var shards []Shard
	rank := map[int]int{}
	for i, assigned := range s.shardOf {
		if _, seen := rank[assigned]; !seen {
			rank[assigned] = len(shards)
			shards = append(shards, Shard{Seconds: s.shardSeconds(assigned)})
		}
		shards[rank[assigned]].Work = append(shards[rank[assigned]].Work, s.items[i].work)
	}
	return shards
}
