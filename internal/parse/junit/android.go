package junit

import (
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
)

// Android's reports say with these words that the app's process died. The tests that were still to run are missing.
const (
	runAborted    = "Test run failed to complete"
	testAborted   = "Test failed to run to completion"
	maxAbortBytes = 2000
)

// readAbort reads a <system-err>, and returns why the run was cut short, or "" if it was not.
// The Android plugin lists the errors of its test platform first, each with a stack trace.
func readAbort(scanner *xmlscan.Scanner, isTestOutput bool) string {
	limit := MaxTraceBytes
	if isTestOutput {
		limit = maxAbortBytes
	}
	text := strings.TrimSpace(scanner.ElementText(limit))
	offset := 0
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), runAborted) {
			// The reason is moved to the front, so that cutting the text short cannot lose it.
			why := strings.TrimSpace(text[offset:] + "\n" + text[:offset])
			return strings.ToValidUTF8(why[:min(len(why), maxAbortBytes)], "")
		}
		if isTestOutput {
			break
		}
		offset += len(line)
	}
	return ""
}

// abort records why a run ended early. It blames the last test if that failed, and otherwise the suite.
func abort(cases []Case, suite, why string) []Case {
	if len(cases) == 0 || cases[len(cases)-1].Status != Failed {
		cases = append(cases, suiteFailure(suite, &Failure{}))
	}
	last := &cases[len(cases)-1]
	if *last.Failure != (Failure{}) {
		exception, cause := last.Failure.Summary()
		last.Failure.Type = exception
		why = cause + "\n" + why
	}
	last.Failure.Message = why
	last.Fatal = true
	last.MayBeIgnored = false
	return cases
}

// isUnmetAssumption recognises a test that declined to run. The Android plugin files that as a failure without a type.
// Gradle gives every failure a type, and reports an assumption as one only when it did fail the task.
func isUnmetAssumption(failure Failure, fromDevice bool) bool {
	if failure.Type != "" && !fromDevice {
		return false
	}
	exception, _ := failure.Summary()
	if exception == "" {
		exception, _ = Failure{Trace: failure.Trace}.Summary()
	}
	switch exception {
	case "org.junit.AssumptionViolatedException",
		"org.junit.internal.AssumptionViolatedException",
		"org.opentest4j.TestAbortedException":
		return true
	}
	return false
}

// givesNoReason reports a failure that is empty, or that only calls the test ignored.
func givesNoReason(failure Failure) bool {
	isBlank := func(text string) bool {
		return text == "" || strings.EqualFold(text, "Test ignored") || strings.EqualFold(text, "Test skipped")
	}
	return failure.Type == "" && isBlank(failure.Message) && isBlank(failure.Trace)
}
