package store

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/natefinch/atomic"
)

// Write replaces a file whole or not at all, and makes its folder if need be. A file that exists keeps its mode.
// A pipe or a device is written to, and stays what it is.
//
// A link is replaced and not followed, since a pull request can commit one. For a path that the user named,
// ask workspace.Destination first.
func Write(path string, data []byte) error { return put(path, bytes.NewReader(data)) }

// Stream is Write for content that is too large to hold.
func Stream(path string, write func(io.Writer) error) error {
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		buffered := bufio.NewWriterSize(writer, 1<<18)
		err := write(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		writer.CloseWithError(err)
		written <- err
	}()
	putErr := put(path, reader)
	reader.CloseWithError(putErr)
	writeErr := <-written
	return cmp.Or(writeErr, putErr)
}

var descriptor = regexp.MustCompile(`^/(dev/std(out|err)|(dev|proc/\w+)/fd/\d+)$`)

// IsDescriptor reports whether a path stands for a file that a process has open, as /dev/stdout does.
// The system shows it as a link, but what it leads to may have no name.
func IsDescriptor(path string) bool { return descriptor.MatchString(path) }

func put(path string, content io.Reader) error {
	old, err := os.Lstat(path)
	exists := err == nil
	if IsDescriptor(path) || exists && old.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 {
		return appendTo(path, content)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := atomic.WriteFile(path, content); err != nil {
		return err
	}
	if exists && old.Mode().IsRegular() {
		return nil
	}
	return os.Chmod(path, 0o644) // A new file would be private to its owner.
}

func appendTo(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
