package xmlscan

import (
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/transform"
)

// Decoded returns a document in UTF-8, given its first bytes and a reader of the others.
func Decoded(head []byte, rest io.Reader) (io.Reader, error) {
	decoder, err := decoderFor(head[:min(len(head), 200)])
	if err != nil {
		return nil, err
	}
	whole := io.MultiReader(bytes.NewReader(head), rest)
	if decoder == transform.Nop {
		return whole, nil
	}
	return transform.NewReader(whole, decoder), nil
}

// Text returns the characters of a Text token. It can end within a character, which the next token then completes.
func (s *Scanner) Text() string {
	if s.cdata {
		return string(s.text)
	}
	return Unescape(string(s.text))
}

// IsCutOff reports whether an error is that of a document which does not end.
func IsCutOff(err error) bool { return errors.Is(err, errCutOff) }
