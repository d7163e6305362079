// Package coverage reads the XML reports of JaCoCo and Kover, and combines what they say about each line.
package coverage

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
)

// MaxLines is the most coverable lines of one report.
const MaxLines = 3_000_000

// ErrNotCoverage marks well-formed XML of some other kind.
var ErrNotCoverage = errors.New("it is not the XML report of JaCoCo or Kover")

// Report is one XML report.
type Report struct {
	// Tool is kover or jacoco.
	Tool string
	// Module is the Gradle path in a Kover report's default title, or "".
	Module string
	// Title is the report's name, which the Android plugin takes from the variant.
	Title string
	Files []File
}

// File is one <sourcefile>. A report names no folders, so the caller must match it to a file of the repository.
type File struct {
	// Group is the innermost <group>, which an aggregate report names after a module.
	Group string
	// Package has dots.
	Package, Name string
	Lines         Lines
}

// Parse reads a report.
func Parse(scanner *xmlscan.Scanner, r io.Reader) (Report, error) {
	scanner.Reset(r)
	var report Report
	var file File
	var lines lineReader
	for kind := scanner.Next(); kind != xmlscan.Done; kind = scanner.Next() {
		if kind == xmlscan.End && string(scanner.Name()) == "sourcefile" && len(lines.coverable) > 0 {
			file.Lines = slices.Clone(lines.coverable.normalised())
			report.Files = append(report.Files, file)
		}
		if kind != xmlscan.Start {
			continue
		}
		switch string(scanner.Name()) {
		case "line":
			if err := lines.read(scanner, file.Name); err != nil {
				return Report{}, err
			}
		case "class": // Classes are half of the report, and only ParseDetails needs them.
			scanner.SkipTo([]byte("</class>"))
		case "sourcefile":
			file.Name = scanner.Attr("name")
			lines.coverable = lines.coverable[:0]
		case "package":
			file.Package = strings.ReplaceAll(scanner.Attr("name"), "/", ".")
		case "group":
			file.Group = scanner.Attr("name")
		case "sessioninfo":
			report.Tool = "jacoco"
		case "report":
			report.Title = scanner.Attr("name")
			report.Tool = toolOf(report.Title)
			_, report.Module, _ = strings.Cut(report.Title, "XML report for ")
		case "counter":
		default:
			if scanner.Depth() == 2 { // Other tools write a <report> too, with other elements in it.
				return Report{}, ErrNotCoverage
			}
		}
		if report.Tool == "" {
			return Report{}, ErrNotCoverage
		}
	}
	return report, scanner.Err()
}

func toolOf(title string) string {
	if strings.Contains(title, "Kover") || strings.HasPrefix(title, "Intellij") {
		return "kover"
	}
	return "jacoco"
}

// lineReader collects the lines of one file after another.
type lineReader struct {
	coverable Lines
	// total counts the lines of all files.
	total int
}

// lineCounts are the attributes of a <line>, in the order in which the tools write them.
type lineCounts [5]int

// read reads the <line> that was just started, and those after it that are spelled as JaCoCo and Kover do.
// Those are most of a report, and taking each whole is much faster than lexing its attributes.
func (l *lineReader) read(scanner *xmlscan.Scanner, file string) error {
	var counts lineCounts
	for i, name := range []string{"nr", "mi", "ci", "mb", "cb"} {
		counts[i] = xmlscan.Count(scanner.Raw(name))
	}
	scanner.ElementText(0)
	usual := []string{`<line nr="`, `" mi="`, `" ci="`, `" mb="`, `" cb="`, `"/>`}
	for {
		if slices.Min(counts[:]) < 0 {
			return fmt.Errorf("%s: a <line> has a count that is not a whole number", file)
		}
		l.total++
		if l.total > MaxLines {
			return fmt.Errorf("%w: it has more than %d lines", xmlscan.ErrLimit, MaxLines)
		}
		if line, coverable := counts.line(); coverable {
			l.coverable = append(l.coverable, line)
		}
		if !scanner.TakeCounts(usual, counts[:]) {
			return nil
		}
	}
}

// line converts the counts. A line without instructions is not coverable, as in the tools' own counters.
func (c lineCounts) line() (line Line, coverable bool) {
	const (
		number = iota
		missed
		covered
		missedBranches
		coveredBranches
	)
	taken := uint16(min(c[coveredBranches], math.MaxUint16))
	line = Line{
		Number:    int32(c[number]),
		Branches:  uint16(min(c[missedBranches]+c[coveredBranches], math.MaxUint16)),
		Taken:     taken,
		TakenMost: taken,
		Covered:   c[covered] > 0,
	}
	return line, c[missed]+c[covered] > 0
}
