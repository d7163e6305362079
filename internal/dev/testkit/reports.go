package testkit

import (
	"fmt"
	"html"
	"strings"
)

// Suite is a JUnit report of the given cases.
func Suite(cases ...string) string {
	const declaration = `<?xml version="1.0" encoding="UTF-8"?>`
	return declaration + "\n<testsuite name=\"suite\">\n" + strings.Join(cases, "\n") + "\n</testsuite>\n"
}

// openCase is the start tag of a case, without its closing bracket.
func openCase(class, name string) string {
	return fmt.Sprintf(`<testcase classname="%s" name="%s"`, html.EscapeString(class), html.EscapeString(name))
}

// Pass is a passed case.
func Pass(class, name string) string { return openCase(class, name) + ` time="0.01"/>` }

// Fail is a failed case whose trace has the given frames.
func Fail(class, name, message string, frames ...string) string {
	trace := strings.Join(append([]string{"java.lang.AssertionError: " + message}, frames...), "\n\tat ")
	attribute := strings.ReplaceAll(html.EscapeString(message), "\n", "&#10;")
	return fmt.Sprintf(`%s><failure message="%s" type="java.lang.AssertionError">%s</failure></testcase>`,
		openCase(class, name), attribute, html.EscapeString(trace))
}

// Covered is one file of a coverage report. Each character of lines stands for a line, starting at 1:
// + is covered, - is missed, and anything else has no code.
func Covered(pkg, file, lines string) string {
	var xml strings.Builder
	for i, line := range lines {
		if line == '+' || line == '-' {
			covered := strings.Count(string(line), "+")
			fmt.Fprintf(&xml, `<line nr="%d" mi="%d" ci="%d" mb="0" cb="0"/>`, i+1, 1-covered, covered)
		}
	}
	folder := strings.ReplaceAll(pkg, ".", "/")
	return fmt.Sprintf(`<package name="%s"><sourcefile name="%s">%s</sourcefile></package>`, folder, file, &xml)
}

// Kover is a coverage report of the given files.
func Kover(files ...string) string {
	return `<?xml version="1.0" ?><report name="Kover report">` + strings.Join(files, "\n") + "</report>"
}

// Source is a source file with a package clause and this many lines in all.
func Source(pkg string, lines int) string {
	text := "package " + pkg + "\n"
	for line := 2; line <= lines; line++ {
		text += fmt.Sprintf("val line%d = %d\n", line, line)
	}
	return text
}
