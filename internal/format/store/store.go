// Package store reads and writes the tool's own files. Each is written whole or not at all, and has a format version.
package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/jsonc"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// MaxBytes is the largest plan, manifest, envelope or history file that is read.
const MaxBytes = 256 << 20

const ownMarker = "# Made by kmp-test.\n*\n"

// MakeDir makes a folder that git ignores. A folder that exists already is the user's, and is left as it is.
func MakeDir(dir string) error {
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	return Claim(dir)
}

// Claim makes a folder if need be, and marks it as the tool's own, which git ignores.
func Claim(dir string) error {
	if IsOwnDir(dir) {
		return nil
	}
	return Write(filepath.Join(dir, ".gitignore"), []byte(ownMarker))
}

// IsOwnDir reports whether Claim has marked a folder.
func IsOwnDir(dir string) bool {
	marker, err := os.ReadFile(filepath.Join(dir, ".gitignore"))
	return err == nil && string(marker) == ownMarker
}

// WriteJSON writes value as one line of JSON.
func WriteJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return Write(path, append(data, '\n'))
}

func tooLarge(path string, limit int) error {
	return result.Errorf(result.LimitExceeded,
		"%s is larger than %d MiB. Check that it is the right file.", path, limit>>20)
}

// ReadJSON reads a file whose "format" or "schema_version" is at most the given one.
func ReadJSON(path string, newest int, into any) error {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxBytes {
		return tooLarge(path, MaxBytes)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	var header struct {
		Format int `json:"format"`
		Schema int `json:"schema_version"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	switch version := max(header.Format, header.Schema); {
	case version > newest:
		return result.Errorf(result.FormatUnsupported,
			"%s has format %d, and this kmp-test reads up to %d. Use the same release in every job.",
			path, version, newest)
	case version < 1:
		return fmt.Errorf("%s has no format version", path)
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// MaxTypedBytes is the largest config or mutation manifest that is read.
const MaxTypedBytes = 4 << 20

// ReadTyped reads JSON that a person typed. It may be in UTF-8 or UTF-16, and have comments and trailing commas.
// An empty file leaves into unchanged. A mistake in the content, such as an unknown key, is an error with this code.
func ReadTyped(path string, code result.Code, into any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	data, err := io.ReadAll(io.LimitReader(text, MaxTypedBytes+1))
	if err != nil {
		return err
	}
	if len(data) > MaxTypedBytes {
		return tooLarge(path, MaxTypedBytes)
	}
	decoder := json.NewDecoder(bytes.NewReader(jsonc.ToJSON(data)))
	decoder.DisallowUnknownFields()
	var syntax *json.SyntaxError
	err = decoder.Decode(into)
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case errors.As(err, &syntax):
		line := 1 + bytes.Count(data[:min(len(data), int(syntax.Offset))], []byte("\n"))
		return result.Errorf(code, "%s: line %d: %v. Make it valid JSON.", path, line, err)
	case err != nil:
		reason := strings.TrimPrefix(err.Error(), "json: ")
		return result.Errorf(code, "%s: %s. The docs describe its keys.", path, reason)
	case decoder.More():
		return result.Errorf(code, "%s: there is more text after its end. Remove it.", path)
	}
	return nil
}

// Hash is a short digest of values' JSON form.
func Hash(values ...any) string {
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(values); err != nil {
		panic(err) // Only a programming error can pass a value that has no JSON form.
	}
	return hex.EncodeToString(digest.Sum(nil)[:12])
}

var unsafeRun = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// SafeName turns any text into a name that files, artifacts and cache keys accept.
// Different texts get different names.
func SafeName(text string) string {
	safe := unsafeRun.ReplaceAllString(text, "-")
	if safe == text && len(text) <= 60 {
		return text
	}
	return safe[:min(len(safe), 50)] + "-" + Hash(text)[:8]
}
