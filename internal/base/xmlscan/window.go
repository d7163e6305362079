package xmlscan

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const windowBytes = 128 << 10

var declaredEncoding = regexp.MustCompile(`^<\?xml[^>]*\sencoding\s*=\s*["']([^"']+)`)

// window is the part of the document, in UTF-8, that the lexer can see.
type window struct {
	source io.Reader
	data   []byte
	piece  []byte
	atEnd  bool
}

func (w *window) start(r io.Reader) error {
	// The lexer appends a terminator, and copies everything if there is no room for it.
	w.data = slices.Grow(w.data[:0], windowBytes+1)
	w.source = r
	if err := w.read(); err != nil {
		return err
	}
	decoder, err := decoderFor(w.data[:min(len(w.data), 200)])
	if err != nil {
		return err
	}
	if decoder != transform.Nop {
		w.source = transform.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(w.data)), r), decoder)
		return w.refill(len(w.data))
	}
	w.hideNulls()
	return nil
}

// decoderFor follows the XML specification: a byte order mark, else the declaration. Plain UTF-8 needs none.
func decoderFor(head []byte) (transform.Transformer, error) {
	switch {
	case bytes.HasPrefix(head, []byte(`<?xml version="1.0" encoding="UTF-8"`)):
		return transform.Nop, nil
	case bytes.HasPrefix(head, []byte("<\x00")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder(), nil
	case bytes.HasPrefix(head, []byte("\x00<")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder(), nil
	case len(head) > 0 && head[0] >= 0xEF:
		return unicode.BOMOverride(encoding.Nop.NewDecoder()), nil
	}
	declared := declaredEncoding.FindSubmatch(head)
	// A declaration that could be read as ASCII is not UTF-16, whatever it says.
	if declared == nil || bytes.HasPrefix(bytes.ToLower(declared[1]), []byte("utf")) {
		return transform.Nop, nil
	}
	charset, err := htmlindex.Get(string(declared[1]))
	if err != nil {
		return nil, fmt.Errorf("the file declares the unknown encoding %q", declared[1])
	}
	return charset.NewDecoder(), nil
}

// refill drops the bytes before keep and reads more. With nothing to drop, the window grows.
func (w *window) refill(keep int) error {
	if keep == 0 {
		if len(w.data) >= MaxTagBytes {
			return fmt.Errorf("%w: one tag or comment is longer than %d MiB", ErrLimit, MaxTagBytes>>20)
		}
		w.data = slices.Grow(w.data, len(w.data)+1)
	}
	w.data = w.data[:copy(w.data, w.data[keep:])]
	err := w.read()
	w.hideNulls()
	return err
}

func (w *window) read() error {
	n, err := io.ReadFull(w.source, w.data[len(w.data):cap(w.data)-1])
	w.data = w.data[:len(w.data)+n]
	w.atEnd = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if w.atEnd {
		return nil
	}
	return err
}

// hideNulls replaces NUL, which tests do print and which the lexer takes for the end.
func (w *window) hideNulls() {
	const substitute = 0x1A
	for rest := w.data; ; {
		i := bytes.IndexByte(rest, 0)
		if i < 0 {
			return
		}
		rest[i] = substitute
		rest = rest[i+1:]
	}
}
