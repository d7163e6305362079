package report

import (
	"cmp"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// maxSourceBytes is what one page holds of sources, so that it opens quickly.
const maxSourceBytes = 16 << 20

type pageFile struct {
	Path   string `json:"path"`
	Module string `json:"module"`
	// Text is empty for a file that did not fit.
	Text    string   `json:"text"`
	Covered []int32  `json:"covered"`
	Partly  []int32  `json:"partly"`
	Missed  []int32  `json:"missed"`
	Changed [][2]int `json:"changed"`
	// mentioned is set when the result has a place in the file, such as that of a failure.
	mentioned bool
}

// filesOf lists the measured files and the mentioned ones, with the text of as many as fit.
func filesOf(run Run) []pageFile {
	mentioned := sets.Set{}
	for _, place := range run.Result.Places() {
		if place.File != "" {
			mentioned.Add(place.File)
		}
	}
	var files []pageFile
	for _, source := range run.Sources {
		file := measuredFile(source)
		file.mentioned = mentioned[source.Path]
		delete(mentioned, source.Path)
		files = append(files, file)
	}
	for _, path := range mentioned.Sorted() {
		files = append(files, pageFile{Path: path, mentioned: true})
	}

	slices.SortStableFunc(files, func(a, b pageFile) int {
		return cmp.Or(b.importance()-a.importance(), len(b.Missed)-len(a.Missed))
	})
	room := maxSourceBytes
	for i := 0; i < len(files) && room > 0; i++ {
		if text := run.ReadSource(files[i].Path); len(text) <= room {
			files[i].Text = text
			room -= len(text)
		}
	}
	return files
}

func measuredFile(source coverage.Source) pageFile {
	file := pageFile{Path: source.Path, Module: source.Module, Changed: source.Changed}
	for _, line := range source.Lines {
		switch {
		case !line.Covered:
			file.Missed = append(file.Missed, line.Number)
		case line.Taken < line.Branches:
			file.Partly = append(file.Partly, line.Number)
		default:
			file.Covered = append(file.Covered, line.Number)
		}
	}
	return file
}

// importance puts the mentioned files before the changed ones, and those before the rest.
func (f pageFile) importance() int {
	importance := 0
	if f.mentioned {
		importance += 2
	}
	if len(f.Changed) > 0 {
		importance++
	}
	return importance
}
