package testkit

import (
	"fmt"
	"html"
	"strings"
)

// Suite is a JUnit report of the given cases.
func Suite(cases ...string) string {
	return `<?xml version="1.0" encoding="UTF-8"?>` + "\n<testsuite name=\"suite\">\n" + strings.Join(
		cases,
		"\n",
	) + "\n</testsuite>\n"
}

// Pass is a passed case.
func Pass(class, name string) string {
	return fmt.Sprintf(
		`<testcase classname="%s" name="%s" time="0.01"/>`,
		html.EscapeString(class),
		html.EscapeString(name),
	)
}

// Fail is a failed case whose trace has the given frames.
func Fail(class, name, message string, frames ...string) string {
	trace := strings.Join(append([]string{"java.lang.AssertionError: " + message}, frames...), "\n\tat ")
	return fmt.Sprintf(
		`<testcase classname="%s" name="%s"><failure message="%s" type="java.lang.AssertionError">%s</failure></testcase>`,
		html.EscapeString(
			class,
		),
		html.EscapeString(name),
		strings.ReplaceAll(html.EscapeString(message), "\n", "&#10;"),
		html.EscapeString(trace),
	)
}

// Covered is one file of a coverage report. Each character of lines is a line, from 1: + is covered, - missed, and anything else no code.
func Covered(pkg, file, lines string) string {
	var xml strings.Builder
	for i, line := range lines {
		if line == '+' || line == '-' {
			covered := strings.Count(string(line), "+")
			fmt.Fprintf(&xml, `<line nr="%d" mi="%d" ci="%d" mb="0" cb="0"/>`, i+1, 1-covered, covered)
		}
	}
	return fmt.Sprintf(
		`<package name="%s"><sourcefile name="%s">%s</sourcefile></package>`,
		strings.ReplaceAll(pkg, ".", "/"),
		file,
		xml.String(),
	)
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
