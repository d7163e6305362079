package workspace

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
)

// Digests maps a file to a digest of its content.
type Digests map[string]string

// InputFiles lists every file that a build could read, git-ignored ones too. It leaves out the
// given paths and the tool's own output.
func (w *Workspace) InputFiles(leaveOut []string) []string {
	left := sets.Of(leaveOut...)
	var files []string
	w.Walk("", func(path string, entry fs.DirEntry) bool {
		if !entry.IsDir() && !left[path] {
			files = append(files, path)
		}
		return entry.IsDir() && !left[path] && !store.IsOwnDir(w.Abs(path))
	})
	return files
}

// Digest reads the files. One that is absent or unreadable gets a digest that says so.
func (w *Workspace) Digest(files []string) Digests {
	sums := make([]string, len(files))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		readers.Go(func() error {
			sums[i] = digestFile(w.Abs(file))
			return nil
		})
	}
	_ = readers.Wait() // No reader returns an error.
	digests := make(Digests, len(files))
	for i, file := range files {
		digests[file] = sums[i]
	}
	return digests
}

func digestFile(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		target, _ := os.Readlink(path)
		return "no file " + target
	}
	file, err := os.Open(path)
	if err != nil {
		return "unreadable"
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, file); err != nil {
		return "unreadable"
	}
	content := hex.EncodeToString(digest.Sum(nil))
	// As in git, this is the one bit of the mode that counts. A test that runs a script fails without it.
	if info.Mode()&0o100 != 0 {
		return content + executableMark
	}
	return content
}

const executableMark = " executable"

// Content is a file's digest without its mode.
func (d Digests) Content(file string) string { return strings.TrimSuffix(d[file], executableMark) }
