package merge

import (
	"math"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
)

// Changes is the difference between the base and the work tree.
type Changes struct {
	Diffs     []git.FileDiff
	Untracked []string
}

// startChanges has git look for the changes while the reports are read. Without coverage, nothing needs them.
func startChanges(request Request, hasCoverage bool) <-chan *Changes {
	changes := make(chan *Changes, 1)
	if hasCoverage {
		go func() { changes <- request.Changes() }()
	} else {
		changes <- nil
	}
	return changes
}

// all takes a new file for one change from its first line to its last. It is empty for no base.
func (c *Changes) all() []git.FileDiff {
	if c == nil {
		return nil
	}
	diffs := slices.Clone(c.Diffs)
	for _, file := range c.Untracked {
		diffs = append(diffs, git.FileDiff{New: file, Hunks: []git.Hunk{{NewStart: 1, NewCount: math.MaxInt32 - 1}}})
	}
	slices.SortFunc(diffs, func(a, b git.FileDiff) int { return strings.Compare(a.New, b.New) })
	return diffs
}

// Ranges returns the first and last line of each change, by file.
func (c *Changes) Ranges() map[string][][2]int {
	ranges := map[string][][2]int{}
	for _, diff := range c.all() {
		for _, hunk := range diff.Hunks {
			if hunk.NewCount > 0 {
				ranges[diff.New] = append(ranges[diff.New], [2]int{hunk.NewStart, hunk.NewStart + hunk.NewCount - 1})
			}
		}
	}
	return ranges
}
