package history

import (
	"encoding/binary"
	"errors"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

var errBadLines = errors.New("a module's stored lines are damaged")

// PackFiles returns the lines of a module's files as they are stored: each file's name, and then its lines.
func PackFiles(files map[string]coverage.Lines) []byte {
	var packed []byte
	for _, name := range sets.Keys(files) {
		packed = appendFile(packed, name, files[name].Pack())
	}
	return packed
}

func appendFile(packed []byte, name string, lines []byte) []byte {
	return appendField(appendField(packed, []byte(name)), lines)
}

// UnpackFiles reverses PackFiles.
func UnpackFiles(packed []byte) (map[string]coverage.Lines, error) {
	files := map[string]coverage.Lines{}
	for len(packed) > 0 {
		name, rest, err := cutField(packed)
		if err != nil {
			return nil, err
		}
		lines, rest, err := cutField(rest)
		if err != nil {
			return nil, err
		}
		files[string(name)], err = coverage.Unpack(lines)
		if err != nil {
			return nil, err
		}
		packed = rest
	}
	return files, nil
}

// appendField puts the length in front of some bytes.
func appendField(packed, field []byte) []byte {
	return append(binary.AppendUvarint(packed, uint64(len(field))), field...)
}

func cutField(packed []byte) (field, rest []byte, err error) {
	length, start := binary.Uvarint(packed)
	if start <= 0 || length > uint64(len(packed)-start) {
		return nil, nil, errBadLines
	}
	end := start + int(length)
	return packed[start:end], packed[end:], nil
}
