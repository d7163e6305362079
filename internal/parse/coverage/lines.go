package coverage

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Line is one coverable line. Between Taken and TakenMost of its branches were taken: reports
// count a line's branches without naming them, so a union cannot be more exact.
type Line struct {
	Number                     int32
	Branches, Taken, TakenMost uint16
	Covered                    bool
	Doubt                      Doubt
}

// Doubt says what is unknown about a line, when a report has joined its file with another file of the same name.
// Totals ignore the doubt. The coverage of changed lines assumes the worst.
type Doubt uint8

// The doubts, from the least to the greatest.
const (
	NoDoubt Doubt = iota
	// MayBeNoCode marks a covered line that may not be coverable in this file.
	MayBeNoCode
	// MayBeMissed marks a covered line that may be covered only in the other file.
	MayBeMissed
	// Uncounted marks a line that may be a missed one of this file, although the totals do not have it here.
	Uncounted
)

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
		if line.Covered == last.Covered {
			last.Doubt = min(last.Doubt, line.Doubt)
		} else if line.Covered {
			last.Covered = true
			last.Doubt = line.Doubt
		}
		last.Branches = max(last.Branches, line.Branches)
		last.Taken = max(last.Taken, line.Taken)
		last.TakenMost += min(line.TakenMost, ^last.TakenMost)
	}
	return joined
}

// InDoubt reports whether any line has a doubt.
func (l Lines) InDoubt() bool {
	return slices.ContainsFunc(l, func(line Line) bool { return line.Doubt != NoDoubt })
}

// Counted returns the lines that the totals have.
func (l Lines) Counted() Lines {
	if !l.InDoubt() {
		return l
	}
	return slices.DeleteFunc(slices.Clone(l), func(line Line) bool { return line.Doubt == Uncounted })
}

// AtWorst settles every doubt so that the share of covered lines is the lowest.
func (l Lines) AtWorst() Lines {
	var worst Lines
	for _, line := range l {
		if line.Doubt == MayBeNoCode {
			continue
		}
		line.Covered = line.Covered && line.Doubt == NoDoubt
		line.Doubt = NoDoubt
		worst = append(worst, line)
	}
	return worst
}

// Tally is the sum of some lines.
type Tally struct {
	Lines, Branches result.Ratio
	Inexact         bool
}

// Add counts more lines into the tally.
func (t *Tally) Add(lines Lines) {
	for _, line := range lines {
		if line.Doubt == Uncounted {
			continue
		}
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
		i, _ := slices.BinarySearchFunc(l, number, func(line Line, n int) int {
			return cmp.Compare(int(line.Number), n)
		})
		return i
	}
	return l[search(first):search(last+1)]
}

// packedLine is a line as history stores it. The lowest bit of State is Covered, and the rest is the Doubt.
type packedLine struct {
	Number                     int32
	Branches, Taken, TakenMost uint16
	State                      uint8
}

// Pack returns the lines in the compact form that history stores.
func (l Lines) Pack() []byte {
	stored := make([]packedLine, len(l))
	for i, line := range l {
		stored[i] = packedLine{line.Number, line.Branches, line.Taken, line.TakenMost, uint8(line.Doubt) << 1}
		if line.Covered {
			stored[i].State |= 1
		}
	}
	packed, _ := binary.Append(nil, binary.LittleEndian, stored) // It fails only for types without a fixed size.
	return packed
}

// Unpack reverses Pack.
func Unpack(packed []byte) (Lines, error) {
	stored := make([]packedLine, len(packed)/binary.Size(packedLine{}))
	_, err := binary.Decode(packed, binary.LittleEndian, stored)
	lines := make(Lines, len(stored))
	for i, line := range stored {
		lines[i] = Line{
			Number: line.Number, Branches: line.Branches, Taken: line.Taken, TakenMost: line.TakenMost,
			Covered: line.State&1 != 0, Doubt: Doubt(line.State >> 1),
		}
	}
	return lines, err
}
