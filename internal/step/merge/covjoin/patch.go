package covjoin

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
)

// MeasurePatch adds the coverage of the changed lines to what Summarise has set. It counts the lines that
// a report knows, and names each changed source file that none does.
func (j Joined) MeasurePatch(diffs []git.FileDiff, into *result.Result) {
	summary := &into.Coverage
	if summary.TotalLines == nil && !summary.Partial {
		return
	}
	patch := &result.Patch{}
	byModule := map[string]*result.Ratio{}
	incomplete := sets.Set{}
	for _, diff := range diffs {
		if !addsCode(diff) {
			continue
		}
		m := j.modules.byKey(j.run.Layout.Owner(diff.New))
		role := j.run.Layout.Role(diff.New)
		lines, known := m.files[diff.New]
		switch {
		case known && m.status.Whole():
			if byModule[m.name()] == nil {
				byModule[m.name()] = &result.Ratio{}
			}
			byModule[m.name()].Add(addChanged(patch, diff, lines.AtWorst()))
		case role == collect.OnJVM && m.status.Whole():
			patch.UnknownFiles = append(patch.UnknownFiles, diff.New)
		case role == collect.OnJVM && m.status.Incomplete():
			patch.Partial = true
			patch.UnmeasuredFiles = append(patch.UnmeasuredFiles, diff.New)
			incomplete.Add(m.name())
		case role != collect.NotProduction:
			patch.UnmeasuredFiles = append(patch.UnmeasuredFiles, diff.New)
		}
	}

	summary.Patch = patch
	for i, share := range summary.Modules {
		summary.Modules[i].Patch = byModule[share.Module]
		summary.Modules[i].PatchUnknown = incomplete[share.Module]
	}
	if unknown := patch.UnknownFiles; len(unknown) > 0 {
		into.Warn(result.CoverageFileUnknown, "No coverage report knows %s, among them %s. "+
			"That is right for a file that is filtered out or has no executable line.",
			result.Count(len(unknown), "changed source file"), firstFew(unknown))
	}
}

func addsCode(diff git.FileDiff) bool {
	addsLines := func(hunk git.Hunk) bool { return hunk.NewCount > 0 }
	return repopath.IsCode(diff.New) && slices.ContainsFunc(diff.Hunks, addsLines)
}

// addChanged adds one file's changed lines to a patch, and returns their counts.
func addChanged(patch *result.Patch, diff git.FileDiff, lines coverage.Lines) result.Ratio {
	var changed coverage.Tally
	for _, hunk := range diff.Hunks {
		ofHunk := lines.Between(hunk.NewStart, hunk.NewStart+hunk.NewCount-1)
		changed.Add(ofHunk)
		patch.Uncovered = append(patch.Uncovered, missedRanges(diff.New, ofHunk)...)
	}
	patch.CoveredLines += changed.Lines.Covered
	patch.MissedLines += changed.Lines.Missed
	return changed.Lines
}

// firstFew names some of the files that a warning is about.
func firstFew(files []string) string {
	const maxNamed = 5
	return strings.Join(files[:min(len(files), maxNamed)], ", ")
}
