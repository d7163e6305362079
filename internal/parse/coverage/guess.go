package coverage

import "slices"

// guess decides the cells that the rules left open. It first decides which lines hold code, starting with the
// likeliest, and then which of those ran.
func (g *grid) guess(known *rules) {
	spots := g.spots()
	for _, chance := range []likelihood{likely, possible, unlikely, impossible} {
		placeCode(known, slices.DeleteFunc(slices.Clone(spots), func(s *spot) bool { return s.likelihood != chance }))
	}
	for _, s := range spots {
		for _, c := range s.cells {
			known.choose(c, covered)
		}
	}
}

// placeCode puts code on as many of the spots as the counters allow.
func placeCode(known *rules, spots []*spot) {
	// A line that only one class can have goes first, before that class's lines are used up.
	slices.SortStableFunc(spots, func(a, b *spot) int { return a.options() - b.options() })
	for _, s := range spots {
		for _, c := range s.cells {
			if s.may()&absent != 0 {
				known.choose(c, present)
			}
		}
	}
	// Two classes share the line on which a lambda starts. That is likelier than code on a less likely line.
	for _, s := range spots {
		for _, c := range s.cells {
			known.choose(c, present)
		}
	}
}

// options counts the scopes that may still have code on the line.
func (s *spot) options() (count int) {
	for _, c := range s.cells {
		if c.may != absent {
			count++
		}
	}
	return count
}

// meetCounters changes guesses until a class has its counts, since an early guess can lead to a dead end.
func meetCounters(cells []*cell, counters Counters) {
	surplus := map[states]int{
		covered: -counters.CoveredLines,
		missed:  -counters.MissedLines,
		absent:  counters.lines() - len(cells),
	}
	for _, c := range cells {
		surplus[c.may]++
	}
	for _, c := range cells {
		for _, to := range []states{missed, absent, covered} {
			if surplus[c.may] > 0 && surplus[to] < 0 && c.proven&to != 0 {
				surplus[c.may]--
				surplus[to]++
				c.set(to)
			}
		}
	}
}
