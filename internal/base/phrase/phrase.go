// Package phrase shapes the text of messages.
package phrase

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Truncate cuts text to at most limit bytes, between characters, and marks the cut with an ellipsis.
func Truncate(text string, limit int) string {
	const ellipsis = "…"
	if len(text) <= limit {
		return text
	}
	end := max(0, limit-len(ellipsis))
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + ellipsis
}

// Suggest returns " Did you mean …?" if one of the known words is close to word, and otherwise "".
func Suggest(word string, known []string) string {
	if word == "" || len(known) == 0 {
		return ""
	}
	distance := func(other string) int {
		return levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(other))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) > max(2, len(word)/3) {
		return ""
	}
	return " Did you mean " + nearest + "?"
}
