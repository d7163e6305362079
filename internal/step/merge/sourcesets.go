package merge

import (
	"os"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// splitBySourceSet replaces each entry of a report that can stand for several files of one module, such as
// commonMain's and jvmMain's Clock.kt, with one entry for each file. It returns the matches of the new entries.
func (m *merger) splitBySourceSet(report *coverageFile, matches []match, legs map[string][]string) []match {
	isJoined := func(found match) bool { return len(found) == 1 && len(found[0].sameName) > 1 }
	var keys []coverage.Key
	for i, file := range report.Files {
		if isJoined(matches[i]) {
			keys = append(keys, file.Key())
		}
	}
	if len(keys) == 0 {
		return matches
	}
	var details map[coverage.Key]*coverage.Details
	report.read(func(file *os.File) (err error) {
		details, err = coverage.ParseDetails(&xmlscan.Scanner{}, file, keys)
		return err
	})
	if report.err != nil {
		report.Files = nil
		return nil
	}

	var files []coverage.File
	var split []match
	for i, file := range report.Files {
		if !isJoined(matches[i]) {
			files = append(files, file)
			split = append(split, matches[i])
			continue
		}
		module := matches[i][0].module
		entry := joinedEntry{
			sources: m.Workspace.Sources(), lines: file.Lines, details: *details[file.Key()],
			files:    matches[i][0].sameName,
			clues:    [][]string{{report.variantNames(), file.Group}, report.feeders(m.Plan, module), legs[module]},
			isJaCoCo: report.Tool == "jacoco",
		}
		shares := entry.split()
		for _, path := range sets.Keys(shares) {
			file.Lines = shares[path]
			files = append(files, file)
			split = append(split, match{{module: module, file: path}})
		}
	}
	report.Files = files
	return split
}

// legNames lists the names of each module's legs, by candidate.module.
func (m *merger) legNames() map[string][]string {
	names := map[string][]string{}
	for _, mod := range m.modules {
		for _, l := range mod.legs {
			names[m.keyOf(mod)] = append(names[m.keyOf(mod)], l.name)
		}
	}
	return names
}

// variantNames returns the text in which a report can name its variant: its task, its path and its title.
// The name of its module is left out, since that can be android or free too.
func (f *coverageFile) variantNames() string {
	path, task := f.name, ""
	if f.planned != nil {
		path = f.planned.File
		_, task = project.SplitTask(f.planned.Task)
	}
	if _, below, found := strings.Cut(path, "build/reports/"); found {
		path = below
	} else if _, below, found := strings.Cut(path, "/reports/"); found {
		path = below
	} else {
		path = strings.TrimPrefix(path, f.author.Dir)
	}
	title := f.Title
	if f.Module != "" || title == lastName(f.author.Path) {
		title = ""
	}
	return task + " " + path + " " + title
}

// feeders names the tasks of a module that fed a planned report on its shard.
func (f *coverageFile) feeders(plan *planfile.Plan, module string) (names []string) {
	if f.planned == nil {
		return nil
	}
	excluded := plan.Shard(f.shard).Exclude
	for _, input := range f.planned.Inputs {
		if owner, name := project.SplitTask(input); owner == module && !slices.Contains(excluded, input) {
			names = append(names, name)
		}
	}
	return names
}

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
	var parts []coverage.Part
	// rivals lists the other files that may have been compiled to a part's classes, as another flavor's can.
	rivals := map[string][]string{}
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
		rivals[files[0]] = append(rivals[files[0]], files[1:]...)
	}
	if len(parts) == 0 {
		files := e.ofVariant(e.files)
		parts = []coverage.Part{{Path: files[0]}}
		rivals[files[0]] = files[1:]
	}
	lines := []coverage.Lines{e.lines}
	if len(parts) > 1 {
		lines = coverage.Split(e.lines, e.details, parts)
	}

	shares := map[string]coverage.Lines{}
	for i, part := range parts {
		files := append([]string{part.Path}, sets.Of(rivals[part.Path]...).Sorted()...)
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

// warnOfDoubts names the files for which a report leaves open which of their lines ran.
func warnOfDoubts(r *result.Result, modules []*module) {
	const maxNamed = 5
	mayBeMissed := func(line coverage.Line) bool { return line.Doubt >= coverage.MayBeMissed }
	var files []string
	for _, mod := range modules {
		for file, lines := range mod.files {
			if slices.ContainsFunc(lines, mayBeMissed) {
				files = append(files, file)
			}
		}
	}
	if len(files) == 0 {
		return
	}
	slices.Sort(files)
	r.Warn(result.CoverageFilesJoined, "A coverage report joins files of the same name from several source sets, "+
		"and leaves some lines of %s open, among them %s. If changed, such a line counts as missed. "+
		"Give the files different names, or write a report for each variant.",
		result.Count(len(files), "file"), strings.Join(files[:min(len(files), maxNamed)], ", "))
}
