package redact

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

// Copy copies a file with its secrets masked, in the way that keeps a file of its name readable.
// Only XML is streamed.
func (r Redactor) Copy(to io.Writer, from *os.File) error {
	info, err := from.Stat()
	if err != nil {
		return err
	}
	if isXML(from.Name()) {
		return r.XML(to, io.NewSectionReader(from, 0, info.Size()))
	}
	content, err := io.ReadAll(from)
	if err != nil {
		return err
	}
	_, err = to.Write(r.File(from.Name(), content))
	return err
}

// File masks a file of any kind: XML, JSON, text in UTF-8, UTF-16 or a code page, or binary data.
func (r Redactor) File(name string, content []byte) []byte {
	switch {
	case r.index == nil:
		return content
	case isXML(name):
		var masked bytes.Buffer
		from := io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
		_ = r.XML(&masked, from) // Reading and writing memory cannot fail.
		return masked.Bytes()
	case bytes.HasPrefix(content, []byte("\xFF\xFE")), bytes.HasPrefix(content, []byte("\xFE\xFF")):
		return r.utf16(content)
	case bytes.IndexByte(content, 0) >= 0 && !utf8.Valid(content):
		return r.binary(content)
	case strings.EqualFold(filepath.Ext(name), ".json"):
		return []byte(r.json(string(content)))
	}
	return []byte(r.String(string(content)))
}

func isXML(name string) bool { return strings.EqualFold(filepath.Ext(name), ".xml") }

// utf16 masks text in UTF-16. If the text had a secret, the result is in UTF-8.
func (r Redactor) utf16(content []byte) []byte {
	// The byte order mark is there, and the decoder replaces what is invalid.
	text, _ := unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().String(string(content))
	if masked := r.String(text); masked != text {
		return []byte(masked)
	}
	return r.binary(content)
}

// binary masks only long secrets, because any image holds short ones by chance.
func (r Redactor) binary(content []byte) []byte {
	data := string(content)
	hits := slices.DeleteFunc(r.find(data), func(found hit) bool { return found.end-found.start < minSecretBytes })
	return []byte(replace(data, hits))
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"(?:\s*:)?`)

// json masks the string values. It keeps the numbers and keys, so that a benchmark's scores can still be read.
func (r Redactor) json(text string) string {
	text = r.Structure(text)
	if len(r.find(text)) == 0 {
		return text
	}
	// kotlinx-benchmark writes these without quotes.
	strict := strings.NewReplacer("NaN", "0", "Infinity", "0").Replace(text)
	if !json.Valid([]byte(strict)) {
		return r.String(text)
	}
	return jsonString.ReplaceAllStringFunc(text, func(quoted string) string {
		if isKey := strings.HasSuffix(quoted, ":"); isKey {
			return quoted
		}
		return r.String(quoted)
	})
}
