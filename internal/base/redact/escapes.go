package redact

import (
	"html"
	"sort"
	"strconv"
	"strings"
)

// escaping is a way of writing some characters of a text. Encoders disagree on which ones, so the text is decoded.
type escaping struct {
	// marker starts each escape.
	marker string
	// read returns what the escape at an offset stands for, and its length, which is 0 if there is none after all.
	read func(text string, at int) (meaning string, length int)
}

var escapings = []escaping{
	{"%", readPercent},
	{"&", readReference},
	{`\`, readBackslash},
	{"\r", readBase64Wrap},
	{"\n", readBase64Wrap},
}

// shift pairs the offset just after an escape in the decoded text with the same place in the original.
type shift struct {
	decoded, original int
	// vanished is set for an escape that stands for nothing.
	vanished bool
}

type shifts []shift

// origin maps a hit in the decoded text to the original. It leaves out escapes at its edges that stand for nothing.
func (s shifts) origin(found hit) hit {
	start := s.offset(found.start, func(next shift) bool { return next.decoded > found.start })
	end := s.offset(found.end, func(next shift) bool {
		return next.decoded > found.end || next.decoded == found.end && next.vanished
	})
	return hit{start, end, found.kind}
}

func (s shifts) offset(decoded int, isLater func(shift) bool) int {
	later := sort.Search(len(s), func(i int) bool { return isLater(s[i]) })
	if later == 0 {
		return decoded
	}
	return s[later-1].original + decoded - s[later-1].decoded
}

// decode returns the text itself, and no shifts, when it has no escape.
func (e escaping) decode(text string) (string, shifts) {
	var decoded strings.Builder
	var moved shifts
	copied := 0
	for at := 0; ; {
		skipped := strings.Index(text[at:], e.marker)
		if skipped < 0 {
			break
		}
		at += skipped
		meaning, length := e.read(text, at)
		if length == 0 {
			at++
			continue
		}
		if len(moved) == 0 {
			decoded.Grow(len(text))
		}
		decoded.WriteString(text[copied:at])
		decoded.WriteString(meaning)
		at += length
		copied = at
		moved = append(moved, shift{decoded.Len(), at, meaning == ""})
	}
	if len(moved) == 0 {
		return text, nil
	}
	decoded.WriteString(text[copied:])
	return decoded.String(), moved
}

func readHex(text string, at, digits int) (value uint64, isHex bool) {
	if at+digits > len(text) {
		return 0, false
	}
	value, err := strconv.ParseUint(text[at:at+digits], 16, 16)
	return value, err == nil
}

func readPercent(text string, at int) (string, int) {
	value, isHex := readHex(text, at+1, 2)
	if !isHex {
		return "", 0
	}
	return string([]byte{byte(value)}), len("%20")
}

func readReference(text string, at int) (string, int) {
	length := strings.IndexByte(text[at:min(len(text), at+len("&#1114111;"))], ';') + 1
	reference := text[at : at+length]
	meaning := html.UnescapeString(reference)
	if length == 0 || meaning == reference || strings.Contains(reference[1:], "&") {
		return "", 0
	}
	return meaning, length
}

const escapedAsItself = `\"'/:=#!$`

// readBackslash reads the escapes of JSON and of properties files.
func readBackslash(text string, at int) (string, int) {
	next := text[at+1 : min(len(text), at+2)]
	if strings.ContainsAny(next, escapedAsItself) {
		return next, len(`\"`)
	}
	if next != "u" {
		return "", 0
	}
	value, isHex := readHex(text, at+2, 4)
	if !isHex {
		return "", 0
	}
	return string(rune(value)), len(`\u003d`)
}

// readBase64Wrap takes out the line break that Android's and MIME's encoders add, and a log's indent after it.
func readBase64Wrap(text string, at int) (string, int) {
	if !endsInBase64Line(text[:at]) {
		return "", 0
	}
	rest := strings.TrimPrefix(strings.TrimPrefix(text[at:], "\r"), "\n")
	return "", len(text) - at - len(strings.TrimLeft(rest, " \t"))
}

func endsInBase64Line(text string) bool {
	const shortestLine = 64
	if len(text) < shortestLine {
		return false
	}
	for i := len(text) - 1; i >= len(text)-shortestLine; i-- {
		char := text[i]
		isLetter := char >= 'a' && char <= 'z' || char >= 'A' && char <= 'Z'
		if !isLetter && (char < '0' || char > '9') && char != '+' && char != '/' && char != '-' && char != '_' {
			return false
		}
	}
	return true
}
