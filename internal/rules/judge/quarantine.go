package judge

import (
	"regexp"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

// Quarantine holds the tests whose failures are shown, and do not fail the run. The zero value holds none.
type Quarantine struct {
	// Redactor is the one that has masked the tests' names.
	Redactor redact.Redactor
	entries  []entry
}

type entry struct {
	pattern *regexp.Regexp
	reason  string
}

// Add takes a glob of a test's name with its class, with or without the package.
func (q *Quarantine) Add(test, reason string) {
	q.entries = append(q.entries, entry{project.TestPattern(test), reason})
}

// Reason returns why a test is in quarantine, or "" when it is not. test is its name in a result.
func (q Quarantine) Reason(test string) string {
	for _, entry := range q.entries {
		if q.Redactor.MatchesUnmasked(test, entry.pattern.MatchString) {
			return entry.reason
		}
	}
	return ""
}

// Holds reports whether a test is in quarantine.
func (q Quarantine) Holds(test junit.TestID) bool {
	return q.Reason(junit.FullName(test.Class, test.Name)) != ""
}
