package coverage

import "slices"

// Part is one of the source files that a report joins in one entry, because they have the same package and name.
type Part struct {
	Path, Text string
	// Classes are those of the report that the file declares.
	Classes []Class
}

// Split gives each part its own lines of a joined entry.
//
// The entry has one <line> for each number, with the instructions of all the files added up. But the counters of
// each class and method stay apart, and the sources say where each method is. That settles most lines. The others
// are chosen so that every counter is met, and carry a Doubt.
func Split(joined Lines, details Details, parts []Part) []Lines {
	grid := newGrid(joined, parts)
	var known rules
	grid.addLineRules(&known, details)
	grid.addCounterRules(&known)
	known.deduce()
	if !known.contradicted {
		grid.assumeStatementsAreCode(&known)
		for _, s := range grid.spots() {
			known.eliminate(s.cells)
		}
	}
	grid.noteWhatIsKnown(details, known.contradicted)
	grid.guess(&known)
	for _, class := range grid.classes {
		meetCounters(grid.cellsIn(class), class.Counters)
	}

	split := make([]Lines, len(parts))
	for _, row := range grid.rows {
		row.addTo(split)
	}
	return split
}

// grid has a row for each line of the entry.
type grid struct {
	rows    []row
	classes []gridClass
	cellsOf map[*scope][]*cell
}

type gridClass struct {
	Counters
	scopes []*scope
}

// row has a spot for each part that can have code on the line.
type row struct {
	line  Line
	spots []*spot
}

// spot is one line of one part. It has a cell for each scope that can have code there.
type spot struct {
	part       int
	likelihood likelihood
	scopes     []*scope
	cells      []*cell
	// known is what the line may be before any guess.
	known states
}

func newGrid(joined Lines, parts []Part) *grid {
	g := &grid{cellsOf: map[*scope][]*cell{}}
	layouts := make([]layout, len(parts))
	scopes := make([][]*scope, len(parts))
	for i, part := range parts {
		layouts[i] = layoutOf(part.Path, part.Text)
		for _, class := range part.Classes {
			own := layouts[i].scopesOf(class)
			scopes[i] = append(scopes[i], own...)
			g.classes = append(g.classes, gridClass{class.Counters, own})
		}
	}
	for _, line := range joined {
		number := int(line.Number)
		r := row{line: line}
		for i, source := range layouts {
			chance := source.likelihoodAt(number)
			if chance == impossible {
				continue
			}
			here := source.scopesAt(number, scopes[i])
			if source.endsScope(number, here) {
				chance = likely
			}
			r.spots = append(r.spots, g.newSpot(i, chance, here)...)
		}
		// Generated and inlined code can be on any line, even one past the end.
		if len(r.spots) == 0 {
			for i, source := range layouts {
				r.spots = append(r.spots, g.newSpot(i, source.likelihoodAt(number), scopes[i])...)
			}
		}
		g.rows = append(g.rows, r)
	}
	return g
}

// newSpot returns one spot, or none without a scope.
func (g *grid) newSpot(part int, chance likelihood, scopes []*scope) []*spot {
	if len(scopes) == 0 {
		return nil
	}
	s := &spot{part: part, likelihood: chance, scopes: scopes}
	for _, scope := range scopes {
		c := &cell{may: anything}
		s.cells = append(s.cells, c)
		g.cellsOf[scope] = append(g.cellsOf[scope], c)
	}
	return []*spot{s}
}

// addLineRules says what the entry's own lines prove.
func (g *grid) addLineRules(known *rules, details Details) {
	for _, r := range g.rows {
		var cells, withMisses []*cell
		for _, s := range r.spots {
			cells = append(cells, s.cells...)
			for i, scope := range s.scopes {
				if scope.MissedInstructions > 0 || scope.MissedLines > 0 {
					withMisses = append(withMisses, s.cells[i])
				}
			}
		}
		if r.line.Covered {
			known.add(cells, covered, 1, len(cells))
		} else {
			known.add(cells, covered, 0, 0)
		}
		if !details.MissesInstructions[r.line.Number] {
			known.add(cells, missed, 0, 0)
		} else if len(withMisses) > 0 {
			known.add(withMisses, present, 1, len(withMisses))
		}
	}
}

// addCounterRules says what the counters of classes and methods prove.
func (g *grid) addCounterRules(known *rules) {
	count := func(cells []*cell, counters Counters, isExact bool) {
		least := counters
		if !isExact {
			least = Counters{}
		}
		known.add(cells, covered, least.CoveredLines, counters.CoveredLines)
		known.add(cells, missed, least.MissedLines, counters.MissedLines)
		known.add(cells, present, least.lines(), counters.lines())
	}
	for _, class := range g.classes {
		for _, scope := range class.scopes {
			count(g.cellsOf[scope], scope.Counters, scope.isExact)
		}
		count(g.cellsIn(class), class.Counters, true)
	}
}

func (g *grid) cellsIn(class gridClass) (cells []*cell) {
	for _, scope := range class.scopes {
		cells = append(cells, g.cellsOf[scope]...)
	}
	return cells
}

// assumeStatementsAreCode takes a function's likely lines for its code, if it has exactly as many as the report counts.
func (g *grid) assumeStatementsAreCode(known *rules) {
	statements := map[*scope][]*cell{}
	shared := map[*scope]bool{}
	for _, s := range g.spots() {
		for i, scope := range s.scopes {
			shared[scope] = shared[scope] || len(s.scopes) > 1
			if s.likelihood == likely {
				statements[scope] = append(statements[scope], s.cells[i])
			}
		}
	}
	for _, class := range g.classes {
		for _, scope := range class.scopes {
			if shared[scope] || !scope.isExact || len(statements[scope]) != scope.lines() {
				continue
			}
			for _, c := range statements[scope] {
				known.choose(c, present)
			}
		}
	}
}

func (g *grid) spots() (spots []*spot) {
	for _, r := range g.rows {
		spots = append(spots, r.spots...)
	}
	return spots
}

// noteWhatIsKnown must come before any guess. If the counters do not fit the sources, it trusts only the lines.
func (g *grid) noteWhatIsKnown(details Details, contradicted bool) {
	for _, r := range g.rows {
		for _, s := range r.spots {
			for _, c := range s.cells {
				c.proven = c.may
			}
			switch {
			case !contradicted:
				s.known = s.may()
			case !r.line.Covered:
				s.known = absent | missed
			case !details.MissesInstructions[r.line.Number] || len(r.spots) == 1:
				s.known = absent | covered
			default:
				s.known = anything
			}
		}
	}
}

// may returns the states that the line may still have in its file. It is covered if any class covers it.
func (s *spot) may() states {
	may := absent
	for _, c := range s.cells {
		var joint states
		if (may|c.may)&covered != 0 {
			joint |= covered
		}
		if (may|c.may)&missed != 0 && may != covered && c.may != covered {
			joint |= missed
		}
		may = joint | may&c.may&absent
	}
	return may
}

// addTo adds the row's line to the parts that have it.
func (r row) addTo(split []Lines) {
	owner := r.ownerOfBranches()
	for _, s := range r.spots {
		line := Line{Number: r.line.Number, Covered: s.may() == covered}
		if s == owner {
			line.Branches = r.line.Branches
			line.Taken = r.line.Taken
			line.TakenMost = r.line.TakenMost
		}
		switch {
		case s.may() == absent && s.known&missed == 0:
			continue
		case s.may() == absent:
			line.Doubt = Uncounted
		case line.Covered && s.known&missed != 0:
			line.Doubt = MayBeMissed
		case line.Covered && s.known&absent != 0:
			line.Doubt = MayBeNoCode
		}
		split[s.part] = append(split[s.part], line)
	}
}

// ownerOfBranches picks one file for the line's branches, so that they count once. Only their sum is reported.
func (r row) ownerOfBranches() *spot {
	var owner *spot
	for _, s := range r.spots {
		if s.may() == absent {
			continue
		}
		if slices.ContainsFunc(s.scopes, func(scope *scope) bool { return scope.Branches > 0 }) {
			return s
		}
		if owner == nil {
			owner = s
		}
	}
	return owner
}
