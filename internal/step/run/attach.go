package run

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Limits on --attach, which a loose glob could point at a whole build.
const (
	maxAttachedFiles = 1000
	maxAttachedBytes = 256 << 20
)

// What artifacts refuse in a path, and the dot that makes them leave a file out.
var notInArtifacts = regexp.MustCompile(`["<>|*?:\r\n]|(^|/)\.`)

func (f *folder) attach(kind, name string, content []byte) error {
	content = f.redactor.File(name, content)
	name = path.Join("attachments", notInArtifacts.ReplaceAllString(f.redactor.Structure(name), "${1}_"))
	attachment := result.Attachment{Kind: kind, Shard: f.manifest.ID, File: path.Join(filepath.Base(f.dir), name)}
	if !slices.Contains(f.manifest.Attachments, attachment) {
		f.manifest.Attachments = append(f.manifest.Attachments, attachment)
	}
	return store.Write(filepath.Join(f.dir, filepath.FromSlash(name)), content)
}

func (f *folder) attachFile(name, file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return f.attach("attached", name, content)
}

// attachMatching copies the files that --attach names.
// It follows no link, so nothing outside the build's folder can be named.
func (f *folder) attachMatching(globs []string) error {
	if len(globs) == 0 {
		return nil
	}
	w := f.workspace
	var files int
	var bytes int64
	var problems []error
	w.Walk(w.Project, func(file string, entry fs.DirEntry) bool {
		name := strings.TrimPrefix(file[len(w.Project):], "/")
		matches := slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || !matches {
			return entry.IsDir() && !store.IsOwnDir(w.Abs(file))
		}
		files++
		bytes += info.Size()
		if files <= maxAttachedFiles && bytes <= maxAttachedBytes {
			problems = append(problems, f.attachFile(name, w.Abs(file)))
		}
		return false
	})
	if files > maxAttachedFiles || bytes > maxAttachedBytes {
		f.warn(result.CaptureFailed,
			"--attach matches %d files of %d MiB, and only the first %d or %d MiB were kept. Narrow its globs.",
			files, bytes>>20, maxAttachedFiles, maxAttachedBytes>>20)
	}
	return errors.Join(problems...)
}
