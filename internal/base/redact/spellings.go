package redact

import (
	"encoding/base64"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
)

// minBase64Bytes is the shortest Base64 that is masked. Anything shorter reveals little, and matches everywhere.
const minBase64Bytes = 4

// linesOf splits a secret into lines, since a log can put a prefix before each. It drops short lines, such as a brace.
func linesOf(secret string) (kept []string) {
	lines := strings.Split(strings.TrimSpace(secret), "\n")
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line != "" && (len(lines) == 1 || len(line) >= minSecretBytes) {
			kept = append(kept, line)
		}
	}
	return kept
}

// spellingsOf lists the texts that give a secret away. Escapes are not among them, since those are decoded instead.
func spellingsOf(secret string) (spellings []string) {
	for _, line := range linesOf(secret) {
		inForm := strings.ReplaceAll(line, " ", "+")
		// This is how the secret is read from a report whose writer did not escape it.
		misread := xmlscan.Unescape(line)
		spellings = append(spellings, line, inForm, misread)
	}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		spellings = append(spellings, inBase64(encoding, strings.TrimSpace(secret))...)
	}
	return spellings
}

// inBase64 spells a secret by itself, and at each of the three offsets that it can have within longer data.
// There, a character that also holds bits of a neighbouring byte is left off.
func inBase64(encoding *base64.Encoding, secret string) (spellings []string) {
	add := func(spelling string) {
		if len(spelling) >= minBase64Bytes {
			spellings = append(spellings, spelling)
		}
	}
	alone := encoding.EncodeToString([]byte(secret))
	add(alone)
	add(strings.TrimRight(alone, "="))
	for offset := range 3 {
		encoded := encoding.EncodeToString(append(make([]byte, offset), secret...))
		first := (offset*8 + 5) / 6
		end := (offset + len(secret)) * 8 / 6
		add(encoded[first:max(first, end)])
	}
	return spellings
}
