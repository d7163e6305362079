package covjoin

import (
	"io"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// splitBySourceSet replaces each entry that can stand for several files of one module, such as commonMain's and
// jvmMain's Clock.kt, with one entry for each file. For that it reads the report again.
// legs lists the names of each module's legs, by its key.
func splitBySourceSet(
	r *report, entries []entry, sources *annotate.Sources, legs map[string][]string,
) ([]entry, error) {
	var joinedKeys []coverage.Key
	for _, e := range entries {
		if e.isJoined() {
			joinedKeys = append(joinedKeys, e.Key())
		}
	}
	if len(joinedKeys) == 0 {
		return entries, nil
	}
	var details map[coverage.Key]*coverage.Details
	err := r.Read(func(content io.Reader) (err error) {
		details, err = coverage.ParseDetails(&xmlscan.Scanner{}, content, joinedKeys)
		return err
	})
	if err != nil {
		return nil, err
	}

	var split []entry
	for _, e := range entries {
		if !e.isJoined() {
			split = append(split, e)
			continue
		}
		key := e.candidates[0].module
		joined := joinedEntry{
			sources:  sources,
			lines:    e.Lines,
			details:  *details[e.Key()],
			files:    e.candidates[0].sameName,
			clues:    [][]string{{r.variantNames(), e.Group}, r.inputsOf(key), legs[key]},
			isJaCoCo: r.Tool == "jacoco",
		}
		shares := joined.split()
		for _, path := range sets.Keys(shares) {
			e.Lines = shares[path]
			e.candidates = []candidate{{module: key, file: path}}
			split = append(split, e)
		}
	}
	return split, nil
}

func (e entry) isJoined() bool { return len(e.candidates) == 1 && len(e.candidates[0].sameName) > 1 }

// variantNames returns the text in which a report can name its variant: its task, its path and its title.
// The name of its module is left out, since that can be android or free too.
func (r *report) variantNames() string {
	title := r.Title
	if r.Module != "" || title == lastName(r.writer.Path) {
		title = ""
	}
	return r.TaskName + " " + belowModule(r.BuildPath, r.writer.Dir) + " " + title
}

// belowModule cuts the folders that may name a module off a report's path.
func belowModule(path, moduleDir string) string {
	for _, marker := range []string{"build/reports/", "/reports/"} {
		if _, below, found := strings.Cut(path, marker); found {
			return below
		}
	}
	return strings.TrimPrefix(path, moduleDir)
}

// inputsOf names the tasks of a module that fed the report.
func (r *report) inputsOf(module string) []string {
	var names []string
	for _, input := range r.Inputs {
		if owner, name := project.SplitTask(input); owner == module {
			names = append(names, name)
		}
	}
	return names
}

// warnOfDoubts names the files for which a report leaves open which of their lines ran.
func warnOfDoubts(modules []*module, into *result.Result) {
	mayBeMissed := func(line coverage.Line) bool { return line.Doubt >= coverage.MayBeMissed }
	var files []string
	for _, m := range modules {
		for file, lines := range m.files {
			if slices.ContainsFunc(lines, mayBeMissed) {
				files = append(files, file)
			}
		}
	}
	if len(files) == 0 {
		return
	}
	slices.Sort(files)
	into.Warn(result.CoverageFilesJoined, "A coverage report joins files of the same name from several source sets, "+
		"and leaves some lines of %s open, among them %s. If changed, such a line counts as missed. "+
		"Give the files different names, or write a report for each variant.",
		result.Count(len(files), "file"), firstFew(files))
}
