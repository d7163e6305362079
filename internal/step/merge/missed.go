package merge

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// dropUnmeasured takes the modules whose coverage the user does not count out of every figure.
func (m *merger) dropUnmeasured() {
	left, unmatched := m.Measured.LeftOut(sets.Keys(m.modules))
	for _, glob := range unmatched {
		m.fail(result.BadFlag("--coverage-modules", "%q matches no module with a report.", glob))
	}
	if m.Plan != nil {
		for _, path := range m.Plan.Coverage.Unmeasured {
			left[path] = true
		}
	}
	for path, mod := range m.modules {
		if left[path] && (mod.reported || mod.CoveragePlugin != "") {
			mod.files, mod.reported, mod.expected, mod.status = nil, false, nil, result.SkippedByUser
		}
	}
}

// missedLines lists each file's missed lines. Only a covered line ends a range.
func missedLines(files map[string]coverage.Lines) []result.Place {
	var ranges []result.Place
	for _, file := range sets.Keys(files) {
		ranges = addMissed(ranges, strings.TrimLeft(file, "/"), files[file].Counted())
	}
	return ranges
}

func addMissed(ranges []result.Place, file string, lines coverage.Lines) []result.Place {
	for i, line := range lines {
		switch number := int(line.Number); {
		case line.Covered:
		case i > 0 && !lines[i-1].Covered:
			ranges[len(ranges)-1].EndLine = number
		default:
			ranges = append(ranges, result.Place{File: file, Line: number, EndLine: number})
		}
	}
	return ranges
}

// dropStaleReports passes over a report that is older than its sources where newer ones have all its modules.
// Otherwise it only warns, since a source that was saved unchanged is newer than its report too.
func (m *merger) dropStaleReports(matches [][]match) {
	newer, fresh := make([]string, len(m.reports)), sets.Set{}
	modules := make([]sets.Set, len(m.reports))
	for i, report := range m.reports {
		written, err := os.Stat(m.Workspace.Abs(report.name))
		modules[i] = sets.Set{}
		for _, found := range matches[i] {
			if err != nil || len(found) != 1 {
				continue
			}
			modules[i][found[0].module] = true
			if source, err := os.Stat(
				m.Workspace.Abs(found[0].file),
			); err == nil &&
				source.ModTime().After(written.ModTime()) {
				newer[i] = found[0].file
			}
		}
		if newer[i] == "" {
			maps.Copy(fresh, modules[i])
		}
	}
	for i, report := range m.reports {
		switch {
		case newer[i] == "":
		case slices.ContainsFunc(modules[i].Sorted(), func(module string) bool { return !fresh[module] }):
			m.result.Warn(
				result.CoverageStale,
				"%s is older than %s. Run kmp-test parallel for current figures.",
				report.name,
				newer[i],
			)
		default:
			report.Files = nil
		}
	}
}
