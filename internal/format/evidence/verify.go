package evidence

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// The list of MaxMembers long names fits in this, and reading more would only fill memory.
const maxListBytes = 48 << 20

// Pack is a pack that has passed verification.
type Pack struct {
	result.Evidence
	file    *os.File
	members map[string]*zip.File
}

// limitedReaderAt ends a read once so many bytes have been read.
type limitedReaderAt struct {
	io.ReaderAt
	left int64
}

var errTooLarge = errors.New("too large")

func (r *limitedReaderAt) ReadAt(p []byte, at int64) (int, error) {
	r.left -= int64(len(p))
	if r.left < 0 {
		return 0, errTooLarge
	}
	return r.ReaderAt.ReadAt(p, at)
}

// Open checks every member of a pack against its manifest. Given a seal, the manifest must have that hash.
func Open(path, seal string) (*Pack, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, result.Errorf(result.EvidenceInvalid, "%v. Name a pack, or run the tests to make one.", err)
	}
	p := &Pack{Evidence: result.Evidence{File: path}, file: file, members: map[string]*zip.File{}}
	if err := p.verify(seal); err != nil {
		return nil, errors.Join(p.Invalid(err), file.Close())
	}
	return p, nil
}

// Invalid words what is wrong with a pack. An error that has a code stays as it is.
func (p *Pack) Invalid(err error) error {
	var coded *result.Problem
	switch {
	case errors.As(err, &coded):
		return coded
	case errors.Is(err, errTooLarge):
		return result.Errorf(result.LimitExceeded,
			"%s has more than %d members, or unpacks to more than %d GiB or %d times its size. It was not opened.",
			p.File, MaxMembers, MaxBytes>>30, maxRatio)
	}
	return result.Errorf(result.EvidenceInvalid,
		"%s is not the pack that was sealed: %v. Download it again, and do not trust this copy.", p.File, err)
}

// Close lets go of the file.
func (p *Pack) Close() error { return p.file.Close() }

// list refuses a hostile archive by its directory alone.
// The zip reader holds each member to the size that it declares.
func (p *Pack) list() error {
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	source := &limitedReaderAt{ReaderAt: p.file, left: maxListBytes}
	archive, err := zip.NewReader(source, info.Size())
	if err != nil {
		return err
	}
	source.left = math.MaxInt64
	room := min(MaxBytes, freeBytes+maxRatio*uint64(info.Size()))
	for i, file := range archive.File {
		switch {
		case file.UncompressedSize64 > room || i >= MaxMembers:
			return errTooLarge
		case file.Mode().IsDir() && SafeName(file.Name)+"/" == file.Name:
			// Zip tools add these when they pack a folder again.
		case SafeName(file.Name) != file.Name || !file.Mode().IsRegular():
			return fmt.Errorf("%.200q is a link, or a path that leaves its folder", file.Name)
		case p.members[file.Name] != nil:
			return fmt.Errorf("%.200q is there twice", file.Name)
		default:
			p.members[file.Name] = file
			room -= file.UncompressedSize64
		}
	}
	return nil
}

func (p *Pack) verify(seal string) error {
	if err := p.list(); err != nil {
		return err
	}
	listed, err := p.readManifest(seal)
	if err != nil {
		return err
	}
	for _, name := range sets.Keys(p.members) {
		if _, known := listed.Members[name]; !known && name != manifestName && name != sealName {
			return fmt.Errorf("%.200q was added", name)
		}
	}
	for _, name := range sets.Keys(listed.Members) {
		sealed := listed.Members[name]
		digest := sha256.New()
		if err := p.copy(digest, name, sealed.Bytes); err != nil {
			return err
		}
		if hex.EncodeToString(digest.Sum(nil)) != sealed.SHA256 {
			return fmt.Errorf("%.200q was changed", name)
		}
	}
	p.Members = len(listed.Members)
	return nil
}

// readManifest checks the manifest against the pack's own seal, and against the wanted one unless that is "".
func (p *Pack) readManifest(wanted string) (*manifest, error) {
	text, err := p.Read(manifestName)
	if err != nil {
		return nil, err
	}
	seal, err := p.Read(sealName)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(text)
	p.Seal = hex.EncodeToString(digest[:])
	if string(seal) != p.Seal+"\n" {
		return nil, errors.New("its manifest was changed")
	}
	if wanted != "" && !strings.EqualFold(wanted, p.Seal) {
		return nil, fmt.Errorf("its seal is %s", p.Seal)
	}
	var listed manifest
	if err := json.Unmarshal(text, &listed); err != nil || listed.Format < 1 {
		return nil, errors.New("its manifest cannot be read")
	}
	if listed.Format > Format {
		return nil, result.Errorf(result.FormatUnsupported,
			"%s has format %d, and this kmp-test reads up to %d. Run kmp-test update.", p.File, listed.Format, Format)
	}
	return &listed, nil
}

func (p *Pack) copy(to io.Writer, name string, mostBytes int64) error {
	file := p.members[name]
	if file == nil {
		return fmt.Errorf("%.200q is missing", name)
	}
	if int64(file.UncompressedSize64) > mostBytes {
		return fmt.Errorf("%.200q is larger than it should be", name)
	}
	content, err := file.Open()
	if err == nil {
		defer content.Close()
		_, err = io.Copy(to, content)
	}
	if err != nil {
		return fmt.Errorf("%.200q is damaged: %w", name, err)
	}
	return nil
}

// Read returns a member's content.
func (p *Pack) Read(name string) ([]byte, error) {
	var content bytes.Buffer
	err := p.copy(&content, name, freeBytes)
	return content.Bytes(), err
}
