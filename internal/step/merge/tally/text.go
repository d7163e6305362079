package tally

import (
	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// How much of a failure the result keeps. The reports hold the rest.
const (
	maxCauseBytes = 4000
	maxTraceBytes = 8000
)

// testName is a test's name in a result.
func testName(id junit.TestID, mask redact.Redactor) string {
	return junit.FullName(mask.Class(id.Class), mask.TestName(id.Name))
}

// describe returns a failure's exception and its cause.
func describe(failure junit.Failure, mask redact.Redactor) (exception, cause string) {
	exception, cause = failure.Summary()
	return excerpt(exception, maxCauseBytes, mask), excerpt(cause, maxCauseBytes, mask)
}

// excerpt masks before it cuts, since half a secret would no longer be recognised.
func excerpt(text string, limit int, mask redact.Redactor) string {
	return phrase.Truncate(mask.String(text), limit)
}
