// Package coverage owns line coverage: reading JaCoCo and Kover XML, and the union of what they say.
package coverage

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/xmlscan"
)

// MaxLines is the most coverable lines of one report.
const MaxLines = 3_000_000

// ErrNotCoverage marks well-formed XML of some other kind.
var ErrNotCoverage = errors.New("the root element is not the <report> of JaCoCo or Kover")

// Report is one XML report.
type Report struct {
	// Tool is kover or jacoco.
	Tool string
	// Module is the Gradle path in a Kover report's default title, or "".
	Module string
	Files  []File
}

// File is one <sourcefile>. Reports name no folder, so it takes the sources to tell whose it is.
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
	var lines Lines
	total := 0
	for kind := scanner.Next(); kind != xmlscan.Done; kind = scanner.Next() {
		if kind == xmlscan.End && string(scanner.Name()) == "sourcefile" && len(lines) > 0 {
			file.Lines = slices.Clone(lines.normalised())
			report.Files = append(report.Files, file)
		}
		if kind != xmlscan.Start {
			continue
		}
		switch string(scanner.Name()) {
		case "line":
			line, coverable, err := readLine(scanner)
			if err != nil {
				return Report{}, fmt.Errorf("%s: %w", file.Name, err)
			}
			if total++; total > MaxLines {
				return Report{}, fmt.Errorf("%w: it has more than %d lines", xmlscan.ErrLimit, MaxLines)
			}
			if coverable {
				lines = append(lines, line)
			}
		case "class": // half of the file, and only counters
			scanner.SkipTo([]byte("</class>"))
		case "sourcefile":
			file.Name, lines = scanner.Attr("name"), lines[:0]
		case "package":
			file.Package = strings.ReplaceAll(scanner.Attr("name"), "/", ".")
		case "group":
			file.Group = scanner.Attr("name")
		case "sessioninfo":
			report.Tool = "jacoco"
		case "report":
			report.Tool = toolOf(scanner.Attr("name"))
			_, report.Module, _ = strings.Cut(scanner.Attr("name"), "XML report for ")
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

// readLine leaves out a line without instructions, as the tools' own counters do.
func readLine(scanner *xmlscan.Scanner) (line Line, coverable bool, err error) {
	var number, missed, covered, missedBranches, coveredBranches int
	for name, value := range scanner.Attributes {
		switch count := xmlscan.Count(value); string(name) {
		case "nr":
			number = count
		case "mi":
			missed = count
		case "ci":
			covered = count
		case "mb":
			missedBranches = count
		case "cb":
			coveredBranches = count
		}
	}
	if min(number, missed, covered, missedBranches, coveredBranches) < 0 {
		return Line{}, false, errors.New("a <line> has a count that is not a whole number")
	}
	taken := uint16(min(coveredBranches, math.MaxUint16))
	return Line{
		Number:    int32(number),
		Branches:  uint16(min(missedBranches+coveredBranches, math.MaxUint16)),
		Taken:     taken,
		TakenMost: taken,
		Covered:   covered > 0,
	}, missed+covered > 0, nil
}
