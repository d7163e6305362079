//go:build unix

package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func modeOf(t *testing.T, path string) fs.FileMode {
	info, err := os.Lstat(path)
	Must(t, err)
	return info.Mode()
}

func TestANewFileIsReadableByAll(t *testing.T) {
	dir := NewDir(t, nil)
	Must(t, Write(dir.Path("a/b"), []byte("new")))
	Equal(t, "mode", modeOf(t, dir.Path("a/b")), 0o644)
}

func TestAFileKeepsItsMode(t *testing.T) {
	dir := NewDir(t, map[string]string{"private": "old"})
	Must(t, os.Chmod(dir.Path("private"), 0o600))
	Must(t, Write(dir.Path("private"), []byte("new")))
	Equal(t, "mode", modeOf(t, dir.Path("private")), 0o600)
	Equal(t, "content", dir.Read("private"), "new")
}

func TestAFailedStreamLeavesTheOldFile(t *testing.T) {
	dir := NewDir(t, map[string]string{"a": "old"})
	broke := errors.New("broke")
	err := Stream(dir.Path("a"), func(w io.Writer) error {
		fmt.Fprint(w, "half")
		return broke
	})
	Equal(t, "the writer's error", errors.Is(err, broke), true)
	Equal(t, "content", dir.Read("a"), "old")
}

func TestANamedPipeIsWrittenTo(t *testing.T) {
	pipe := NewDir(t, nil).Path("pipe")
	Must(t, syscall.Mkfifo(pipe, 0o600))
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	Must(t, err)
	defer reader.Close()
	Must(t, Write(pipe, []byte("through")))
	got, err := io.ReadAll(reader)
	Must(t, err)
	Equal(t, "content", string(got), "through")
	Equal(t, "type", modeOf(t, pipe).Type(), fs.ModeNamedPipe)
}

func TestAnOpenFileIsAppendedTo(t *testing.T) {
	dir := NewDir(t, map[string]string{"log": "before "})
	file, err := os.OpenFile(dir.Path("log"), os.O_WRONLY|os.O_APPEND, 0)
	Must(t, err)
	defer file.Close()
	Must(t, Write(fmt.Sprint("/dev/fd/", file.Fd()), []byte("after")))
	Equal(t, "content", dir.Read("log"), "before after")
}

func TestALinkIsReplacedAndNotFollowed(t *testing.T) {
	dir := NewDir(t, map[string]string{"target": "kept"})
	Must(t, os.Symlink("target", dir.Path("link")))
	Must(t, Write(dir.Path("link"), []byte("new")))
	Equal(t, "the link's target", dir.Read("target"), "kept")
	Equal(t, "mode", modeOf(t, dir.Path("link")), 0o644)
}
