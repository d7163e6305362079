// Package blob keeps large content out of JSON files. The JSON has the content's hash,
// and a folder beside it has the content, in a file named by that hash.
package blob

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
)

var isHash = regexp.MustCompile(`^[0-9a-f]{64}$`).MatchString

// Blob is some content that is read when it is needed. The zero value is no content.
type Blob struct {
	hash string
	// read is nil for a blob that came from JSON, until In says where its file is.
	read func() ([]byte, error)
}

// Of holds content in memory.
func Of(content []byte) Blob {
	return Blob{hash: hashOf(content), read: func() ([]byte, error) { return content, nil }}
}

// From holds only a way to get the content. It calls that now, for the hash, and again for each Read.
func From(read func() ([]byte, error)) (Blob, error) {
	content, err := read()
	if err != nil {
		return Blob{}, err
	}
	return Blob{hash: hashOf(content), read: read}, nil
}

func hashOf(content []byte) string {
	digest := sha256.Sum256(content)
	return hex.EncodeToString(digest[:])
}

// In tells a blob that came from JSON which folder has its file. Any other blob stays as it is.
func (b Blob) In(dir string) Blob {
	if b.read == nil {
		path := filepath.Join(dir, b.hash)
		b.read = func() ([]byte, error) { return readFile(path) }
	}
	return b
}

// readFile follows no link, since the folder may come from a stranger's cache or artifact.
func readFile(path string) ([]byte, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > store.MaxBytes {
		return nil, fmt.Errorf("%s is not a plain file of at most %d MiB", path, store.MaxBytes>>20)
	}
	return os.ReadFile(path)
}

// Read returns the content, and refuses any that does not have the hash. The zero value gives nil.
func (b Blob) Read() ([]byte, error) {
	if b.IsZero() {
		return nil, nil
	}
	content, err := b.read()
	if err != nil {
		return nil, err
	}
	if hashOf(content) != b.hash {
		return nil, fmt.Errorf("the file %s is damaged", b.hash)
	}
	return content, nil
}

// IsZero reports whether the blob is no content.
func (b Blob) IsZero() bool { return b.hash == "" }

// Equal reports whether two blobs have the same content.
func (b Blob) Equal(other Blob) bool { return b.hash == other.hash }

// MarshalText returns the hash.
func (b Blob) MarshalText() ([]byte, error) { return []byte(b.hash), nil }

// UnmarshalText takes nothing but a hash, so that JSON cannot name a file outside the folder.
func (b *Blob) UnmarshalText(text []byte) error {
	if !isHash(string(text)) {
		return fmt.Errorf("%.80q is not a SHA-256 hash", text)
	}
	*b = Blob{hash: string(text)}
	return nil
}

// Save writes the blob's file into a folder, unless a sound one is there.
func (b Blob) Save(dir string) error {
	if _, err := (Blob{hash: b.hash}).In(dir).Read(); err == nil {
		return nil
	}
	content, err := b.Read()
	if err != nil {
		return err
	}
	return store.Write(filepath.Join(dir, b.hash), content)
}

// Prune removes the files of all other blobs from a folder, and then the folder if it is empty.
func Prune(dir string, kept []Blob) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	wanted := sets.Set{}
	for _, b := range kept {
		wanted.Add(b.hash)
	}
	left := len(entries)
	for _, entry := range entries {
		if !isHash(entry.Name()) || wanted[entry.Name()] {
			continue
		}
		if err := os.Remove(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
		left--
	}
	if left > 0 {
		return nil
	}
	return os.Remove(dir)
}
