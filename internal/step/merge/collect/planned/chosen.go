package planned

import (
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// lostClasses returns an error for each leg of a filtered run in which a chosen class reported nothing.
// The filter may have lost the class on its way to the test runner.
func lostClasses(legs []*Leg) []result.Problem {
	const maxNamed = 5
	// Tasks on the host can share sources and divide them by tag, so any of a module's may report a class.
	onHost := map[string][]*Leg{}
	for _, leg := range legs {
		if !leg.Planned.OnAndroidDevice() {
			onHost[leg.module] = append(onHost[leg.module], leg)
		}
	}
	var gaps []result.Problem
	for _, leg := range legs {
		mayReport := onHost[leg.module]
		if leg.Planned.OnAndroidDevice() {
			mayReport = []*Leg{leg}
		}
		lost := unreportedClasses(leg, mayReport)
		if len(lost) > 0 {
			named := strings.Join(lost[:min(len(lost), maxNamed)], ", ")
			gaps = append(gaps, leg.notRun("it reported no test of "+named+
				", which was chosen. Check the build's own test filters, or choose more narrowly."))
		}
	}
	return gaps
}

// unreportedClasses lists a leg's chosen classes of which none of some legs has a test.
func unreportedClasses(leg *Leg, mayReport []*Leg) []string {
	if leg.isHidden() || leg.Status != result.LegPassed && leg.Status != result.LegSkipped {
		return nil
	}
	unreported := sets.Set{}
	for _, test := range leg.Planned.Tests {
		if !test.Unsure {
			unreported.Add(strings.ReplaceAll(test.Class, "$", "."))
		}
	}
	for _, other := range mayReport {
		for _, c := range other.Cases {
			if len(unreported) == 0 {
				return nil
			}
			for _, class := range classesOf(c.ID(other.Task)) {
				delete(unreported, class)
			}
		}
	}
	return unreported.Sorted()
}

// classesOf lists the classes that a test counts for: its own, those around it, and the one that it was run through.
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
