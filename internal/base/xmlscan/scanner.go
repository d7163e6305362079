// Package xmlscan is the streaming XML reader behind the JUnit and coverage parsers.
//
// The lexer is fast but wants its whole input in memory and checks nothing. This package feeds it
// a window at a time, and checks that tags nest and that the document ends.
package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

// Limits on one document. Text and CDATA are streamed and have none.
const (
	MaxTagBytes = 16 << 20
	MaxDepth    = 256
)

// ErrLimit marks a document that is past MaxTagBytes or MaxDepth.
var ErrLimit = errors.New("past a limit")

var errCutOff = errors.New("the file is cut off")

// Kind is the kind of token that Next found.
type Kind int

// The kinds of token. Done also follows an error.
const (
	Done Kind = iota
	Start
	End
	Text
)

type attribute struct{ name, value []byte }

// Scanner reads one document after another, reusing its memory. The zero value is ready for Reset.
type Scanner struct {
	window
	input *parse.Input
	lexer *xml.Lexer

	name       []byte
	attributes []attribute
	text       []byte
	cdata      bool
	selfClosed bool

	// open holds the names of the open elements, end to end, and starts holds the offset of each.
	open    []byte
	starts  []int
	hasRoot bool
	err     error
}

// Reset starts on a new document.
func (s *Scanner) Reset(r io.Reader) {
	s.open = s.open[:0]
	s.starts = s.starts[:0]
	s.selfClosed = false
	s.hasRoot = false
	s.err = s.start(r)
	s.relex()
}

// Err says why Next returned Done, and is nil at the end of a whole document.
func (s *Scanner) Err() error { return s.err }

// Depth is the number of open elements, the one just started included.
func (s *Scanner) Depth() int { return len(s.starts) }

// Name is the element's name after Start or End. It is valid until the next call of Next.
func (s *Scanner) Name() []byte { return s.name }

// Next moves to the next token. Long text arrives as several tokens.
func (s *Scanner) Next() Kind {
	if s.selfClosed {
		s.selfClosed = false
		return s.pop()
	}
	for s.err == nil {
		start := s.input.Offset()
		token, raw := s.lexer.Next()
		if token == xml.StartTagToken || token == xml.StartTagPIToken {
			s.name = s.lexer.Text()
			raw = s.readAttributes()
		}
		if !s.atEnd && s.input.Offset() >= len(s.data) {
			if s.slide(start, token) {
				return Text
			}
			continue
		}
		if kind, found := s.accept(token, raw); found {
			return kind
		}
	}
	return Done
}

// readAttributes returns the text that closes the tag, or nil when the window ends first.
func (s *Scanner) readAttributes() []byte {
	s.attributes = s.attributes[:0]
	for {
		token, raw := s.lexer.Next()
		if token != xml.AttributeToken {
			return raw
		}
		s.attributes = append(s.attributes, attribute{s.lexer.Text(), s.lexer.AttrVal()})
	}
}

func (s *Scanner) accept(token xml.TokenType, raw []byte) (Kind, bool) {
	switch token {
	case xml.StartTagToken:
		return s.push(raw), true
	case xml.EndTagToken:
		s.name = s.lexer.Text()
		if raw[len(raw)-1] != '>' {
			return s.fail(errCutOff), true
		}
		return s.pop(), true
	case xml.TextToken, xml.CDATAToken:
		s.text = s.lexer.Text()
		s.cdata = token == xml.CDATAToken
		if s.Depth() == 0 && len(bytes.TrimSpace(s.text)) > 0 {
			return s.fail(errors.New("the file is not XML: it has text outside any element")), true
		}
		return Text, s.Depth() > 0
	case xml.ErrorToken:
		if s.Depth() > 0 {
			s.err = errCutOff
		} else if !s.hasRoot {
			s.err = errors.New("the file is empty")
		}
		return Done, true
	default:
		return Done, false
	}
}

func (s *Scanner) push(closer []byte) Kind {
	if closer == nil {
		return s.fail(errCutOff)
	}
	if s.Depth() == MaxDepth {
		return s.fail(fmt.Errorf("%w: elements nest more than %d deep", ErrLimit, MaxDepth))
	}
	s.hasRoot = true
	s.selfClosed = closer[0] == '/'
	s.starts = append(s.starts, len(s.open))
	s.open = append(s.open, s.name...)
	return Start
}

func (s *Scanner) pop() Kind {
	last := len(s.starts) - 1
	if last < 0 || !bytes.Equal(s.open[s.starts[last]:], s.name) {
		return s.fail(fmt.Errorf("the end tag </%.80s> closes no open element", s.name))
	}
	s.open = s.open[:s.starts[last]]
	s.starts = s.starts[:last]
	return End
}

func (s *Scanner) fail(err error) Kind {
	s.err = err
	return Done
}

// slide moves the window on when a token reaches its end, so that the token is lexed again, whole.
// Text that fills the window is handed out in pieces instead, and then slide returns true.
func (s *Scanner) slide(start int, token xml.TokenType) bool {
	const opener, closer = "<![CDATA[", "]]>"
	const longestEntity = 24 // This is a surrogate pair, written as two character references.
	piece := start == 0 && s.Depth() > 0 && (token == xml.TextToken || token == xml.CDATAToken)
	if piece {
		s.cdata = token == xml.CDATAToken
		from, to := 0, len(s.data)-longestEntity
		if s.cdata {
			from, to = len(opener), len(s.data)-len(closer)
		} else if amp := bytes.LastIndexByte(s.data[to-longestEntity:to], '&'); amp >= 0 {
			to += amp - longestEntity
		}
		s.piece = append(s.piece[:0], s.data[from:to]...)
		s.text = s.piece
		start = to - from
		copy(s.data[start:], opener[:from])
	}
	s.err = s.refill(start)
	s.relex()
	return piece && s.err == nil
}

func (s *Scanner) relex() {
	s.input = parse.NewInputBytes(s.data)
	s.lexer = xml.NewLexer(s.input)
}
