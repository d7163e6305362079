package covjoin

import (
	"maps"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// module is what is known of a module's coverage.
type module struct {
	planfile.Module
	// files is keyed by path, or by pathlessKey for a file that the repository does not have.
	files map[string]coverage.Lines
	// reported is set when some report has measured the module.
	reported bool
	// expected is nil for a module that nobody set out to measure.
	expected *collect.ExpectedCoverage
	// status is "" for a module that has no part in the coverage.
	status result.CoverageStatus
}

// pathlessKey names a file that has no path. No path of the repository starts with a slash.
func pathlessKey(file coverage.File) string {
	return "/" + file.Group + "/" + file.Package + "/" + file.Name
}

func isPathless(key string) bool { return strings.HasPrefix(key, "/") }

func (m *module) name() string { return project.Name(m.Path) }

func (m *module) add(key string, lines coverage.Lines) {
	m.files[key] = m.files[key].Union(lines)
	m.reported = true
}

// settleStatus says how much of the module was measured, once all reports are in.
func (m *module) settleStatus() {
	expected := m.expected
	switch {
	case expected == nil && !m.reported:
	case expected == nil:
		m.status = result.WithData
	case expected.Status == result.CarriedOver || expected.Status == result.NotRun:
		m.status = expected.Status
	case expected.CutShort && !m.reported:
		m.status = result.NotRun
	case expected.CutShort:
		m.status = result.PartialData
	case expected.LacksReport || !m.reported:
		m.status = result.NoXML
	default:
		m.status = expected.Status
	}
}

// modules holds the run's modules, and makes an entry for any other on first use.
type modules struct {
	layout collect.Layout
	byPath map[string]*module
}

func newModules(run collect.Run) modules {
	all := modules{layout: run.Layout, byPath: map[string]*module{}}
	for _, known := range run.Modules {
		all.add(known.Module)
	}
	return all
}

func (all modules) add(known planfile.Module) *module {
	if all.byPath[known.Path] == nil {
		all.byPath[known.Path] = &module{Module: known, files: map[string]coverage.Lines{}}
	}
	return all.byPath[known.Path]
}

func (all modules) at(path string) *module { return all.add(planfile.Module{Path: path}) }

// byKey takes a key of the layout.
func (all modules) byKey(key string) *module { return all.add(all.layout.Module(key)) }

func (all modules) sorted() []*module {
	return slices.SortedFunc(maps.Values(all.byPath), func(a, b *module) int { return strings.Compare(a.Path, b.Path) })
}
