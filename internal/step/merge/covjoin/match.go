package covjoin

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// matcher looks for the files of one report among the sources.
type matcher struct {
	report     *report
	sources    *annotate.Sources
	layout     collect.Layout
	projectDir string
}

// entries returns the report's files with their candidates.
func (m matcher) entries() []entry {
	entries := make([]entry, len(m.report.Files))
	reached := sets.Set{}
	for i, file := range m.report.Files {
		entries[i] = entry{File: file, candidates: m.find(file)}
		if len(entries[i].candidates) == 1 {
			reached.Add(entries[i].candidates[0].module)
		}
	}
	if m.report.Scope != nil || len(reached) < 2 {
		return entries
	}

	// Its files show that this is a merged report. What seemed to be the writer's file may be another module's too.
	writer := m.layout.Key(m.report.writer.Module)
	isRoot := m.report.writer.Dir == m.projectDir
	isMerged := func(module string) bool { return isRoot || reached[module] }
	for i, e := range entries {
		if e.Group == "" && len(e.candidates) == 1 && e.candidates[0].module == writer {
			entries[i].candidates = m.search(e.File, "", isMerged)
		}
	}
	return entries
}

// find looks in the module that wrote the report, and failing that in any that the report may cover.
func (m matcher) find(file coverage.File) []candidate {
	scope, writer := m.report.Scope, m.report.writer
	if len(scope) <= 1 && file.Group == "" {
		key := m.layout.Key(writer.Module)
		found := m.search(file, writer.Dir, func(module string) bool { return module == key })
		if len(found) > 0 {
			return found
		}
	}
	found := m.search(file, "", func(module string) bool { return scope == nil || scope[module] })
	if file.Group == "" {
		return found
	}
	inGroup := slices.DeleteFunc(slices.Clone(found), func(c candidate) bool {
		return lastName(c.module) != lastName(file.Group)
	})
	if len(inGroup) == 1 {
		return inGroup
	}
	return found
}

// lastName returns a module's own name, given its Gradle path or its folder.
func lastName(module string) string { return module[strings.LastIndexAny(module, ":/")+1:] }

// search returns the sources below a folder that have a file's name and package, one for each wanted module.
func (m matcher) search(file coverage.File, dir string, wanted func(module string) bool) []candidate {
	var found []candidate
	for _, path := range m.sources.Named(file.Name) {
		if !repopath.Within(path, dir) {
			continue
		}
		if module := m.layout.Owner(path); wanted(module) {
			found = append(found, candidate{module: module, file: path})
		}
	}
	// If the only candidate's path matches the package, the file need not be read.
	usualPath := "/" + strings.ReplaceAll(file.Package, ".", "/") + "/" + file.Name
	if len(found) == 1 && strings.HasSuffix(found[0].file, usualPath) {
		return found
	}
	found = slices.DeleteFunc(found, func(c candidate) bool { return m.sources.Package(c.file) != file.Package })
	return m.onePerModule(found, file.Lines)
}

// onePerModule joins the candidates of each module, such as an expect and its actuals, into one.
func (m matcher) onePerModule(found []candidate, lines coverage.Lines) []candidate {
	if len(found) < 2 {
		return found
	}
	byModule := map[string][]string{}
	for _, c := range found {
		byModule[c.module] = append(byModule[c.module], c.file)
	}
	var joined []candidate
	for _, module := range sets.Keys(byModule) {
		files := m.measurable(byModule[module], lines)
		c := candidate{module: module, file: files[0]}
		if len(files) > 1 {
			c.sameName = files
		}
		joined = append(joined, c)
	}
	return joined
}

// measurable keeps those of a module's files that a report can measure, the best fit for its lines first.
func (m matcher) measurable(files []string, lines coverage.Lines) []string {
	files = prefer(files, func(file string) bool { return m.layout.Role(file) == collect.OnJVM })
	files = prefer(files, m.sources.HasClasses)
	if len(files) == 1 {
		return files
	}
	fit := map[string]int{}
	for _, file := range files {
		fit[file] = coverage.Fit(lines, m.sources.Read(file))
	}
	slices.SortStableFunc(files, func(a, b string) int { return fit[b] - fit[a] })
	return files
}

// prefer keeps the files that pass a test, or all if none does.
func prefer(files []string, test func(file string) bool) []string {
	if len(files) == 1 {
		return files
	}
	passed := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !test(file) })
	if len(passed) == 0 {
		return files
	}
	return passed
}
