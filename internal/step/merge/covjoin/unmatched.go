package covjoin

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// unmatchedFile is an entry that matches no source file, as generated code does, or several.
type unmatchedFile struct {
	entry
	report *report
	// owner is the module that it most likely belongs to.
	owner *module
	// mayBeMerged is set when its report may cover other modules than the one that wrote it.
	mayBeMerged bool
}

// addUnmatched counts each file once. The modules' own reports go first, since they know whose a file is.
func addUnmatched(files []unmatchedFile, all modules, w *workspace.Workspace, into *result.Result) {
	owners := map[string][]*module{}
	for _, file := range files {
		if file.mayBeMerged {
			continue
		}
		key := pathlessKey(file.File)
		if !slices.Contains(owners[key], file.owner) {
			owners[key] = append(owners[key], file.owner)
		}
		file.addTo(file.owner)
	}

	estimated := sets.Set{}
	isMeasured := func(c candidate) bool { return len(linesOf(c, all)) > 0 }
	for _, file := range files {
		if !file.mayBeMerged {
			continue
		}
		known := owners[pathlessKey(file.File)]
		switch {
		case slices.ContainsFunc(file.candidates, isMeasured):
			estimateWritersFile(file, all, estimated, w.Sources(), into)
		case len(known) == 0:
			file.addTo(file.owner)
		case len(known) == 1:
			file.addTo(known[0])
		}
	}
}

func (f unmatchedFile) addTo(m *module) {
	if f.report.Measures(m.Path) {
		m.add(pathlessKey(f.File), f.Lines)
	}
}

// linesOf returns what is known of a candidate, joined as a report would join its files.
func linesOf(c candidate, all modules) coverage.Lines {
	files := all.byKey(c.module).files
	if len(c.sameName) == 0 {
		return files[c.file]
	}
	var lines coverage.Lines
	for _, file := range c.sameName {
		lines = lines.Union(files[file])
	}
	return lines
}

// estimateWritersFile handles a file that the module which wrote a merged report shares with another.
// If the root and :sub both have demo/App.kt, the merged report mixes them. :sub has a report of its own, and the
// root has none. So the root gets the mixed lines, and a line that :sub covers counts as missed.
// estimated holds the files that have been given lines in this way.
func estimateWritersFile(
	file unmatchedFile, all modules, estimated sets.Set, sources *annotate.Sources, into *result.Result,
) {
	writer := file.report.writer
	i := slices.IndexFunc(file.candidates, func(c candidate) bool { return all.byKey(c.module) == writer })
	if i < 0 || !file.report.Measures(writer.Path) {
		return
	}
	own := file.candidates[i]
	if len(linesOf(own, all)) > 0 && !estimated[own.file] {
		return
	}

	text := sources.Text(own.file)
	lines := slices.DeleteFunc(slices.Clone(file.Lines), func(line coverage.Line) bool {
		return line.Number < 1 || int(line.Number) > len(text) || !coverage.MayHoldCode(text[line.Number-1])
	})
	for _, other := range file.candidates {
		if other.file != own.file {
			markMissed(lines, linesOf(other, all))
		}
	}
	writer.add(own.file, lines)
	if !estimated[own.file] {
		into.Warn(result.CoverageFilesJoined, "The merged report joins %s with another module's file of the same "+
			"name and package, so its coverage is an estimate. Rename one of them.", own.file)
	}
	estimated.Add(own.file)
}

// markMissed marks as missed each of the lines that another file covers.
func markMissed(lines, other coverage.Lines) {
	for i, line := range lines {
		same := other.Between(int(line.Number), int(line.Number))
		if len(same) > 0 && same[0].Covered {
			lines[i].Covered = false
			lines[i].Taken = 0
		}
	}
}
