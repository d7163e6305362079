package merge

import (
	"bytes"
	"math"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// dropLinesPastTheEnd removes the lines that a source file does not have. Kotlin gives such numbers to inlined and
// generated code, and JaCoCo reports some of them.
func dropLinesPastTheEnd(w *workspace.Workspace, modules []*module) {
	type measured struct {
		module *module
		path   string
		lines  coverage.Lines
	}
	var files []measured
	for _, mod := range modules {
		for path, lines := range mod.files {
			if !strings.HasPrefix(path, "/") && len(lines) > 0 {
				files = append(files, measured{mod, path, lines})
			}
		}
	}
	inParallel(len(files), func() func(int) {
		buffer := make([]byte, 64<<10)
		return func(i int) {
			file := &files[i]
			last := int(file.lines[len(file.lines)-1].Number)
			if !hasLineFeeds(w.Abs(file.path), last, buffer) {
				file.lines = file.lines.Between(0, countLines(w.Sources().Read(file.path)))
			}
		}
	})
	for _, file := range files {
		file.module.files[file.path] = file.lines
	}
}

// hasLineFeeds is the quick check that most files pass. It stops reading as soon as it has seen enough.
func hasLineFeeds(path string, wanted int, buffer []byte) bool {
	file, err := openReady(path)
	if err != nil {
		return false
	}
	defer file.Close()
	for wanted > 0 {
		n, err := file.Read(buffer)
		if err != nil {
			return false
		}
		wanted -= bytes.Count(buffer[:n], []byte("\n"))
	}
	return true
}

// countLines counts as the compilers do. A file that could not be read, as in a sparse checkout, has no known end.
func countLines(text string) int {
	if text == "" {
		return math.MaxInt32 - 1
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}
