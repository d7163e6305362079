package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

type xmlCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Skipped  int    `xml:"skipped,attr"`
}

type xmlSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	xmlCounts
	Suites []xmlSuite `xml:"testsuite"`
}

type xmlSuite struct {
	xmlCounts
	Cases []xmlCase `xml:"testcase"`
}

type xmlCase struct {
	Class   string      `xml:"classname,attr"`
	Name    string      `xml:"name,attr"`
	Time    string      `xml:"time,attr"`
	Failure *xmlFailure `xml:"failure"`
	Error   *xmlFailure `xml:"error"`
	Flaky   *xmlFailure `xml:"flakyFailure"`
	Skipped *xmlFailure `xml:"skipped"`
}

type xmlFailure struct {
	Type    string `xml:"type,attr,omitempty"`
	Message string `xml:"message,attr,omitempty"`
	Trace   string `xml:",chardata"`
}

// JUnit writes every test as one file, with a suite for each leg. What failed the run besides
// a test is an error in a suite of its own, so that a reader of this file alone sees no false green.
func JUnit(w io.Writer, r *result.Result, suites []junit.Suite) error {
	all := xmlSuites{xmlCounts: xmlCounts{Name: r.Tool}}
	for _, suite := range suites {
		all.add(suiteOf(suite))
	}
	if run := errorsOf(r); run.Errors > 0 {
		all.add(run)
	}
	if _, err := io.WriteString(w, xml.Header); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", " ")
	return encoder.Encode(all)
}

func (all *xmlSuites) add(suite xmlSuite) {
	all.Suites = append(all.Suites, suite)
	all.Tests += suite.Tests
	all.Failures += suite.Failures
	all.Errors += suite.Errors
	all.Skipped += suite.Skipped
}

func suiteOf(suite junit.Suite) xmlSuite {
	tests := junit.Count(suite.Cases)
	written := xmlSuite{xmlCounts: xmlCounts{
		Name:     strings.TrimPrefix(suite.Module, ":") + ":" + suite.Task,
		Tests:    tests.Total,
		Failures: tests.Failed,
		Skipped:  tests.Skipped + tests.Quarantined,
	}}
	for _, c := range suite.Cases {
		written.Cases = append(written.Cases, caseOf(c))
	}
	return written
}

// errorsOf has a case for each error that no failed test shows.
func errorsOf(r *result.Result) xmlSuite {
	var cases []xmlCase
	for _, problem := range r.Errors {
		if !problem.CountsFailures() {
			cases = append(cases, xmlCase{
				Class: cmp.Or(problem.Module, r.Tool),
				Name:  string(problem.Code),
				Time:  "0",
				Error: &xmlFailure{Message: problem.Message},
			})
		}
	}
	return xmlSuite{xmlCounts: xmlCounts{Name: r.Tool, Tests: len(cases), Errors: len(cases)}, Cases: cases}
}

func caseOf(c junit.Case) xmlCase {
	written := xmlCase{Class: c.Class, Name: c.Name, Time: strconv.FormatFloat(float64(c.Seconds), 'f', 3, 32)}
	switch c.Status {
	case junit.Failed:
		written.Failure = (*xmlFailure)(c.Failure)
	case junit.Flaky:
		written.Flaky = (*xmlFailure)(c.Failure)
	case junit.Quarantined:
		written.Skipped = &xmlFailure{Message: "Failed, and is quarantined."}
	case junit.Skipped:
		written.Skipped = &xmlFailure{}
	case junit.Passed:
	}
	return written
}
