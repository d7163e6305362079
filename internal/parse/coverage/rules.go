package coverage

import "slices"

// states is the set of what a line may still be in one class.
type states uint8

const (
	absent states = 1 << iota
	covered
	missed

	present  = covered | missed
	anything = absent | present
)

// cell is one line number in one JVM class.
type cell struct {
	may states
	// proven is what may was before any guess.
	proven states
	rules  []*rule
}

// set changes a cell, and keeps the counts of its rules up to date.
func (c *cell) set(may states) {
	for _, rule := range c.rules {
		rule.count(c.may, -1)
		rule.count(may, 1)
	}
	c.may = may
}

// rule says that between least and most of some cells are in one of the given states.
type rule struct {
	cells       []*cell
	in          states
	least, most int
	// surely counts the cells that can only be in those states, and possibly all that can be in them.
	surely, possibly int
}

func (r *rule) count(may states, step int) {
	if may&r.in == may {
		r.surely += step
	}
	if may&r.in != 0 {
		r.possibly += step
	}
}

// rules works out what follows for each cell from a report's counters, much as one solves a nonogram.
type rules struct {
	queue []*rule
	// contradicted is set once some rule cannot hold.
	contradicted bool
	// changes holds what the latest choice has narrowed, so that it can be taken back.
	changes []change
}

type change struct {
	cell   *cell
	before states
}

func (r *rules) add(cells []*cell, in states, least, most int) {
	added := &rule{cells: cells, in: in, least: least, most: most}
	for _, c := range cells {
		c.rules = append(c.rules, added)
		added.count(c.may, 1)
	}
	r.queue = append(r.queue, added)
}

// choose narrows a cell to some states, or to the others if that would break a rule, and draws the conclusions.
func (r *rules) choose(c *cell, to states) {
	if !r.allows(c, to) {
		to = anything &^ to
	}
	r.narrow(c, to)
	r.deduce()
}

// eliminate takes from each cell the states that would break a rule.
func (r *rules) eliminate(cells []*cell) {
	for _, c := range cells {
		for _, state := range []states{absent, covered, missed} {
			if !r.allows(c, state) {
				r.narrow(c, anything&^state)
				r.deduce()
			}
		}
	}
}

// allows tries a choice, and takes it back. Once a rule is broken, everything is allowed.
func (r *rules) allows(c *cell, to states) bool {
	if r.contradicted {
		return true
	}
	r.changes = r.changes[:0]
	r.narrow(c, to)
	r.deduce()
	for _, undone := range slices.Backward(r.changes) {
		undone.cell.set(undone.before)
	}
	allowed := !r.contradicted
	r.contradicted = false
	return allowed
}

// narrow does nothing to a cell that can be in none of the states.
func (r *rules) narrow(c *cell, to states) {
	if c.may&to == 0 || c.may&to == c.may {
		return
	}
	r.changes = append(r.changes, change{c, c.may})
	c.set(c.may & to)
	r.queue = append(r.queue, c.rules...)
}

// deduce applies the rules whose cells have changed, until none has.
func (r *rules) deduce() {
	for i := 0; i < len(r.queue); i++ {
		r.apply(r.queue[i])
	}
	r.queue = r.queue[:0]
}

func (r *rules) apply(rule *rule) {
	r.contradicted = r.contradicted || rule.surely > rule.most || rule.possibly < rule.least
	var to states
	switch {
	case rule.surely == rule.possibly:
		return
	case rule.surely >= rule.most:
		to = anything &^ rule.in
	case rule.possibly <= rule.least:
		to = rule.in
	default:
		return
	}
	for _, c := range rule.cells {
		r.narrow(c, to)
	}
}
