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
	may   states
	rules []*rule
}

// rule says that between least and most of some cells are in one of the given states.
type rule struct {
	cells       []*cell
	in          states
	least, most int
	queued      bool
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
	added := &rule{cells: cells, in: in, least: least, most: most, queued: true}
	for _, c := range cells {
		c.rules = append(c.rules, added)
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
		undone.cell.may = undone.before
	}
	allowed := !r.contradicted
	r.contradicted = false
	return allowed
}

func (r *rules) narrow(c *cell, to states) {
	if c.may&to == 0 || c.may&to == c.may {
		return
	}
	r.changes = append(r.changes, change{c, c.may})
	c.may &= to
	for _, touched := range c.rules {
		if !touched.queued {
			touched.queued = true
			r.queue = append(r.queue, touched)
		}
	}
}

func (r *rules) deduce() {
	for len(r.queue) > 0 {
		next := r.queue[0]
		r.queue = r.queue[1:]
		next.queued = false
		r.apply(next)
	}
}

func (r *rules) apply(rule *rule) {
	surely, atMost := 0, 0
	for _, c := range rule.cells {
		if c.may&rule.in == c.may {
			surely++
		}
		if c.may&rule.in != 0 {
			atMost++
		}
	}
	r.contradicted = r.contradicted || surely > rule.most || atMost < rule.least
	to := anything
	if surely >= rule.most {
		to &^= rule.in
	} else if atMost <= rule.least {
		to = rule.in
	}
	for _, c := range rule.cells {
		r.narrow(c, to)
	}
}
