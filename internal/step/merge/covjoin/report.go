package covjoin

import (
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// report is a coverage report whose files have been looked for among the sources.
type report struct {
	*collect.CoverageFile
	writer  *module
	entries []entry
}

// entry is a report's <sourcefile>. It has one candidate, one in each of several modules, or none.
type entry struct {
	coverage.File
	candidates []candidate
}

// candidate is a source file that an entry may stand for.
type candidate struct {
	// module is a key of the layout.
	module, file string
	// sameName lists the module's files of that package and name that a report can measure, file first.
	// It is empty when there is no other.
	sameName []string
}

// matchReports looks for the files of every report. It adds an error to the result for one that cannot be read again.
func matchReports(run collect.Run, all modules, w *workspace.Workspace, into *result.Result) []*report {
	legs := legNames(run)
	reports := make([]*report, len(run.Coverage))
	failures := make([]error, len(run.Coverage))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range run.Coverage {
		r := &report{CoverageFile: file, writer: all.add(file.Writer)}
		reports[i] = r
		group.Go(func() error {
			m := matcher{report: r, sources: w.Sources(), layout: run.Layout, projectDir: w.Project}
			r.entries, failures[i] = splitBySourceSet(r, m.entries(), w.Sources(), legs)
			return nil
		})
	}
	_ = group.Wait() // Every report's error is kept, and not only the first.
	for i, err := range failures {
		if err != nil {
			into.Errors = append(into.Errors, reports[i].Problem(err, ""))
		}
	}
	return reports
}

// legNames lists the names of each module's legs, by its key.
func legNames(run collect.Run) map[string][]string {
	names := map[string][]string{}
	for _, m := range run.Modules {
		key := run.Layout.Key(m.Module)
		for _, leg := range m.Legs {
			names[key] = append(names[key], leg.Task)
		}
	}
	return names
}
