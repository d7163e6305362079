package coverage

import "slices"

// Source is a file of the repository with what all reports say of it.
type Source struct {
	Module, Path string
	Lines        Lines
	// Changed holds the first and last line of each change since the base.
	Changed [][2]int
}

// ChangedBetween reports whether any line from first to last has changed.
func (s Source) ChangedBetween(first, last int) bool {
	return slices.ContainsFunc(s.Changed, func(change [2]int) bool { return change[0] <= last && first <= change[1] })
}
