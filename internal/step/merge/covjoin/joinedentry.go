package covjoin

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// joinedEntry is a <sourcefile> with the files that it can stand for.
type joinedEntry struct {
	sources *annotate.Sources
	lines   coverage.Lines
	details coverage.Details
	// files has the best fit for the lines first.
	files []string
	// clues holds groups of names that can tell the report's variant, the most telling group first.
	clues    [][]string
	isJaCoCo bool
}

// split returns the lines of each file that the report measured.
func (e joinedEntry) split() map[string]coverage.Lines {
	parts, alternatives := e.parts()
	lines := []coverage.Lines{e.lines}
	if len(parts) > 1 {
		lines = coverage.Split(e.lines, e.details, parts)
	}

	shares := map[string]coverage.Lines{}
	for i, part := range parts {
		files := append([]string{part.Path}, sets.Of(alternatives[part.Path]...).Sorted()...)
		texts := make([]string, len(files))
		for j, file := range files {
			texts[j] = e.sources.Read(file)
		}
		for j, share := range coverage.Share(lines[i], texts) {
			if len(share) > 0 {
				shares[files[j]] = shares[files[j]].Union(share)
			}
		}
	}
	return shares
}

// parts groups the entry's classes by the file that they most likely come from. alternatives lists for each
// such file the others that may have been compiled to the same classes, as another flavor's can.
func (e joinedEntry) parts() (parts []coverage.Part, alternatives map[string][]string) {
	alternatives = map[string][]string{}
	for _, class := range e.details.Classes {
		if class.CoveredLines+class.MissedLines == 0 {
			continue
		}
		files := e.filesOf(class.Name)
		i := slices.IndexFunc(parts, func(part coverage.Part) bool { return part.Path == files[0] })
		if i < 0 {
			i = len(parts)
			parts = append(parts, coverage.Part{Path: files[0], Text: e.sources.Read(files[0])})
		}
		parts[i].Classes = append(parts[i].Classes, class)
		alternatives[files[0]] = append(alternatives[files[0]], files[1:]...)
	}
	if len(parts) == 0 {
		files := e.ofVariant(e.files)
		parts = []coverage.Part{{Path: files[0]}}
		alternatives[files[0]] = files[1:]
	}
	return parts, alternatives
}

// filesOf lists the files that a class of the report may have been compiled from, the likeliest first.
func (e joinedEntry) filesOf(class string) []string {
	declaring := e.sources.Declaring(e.files, class)
	if len(declaring) == 0 {
		return e.ofVariant(e.files)[:1]
	}
	files := e.ofVariant(declaring)
	// Kover merges two classes of one name. JaCoCo refuses to, so a file that fits better is the only one.
	fit := func(file string) int { return coverage.Fit(e.lines, e.sources.Read(file)) }
	if e.isJaCoCo && len(files) > 1 && fit(files[0]) > fit(files[1]) {
		return files[:1]
	}
	return files
}

// ofVariant drops the files that belong to other variants than the report's, as far as the clues tell.
func (e joinedEntry) ofVariant(files []string) []string {
	for _, names := range e.clues {
		if len(files) == 1 {
			break
		}
		kept := sets.Set{}
		for _, name := range names {
			affinity := func(file string) int { return annotate.Affinity(e.sources.SourceSet(file), name) }
			best := affinity(slices.MaxFunc(files, func(a, b string) int { return affinity(a) - affinity(b) }))
			for _, file := range files {
				if best > 0 && (affinity(file) == best || affinity(file) == 0) {
					kept[file] = true
				}
			}
		}
		if len(kept) > 0 {
			files = slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !kept[file] })
		}
	}
	return files
}
