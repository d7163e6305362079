package loose

import (
	"errors"
	"slices"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// Sift takes out the files that are XML of another kind, where that can hide no result. Those that stay are
// unreadable. others are the merge's other test reports. It returns an error for each glob without a report.
func (r *Reports) Sift(others []*collect.JUnitFile) []result.Problem {
	for _, file := range r.JUnit {
		// Nothing says that this is one slice of a leg, which may well be empty.
		if file.Err == nil && file.FromDevice && len(file.Cases) == 0 {
			file.Err = collect.ErrEmptyDeviceReport
		}
	}
	readable := readableNames(r.Files)

	notJUnit, repeats := harmlessAmongTests(r.JUnit, others, r.junitGlobs.named(), readable)
	r.JUnit = slices.DeleteFunc(r.JUnit, func(file *collect.JUnitFile) bool {
		return notJUnit[file.Name] || repeats[file.Name]
	})
	notCoverage := harmlessAmongCoverage(r.Coverage, r.coverageGlobs.named(), readable)
	r.Coverage = slices.DeleteFunc(r.Coverage, func(file *collect.CoverageFile) bool { return notCoverage[file.Name] })

	dir := r.request.Workspace.Dir
	return slices.Concat(r.junitGlobs.withoutReports(dir, notJUnit), r.coverageGlobs.withoutReports(dir, notCoverage))
}

// readableNames holds the files that could be read as one kind of report or the other.
func readableNames(files collect.Files) sets.Set {
	readable := sets.Set{}
	for _, file := range files.JUnit {
		if file.Err == nil {
			readable.Add(file.Name)
		}
	}
	for _, file := range files.ReadableCoverage() {
		readable.Add(file.Name)
	}
	return readable
}

// harmlessAmongTests returns the files that are not JUnit XML and may be left out. A test report in another
// format may be, if the JUnit XML has its tests too. Other XML may be, unless it was named and nothing reads it.
func harmlessAmongTests(files, others []*collect.JUnitFile, named, readable sets.Set) (otherXML, repeats sets.Set) {
	index := sync.OnceValue(func() *junit.Index {
		index := &junit.Index{}
		for _, file := range slices.Concat(others, files) {
			index.Add(file.Cases)
		}
		return index
	})
	otherXML, repeats = sets.Set{}, sets.Set{}
	for _, file := range files {
		if !errors.Is(file.Err, junit.ErrNotJUnit) {
			continue
		}
		var other *junit.OtherFormatError
		if errors.As(file.Err, &other) {
			repeats[file.Name] = index().Repeats(other)
		} else {
			otherXML[file.Name] = !named[file.Name] || readable[file.Name]
		}
	}
	return otherXML, repeats
}

// harmlessAmongCoverage returns the files that are no coverage report, unless they were named and nothing reads them.
func harmlessAmongCoverage(files []*collect.CoverageFile, named, readable sets.Set) sets.Set {
	otherXML := sets.Set{}
	for _, file := range files {
		if errors.Is(file.Err, coverage.ErrNotCoverage) && (!named[file.Name] || readable[file.Name]) {
			otherXML.Add(file.Name)
		}
	}
	return otherXML
}
