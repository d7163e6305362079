package redact

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
)

// chunkBytes is how much of a document is searched at a time.
const chunkBytes = 128 << 10

// XML copies a report, and masks the text that a reader would get from it.
//
// A report without a secret is copied byte for byte. One with a secret is written again, in UTF-8 and without its
// comments. If it has a secret and cannot be parsed, it is replaced by a note, which is not a valid report either.
func (r Redactor) XML(to io.Writer, from *io.SectionReader) error {
	if r.index == nil {
		_, err := io.CopyN(to, from, from.Size())
		return err
	}
	// Most reports fit, and are read from the disk only once.
	head := make([]byte, min(from.Size(), chunkBytes))
	if _, err := io.ReadFull(from, head); err != nil {
		return err
	}
	rest := func() io.Reader { return io.NewSectionReader(from, int64(len(head)), from.Size()-int64(len(head))) }
	whole := func() io.Reader { return io.MultiReader(bytes.NewReader(head), rest()) }

	decoded, err := xmlscan.Decoded(head, rest())
	if err != nil {
		return r.writeNote(to, err)
	}
	suspect, err := r.mayHoldSecret(decoded, len(head))
	switch {
	case err != nil:
		return err
	case suspect:
		return r.rewriteIfReadable(to, whole)
	case int64(len(head)) == from.Size():
		_, err = to.Write(head)
	default:
		_, err = io.Copy(to, whole())
	}
	return err
}

// mayHoldSecret searches a document without parsing it, which is several times faster. It errs towards yes.
func (r Redactor) mayHoldSecret(document io.Reader, firstBytes int) (bool, error) {
	buffer := make([]byte, firstBytes+1)
	for kept := 0; ; {
		n, err := io.ReadFull(document, buffer[kept:])
		atEnd := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !atEnd {
			return false, err
		}
		chunk := buffer[:kept+n]
		if r.chunkMayHoldSecret(string(chunk), atEnd) {
			return true, nil
		}
		if atEnd {
			return false, nil
		}
		// The chunks overlap, so that a secret is whole in one of them.
		kept = min(len(chunk), r.index.maxEscapedBytes())
		if size := chunkBytes + 4*r.index.maxEscapedBytes(); len(buffer) < size {
			buffer = make([]byte, size)
		}
		copy(buffer, chunk[len(chunk)-kept:])
	}
}

func (r Redactor) chunkMayHoldSecret(written string, atEnd bool) bool {
	// A document in UTF-32, or in UTF-16 that does not say so, has these between its letters.
	written = strings.ReplaceAll(written, "\x00", "")
	joined := written
	for _, markup := range withinText {
		joined, _ = markup.decode(joined)
	}
	text := xmlscan.Unescape(joined)
	isCutOff := atEnd && !strings.HasSuffix(strings.TrimSpace(written), ">")
	switch {
	case len(r.find(text)) > 0, isCutOff && r.index.mayEndWithin(text):
		return true
	case joined != written:
		return len(r.find(written)) > 0
	}
	// Inside a CDATA section a character reference is plain text, so search the text as it is written too.
	return text != written && len(r.index.search(written)) > 0
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// withinText is the markup that can stand in the middle of an element's text.
var withinText = []escaping{{cdataEnd, readCDATAEnd}, {cdataStart, readCDATAStart}, {"<!--", readComment}}

func readCDATAEnd(text string, at int) (string, int) {
	rest := text[at+len(cdataEnd):]
	if strings.HasPrefix(rest, "</") {
		return "", 0
	}
	return "", len(text) - at - len(strings.TrimPrefix(rest, cdataStart))
}

func readCDATAStart(text string, at int) (string, int) {
	if strings.HasSuffix(text[:at], ">") {
		return "", 0
	}
	return "", len(cdataStart)
}

// readComment skips a comment. One that has a character reference is kept, because it may be output of a test.
func readComment(text string, at int) (string, int) {
	const maxBytes = 1000
	comment, _, ends := strings.Cut(text[at:min(len(text), at+maxBytes)], "-->")
	if !ends || strings.Contains(comment, "&") || strings.Contains(comment, cdataEnd) {
		return "", 0
	}
	return "", len(comment) + len("-->")
}
