package outline

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// blanker replaces comments, and what is between quotes, with spaces. Every other byte keeps its place.
type blanker struct {
	text           []byte
	kotlin, groovy bool
	at             int
	// open holds each string, and each template or block within one, that has not ended.
	open []opening
	// unended is set when a string or a comment lacks its end.
	unended bool
}

type opening struct {
	// delimiter is a string's quotes, or a brace.
	delimiter string
	// template is what starts a template in this string, or "".
	template string
}

// Code returns a source text without its comments and the contents of its strings.
func Code(file, text string) string {
	code, _ := blank(file, text)
	return code
}

func blank(file, text string) (code string, ended bool) {
	b := blanker{text: []byte(text), kotlin: isKotlin(file), groovy: isGroovy(file)}
	for b.at < len(b.text) {
		if len(b.open) == 0 || b.open[len(b.open)-1].delimiter == "{" {
			b.inCode(text)
		} else {
			b.inString(b.open[len(b.open)-1])
		}
	}
	return string(b.text), !b.unended && len(b.open) == 0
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

func (b *blanker) inCode(original string) {
	switch char := b.text[b.at]; {
	case char == '/' && b.sees("//"):
		b.blank(b.upTo("\n"))
	case char == '/' && b.sees("/*"):
		b.comment()
	case char == '`':
		b.pass(b.upTo("`\n") + 1)
	case char == '"' || char == '\'':
		opened := b.stringAt(original)
		b.pass(len(opened.delimiter))
		b.open = append(b.open, opened)
	case char == '{' && len(b.open) > 0:
		b.open = append(b.open, opening{delimiter: "{"})
		b.blank(1)
	case char == '}' && len(b.open) > 0:
		b.open = b.open[:len(b.open)-1]
		b.blank(1)
	default:
		b.pass(1)
	}
}

// stringAt describes the string that starts here. In Kotlin, dollars before it say how many start a template.
func (b *blanker) stringAt(original string) opening {
	quote := original[b.at : b.at+1]
	opened := opening{delimiter: quote}
	if triple := strings.Repeat(quote, 3); b.sees(triple) && (quote == `"` || b.groovy) {
		opened.delimiter = triple
	}
	if quote == `"` && (b.kotlin || b.groovy) {
		dollars := b.at - len(strings.TrimRight(original[:b.at], "$"))
		opened.template = strings.Repeat("$", max(1, dollars)) + "{"
	}
	return opened
}

func (b *blanker) comment() {
	b.blank(2)
	for depth := 1; depth > 0; {
		switch {
		case b.at == len(b.text):
			b.unended = true
			return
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

func (b *blanker) inString(opened opening) {
	quote := opened.delimiter
	raw := len(quote) == 3
	switch {
	case b.sees(`\`) && (!raw || !b.kotlin):
		b.blank(2)
	case opened.template != "" && b.sees(opened.template):
		b.open = append(b.open, opening{delimiter: "{"})
		b.blank(len(opened.template))
	case b.sees(quote) && (!raw || !b.sees(quote+quote[:1])), !raw && b.sees("\n"):
		b.unended = b.unended || b.sees("\n")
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
	return char >= utf8.RuneSelf || char == '_' || char == '$' || char|0x20 >= 'a' && char|0x20 <= 'z' ||
		char >= '0' && char <= '9'
}

func (t token) isName() bool { return t.text != "" && (inWord(t.text[0]) || t.text[0] == '`') }

var openers = map[byte]string{')': "(", ']': "[", '}': "{"}

// tokenise appends the tokens of code. It also reports whether the code is regular, which means that its brackets
// pair up and that it has no stray byte.
func tokenise(tokens []token, code string) (_ []token, regular bool) {
	var open []int
	regular = !strings.Contains(code, "\x00")
	for at, line := 0, 1; at < len(code); {
		char, end := code[at], at+1
		if char <= ' ' {
			at = end
			if char == '\n' {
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
		at = end
		switch char {
		case '(', '[', '{':
			open = append(open, len(tokens))
		case ')', ']', '}':
			regular = regular && len(open) > 0 && tokens[open[len(open)-1]].text == openers[char]
			if len(open) > 0 {
				next.partner = open[len(open)-1]
				open = open[:len(open)-1]
				tokens[next.partner].partner = len(tokens)
			}
		case '\\': // It starts one of Java's Unicode escapes, or is in a Groovy pattern.
			regular = false
		}
		tokens = append(tokens, next)
	}
	return tokens, regular && len(open) == 0
}
