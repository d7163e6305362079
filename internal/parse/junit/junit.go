// Package junit reads JUnit XML in all its dialects, and knows how Kotlin's targets name their tests.
package junit

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// MaxTraceBytes is how much of a failure's message and of its trace is kept.
const MaxTraceBytes = 256 << 10

// MaxCases is the most test cases of one merge.
const MaxCases = 1_000_000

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
	// Suite is the name of the enclosing <testsuite>. It tells apart tests that have the same class and name.
	// Android names a device's whole run after one of its classes, so there it can differ between two runs of a test.
	Suite   string
	Seconds float32
	Status  Status
	// Explained is set for a skipped case that gives a reason.
	Explained bool
	// Fatal is set for a failure that kept later tests from running, which no retry or quarantine can excuse.
	Fatal bool
	// MayBeIgnored is set for a failure that gives no reason. The Android plugin writes one for an ignored test, and
	// also for a test that crashed the app, so only the outcome of the task can tell which it is.
	MayBeIgnored bool
	// Failure is the first failure of a failed or flaky case.
	Failure *Failure
}

// Report is one file.
type Report struct {
	Cases []Case
	// Seconds is the root element's time, which also counts the set-up of a class.
	Seconds float32
	// FromDevice is set for a report that the Android plugin wrote for a device.
	FromDevice bool
}

// Failure is a <failure> or an <error>.
type Failure struct{ Type, Message, Trace string }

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
