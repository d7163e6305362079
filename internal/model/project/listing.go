package project

import (
	"path"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
)

// Listing is some files that a script may have listed: those of one folder, or with Ext, those of one kind below it.
//
// Of listFiles() or a filtered tree, Gradle reports only the files that there are now. So an input that is a single
// file may have had others beside it, and may get more.
type Listing struct{ Dir, Ext string }

// Listings returns those that an input may have come from.
func (in Input) Listings() []Listing {
	ext := path.Ext(in.Path)
	if in.Pattern != "" || ext == "" {
		return nil
	}
	dir := repopath.Lineage(in.Path)[1]
	return []Listing{{Dir: dir}, {Dir: dir, Ext: ext}}
}

// ListingsWith returns those that would take in a file.
func ListingsWith(file string) []Listing {
	dirs := repopath.Lineage(file)[1:]
	listings := []Listing{{Dir: dirs[0]}}
	if ext := path.Ext(file); ext != "" {
		for _, dir := range dirs {
			listings = append(listings, Listing{Dir: dir, Ext: ext})
		}
	}
	return listings
}

// Listings returns those that any input of the build may have come from.
func (m *Model) Listings() map[Listing]bool {
	listings := map[Listing]bool{}
	add := func(inputs []Input) {
		for _, input := range inputs {
			for _, listing := range input.Listings() {
				listings[listing] = true
			}
		}
	}
	for _, task := range m.Graph {
		add(task.Reads)
	}
	for _, ties := range m.Ties {
		add(ties.PublishedFiles)
		for _, files := range ties.Files {
			add(files)
		}
	}
	return listings
}
