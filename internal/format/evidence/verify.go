package evidence

import (
	"archive/zip"
	"bytes"
	"cmp"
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

// rationed ends a read once so many bytes have been read.
type rationed struct {
	io.ReaderAt
	left int64
}

var errTooLarge = errors.New("too large")

func (r *rationed) ReadAt(p []byte, at int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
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
	if err = p.list(); err == nil {
		err = p.verify(seal)
	}
	var coded *result.Problem
	switch {
	case err == nil:
		return p, nil
	case errors.Is(err, errTooLarge):
		err = result.Errorf(
			result.LimitExceeded,
			"%s has more than %d members, or unpacks to more than %d GiB or %d times its size. It was not opened.",
			path,
			MaxMembers,
			MaxBytes>>30,
			maxRatio,
		)
	case !errors.As(err, &coded):
		err = p.Invalid(err)
	}
	return nil, errors.Join(err, file.Close())
}

// Invalid words what is wrong with a pack.
func (p *Pack) Invalid(err error) error {
	return result.Errorf(
		result.EvidenceInvalid,
		"%s is not the pack that was sealed: %v. Download it again, and do not trust this copy.",
		p.File,
		err,
	)
}

// Close lets go of the file.
func (p *Pack) Close() error { return p.file.Close() }

// list refuses a hostile archive by its directory alone. The zip reader holds each member to the size that it declares.
func (p *Pack) list() error {
	info, err := p.file.Stat()
	if err != nil {
		return err
	}
	source := &rationed{ReaderAt: p.file, left: maxListBytes}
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
		case file.Mode().IsDir() && SafeName(file.Name)+"/" == file.Name: // as zip tools add when they pack a folder again
		case SafeName(file.Name) != file.Name || !file.Mode().IsRegular():
			return fmt.Errorf("%.200q is a link, or a path that leaves its folder", file.Name)
		case p.members[file.Name] != nil:
			return fmt.Errorf("%.200q is there twice", file.Name)
		default:
			p.members[file.Name], room = file, room-file.UncompressedSize64
		}
	}
	return nil
}

func (p *Pack) verify(wanted string) error {
	text, textErr := p.Read(manifestName)
	seal, sealErr := p.Read(sealName)
	if err := cmp.Or(textErr, sealErr); err != nil {
		return err
	}
	digest := sha256.Sum256(text)
	var listed manifest
	switch p.Seal = hex.EncodeToString(digest[:]); {
	case string(seal) != p.Seal+"\n":
		return errors.New("its manifest was changed")
	case wanted != "" && !strings.EqualFold(wanted, p.Seal):
		return fmt.Errorf("its seal is %s", p.Seal)
	case json.Unmarshal(text, &listed) != nil || listed.Format < 1:
		return errors.New("its manifest cannot be read")
	case listed.Format > Format:
		return result.Errorf(
			result.FormatUnsupported,
			"%s has format %d, and this kmp-test reads up to %d. Run kmp-test update.",
			p.File,
			listed.Format,
			Format,
		)
	}
	for _, name := range sets.Keys(p.members) {
		if _, known := listed.Members[name]; !known && name != manifestName && name != sealName {
			return fmt.Errorf("%.200q was added", name)
		}
	}
	for _, name := range sets.Keys(listed.Members) {
		digest, sealed := sha256.New(), listed.Members[name]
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
