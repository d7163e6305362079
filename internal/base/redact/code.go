package redact

import (
	"regexp"
	"slices"
	"strings"
)

// kind says in which parts of the code a secret could appear by chance. It is not masked there, for three reasons:
// the repository shows that text anyway, a mask would reveal what the secret is, and a failure would lose its location.
type kind int

const (
	// A distinctive secret, such as any token, is masked everywhere.
	distinctive kind = iota
	// A namelike secret, such as com.acme.shop, is kept in class names, stack frames and the paths of sources.
	namelike
	// A word, such as test or 1, is also kept in the names of methods.
	word
)

var (
	wordValue     = regexp.MustCompile(`^([A-Za-z]{1,7}|\d{1,2})$`)
	namelikeValue = regexp.MustCompile(`^(.{1,7}|[A-Za-z_-]+|[a-z][a-z0-9_]*(\.[a-z]\w*)+)$`)
)

func kindOf(secret string) kind {
	switch {
	case wordValue.MatchString(secret):
		return word
	case namelikeValue.MatchString(secret):
		return namelike
	}
	return distinctive
}

// maxCodeLineBytes is the longest line that is searched for code. Real frames are shorter, and the search is slow.
const maxCodeLineBytes = 2000

const sourceFile = `\.(kts?|java|groovy|scala|gradle|swift|feature)`

// codeInText matches the parts of a line that later steps read: places in the code, and some fixed words.
var codeInText = regexp.MustCompile(strings.Join([]string{
	`^\s*at .*` + sourceFile + `(:\d+)+\)?`,
	`[\pL\pN_./\\-]+` + sourceFile + `(' line: \d+|: \(\d+, \d+\)|: ?\d+(:\d+)?)`,
	`([a-z]\w*\.){2,}[A-Z][\w$]*|([a-z]\w*\.)+[A-Z]\w*(Error|Exception)\b`,
	`(> Task |Execution failed for task ')(:[\w.-]+)+`,
	`There were failing tests|Test run failed to complete|Test failed to run to completion|\* What went wrong:`,
	`(?i:^\s*Test (ignored|skipped)\s*$)`,
	`\d+ tests? failed on \d+ targets?|failed with \d+ errors?`,
}, "|"))

var (
	// codeInClass matches the qualified name at the start of a class's name. The rest may be a display name.
	codeInClass = regexp.MustCompile(`^[\pL\pN_$]+(\.[\pL\pN_$]+)+|^\p{Lu}[\pL\pN_$]*`)
	// codeInTestName matches a method's name and its index. A test's name can also be free text.
	codeInTestName = regexp.MustCompile(`^[\pL_][\pL\pN_$]*(\[\d{1,2}\]|[(\[]|$)|\[\d{1,2}\]`)
)

// Class masks the name of a test's class or of an exception.
func (r Redactor) Class(class string) string {
	return replace(class, outside(class, r.find(class), codeInClass, namelike))
}

// TestName masks a test's name without its class.
func (r Redactor) TestName(name string) string {
	// A method is often called test. Any other name that is just a secret is taken for a display name, and masked.
	if name == "test" {
		return name
	}
	return replace(name, outside(name, r.find(name), codeInTestName, word))
}

// Structure masks only what cannot be there by chance. It is for tags, counts and the names of files.
func (r Redactor) Structure(text string) string {
	return replace(text, slices.DeleteFunc(r.find(text), func(found hit) bool { return found.kind != distinctive }))
}

// outsideCode drops the hits that are part of the code that a text refers to.
func outsideCode(text string, hits []hit) (kept []hit) {
	for lineStart := 0; len(hits) > 0; {
		lineStart += strings.LastIndexByte(text[lineStart:hits[0].start], '\n') + 1
		line, _, _ := strings.Cut(text[lineStart:], "\n")
		var inLine []hit
		for len(hits) > 0 && hits[0].start <= lineStart+len(line) {
			inLine = append(inLine, hits[0].moved(-lineStart))
			hits = hits[1:]
		}
		for _, found := range outside(line, inLine, codeInText, namelike) {
			kept = append(kept, found.moved(lineStart))
		}
	}
	return kept
}

func (h hit) moved(by int) hit { return hit{h.start + by, h.end + by, h.kind} }

// outside drops each hit of at least the given kind that lies within a match of code. A hit that is the whole match
// stays.
func outside(line string, hits []hit, code *regexp.Regexp, least kind) []hit {
	mayBeCode := func(found hit) bool { return found.kind >= least }
	if len(line) > maxCodeLineBytes || !slices.ContainsFunc(hits, mayBeCode) {
		return hits
	}
	matches := code.FindAllStringIndex(line, -1)
	return slices.DeleteFunc(hits, func(found hit) bool {
		return mayBeCode(found) && slices.ContainsFunc(matches, func(match []int) bool {
			start, end := match[0], match[1]
			return start <= found.start && found.end <= end && found.end-found.start < end-start
		})
	})
}
