package replay

import (
	"fmt"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// outcome is what a run has found.
type outcome struct {
	Green bool
	// Tests counts the tests of each leg that was given to Gradle.
	Tests map[string]int
	// Coverage holds the modules that have lines.
	Coverage map[string]moduleLines
}

type moduleLines struct {
	result.Ratio
	// MissedLines lists the missed lines by file. It is "" for a module whose figures are only carried over.
	MissedLines string
}

// outcomeOf takes an envelope, and the Markdown report of missed lines.
func outcomeOf(merged *result.Result, report string) outcome {
	found := outcome{Green: merged.ExitCode == 0, Tests: map[string]int{}, Coverage: map[string]moduleLines{}}
	for _, module := range merged.Modules {
		for _, leg := range module.Legs {
			if leg.Status != result.LegReused {
				found.Tests[taskPath(module.Name, leg.Task)] = leg.Tests.Total
			}
		}
	}
	for _, module := range merged.Coverage.Modules {
		if module.Lines().Total() > 0 {
			found.Coverage[module.Module] = moduleLines{module.Lines(), missedLines(report, module.Module)}
		}
	}
	return found
}

// taskPath takes a module's name as the envelope has it: without the first colon, and ":" for the root.
func taskPath(module, task string) string {
	if module == ":" {
		return ":" + task
	}
	return ":" + module + ":" + task
}

// missedLines returns the list in a module's section of the report.
func missedLines(report, module string) string {
	_, rest, _ := strings.Cut(report, "\n## `"+module+"`\n")
	section, _, _ := strings.Cut(rest, "\n## ")
	_, files, _ := strings.Cut(section, "\n- ")
	return strings.TrimSpace(files)
}

// testDifferences compares the verdict, and the count of tests in each leg that we ran.
func testDifferences(ours, plain outcome) []string {
	var differences []string
	if ours.Green != plain.Green {
		differences = append(
			differences,
			fmt.Sprintf("it is %s, and plain Gradle is %s", ours.verdict(), plain.verdict()),
		)
	}
	for _, task := range sets.Keys(ours.Tests) {
		if ours.Tests[task] != plain.Tests[task] {
			const format = "%s has %d tests, and %d in plain Gradle"
			differences = append(differences, fmt.Sprintf(format, task, ours.Tests[task], plain.Tests[task]))
		}
	}
	return differences
}

// missingLegs is for a run that skips nothing. With fewer legs than plain Gradle's, its times would mean nothing.
func missingLegs(ours, plain outcome) []string {
	var differences []string
	for _, task := range sets.Keys(plain.Tests) {
		if _, ran := ours.Tests[task]; !ran {
			differences = append(differences, task+" ran only in plain Gradle")
		}
	}
	return differences
}

// coverageDifferences compares a pull request with the default branch's run of the same commit.
func coverageDifferences(pull, merged outcome) []string {
	// A pull request that runs nothing need not say anything of coverage.
	if len(pull.Tests) == 0 && len(pull.Coverage) == 0 {
		return nil
	}
	modules := sets.Of(sets.Keys(pull.Coverage)...)
	modules.Add(sets.Keys(merged.Coverage)...)
	var differences []string
	for _, module := range modules.Sorted() {
		got, want := pull.Coverage[module], merged.Coverage[module]
		switch {
		case got.Ratio != want.Ratio:
			const format = "%s has %d of %d lines covered, and %d of %d on the default branch"
			differences = append(
				differences,
				fmt.Sprintf(format, module, got.Covered, got.Total(), want.Covered, want.Total()),
			)
		case got.MissedLines != "" && got.MissedLines != want.MissedLines:
			differences = append(differences, module+" misses other lines than on the default branch")
		}
	}
	return differences
}

func (o outcome) verdict() string {
	if o.Green {
		return "green"
	}
	return "red"
}

func (o outcome) totalTests() int {
	total := 0
	for _, count := range o.Tests {
		total += count
	}
	return total
}

func (o outcome) coveredLines() string {
	if len(o.Coverage) == 0 {
		return "-"
	}
	total := 0
	for _, module := range o.Coverage {
		total += module.Covered
	}
	return fmt.Sprint(total)
}
