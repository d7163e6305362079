package merge

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// requireChosenClasses fails a filtered run in which a chosen class reported nothing. The filter
// may have lost it on its way to the test runner.
func (m *merger) requireChosenClasses() {
	if m.Plan == nil || m.Only != "" || m.result.Tests.Total == 0 || len(m.result.Errors) > 0 {
		return
	}
	for _, mod := range m.sortedModules() {
		// Tasks on the host can share sources and divide them by tag, so any of them may report a class.
		onHost := slices.DeleteFunc(
			slices.Clone(mod.legs),
			func(l *leg) bool { return l.planned == nil || l.planned.OnAndroidDevice() },
		)
		for _, l := range mod.legs {
			if l.planned == nil {
				continue
			}
			witnesses := onHost
			if l.planned.OnAndroidDevice() {
				witnesses = []*leg{l}
			}
			if silent := silentClasses(l, witnesses); len(silent) > 0 {
				m.notRun(l, "it reported no test of "+strings.Join(silent[:min(len(silent), namedClasses)], ", ")+
					", which was chosen. Check the build's own test filters, or choose more narrowly.")
			}
		}
	}
}

const namedClasses = 5

// silentClasses lists a leg's chosen classes of which none of the witnesses has a test.
func silentClasses(l *leg, witnesses []*leg) []string {
	silent := sets.Set{}
	for _, test := range l.planned.Tests {
		if !test.Unsure && (l.status == result.LegPassed || l.status == result.LegSkipped) {
			silent[strings.ReplaceAll(test.Class, "$", ".")] = true
		}
	}
	for _, witness := range witnesses {
		for i := 0; i < len(witness.cases) && len(silent) > 0; i++ {
			for _, class := range classesOf(witness.cases[i].ID(witness.name)) {
				delete(silent, class)
			}
		}
	}
	return silent.Sorted()
}

// classesOf lists the classes that a test speaks for: its own, those around it, and the one that it was run through.
func classesOf(test junit.TestID) []string {
	var classes []string
	for _, name := range []string{test.Class, test.Suite} {
		parts := strings.Split(strings.ReplaceAll(name, "$", "."), ".")
		for end := range parts {
			classes = append(classes, strings.Join(parts[:end+1], "."))
		}
	}
	return classes
}
