package outline

import (
	"bytes"
	"unicode/utf8"
)

// blanker replaces comments, and what is between quotes, with spaces. Every other byte keeps its place.
type blanker struct {
	text   []byte
	kotlin bool
	at     int
	// open holds the delimiter of each string, and a brace for each template or block within one, that has not ended.
	open []string
}

// Code returns a source text without its comments and the contents of its strings.
func Code(file, text string) string {
	b := blanker{text: []byte(text), kotlin: isKotlin(file)}
	for b.at < len(b.text) {
		if len(b.open) == 0 || b.open[len(b.open)-1] == "{" {
			b.inCode()
		} else {
			b.inString(b.open[len(b.open)-1])
		}
	}
	return string(b.text)
}

func (b *blanker) sees(prefix string) bool { return bytes.HasPrefix(b.text[b.at:], []byte(prefix)) }

func (b *blanker) blank(n int) {
	for end := min(b.at+n, len(b.text)); b.at < end; b.at++ {
		if b.text[b.at] != '\n' {
			b.text[b.at] = ' '
		}
	}
}

// pass keeps bytes, unless they are within a string's template.
func (b *blanker) pass(n int) {
	if len(b.open) > 0 {
		b.blank(n)
	} else {
		b.at += n
	}
}

// upTo is the distance to the first of some characters after this one, or to the end.
func (b *blanker) upTo(chars string) int {
	if i := bytes.IndexAny(b.text[b.at+1:], chars); i >= 0 {
		return i + 1
	}
	return len(b.text) - b.at
}

func (b *blanker) inCode() {
	switch char := b.text[b.at]; {
	case char == '/' && b.sees("//"):
		b.blank(b.upTo("\n"))
	case char == '/' && b.sees("/*"):
		b.comment()
	case char == '`':
		b.pass(b.upTo("`\n") + 1)
	case char == '"' || char == '\'':
		quote := string(char)
		if b.sees(`"""`) {
			quote = `"""`
		}
		b.pass(len(quote))
		b.open = append(b.open, quote)
	case char == '{' && len(b.open) > 0:
		b.open = append(b.open, "{")
		b.blank(1)
	case char == '}' && len(b.open) > 0:
		b.open = b.open[:len(b.open)-1]
		b.blank(1)
	default:
		b.pass(1)
	}
}

func (b *blanker) comment() {
	b.blank(2)
	for depth := 1; depth > 0 && b.at < len(b.text); {
		switch {
		case b.sees("*/"):
			depth--
			b.blank(2)
		case b.kotlin && b.sees("/*"):
			depth++
			b.blank(2)
		default:
			b.blank(1)
		}
	}
}

func (b *blanker) inString(quote string) {
	raw := len(quote) == 3
	switch {
	case b.sees(`\`) && (!raw || !b.kotlin):
		b.blank(2)
	case b.kotlin && quote != "'" && b.sees("${"):
		b.open = append(b.open, "{")
		b.blank(2)
	case b.sees(quote) && (!raw || !b.sees(`""""`)), !raw && b.sees("\n"):
		b.open = b.open[:len(b.open)-1]
		b.pass(len(quote))
	default:
		b.blank(1)
	}
}

// token is a word, a name in backticks, or one other character.
type token struct {
	text     string
	at, line int
	// partner is the index of the bracket that closes or opens this one, and otherwise the token's own.
	partner int
}

func inWord(char byte) bool {
	return char >= utf8.RuneSelf || char == '_' || char == '$' || char|0x20 >= 'a' && char|0x20 <= 'z' || char >= '0' && char <= '9'
}

func (t token) isName() bool { return t.text != "" && (inWord(t.text[0]) || t.text[0] == '`') }

func tokenise(tokens []token, code string) []token {
	var open []int
	for at, line := 0, 1; at < len(code); {
		char, end := code[at], at+1
		if char <= ' ' {
			if at = end; char == '\n' {
				line++
			}
			continue
		}
		for inWord(char) && end < len(code) && inWord(code[end]) {
			end++
		}
		for char == '`' && end < len(code) && code[end] != '\n' && (end == at+1 || code[end-1] != '`') {
			end++
		}
		next := token{text: code[at:end], at: at, line: line, partner: len(tokens)}
		switch at = end; char {
		case '(', '[', '{':
			open = append(open, len(tokens))
		case ')', ']', '}':
			if len(open) > 0 {
				next.partner, open = open[len(open)-1], open[:len(open)-1]
				tokens[next.partner].partner = len(tokens)
			}
		}
		tokens = append(tokens, next)
	}
	return tokens
}
