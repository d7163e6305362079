package covjoin

import (
	"bytes"
	"math"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// dropLinesPastTheEnd removes the lines that a source file does not have. Kotlin gives such numbers to inlined and
// generated code, and JaCoCo reports some of them.
func dropLinesPastTheEnd(modules []*module, w *workspace.Workspace) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, m := range modules {
		group.Go(func() error {
			buffer := make([]byte, 32<<10)
			for path, lines := range m.files {
				if isPathless(path) || len(lines) == 0 {
					continue
				}
				last := int(lines[len(lines)-1].Number)
				if !hasLineFeeds(w.Abs(path), last, buffer) {
					m.files[path] = lines.Between(0, countLines(w.Sources().Read(path)))
				}
			}
			return nil
		})
	}
	_ = group.Wait() // No job returns an error.
}

// hasLineFeeds is the quick check that most files pass. It stops reading as soon as it has seen enough.
func hasLineFeeds(path string, wanted int, buffer []byte) bool {
	file, err := collect.OpenNonBlocking(path)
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
