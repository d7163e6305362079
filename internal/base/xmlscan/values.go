package xmlscan

import (
	"bytes"
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Raw returns an attribute of the element just started as it is written, or nil.
// It is valid until the next call of Next.
func (s *Scanner) Raw(name string) []byte {
	for i := range s.attributes {
		if string(s.attributes[i].name) == name {
			return unquote(s.attributes[i].value)
		}
	}
	return nil
}

// Attr returns an attribute of the element just started, or "".
func (s *Scanner) Attr(name string) string {
	return strings.ToValidUTF8(unescape(string(s.Raw(name))), "\uFFFD")
}

// Attributes yields the names and values of the element just started, as they are written.
func (s *Scanner) Attributes(yield func(name, value []byte) bool) {
	for i := range s.attributes {
		if !yield(s.attributes[i].name, unquote(s.attributes[i].value)) {
			return
		}
	}
}

// Count reads a whole number below a billion. Nothing is 0, and anything else -1.
func Count(digits []byte) int {
	n := 0
	for i, digit := range digits {
		if digit < '0' || digit > '9' || i == 9 {
			return -1
		}
		n = n*10 + int(digit-'0')
	}
	return n
}

// SkipTo jumps, unchecked, to an end tag that is in sight. It is for an element that was just
// started, cannot nest, and holds nothing of interest. Otherwise it does nothing.
func (s *Scanner) SkipTo(endTag []byte) {
	rest := s.data[s.input.Offset():]
	if i := bytes.Index(
		rest,
		endTag,
	); i > 0 && !s.selfClosed &&
		bytes.IndexByte(rest[:i], '!') < 0 { // a comment could hide the tag
		s.input.Move(i)
		s.input.Skip()
	}
}

// TakeCounts passes over the next element if it is empty, in sight, and spelled exactly as the parts with a whole
// number between each two. It stores those numbers. For any other text it returns false, and leaves that to Next.
func (s *Scanner) TakeCounts(parts []string, counts []int) bool {
	if s.selfClosed || s.err != nil {
		return false
	}
	ahead := s.data[s.input.Offset():]
	at := 0
	for at < len(ahead) && (ahead[at] == '\n' || ahead[at] == '\r' || ahead[at] == ' ') {
		at++
	}
	for i, part := range parts {
		if len(ahead)-at <= len(part) || string(ahead[at:at+len(part)]) != part {
			return false
		}
		at += len(part)
		if i == len(counts) {
			break
		}
		start := at
		for at < len(ahead) && ahead[at] >= '0' && ahead[at] <= '9' {
			at++
		}
		counts[i] = Count(ahead[start:at])
	}
	s.input.Move(at)
	s.input.Skip()
	return true
}

// ElementText reads to the end of the element just started, and returns at most limit bytes of its text.
func (s *Scanner) ElementText(limit int) string {
	var text strings.Builder
	for depth := s.Depth(); s.Depth() >= depth; {
		kind := s.Next()
		if kind == Done {
			break
		}
		if kind != Text || text.Len() >= limit {
			continue
		}
		if s.cdata {
			text.Write(s.text)
		} else {
			text.WriteString(unescape(string(s.text)))
		}
	}
	return strings.ToValidUTF8(strings.Clone(text.String()[:min(limit, text.Len())]), "\uFFFD")
}

func unquote(value []byte) []byte {
	if len(value) >= 2 && (value[0] == '"' || value[0] == '\'') {
		return value[1 : len(value)-1]
	}
	return value
}

// Some Java writers give each half of a surrogate pair its own character reference.
var surrogatePair = regexp.MustCompile(`&#(5[56]\d{3}|x[dD][89abAB]\w\w);&#(5[67]\d{3}|x[dD][c-fC-F]\w\w);`)

func unescape(text string) string {
	if strings.Contains(text, ";&#") {
		text = surrogatePair.ReplaceAllStringFunc(text, func(pair string) string {
			halves := surrogatePair.FindStringSubmatch(pair)
			if high, low := codeUnit(halves[1]), codeUnit(halves[2]); utf16.IsSurrogate(high) {
				return string(utf16.DecodeRune(high, low))
			}
			return pair
		})
	}
	return html.UnescapeString(text)
}

func codeUnit(reference string) rune {
	unit, _ := strconv.ParseUint(
		strings.Replace(reference, "x", "0x", 1),
		0,
		16,
	) // an invalid reference is no surrogate
	return rune(uint16(unit))
}
