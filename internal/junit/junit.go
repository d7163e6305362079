// Package junit owns reading JUnit XML in all its dialects, and the naming habits of Kotlin's targets.
package junit

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/xmlscan"
)

// MaxTraceBytes is how much of a failure's message and of its trace is kept.
const MaxTraceBytes = 256 << 10

// MaxCases is the most test cases of one merge.
const MaxCases = 1_000_000

// How Android's reports say that the app's process died. The tests after that are not in them.
const (
	runAborted    = "Test run failed to complete"
	testAborted   = "Test failed to run to completion"
	maxAbortBytes = 2000
)

// ErrNotJUnit marks well-formed XML of some other kind.
var ErrNotJUnit = errors.New("the root element is neither <testsuite> nor <testsuites>")

// Status is how a test case ended.
type Status uint8

// The ways in which a case can end.
const (
	Passed Status = iota
	Skipped
	Failed
	Flaky
	// Quarantined is never read from a report: the merge sets it on a failure that does not gate.
	Quarantined
)

// Case is one <testcase>.
type Case struct {
	Class, Name string
	Seconds     float32
	Status      Status
	// Explained is set for a skipped case that gives a reason.
	Explained bool
	// Fatal is set for a failure that kept later tests from running, which no retry or quarantine can excuse.
	Fatal bool
	// Failure is the first failure of a failed or flaky case.
	Failure *Failure
}

// Report is one file.
type Report struct {
	Cases []Case
	// Seconds is the root element's time, which also counts the set-up of a class.
	Seconds float32
}

// Failure is a <failure> or an <error>.
type Failure struct{ Type, Message, Trace string }

// Parse reads every case of a report. A report that does not end, or that counts failures it does
// not show, is an error.
func Parse(scanner *xmlscan.Scanner, r io.Reader) (Report, error) {
	scanner.Reset(r)
	var cases []Case
	var total float32
	var suite, class string
	declaresFailures, showsFailures := false, false
	for kind := scanner.Next(); kind != xmlscan.Done; kind = scanner.Next() {
		if kind != xmlscan.Start {
			continue
		}
		switch name := scanner.Name(); {
		case string(name) == "testsuite" || string(name) == "testsuites":
			suite, total = scanner.Attr("name"), max(total, seconds(string(scanner.Raw("time"))))
			declaresFailures = declaresFailures || xmlscan.Count(scanner.Raw("failures")) > 0 || xmlscan.Count(scanner.Raw("errors")) > 0
		case len(cases) > MaxCases:
			return Report{}, fmt.Errorf("%w: it has more than %d test cases", xmlscan.ErrLimit, MaxCases)
		case scanner.Depth() == 1:
			return Report{}, ErrNotJUnit
		case string(name) == "testcase":
			if raw := scanner.Raw("classname"); len(raw) == 0 {
				class = suite
			} else if string(raw) != class { // one string serves all the cases of a class
				class = scanner.Attr("classname")
			}
			cases = append(cases, readCase(scanner, class))
		case string(name) == "failure" || string(name) == "error":
			cases = append(cases, Case{Class: suite, Name: "(suite)", Status: Failed, Failure: readFailure(scanner)})
		case string(name) == "system-err":
			if said := strings.TrimSpace(scanner.ElementText(maxAbortBytes)); strings.HasPrefix(said, runAborted) {
				cases = abort(cases, suite, said)
			}
		}
		showsFailures = showsFailures || len(cases) > 0 && cases[len(cases)-1].Failure != nil
	}
	if err := scanner.Err(); err != nil {
		return Report{}, err
	}
	if declaresFailures && !showsFailures {
		return Report{}, errors.New("the report counts failures but holds no failed test")
	}
	return Report{Cases: cases, Seconds: total}, nil
}

// abort blames the end of a run on its last test if that failed, and otherwise on the suite.
func abort(cases []Case, suite, why string) []Case {
	if len(cases) == 0 || cases[len(cases)-1].Status != Failed {
		cases = append(cases, Case{Class: suite, Name: "(suite)", Status: Failed, Failure: &Failure{}})
	}
	last := &cases[len(cases)-1]
	if *last.Failure != (Failure{}) {
		exception, cause := last.Failure.Summary()
		last.Failure.Type, why = exception, cause+"\n"+why
	}
	last.Fatal, last.Failure.Message = true, why
	return cases
}

func readCase(scanner *xmlscan.Scanner, class string) Case {
	c := Case{Class: class, Name: scanner.Attr("name"), Seconds: seconds(string(scanner.Raw("time")))}
	switch strings.ToLower(string(scanner.Raw("status"))) {
	case "disabled", "skipped", "ignored", "notrun", "pending":
		c.Status = Skipped
	case "failed", "failure", "fail", "error":
		c.Status = Failed
	}
	var retried *Failure
	for depth := scanner.Depth(); scanner.Depth() >= depth; {
		kind := scanner.Next()
		if kind == xmlscan.Done {
			break
		}
		if kind != xmlscan.Start {
			continue
		}
		switch string(scanner.Name()) {
		case "failure", "error", "rerunFailure", "rerunError":
			if failure := readFailure(scanner); c.Failure == nil {
				c.Status, c.Failure = Failed, failure
			}
		case "flakyFailure", "flakyError":
			if failure := readFailure(scanner); retried == nil {
				retried = failure
			}
		case "skipped":
			if c.Status != Failed {
				c.Status, c.Explained = Skipped, scanner.Raw("message") != nil
			}
		}
	}
	switch {
	case c.Status == Failed && c.Failure == nil:
		c.Failure = &Failure{}
	case c.Status != Failed && retried != nil:
		c.Status, c.Failure = Flaky, retried
	}
	c.Fatal = c.Status == Failed && strings.HasPrefix(c.Failure.Trace, testAborted)
	return c
}

func readFailure(scanner *xmlscan.Scanner) *Failure {
	message := scanner.Attr("message")
	if len(message) > MaxTraceBytes {
		message = strings.ToValidUTF8(strings.Clone(message[:MaxTraceBytes]), "")
	}
	failure := &Failure{Type: scanner.Attr("type"), Message: message}
	failure.Trace = strings.TrimSpace(strings.ReplaceAll(scanner.ElementText(MaxTraceBytes), "\r\n", "\n"))
	return failure
}

// seconds reads a time as any locale writes it. The last separator is the decimal one.
func seconds(text string) float32 {
	if comma := strings.LastIndexByte(text, ','); comma > strings.LastIndexByte(text, '.') {
		text = strings.NewReplacer(".", "", ",", "").Replace(text[:comma]) + "." + text[comma+1:]
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(strings.ReplaceAll(text, ",", "")), 32)
	if err != nil || value < 0 || math.IsNaN(value) || value > 1e9 {
		return 0
	}
	return float32(value)
}

// Count tallies cases.
func Count(cases []Case) result.Tests {
	tests := result.Tests{Total: len(cases), IndividualTotal: len(cases)}
	for i := range cases {
		switch cases[i].Status {
		case Passed:
			tests.Passed++
		case Flaky:
			tests.Passed++
			tests.Flaky++
		case Skipped:
			tests.Skipped++
		case Failed:
			tests.Failed++
		case Quarantined:
			tests.Quarantined++
		}
	}
	return tests
}
