// Package evidence owns the evidence pack: a zip of all that a run left, sealed by a manifest of hashes.
package evidence

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/klauspost/compress/flate"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Format is the version of the pack's layout.
const Format = 1

// FileName is a pack's name unless the user gives one.
const FileName = "evidence.zip"

// The members that every pack has, besides the envelope.
const (
	ReportName   = "report.html"
	manifestName = "manifest.json"
	// The seal is the manifest's own hash.
	sealName = "manifest.sha256"
)

// Limits on a pack.
const (
	MaxMembers = 200_000
	MaxBytes   = 4 << 30
	// Past its first freeBytes, a pack unpacks to no more than maxRatio times its size.
	freeBytes = 128 << 20
	maxRatio  = 100
)

type manifest struct {
	Format  int               `json:"format"`
	Members map[string]member `json:"members"`
}

type member struct {
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Writer adds members to a pack. After an error it adds no more, and Write returns that error.
type Writer struct {
	manifest
	zip      *zip.Writer
	modified time.Time
	// packed counts the pack's bytes so far, and unpacked its members'.
	packed, unpacked counter
	level            int
	err              error
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// Write writes a pack whole or not at all.
func Write(path string, now time.Time, fill func(*Writer)) (*result.Evidence, error) {
	w := &Writer{
		manifest: manifest{Format: Format, Members: map[string]member{}},
		modified: now,
	}
	sealed := &result.Evidence{File: path}
	return sealed, store.Stream(path, func(out io.Writer) error {
		w.zip = zip.NewWriter(io.MultiWriter(out, &w.packed))
		w.zip.RegisterCompressor(zip.Deflate, w.compressor())
		fill(w)
		text, err := json.MarshalIndent(w.manifest, "", " ")
		if err != nil {
			return err
		}
		sealed.Members = len(w.Members)
		w.AddBytes(manifestName, text)
		sealed.Seal = w.Members[manifestName].SHA256
		w.AddBytes(sealName, []byte(sealed.Seal+"\n"))
		if w.err != nil {
			return w.err
		}
		return w.zip.Close()
	})
}

// compressor reuses one for each level, since making one costs more than packing a report.
func (w *Writer) compressor() zip.Compressor {
	byLevel := map[int]*flate.Writer{}
	return func(out io.Writer) (io.WriteCloser, error) {
		if known := byLevel[w.level]; known != nil {
			known.Reset(out)
			return known, nil
		}
		made, err := flate.NewWriter(out, w.level)
		byLevel[w.level] = made
		return made, err
	}
}

// Add adds a member of about this size.
func (w *Writer) Add(name string, size int64, write func(io.Writer) error) {
	if w.err != nil {
		return
	}
	if len(w.Members) >= MaxMembers || int64(w.unpacked)+size > MaxBytes {
		w.err = fmt.Errorf("it would hold more than %d files or %d GiB", MaxMembers, MaxBytes>>30)
		return
	}
	w.level = flate.BestSpeed
	// A log that repeats itself packs so well that it would pass for a bomb. Huffman codes alone reach 8 to 1 at most.
	if int64(w.unpacked)+size > (freeBytes+maxRatio*int64(w.packed))/2 {
		w.level = flate.HuffmanOnly
	}
	to, err := w.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: w.modified})
	if err != nil {
		w.err = err
		return
	}
	digest := sha256.New()
	before := w.unpacked
	w.err = write(io.MultiWriter(to, digest, &w.unpacked))
	w.Members[name] = member{Bytes: int64(w.unpacked - before), SHA256: hex.EncodeToString(digest.Sum(nil))}
}

// AddBytes adds a member.
func (w *Writer) AddBytes(name string, content []byte) {
	w.Add(name, int64(len(content)), func(to io.Writer) error {
		_, err := to.Write(content)
		return err
	})
}

// AddFile adds a report with its secrets masked, or with the zero Redactor, any file as it is.
// It passes over one that is no regular file.
func (w *Writer) AddFile(name, path string, mask redact.Redactor) {
	info, err := os.Lstat(path)
	if _, added := w.Members[name]; err != nil || added || !info.Mode().IsRegular() {
		return
	}
	w.Add(name, info.Size(), func(to io.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		return mask.XML(to, io.NewSectionReader(file, 0, info.Size()))
	})
}

// AddFolder adds the files below a folder as they are, and follows no link.
func (w *Writer) AddFolder(name, dir string) {
	err := fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && !strings.HasPrefix(entry.Name(), ".") {
			w.AddFile(SafeName(name+"/"+file), filepath.Join(dir, file), redact.Redactor{})
		}
		return err
	})
	if err != nil {
		w.err = err
	}
}

// SafeName turns a path into a member's name, which cannot leave the folder that a pack is unpacked into.
func SafeName(file string) string {
	file = strings.NewReplacer(`\`, "/", ":", "_").Replace(strings.ToValidUTF8(file, "_"))
	// With its slashes doubled, each ".." has a slash of its own on both sides.
	padded := "/" + strings.ReplaceAll(file, "/", "//") + "/"
	return strings.TrimPrefix(path.Clean(strings.ReplaceAll(padded, "/../", "/__/")), "/")
}
