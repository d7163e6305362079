package merge

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/risk"
	"github.com/kmp-test-action/kmp-test-action/internal/view/report"
)

// sources lists the measured files that the repository has, with what has changed in each.
func (m *merger) sources(changes *Changes) (sources []coverage.Source) {
	changed := changes.Ranges()
	for _, mod := range m.sortedModules() {
		for _, file := range sets.Keys(mod.files) {
			// What only some of a module's tests miss may well be covered.
			if mod.status.Whole() && !strings.HasPrefix(file, "/") {
				sources = append(sources, coverage.Source{
					Module: mod.name(), Path: file, Lines: mod.files[file].Counted(), Changed: changed[file],
				})
			}
		}
	}
	return sources
}

// advise says what to test next: of every file if that was asked for, and otherwise of the changed ones.
func (m *merger) advise(sources []coverage.Source) {
	sources = slices.DeleteFunc(slices.Clone(sources), func(s coverage.Source) bool {
		return !m.AdviseOnAll && len(s.Changed) == 0 ||
			!slices.ContainsFunc(s.Lines, func(l coverage.Line) bool { return !l.Covered || l.Taken < l.Branches })
	})
	if len(sources) == 0 {
		return
	}
	commits, parts := m.Commits(), make([]result.Advice, len(sources))
	inParallel(len(sources), func() func(int) {
		return func(i int) {
			source := sources[i]
			parts[i] = risk.Examine(
				source,
				m.Workspace.Sources().Read(source.Path),
				risk.Exposure{Dependents: m.Dependents[source.Module], Commits: commits[source.Path]},
			)
		}
	})
	m.result.Advice = risk.Join(parts)
}

// suites lists every test, with its text masked.
func (m *merger) suites() (suites []report.Suite) {
	mask := m.Redactor.String
	for _, mod := range m.sortedModules() {
		for _, l := range mod.legs {
			suite := report.Suite{Module: mod.name(), Task: l.name, Cases: slices.Clone(l.cases)}
			for i, c := range suite.Cases {
				id := c.ID(l.name)
				if suite.Cases[i].Class, suite.Cases[i].Name = m.Redactor.Class(
					id.Class,
				), m.Redactor.TestName(
					id.Name,
				); c.Failure != nil {
					suite.Cases[i].Failure = &junit.Failure{
						Type:    mask(c.Failure.Type),
						Message: mask(c.Failure.Message),
						Trace:   mask(c.Failure.Trace),
					}
				}
			}
			suites = append(suites, suite)
		}
	}
	return suites
}

// inputs lists the shard folders that belong to the plan, and the reports that came without one.
func (m *merger) inputs() (folders, loose []string) {
	for _, folder := range m.attempts {
		folders = append(folders, folder.dir)
	}
	for _, file := range m.junit {
		if file.task == "" {
			loose = append(loose, file.name)
		}
	}
	for _, file := range m.reports {
		if file.planned == nil {
			loose = append(loose, file.name)
		}
	}
	return folders, loose
}

func (m *merger) timeline() (shards []*shardfile.Shard) {
	for _, shard := range m.shards {
		shards = append(shards, shard.Shard)
	}
	return shards
}
