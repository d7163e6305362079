package merge

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
)

const namedUnknownFiles = 5

// measurePatch counts the changed lines that a report knows, and names each changed source file that none does.
func (m *merger) measurePatch(changes *Changes) {
	patch, byModule := &result.Patch{}, map[string]*result.Ratio{}
	incomplete := sets.Set{}
	for _, diff := range changes.all() {
		if !repopath.IsCode(diff.New) ||
			!slices.ContainsFunc(diff.Hunks, func(h git.Hunk) bool { return h.NewCount > 0 }) {
			continue
		}
		key, role := m.owner(diff.New)
		mod := m.moduleOf(candidate{module: key})
		lines, known := mod.files[diff.New]
		switch {
		case known && mod.status.Whole():
			if byModule[mod.name()] == nil {
				byModule[mod.name()] = &result.Ratio{}
			}
			byModule[mod.name()].Add(addChanged(patch, diff, lines.AtWorst()))
		case role == onJVM && mod.status.Whole():
			patch.UnknownFiles = append(patch.UnknownFiles, diff.New)
		case role == onJVM && mod.status.Incomplete():
			patch.Partial = true
			patch.UnmeasuredFiles = append(patch.UnmeasuredFiles, diff.New)
			incomplete[mod.name()] = true
		case role != notProduction:
			patch.UnmeasuredFiles = append(patch.UnmeasuredFiles, diff.New)
		}
	}
	summary := &m.result.Coverage
	summary.Patch = patch
	for i := range summary.Modules {
		summary.Modules[i].Patch = byModule[summary.Modules[i].Module]
		summary.Modules[i].PatchUnknown = incomplete[summary.Modules[i].Module]
	}
	if unknown := patch.UnknownFiles; len(unknown) > 0 {
		m.result.Warn(
			result.CoverageFileUnknown,
			"No coverage report knows %s, among them %s. That is right for a file that is filtered out or has no executable line.",
			result.Count(
				len(unknown),
				"changed source file",
			),
			strings.Join(unknown[:min(len(unknown), namedUnknownFiles)], ", "),
		)
	}
}

// addChanged joins missed lines into ranges. Only a covered or an unchanged line ends a range.
func addChanged(patch *result.Patch, diff git.FileDiff, lines coverage.Lines) result.Ratio {
	var tally coverage.Tally
	for _, hunk := range diff.Hunks {
		changed := lines.Between(hunk.NewStart, hunk.NewStart+hunk.NewCount-1)
		tally.Add(changed)
		patch.Uncovered = addMissed(patch.Uncovered, diff.New, changed)
	}
	patch.CoveredLines += tally.Lines.Covered
	patch.MissedLines += tally.Lines.Missed
	return tally.Lines
}

// MapToHead adds each place's position in the pull request's head, given the diff from the tested commit to that head.
func MapToHead(r *result.Result, diffs []git.FileDiff) {
	byFile := map[string]git.FileDiff{}
	for _, diff := range diffs {
		byFile[diff.Old] = diff
	}
	for _, place := range r.Places() {
		diff, differs := byFile[place.File]
		if !differs || place.File == "" {
			continue
		}
		head := result.Lines{}
		if diff.New != "" {
			head = result.Lines{File: diff.New, Line: diff.Follow(place.Line)}
			if place.EndLine > 0 {
				head.EndLine = diff.Follow(place.EndLine)
			}
		}
		if head != place.AtHead() {
			place.Head = &head
		}
	}
}
