package redact

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
)

// scanners lets scanners be used again, because a scanner's buffer is larger than most reports.
var scanners = sync.Pool{New: func() any { return &xmlscan.Scanner{} }}

func (r Redactor) rewriteIfReadable(to io.Writer, open func() io.Reader) error {
	scanner := scanners.Get().(*xmlscan.Scanner)
	defer scanners.Put(scanner)
	scanner.Reset(open())
	for scanner.Next() != xmlscan.Done {
		continue
	}
	if err := scanner.Err(); err != nil {
		return r.writeNote(to, err)
	}
	scanner.Reset(open())
	return r.rewrite(to, scanner)
}

// writeNote writes a note in place of a document that cannot be parsed, and so cannot be masked safely.
func (r Redactor) writeNote(to io.Writer, why error) error {
	const note = "kmp-test left this file out, since it may hold a secret and cannot be read as XML."
	if xmlscan.IsCutOff(why) {
		_, err := fmt.Fprintf(to, "<!-- %s It was cut off, as this note is. -->\n<", note)
		return err
	}
	_, err := fmt.Fprintln(to, note)
	return err
}

var (
	inText      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	inAttribute = strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", `"`, "&quot;", "\r", "&#13;", "\n", "&#10;", "\t", "&#9;",
	)
)

type textEscaper struct{ to io.Writer }

func (e textEscaper) Write(text []byte) (int, error) {
	_, err := inText.WriteString(e.to, string(text))
	return len(text), err
}

// rewrite writes the document again with its secrets masked. Write errors are ignored until Flush returns the first.
func (r Redactor) rewrite(to io.Writer, scanner *xmlscan.Scanner) error {
	out := bufio.NewWriter(to)
	fmt.Fprintln(out, `<?xml version="1.0" encoding="UTF-8"?>`)
	text := r.Writer(textEscaper{out})
	for token := scanner.Next(); token != xmlscan.Done; token = scanner.Next() {
		if token == xmlscan.Text {
			_, _ = io.WriteString(text, scanner.Text())
			continue
		}
		_ = text.Close()
		element := string(scanner.Name())
		if token == xmlscan.End {
			fmt.Fprintf(out, "</%s>", r.xmlName(element))
			continue
		}
		fmt.Fprintf(out, "<%s", r.xmlName(element))
		for name, written := range scanner.Attributes {
			value := r.attribute(element, string(name), xmlscan.Unescape(string(written)))
			fmt.Fprintf(out, ` %s="%s"`, r.xmlName(string(name)), inAttribute.Replace(value))
		}
		fmt.Fprint(out, ">")
	}
	if err := scanner.Err(); err != nil {
		return err
	}
	fmt.Fprintln(out)
	return out.Flush()
}

func (r Redactor) xmlName(name string) string {
	return strings.ReplaceAll(r.Structure(name), mask, "___")
}

var (
	// These attributes hold the counts, times, states and places of a test report.
	junitStructure = []string{
		"tests", "failures", "errors", "skipped", "disabled", "flakes", "flaky", "assertions",
		"time", "timestamp", "status", "file", "line", "total", "is-config",
	}
	// No test can put text into these elements of a coverage report.
	coverageElements = []string{
		"report", "sessioninfo", "group", "package", "class", "method", "sourcefile", "line", "counter",
	}
)

func (r Redactor) attribute(element, name, value string) string {
	switch {
	case slices.Contains(junitStructure, name), slices.Contains(coverageElements, element):
		return r.Structure(value)
	case name == "name" && element == "property", strings.HasPrefix(name, "xmlns"):
		return r.Structure(value)
	case strings.EqualFold(name, "classname"), name == "type",
		name == "name" && strings.HasPrefix(element, "testsuite"):
		return r.Class(value)
	case name == "name" && (element == "testcase" || element == "test-method"):
		return r.TestName(value)
	}
	return r.String(value)
}
