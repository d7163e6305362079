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
	return strings.ToValidUTF8(Unescape(string(s.Raw(name))), "\uFFFD")
}

// Attributes yields the names and values of the element just started, as they are written.
func (s *Scanner) Attributes(yield func(name, value []byte) bool) {
	for i := range s.attributes {
		if !yield(s.attributes[i].name, unquote(s.attributes[i].value)) {
			return
		}
	}
}

// Count reads a whole number below a billion. It returns 0 for no digits, and -1 for anything else.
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

// SkipTo jumps to the end tag of the element that was just started, without checking what lies between. The element
// must not nest. If the end tag is not in the window, SkipTo does nothing.
func (s *Scanner) SkipTo(endTag []byte) {
	rest := s.data[s.input.Offset():]
	i := bytes.Index(rest, endTag)
	// An exclamation mark may start a comment, and the end tag could be inside that.
	if i > 0 && !s.selfClosed && bytes.IndexByte(rest[:i], '!') < 0 {
		s.input.Move(i)
		s.input.Skip()
	}
}

// TakeCounts is a fast path for an empty element such as <line nr="1" mi="0"/>. If the next text in the window is
// exactly the parts with a whole number between each two, it stores those numbers and moves past the element.
// Otherwise it returns false, and leaves the text to Next.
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
			text.WriteString(Unescape(string(s.text)))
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

// Unescape replaces the character references in text or in an attribute's value.
func Unescape(text string) string {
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
	// An invalid reference gives a value that is not a surrogate, so the error does not matter.
	unit, _ := strconv.ParseUint(strings.Replace(reference, "x", "0x", 1), 0, 16)
	return rune(uint16(unit))
}
