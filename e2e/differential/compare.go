package differential

import (
	"fmt"
	"maps"
	"slices"
)

// Tests counts a leg's test cases.
type Tests struct{ Total, Failed int }

// Lines counts a module's lines.
type Lines struct{ Covered, Missed int }

func countLines(lines []Line) Lines {
	var count Lines
	for _, line := range lines {
		if line.Covered {
			count.Covered++
		} else {
			count.Missed++
		}
	}
	return count
}

// Truth is what a clean, full run of plain Gradle gave.
type Truth struct {
	ExitCode    int
	FailedTasks []string
	// Legs holds the tasks that wrote test reports.
	Legs       map[string]Tests
	Lines      []Line
	GateMissed bool
}

// BuildIsRed also counts the failures that a build ignores, as kmp-test does.
func (t Truth) BuildIsRed() bool {
	hasFailure := slices.ContainsFunc(
		slices.Collect(maps.Values(t.Legs)),
		func(leg Tests) bool { return leg.Failed > 0 },
	)
	return t.ExitCode != 0 || hasFailure
}

// IsRed is the verdict that kmp-test's is compared with.
func (t Truth) IsRed() bool { return t.BuildIsRed() || t.GateMissed }

// Leg is what kmp-test says of a leg.
type Leg struct {
	Status string
	Tests  Tests
}

// Answer is what kmp-test gave.
type Answer struct {
	ExitCode int
	Status   string
	// Unconfigured is set when Gradle is said to have failed before any task.
	Unconfigured bool
	// FailedTasks are those that an error names, whether they are legs or not.
	FailedTasks []string
	Legs        map[string]Leg
	// Unaffected lists the legs that no change was found to reach.
	Unaffected []string
	// Modules holds the coverage of the modules that are said to be measured whole.
	Modules map[string]Lines
	// Shards counts those of the plan, and Sliced says that some leg was in several.
	Shards int
	Sliced bool
	// Excused counts the flaky and the quarantined tests.
	Excused int
}

// Fault is a way in which an answer can differ from the truth.
type Fault string

// The faults. The last four can hide a miss, or would be one but for some other failure.
const (
	Miss          Fault = "green where Gradle is red"
	FalseAlarm    Fault = "red where Gradle is green"
	NoVerdict     Fault = "red only for want of a result"
	LostFailure   Fault = "a failure is not reported"
	WrongCount    Fault = "a leg has other tests"
	WrongCoverage Fault = "a module has other coverage"
)

// Difference is one fault with what shows it.
type Difference struct {
	Fault  Fault
	Detail string
}

// Compare lists how an answer differs from the truth.
func Compare(truth Truth, answer Answer) []Difference {
	switch {
	case truth.IsRed() && answer.ExitCode == 0:
		detail := fmt.Sprintf("failed tasks: %v, gate missed: %t", truth.FailedTasks, truth.GateMissed)
		return []Difference{{Miss, detail}}
	case !truth.IsRed() && answer.ExitCode != 0:
		return []Difference{{FalseAlarm, answer.Status}}
	case truth.ExitCode != 0 && answer.Unconfigured:
		return nil // with the configuration cache, even a library that is not found keeps all tasks from running
	case answer.ExitCode > 1:
		return []Difference{{NoVerdict, answer.Status}}
	}
	differences := compareTasks(truth, answer)
	// Gradle writes no report of a module that does not compile, so a red build's figures are no measure.
	if !truth.BuildIsRed() {
		differences = append(differences, compareCoverage(truth, answer)...)
	}
	return differences
}

func compareTasks(truth Truth, answer Answer) []Difference {
	var differences []Difference
	for _, task := range truth.FailedTasks {
		if answer.Legs[task].Status != "failed" && !slices.Contains(answer.FailedTasks, task) {
			differences = append(differences, Difference{LostFailure, task})
		}
	}
	for _, task := range slices.Sorted(maps.Keys(truth.Legs)) {
		want := truth.Legs[task]
		got := answer.Legs[task]
		detail := fmt.Sprintf("%s has %+v in Gradle, and is %+v", task, want, got)
		switch {
		case got.Tests.Failed < want.Failed:
			differences = append(differences, Difference{LostFailure, detail})
		case want.Failed == 0 && got.Tests != want && !slices.Contains(answer.Unaffected, task):
			differences = append(differences, Difference{WrongCount, detail})
		}
	}
	return differences
}

func compareCoverage(truth Truth, answer Answer) []Difference {
	var differences []Difference
	for _, name := range slices.Sorted(maps.Keys(answer.Modules)) {
		own := slices.DeleteFunc(slices.Clone(truth.Lines), func(line Line) bool { return line.Module != name })
		if want, got := countLines(own), answer.Modules[name]; got != want {
			detail := fmt.Sprintf("%s has %+v in Gradle, and %+v here", name, want, got)
			differences = append(differences, Difference{WrongCoverage, detail})
		}
	}
	return differences
}
