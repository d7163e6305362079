package coverage

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/result"
)

// Line is one coverable line. Between Taken and TakenMost of its branches were taken: reports
// count a line's branches without naming them, so a union cannot be more exact.
type Line struct {
	Number                     int32
	Branches, Taken, TakenMost uint16
	Covered                    bool
}

// Lines is the coverable lines of one file, in order.
type Lines []Line

// Union returns what l and other cover together. It changes neither.
func (l Lines) Union(other Lines) Lines {
	if len(l) == 0 {
		return other
	}
	return slices.Concat(l, other).normalised()
}

// normalised sorts the lines in place and joins those of one number.
func (l Lines) normalised() Lines {
	slices.SortFunc(l, func(a, b Line) int { return cmp.Compare(a.Number, b.Number) })
	joined := l[:0]
	for _, line := range l {
		if len(joined) == 0 || joined[len(joined)-1].Number != line.Number {
			joined = append(joined, line)
			continue
		}
		last := &joined[len(joined)-1]
		last.Covered = last.Covered || line.Covered
		last.Branches = max(last.Branches, line.Branches)
		last.Taken = max(last.Taken, line.Taken)
		last.TakenMost += min(line.TakenMost, ^last.TakenMost)
	}
	return joined
}

// Tally is the sum of some lines.
type Tally struct {
	Lines, Branches result.Ratio
	Inexact         bool
}

// Add counts lines too.
func (t *Tally) Add(lines Lines) {
	for _, line := range lines {
		if line.Covered {
			t.Lines.Covered++
		} else {
			t.Lines.Missed++
		}
		t.Branches.Add(result.Ratio{Covered: int(line.Taken), Missed: int(line.Branches - line.Taken)})
		t.Inexact = t.Inexact || line.Taken < min(line.TakenMost, line.Branches)
	}
}

// BranchResult is nil when there is no branch.
func (t Tally) BranchResult() *result.Branches {
	if t.Branches.Total() == 0 {
		return nil
	}
	return &result.Branches{Covered: t.Branches.Covered, Missed: t.Branches.Missed, Exact: !t.Inexact}
}

// Between returns the lines numbered from first to last.
func (l Lines) Between(first, last int) Lines {
	search := func(number int) int {
		i, _ := slices.BinarySearchFunc(l, number, func(line Line, n int) int { return cmp.Compare(int(line.Number), n) })
		return i
	}
	return l[search(first):search(last+1)]
}

// Pack returns the lines in the compact form that history stores.
func (l Lines) Pack() []byte {
	packed, _ := binary.Append(nil, binary.LittleEndian, l) // fails only for types of no fixed size
	return packed
}

// Unpack reverses Pack.
func Unpack(packed []byte) (Lines, error) {
	lines := make(Lines, len(packed)/binary.Size(Line{}))
	_, err := binary.Decode(packed, binary.LittleEndian, lines)
	return lines, err
}
