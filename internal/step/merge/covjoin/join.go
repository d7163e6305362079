// Package covjoin joins coverage reports into the lines of the repository's files, and adds those up.
//
// A report names only a file's package and base name. So most of the work is to tell which file it means:
// several modules, or several source sets of one module, can each have a demo/App.kt.
package covjoin

import (
	"cmp"
	"maps"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Options says which coverage counts.
type Options struct {
	Workspace *workspace.Workspace
	Measured  project.ModuleChoice
	// MayBeStale is set when the reports may be older than the sources.
	MayBeStale bool
}

// Joined is the coverage of every module.
type Joined struct {
	run     collect.Run
	modules modules
}

// Join takes the union of every report's lines, file by file. It adds errors and warnings to a result.
func Join(run collect.Run, options Options, into *result.Result) Joined {
	w := options.Workspace
	all := newModules(run)
	reports := matchReports(run, all, w, into)
	if options.MayBeStale {
		dropStaleReports(reports, w, into)
	}

	ambiguous := ambiguousFiles(reports)
	var unmatched []unmatchedFile
	for _, r := range reports {
		unmatched = append(unmatched, addMatched(r, all, ambiguous, w.Project)...)
	}
	addUnmatched(unmatched, all, w, into)
	dropLinesPastTheEnd(all.sorted(), w)

	addCarried(run.Expected, all)
	dropUnmeasured(all, options.Measured, run.Unmeasured, into)
	warnOfDoubts(all.sorted(), into)
	for _, m := range all.byPath {
		m.settleStatus()
	}
	return Joined{run: run, modules: all}
}

// ambiguousFiles holds the keys of the files that some report cannot tell from another module's of the same name.
func ambiguousFiles(reports []*report) sets.Set {
	ambiguous := sets.Set{}
	for _, r := range reports {
		for _, e := range r.entries {
			if len(e.candidates) > 1 {
				ambiguous.Add(pathlessKey(e.File))
			}
		}
	}
	return ambiguous
}

// addMatched adds the entries of a report that match one source file, and returns the others.
func addMatched(r *report, all modules, ambiguous sets.Set, projectDir string) []unmatchedFile {
	var unmatched []unmatchedFile
	merged := r.Scope != nil && !maps.Equal(r.Scope, sets.Of(r.writer.Path))
	packages := packageOwners{}
	for _, e := range r.entries {
		if r.TieBreak && !ambiguous[pathlessKey(e.File)] {
			continue
		}
		if len(e.candidates) != 1 {
			unmatched = append(unmatched, unmatchedFile{entry: e, report: r, owner: r.writer})
			continue
		}
		owner := all.byKey(e.candidates[0].module)
		if r.Measures(owner.Path) {
			owner.add(e.candidates[0].file, e.Lines)
		}
		merged = merged || owner != r.writer
		packages.add(e.Package, owner)
	}

	// A module without any code has been measured too.
	for path := range r.Compiled {
		all.at(path).reported = true
	}
	if r.Scope == nil && len(r.entries) == 0 {
		r.writer.reported = true
	}

	for i := range unmatched {
		file := &unmatched[i]
		file.mayBeMerged = merged || r.writer.Dir == projectDir
		if merged {
			file.owner = cmp.Or(packages.nearest(file.Package), r.writer)
		}
	}
	return unmatched
}

// packageOwners holds the module that has each package, and nil for a package that several have.
type packageOwners map[string]*module

func (p packageOwners) add(pkg string, owner *module) {
	if first, seen := p[pkg]; seen && first != owner {
		owner = nil
	}
	p[pkg] = owner
}

// nearest returns the owner of a package or of the nearest above it, which is where generated code belongs.
func (p packageOwners) nearest(pkg string) *module {
	for pkg != "" && p[pkg] == nil {
		pkg = pkg[:max(0, strings.LastIndexByte(pkg, '.'))]
	}
	if pkg == "" {
		return nil
	}
	return p[pkg]
}

// addCarried adds the lines that come from earlier runs, and notes what was expected of each module.
func addCarried(expected []collect.ExpectedCoverage, all modules) {
	for i := range expected {
		m := all.at(expected[i].Module)
		m.expected = &expected[i]
		for file, lines := range m.expected.Carried {
			m.add(file, lines)
		}
	}
}

// dropUnmeasured takes the modules whose coverage the user does not count out of every figure.
func dropUnmeasured(all modules, measured project.ModuleChoice, unmeasured []string, into *result.Result) {
	leftOut, unmatched := measured.LeftOut(sets.Keys(all.byPath))
	for _, glob := range unmatched {
		into.Fail(result.BadFlag("--coverage-modules", "%q matches no module with a report.", glob))
	}
	leftOut.Add(unmeasured...)
	for path, m := range all.byPath {
		if leftOut[path] && (m.reported || m.CoveragePlugin != "") {
			*m = module{Module: m.Module, status: result.SkippedByUser}
		}
	}
}

// Whole returns the lines of a module whose coverage this run has measured whole, by file.
func (j Joined) Whole(path string) (files map[string]coverage.Lines, isWhole bool) {
	m := j.modules.byPath[path]
	if m == nil || m.status != result.WithData {
		return nil, false
	}
	return m.files, true
}

// Sources lists the repository's files of the modules that are known whole. changed holds ranges of lines by file.
// The other modules are left out, since what only some of their tests miss may well be covered.
func (j Joined) Sources(changed map[string][][2]int) []coverage.Source {
	var sources []coverage.Source
	for _, m := range j.modules.sorted() {
		for _, file := range sets.Keys(m.files) {
			if m.status.Whole() && !isPathless(file) {
				sources = append(sources, coverage.Source{
					Module: m.name(), Path: file, Lines: m.files[file].Counted(), Changed: changed[file],
				})
			}
		}
	}
	return sources
}
