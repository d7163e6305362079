package matrix

import (
	"slices"
	"sync"
)

// An automatic plan may finish this much later than the earliest plan, or than a split by test time over all the
// shards that are allowed. A few percent often save a billed minute, or a whole shard.
const (
	afterEarliest = 1.05
	afterTiming   = 1.04
)

// choose picks one split for each group.
func choose(groups []*group, limit int, poolLimits map[string]int, auto bool) []*split {
	counts := earliestCounts(groups, limit, poolLimits)
	deadline, byTiming := 0.0, 0.0
	for i, g := range groups {
		deadline = max(deadline, g.splits[counts[i]-1].score().finish)
		byTiming = max(byTiming, g.timingFinish)
	}
	if auto {
		deadline = max(deadline*afterEarliest, byTiming*afterTiming)
	}
	chosen := make([]*split, len(groups))
	for i, g := range groups {
		chosen[i] = g.cheapestBy(deadline, counts[i])
	}
	return chosen
}

// earliestCounts decides how many shards each group gets. While the limits allow, the group that finishes last gets
// one more.
func earliestCounts(groups []*group, limit int, poolLimits map[string]int) []int {
	counts := slices.Repeat([]int{1}, len(groups))
	pools := map[string]int{}
	for _, g := range groups {
		pools[g.runner.Pool]++
	}
	for total := len(groups); total < limit && len(groups) > 0; total++ {
		last := 0
		for i, g := range groups {
			if g.splits[counts[i]-1].score().finish > groups[last].splits[counts[last]-1].score().finish {
				last = i
			}
		}
		pool := groups[last].runner.Pool
		most, limited := poolLimits[pool]
		if counts[last] == len(groups[last].splits) || limited && pools[pool] >= most {
			break
		}
		counts[last]++
		pools[pool]++
	}
	return counts
}

// cheapestBy returns the cheapest split with at most the given shards that meets the deadline.
// It also tries more shards than the deadline needs. That can be cheaper, when each fits into fewer whole minutes.
func (g *group) cheapestBy(deadline float64, most int) *split {
	fewest := slices.IndexFunc(g.splits, func(s *split) bool { return s.score().finish <= deadline })
	candidates := slices.Compact(slices.Clone(g.splits[fewest:most]))
	aim := cheapest(deadline)
	var searches sync.WaitGroup
	for i, candidate := range candidates {
		searches.Go(func() { candidates[i] = candidate.anneal(aim, 0) })
	}
	searches.Wait()
	best := candidates[0]
	for _, candidate := range candidates[1:] {
		if aim.better(candidate.score(), best.score()) {
			best = candidate
		}
	}
	return best
}
