package matrix

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// The search is bounded by a count of steps, so that its result does not depend on the machine's speed.
const (
	maxSteps     = 8_000_000
	stepsPerItem = 80_000
	stepsPerTry  = 40
	manyItems    = 400

	triesPerGroupMove = 64
)

// pack places the biggest items first, each on the shard that then has the least work. The greater pull
// is, the more an item is drawn to the shard that already compiles most of what it needs.
func (s *split) pack(pull float64) *split {
	s = s.with(nil)
	alone := make([]float64, len(s.items))
	for i := range s.items {
		alone[i], _ = s.added(i, 0)
	}
	s.deal(alone, func(i, shard int) float64 {
		added, _ := s.added(i, shard)
		return s.loads[shard].work + (1+pull)*added
	})
	return s
}

// byTiming is the usual split, which weighs a leg by its own time alone. A plan must not finish much later than it.
func (s *split) byTiming() *split {
	s = s.with(nil)
	own := make([]float64, len(s.items))
	for i, it := range s.items {
		own[i] = cmp.Or(it.own, s.graph.tasks[it.work.Task].Seconds)
	}
	s.deal(own, func(_, shard int) (sum float64) {
		for i, assigned := range s.shardOf {
			if assigned == shard {
				sum += own[i]
			}
		}
		return sum
	})
	return s
}

// deal gives each item, the biggest first, to the shard where it costs least.
func (s *split) deal(size []float64, cost func(item, shard int) float64) {
	order := make([]int, len(s.items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(size[b], size[a]) })
	for _, i := range order {
		best, least := 0, math.Inf(1)
		for shard := range s.loads {
			if c := cost(i, shard); c < least && s.allowed(i, shard) {
				best, least = shard, c
			}
		}
		s.add(i, best)
	}
}

// search finds an early finish. A small workload is searched from several starts.
func (s *split) search() *split {
	byTiming, starts := s.byTiming(), []*split{s.pack(1.5)}
	if len(s.items) <= manyItems {
		starts = append(starts, byTiming, s.pack(0), s.pack(5))
	}
	const gentle, sharp = 3, 5
	best := byTiming
	for i, start := range starts {
		found := start.anneal(start.earliest(gentle), uint64(i))
		if len(starts) > 1 {
			found = found.anneal(found.earliest(sharp), uint64(i))
		}
		if sooner(found.score(), best.score()) {
			best = found
		}
	}
	return best
}

// goal is what a search aims for. The search lowers the sum of the shards' energies, which changes smoothly with
// each move. It starts at the temperature hot and ends at cold, and keeps the split that better prefers.
type goal struct {
	energy    func(seconds, work float64) float64
	hot, cold float64
	better    func(a, b score) bool
}

func sooner(a, b score) bool {
	return cmp.Or(cmp.Compare(a.finish, b.finish), a.minutes-b.minutes, a.shards-b.shards) < 0
}

// earliest aims for the earliest finish. A high power of each shard's work stands in for the maximum:
// a gentle one is better at grouping legs, and a sharp one at shortening the longest shard.
func (s *split) earliest(squarings int) goal {
	scale := 1e-9
	for shard := range s.loads {
		scale = max(scale, s.loads[shard].work)
	}
	hot := 4 * float64(len(s.loads)) / float64(len(s.items)+20)
	energy := func(_, work float64) float64 {
		power := work / scale
		for range squarings {
			power *= power
		}
		return power
	}
	return goal{hot: hot / 3, cold: hot / 2000, better: sooner, energy: energy}
}

// cheapest aims for the fewest billed minutes by a deadline. Half of a minute's cost is due when it starts,
// and the other half grows with its use, so that a move which nearly frees a minute counts as progress.
func cheapest(deadline float64) goal {
	return goal{hot: 0.08, cold: 0.004,
		energy: func(seconds, work float64) float64 {
			return (float64(BilledMinutes(seconds))+seconds/60)/2 + work/600 + max(0, seconds-deadline)/6
		},
		better: func(a, b score) bool {
			if a.finish > deadline || b.finish > deadline {
				return a.finish < b.finish
			}
			return cmp.Or(a.minutes-b.minutes, a.shards-b.shards, cmp.Compare(a.finish, b.finish)) < 0
		}}
}

// anneal is simulated annealing. It moves items between shards at random, at first also when that makes things worse,
// and returns the best split that it saw.
func (s *split) anneal(g goal, seed uint64) *split {
	if len(s.loads) == 1 {
		return s
	}
	s = s.with(s.shardOf)
	random := rand.New(rand.NewPCG(seed, uint64(len(s.loads))))
	best, bestShardOf := s.score(), slices.Clone(s.shardOf)
	budget := min(maxSteps, stepsPerItem*len(s.items))
	temperature := g.hot
	for steps, tries := 0, 0; steps < budget; tries++ {
		if tries%256 == 0 {
			temperature = g.hot * math.Pow(g.cold/g.hot, float64(steps)/float64(budget))
		}
		i, to := random.IntN(len(s.items)), random.IntN(len(s.loads))
		steps += stepsPerTry
		if to == s.shardOf[i] || !s.allowed(i, to) {
			continue
		}
		allowance := temperature * random.ExpFloat64()
		var moved bool
		var cost int
		if tries%triesPerGroupMove == 0 && len(s.items) <= manyItems && len(s.graph.seconds) > 0 {
			moved, cost = s.moveGroup(g, s.shardOf[i], to, s.sharedTask(i, random), allowance)
		} else {
			moved, cost = s.moveItem(g, i, to, allowance)
		}
		steps += cost
		if !moved {
			continue
		}
		if now := s.score(); g.better(now, best) {
			best = now
			steps += copy(bestShardOf, s.shardOf) / 8
		}
	}
	return s.with(bestShardOf)
}

// moveItem moves an item, unless that raises the energy by more than the allowance.
func (s *split) moveItem(g goal, i, to int, allowance float64) (moved bool, steps int) {
	source, target := &s.loads[s.shardOf[i]], &s.loads[to]
	freed, stepsOut := s.freed(i)
	added, stepsIn := s.added(i, to)
	sourceWork := source.work - freed
	targetWork := target.work + added
	sourceSeconds := s.seconds(sourceWork, s.chainWithout(i), source.items-1)
	targetSeconds := s.seconds(targetWork, max(target.chain, s.items[i].chain), target.items+1)
	after := g.energy(sourceSeconds, sourceWork) + g.energy(targetSeconds, targetWork)
	if after-s.energy(g, s.shardOf[i], to) > allowance {
		return false, stepsOut + stepsIn
	}
	return true, stepsOut + stepsIn + s.remove(i) + s.add(i, to)
}

// moveGroup moves all items of a shard that need one task, because moving only some would not free the shard of it.
func (s *split) moveGroup(g goal, from, to, task int, allowance float64) (moved bool, steps int) {
	before := s.energy(g, from, to)
	var group []int
	for i, assigned := range s.shardOf {
		if assigned == from && s.items[i].shared.has(task) && s.allowed(i, to) {
			group = append(group, i)
			steps += s.remove(i) + s.add(i, to)
		}
	}
	if s.energy(g, from, to)-before <= allowance {
		return true, steps
	}
	for _, i := range group {
		steps += s.remove(i) + s.add(i, from)
	}
	return false, steps
}

// sharedTask picks a task that an item needs, if it needs any.
func (s *split) sharedTask(i int, random *rand.Rand) int {
	tasks := len(s.graph.seconds)
	task := random.IntN(tasks)
	for tries := 0; tries < tasks && !s.items[i].shared.has(task); tries++ {
		task = (task + 1) % tasks
	}
	return task
}

func (s *split) energy(g goal, a, b int) float64 {
	return g.energy(s.shardSeconds(a), s.loads[a].work) + g.energy(s.shardSeconds(b), s.loads[b].work)
}
