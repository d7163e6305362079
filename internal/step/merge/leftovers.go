package merge

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// leftover is a report's file that matches no source, as generated code does, or several.
type leftover struct {
	file   coverage.File
	match  match
	report *coverageFile
	owner  *module
	merged bool
}

// placeLeftovers counts each leftover once: those of modules' own reports first, so that a merged report can find them again.
func (m *merger) placeLeftovers(leftovers []leftover) {
	holders := map[string][]*module{}
	m.separated = sets.Set{}
	for _, merged := range []bool{false, true} {
		for _, left := range leftovers {
			if left.merged != merged {
				continue
			}
			key, owner := nameOf(left.file), left.owner
			knownApart := slices.ContainsFunc(left.match, func(c candidate) bool {
				return len(m.moduleOf(c).linesOf(c)) > 0
			})
			if merged && knownApart {
				m.separate(left)
			}
			if merged && (knownApart || len(holders[key]) > 1) {
				continue
			}
			if merged && len(holders[key]) == 1 {
				owner = holders[key][0]
			}
			if !merged && !slices.Contains(holders[key], owner) {
				holders[key] = append(holders[key], owner)
			}
			if left.report.holdsFor(owner) {
				owner.add(key, left.file.Lines)
			}
		}
	}
}

// linesOf returns what is known of a candidate, joined as a report would join its files.
func (mod *module) linesOf(c candidate) coverage.Lines {
	if len(c.sameName) == 0 {
		return mod.files[c.file]
	}
	var lines coverage.Lines
	for _, file := range c.sameName {
		lines = lines.Union(mod.files[file])
	}
	return lines
}

// separate gives a merged report's author its share of a file that has namesakes, since it has no other report to tell.
// A line that a namesake's own report covers may be covered for that alone, so it counts as missed.
func (m *merger) separate(left leftover) {
	author := left.report.author
	i := slices.IndexFunc(left.match, func(c candidate) bool { return m.moduleOf(c) == author })
	if i < 0 || !left.report.holdsFor(author) {
		return
	}
	own := left.match[i].file
	if len(author.linesOf(left.match[i])) > 0 && !m.separated[own] {
		return
	}
	text := m.Workspace.Sources().Text(own)
	lines := slices.DeleteFunc(slices.Clone(left.file.Lines), func(line coverage.Line) bool {
		return line.Number < 1 || int(line.Number) > len(text) || !coverage.MayHoldCode(text[line.Number-1])
	})
	for j, line := range lines {
		for _, other := range left.match {
			theirs := m.moduleOf(other).linesOf(other).Between(int(line.Number), int(line.Number))
			if other.file != own && len(theirs) > 0 && theirs[0].Covered {
				lines[j].Covered, lines[j].Taken = false, 0
			}
		}
	}
	if author.add(own, lines); !m.separated[own] {
		m.separated[own] = true
		m.result.Warn(
			result.CoverageFilesJoined,
			"The merged report joins %s with another module's file of the same name and package, so its coverage is an estimate. Rename one of them.",
			own,
		)
	}
}
