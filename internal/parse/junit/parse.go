package junit

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
)

// Parse reads every case of a report. A report that does not end, or that counts failures it does
// not show, is an error.
func Parse(scanner *xmlscan.Scanner, r io.Reader) (Report, error) {
	return (&parser{scanner: scanner}).parse(r)
}

// ParseFromDevice is Parse for a file that is known to come from an Android device, whether or not it says so.
func ParseFromDevice(scanner *xmlscan.Scanner, r io.Reader) (Report, error) {
	return (&parser{scanner: scanner, report: Report{FromDevice: true}}).parse(r)
}

type parser struct {
	scanner *xmlscan.Scanner
	report  Report
	// suite is the name of the innermost open suite, and outer holds the names of those around it.
	suite string
	outer []string
	// class is that of the latest case, so that one string serves all the cases of a class.
	class string

	declaresFailures, showsFailures bool
	hasSystemOut                    bool
	// The Android plugin names both the device and the Gradle project in a report's properties.
	namesDevice, namesProject bool
}

func (p *parser) parse(r io.Reader) (Report, error) {
	scanner := p.scanner
	scanner.Reset(r)
	for kind := scanner.Next(); kind != xmlscan.Done; kind = scanner.Next() {
		isSuite := string(scanner.Name()) == "testsuite" || string(scanner.Name()) == "testsuites"
		switch {
		case kind == xmlscan.Start && isSuite:
			p.openSuite()
		case kind == xmlscan.End && isSuite:
			p.closeSuite()
		case kind != xmlscan.Start:
		case scanner.Depth() == 1:
			return Report{}, identify(scanner)
		case len(p.report.Cases) > MaxCases:
			return Report{}, fmt.Errorf("%w: it has more than %d test cases", xmlscan.ErrLimit, MaxCases)
		default:
			p.readElement()
		}
	}
	if err := scanner.Err(); err != nil {
		return Report{}, err
	}
	if p.declaresFailures && !p.showsFailures {
		return Report{}, errors.New("the report counts failures but holds no failed test")
	}
	return p.report, nil
}

func (p *parser) openSuite() {
	if p.scanner.Depth() > 1 {
		p.outer = append(p.outer, p.suite)
	}
	p.suite = p.scanner.Attr("name")
	p.report.Seconds = max(p.report.Seconds, seconds(string(p.scanner.Raw("time"))))
	if xmlscan.Count(p.scanner.Raw("failures")) > 0 || xmlscan.Count(p.scanner.Raw("errors")) > 0 {
		p.declaresFailures = true
	}
}

func (p *parser) closeSuite() {
	if last := len(p.outer) - 1; last >= 0 {
		p.suite = p.outer[last]
		p.outer = p.outer[:last]
	}
}

// readElement reads an element that lies within a suite and outside any case.
func (p *parser) readElement() {
	switch string(p.scanner.Name()) {
	case "testcase":
		p.report.Cases = append(p.report.Cases, p.readCase())
	case "failure", "error":
		p.report.Cases = append(p.report.Cases, suiteFailure(p.suite, p.readFailure()))
	case "property":
		name := p.scanner.Raw("name")
		p.namesDevice = p.namesDevice || string(name) == "device"
		p.namesProject = p.namesProject || string(name) == "project"
		p.report.FromDevice = p.report.FromDevice || p.namesDevice && p.namesProject
	case "system-out":
		p.hasSystemOut = true
	case "system-err":
		// Gradle writes <system-out> first, and then its <system-err> is only what the tests printed.
		isTestOutput := p.hasSystemOut && !p.report.FromDevice
		if why := readAbort(p.scanner, isTestOutput); why != "" {
			p.report.Cases = abort(p.report.Cases, p.suite, why)
			p.showsFailures = true
		}
	}
}

func suiteFailure(suite string, failure *Failure) Case {
	return Case{Class: suite, Name: "(suite)", Suite: suite, Status: Failed, Failure: failure}
}

func (p *parser) readCase() Case {
	scanner := p.scanner
	if class := scanner.Raw("classname"); len(class) == 0 {
		p.class = p.suite
	} else if string(class) != p.class {
		p.class = scanner.Attr("classname")
	}
	c := Case{Class: p.class, Name: scanner.Attr("name"), Suite: p.suite}
	c.Seconds = seconds(string(scanner.Raw("time")))
	c.Status = statusOf(string(scanner.Raw("status")))
	// Flank and Test Lab mark a test that passed on a rerun, and keep its failed attempt as a plain <failure>.
	markedFlaky := string(scanner.Raw("flaky")) == "true"
	retried := p.readOutcomes(&c)

	if c.Status != Failed && retried != nil {
		c.Status = Flaky
		c.Failure = retried
	}
	if markedFlaky && c.Status != Skipped {
		c.Status = Flaky
	}
	if c.Failure == nil && (c.Status == Failed || c.Status == Flaky) {
		c.Failure = &Failure{}
	}
	p.showsFailures = p.showsFailures || c.Failure != nil
	c.Fatal = c.Status == Failed && strings.HasPrefix(c.Failure.Trace, testAborted)
	c.MayBeIgnored = c.MayBeIgnored && c.Status == Failed
	return c
}

func statusOf(attribute string) Status {
	switch strings.ToLower(attribute) {
	case "disabled", "skipped", "ignored", "notrun", "pending":
		return Skipped
	case "failed", "failure", "fail", "error":
		return Failed
	}
	return Passed
}

// readOutcomes reads to the end of a case and notes how it ended. It returns the first failure that a retry cleared.
func (p *parser) readOutcomes(c *Case) (retried *Failure) {
	scanner := p.scanner
	for depth := scanner.Depth(); scanner.Depth() >= depth; {
		kind := scanner.Next()
		if kind == xmlscan.Done {
			break
		}
		if kind != xmlscan.Start {
			continue
		}
		switch string(scanner.Name()) {
		case "failure":
			failure := p.readFailure()
			if isUnmetAssumption(*failure, p.report.FromDevice) {
				c.skip(true)
			} else {
				c.fail(failure, givesNoReason(*failure))
			}
		case "error", "rerunFailure", "rerunError":
			c.fail(p.readFailure(), false)
		case "flakyFailure", "flakyError":
			if failure := p.readFailure(); retried == nil {
				retried = failure
			}
		case "skipped":
			c.skip(scanner.Raw("message") != nil)
		}
	}
	return retried
}

// skip never hides a failure.
func (c *Case) skip(explained bool) {
	if c.Status != Failed {
		c.Status = Skipped
		c.Explained = explained
	}
}

// fail keeps the first failure that gives a reason.
func (c *Case) fail(failure *Failure, mayBeIgnored bool) {
	if c.Failure == nil || c.MayBeIgnored {
		c.Status = Failed
		c.Failure = failure
		c.MayBeIgnored = mayBeIgnored
	}
}

func (p *parser) readFailure() *Failure {
	p.showsFailures = true
	message := p.scanner.Attr("message")
	if len(message) > MaxTraceBytes {
		message = strings.ToValidUTF8(strings.Clone(message[:MaxTraceBytes]), "")
	}
	failure := &Failure{Type: p.scanner.Attr("type"), Message: message}
	failure.Trace = strings.TrimSpace(strings.ReplaceAll(p.scanner.ElementText(MaxTraceBytes), "\r\n", "\n"))
	return failure
}
