package merge

import (
	"errors"
	"slices"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// dropOtherXML takes out the files on disk that are XML of another kind, where that can hide no result.
// Those that stay are reported as unreadable.
func (m *merger) dropOtherXML() {
	readable := sets.Set{}
	for _, f := range m.junit {
		readable[f.name] = f.err == nil
	}
	for _, f := range m.reports {
		readable[f.name] = readable[f.name] || f.err == nil
	}

	otherThanJUnit, repeats := harmlessAmongTests(m.junit, m.selectedJUnit.named(), readable)
	m.junit = slices.DeleteFunc(m.junit, func(f *junitFile) bool { return otherThanJUnit[f.name] || repeats[f.name] })

	named := m.selectedCoverage.named()
	otherThanCoverage := sets.Set{}
	m.reports = slices.DeleteFunc(m.reports, func(f *coverageFile) bool {
		if f.planned == nil && errors.Is(f.err, coverage.ErrNotCoverage) && (!named[f.name] || readable[f.name]) {
			otherThanCoverage[f.name] = true
		}
		return otherThanCoverage[f.name]
	})

	m.result.Errors = slices.Concat(m.result.Errors,
		m.selectedJUnit.withoutReports(m.Workspace.Dir, otherThanJUnit),
		m.selectedCoverage.withoutReports(m.Workspace.Dir, otherThanCoverage))
}

// harmlessAmongTests returns the files on disk that are not JUnit XML and may be left out. A test report in another
// format may be, if the JUnit XML has its tests too. Other XML may be, unless it was named and nothing reads it.
func harmlessAmongTests(files []*junitFile, named, readable sets.Set) (otherXML, repeats sets.Set) {
	index := sync.OnceValue(func() *junit.Index {
		index := &junit.Index{}
		for _, f := range files {
			index.Add(f.Cases)
		}
		return index
	})
	otherXML, repeats = sets.Set{}, sets.Set{}
	for _, f := range files {
		if f.task != "" || !errors.Is(f.err, junit.ErrNotJUnit) {
			continue
		}
		var other *junit.OtherFormatError
		if errors.As(f.err, &other) {
			repeats[f.name] = index().Repeats(other)
		} else {
			otherXML[f.name] = !named[f.name] || readable[f.name]
		}
	}
	return otherXML, repeats
}
