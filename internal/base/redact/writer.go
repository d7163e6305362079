package redact

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

// maxHeldBytes is how much of one line is held back. A longer line is written in parts.
const maxHeldBytes = 256 << 10

// maxBytesPerByte is the longest escape of a single byte: a character reference between two CDATA sections.
const maxBytesPerByte = len("]]>&#x0000;<![CDATA[")

// maxEscapedBytes is the most text that one secret can take when all of it is escaped.
func (x *index) maxEscapedBytes() int { return x.longest * maxBytesPerByte }

// Writer masks what is written to w as String does, also across writes. Close writes what is held back.
func (r Redactor) Writer(w io.Writer) io.WriteCloser { return &writer{Redactor: r, to: w} }

type writer struct {
	Redactor
	to   io.Writer
	held []byte
}

func (w *writer) Write(p []byte) (int, error) {
	if w.index == nil {
		return w.to.Write(p)
	}
	w.held = append(w.held, p...)
	isFull := len(w.held) > maxHeldBytes+2*w.index.maxEscapedBytes()
	if !isFull && bytes.IndexByte(p, '\n') < 0 {
		return len(p), nil
	}
	text := string(w.held)
	ready := endOfLines(text)
	if ready == 0 && isFull {
		ready = w.cutWithinLine(text)
	}
	return len(p), w.flush(text[:ready])
}

// Close leaves the writer ready for another text.
func (w *writer) Close() error { return w.flush(string(w.held)) }

func (w *writer) flush(text string) error {
	if text == "" {
		return nil
	}
	w.held = w.held[:copy(w.held, w.held[len(text):])]
	_, err := io.WriteString(w.to, w.String(text))
	return err
}

// endOfLines returns the end of the last whole line. It holds back lines of Base64, where a secret may be wrapped.
func endOfLines(text string) int {
	for {
		end := strings.LastIndexByte(text, '\n')
		if end < 0 {
			return 0
		}
		text = strings.TrimSuffix(text[:end], "\r")
		if !endsInBase64Line(text) {
			return end + 1
		}
	}
}

// cutWithinLine picks where to split a long line, so that the split does not fall inside a secret.
func (w *writer) cutWithinLine(text string) int {
	cut := len(text) - w.index.maxEscapedBytes()
	for _, found := range slices.Backward(w.find(text)) {
		if found.start < cut && cut < found.end {
			cut = found.start
		}
	}
	if cut == 0 { // The line is a secret that overlaps itself, over and over.
		return len(text) - w.index.maxEscapedBytes()
	}
	return cut
}
