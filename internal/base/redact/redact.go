// Package redact keeps secrets out of what is stored or posted. GitHub masks them only in its own logs.
package redact

import (
	"slices"
	"strings"
)

const mask = "***"

// Redactor masks a fixed set of values. The zero value masks nothing.
type Redactor struct {
	// lines holds each line of each secret. The index finds those lines and their other spellings.
	lines []string
	index *index
}

// New masks the given values, the values of the named variables, and the secrets in the other variables.
func New(env map[string]string, names []string, values ...string) Redactor {
	var lines, spellings []string
	for _, value := range slices.Concat(values, secretsIn(env, names)) {
		lines = append(lines, linesOf(value)...)
		spellings = append(spellings, spellingsOf(value)...)
	}
	if len(lines) == 0 {
		return Redactor{}
	}
	return Redactor{lines: lines, index: newIndex(spellings)}
}

// String masks free text, such as a message, a trace or a log. Places in the code stay readable.
func (r Redactor) String(text string) string {
	return replace(text, outsideCode(text, r.find(text)))
}

// MatchesUnmasked reports whether a masked text matches as it is, or with a secret back in it.
// It lets a rule that spells out a test's name find the test whose name was masked.
func (r Redactor) MatchesUnmasked(masked string, matches func(string) bool) bool {
	if matches(masked) {
		return true
	}
	return strings.Contains(masked, mask) && slices.ContainsFunc(r.lines, func(secret string) bool {
		return matches(strings.ReplaceAll(masked, mask, secret))
	})
}

// hit is the place of a secret in a text.
type hit struct {
	start, end int
	kind       kind
}

// find returns the secrets in a text, including escaped ones, sorted by where they start.
func (r Redactor) find(text string) []hit {
	if r.index == nil {
		return nil
	}
	hits := r.index.search(text)
	for _, escaping := range escapings {
		decoded, shifts := escaping.decode(text)
		if len(shifts) == 0 {
			continue
		}
		for _, found := range r.index.search(decoded) {
			hits = append(hits, shifts.origin(found))
		}
	}
	slices.SortFunc(hits, func(a, b hit) int { return a.start - b.start })
	return hits
}

// replace masks the hits. Hits that overlap get one mask, so that a secret which holds another is masked whole.
func replace(text string, hits []hit) string {
	if len(hits) == 0 {
		return text
	}
	var masked strings.Builder
	done := 0
	for _, found := range hits {
		if found.start >= done {
			masked.WriteString(text[done:found.start])
			masked.WriteString(mask)
		}
		done = max(done, found.end)
	}
	masked.WriteString(text[done:])
	return masked.String()
}
