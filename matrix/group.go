package matrix

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
)

// A slice costs a compilation and a JVM start of its own, so a shorter one is not worth having.
const minSliceSeconds = 20

// Slices that bring the finish forward by less than this are not worth a larger bill.
const minSlicingGainSeconds = 60

// group is the legs of one kind of runner.
type group struct {
	kind   string
	runner Runner
	// splits[n] is the earliest split found with at most n+1 shards.
	splits []*split
	// timingFinish is when a split by test time would finish, with the most shards allowed.
	timingFinish float64
}

func newGroup(g *graph, kind string, runner Runner, legs []Leg, most int) *group {
	pieces := 0
	for _, leg := range legs {
		pieces += max(1, len(leg.Parts))
	}
	result := &group{kind: kind, runner: runner, splits: make([]*split, max(1, min(most, pieces)))}
	whole := newSplit(g, runner, itemsFor(g, legs, math.Inf(1), 1), 1).pack(0)
	result.splits[0] = whole
	sliced := func(shards int) *split {
		share := whole.loads[0].work / runner.Parallelism / float64(shards)
		return newSplit(g, runner, itemsFor(g, legs, share, shards), shards)
	}
	wholeFinish := newSplit(g, runner, whole.items, len(result.splits)).byTiming().score().finish
	slicedFinish := sliced(len(result.splits)).byTiming().score().finish
	result.timingFinish = min(wholeFinish, slicedFinish+minSlicingGainSeconds)

	var searches sync.WaitGroup
	for i := 1; i < len(result.splits); i++ {
		searches.Go(func() { result.splits[i] = sliced(i + 1).search() })
	}
	searches.Wait()
	for i := 1; i < len(result.splits); i++ {
		if result.splits[i].score().finish >= result.splits[i-1].score().finish {
			result.splits[i] = result.splits[i-1]
		}
	}
	return result
}

// itemsFor turns legs into items. It slices a leg whose chain is longer than both a shard's even
// share of the work and every chain that cannot be sliced.
func itemsFor(g *graph, legs []Leg, share float64, shards int) []item {
	for _, leg := range legs {
		share = max(share, g.nodes[leg.Task].chain+longestPart(g, leg))
	}
	var items []item
	for _, leg := range legs {
		n, seconds := g.nodes[leg.Task], g.tasks[leg.Task].Seconds
		count := min(shards, len(leg.Parts), int(math.Ceil(seconds/max(share-n.chain, minSliceSeconds)-1e-9)))
		if count > 1 {
			items = appendSlices(items, leg, n, seconds, count)
			continue
		}
		// Another leg may need this one, so its own task is counted with the shared ones.
		shared := slices.Clone(n.needs)
		if i, takesTime := g.index[leg.Task]; takesTime {
			shared.set(i)
		}
		items = append(items, item{work: Work{Task: leg.Task}, shared: shared, chain: n.chain + seconds})
	}
	return items
}

func longestPart(g *graph, leg Leg) float64 {
	if len(leg.Parts) == 0 {
		return g.tasks[leg.Task].Seconds
	}
	return slices.Max(slices.Collect(maps.Values(leg.Parts)))
}

// appendSlices deals a leg's classes out to the slices, longest first. The time that no class accounts for, such
// as the JVM's start, is paid by every slice.
func appendSlices(items []item, leg Leg, n *node, seconds float64, count int) []item {
	names := slices.SortedFunc(maps.Keys(leg.Parts), func(a, b string) int {
		return cmp.Or(cmp.Compare(leg.Parts[b], leg.Parts[a]), cmp.Compare(a, b))
	})
	parts, times := make([][]string, count), make([]float64, count)
	for dealt, name := range names {
		to := slices.Index(times, slices.Min(times))
		if dealt < count {
			to = dealt
		}
		parts[to] = append(parts[to], name)
		times[to] += leg.Parts[name]
		seconds -= leg.Parts[name]
	}
	rest := slices.Index(times, slices.Min(times))
	first := len(items)
	for i := range count {
		slice := &Slice{Parts: parts[i], Rest: i == rest}
		if slice.Rest {
			slice.Parts = slices.Concat(slices.Delete(slices.Clone(parts), i, i+1)...)
		}
		slices.Sort(slice.Parts)
		own := times[i] + max(0, seconds)
		it := item{work: Work{Task: leg.Task, Slice: slice}, shared: n.needs, own: own, chain: n.chain + own}
		for sibling := range count {
			if sibling != i {
				it.siblings = append(it.siblings, first+sibling)
			}
		}
		items = append(items, it)
	}
	return items
}
