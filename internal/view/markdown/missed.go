package markdown

import (
	"fmt"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

// MissedLines renders the coverage report: each module, and the missed lines of each of its files.
func MissedLines(c result.Coverage) string {
	var page strings.Builder
	fmt.Fprintf(&page, "# Coverage\n\n%s\n", wording.CoverageLine(c))
	for _, module := range c.Modules {
		lines := wording.Count(module.Lines().Total(), "line")
		if module.Status.Whole() {
			lines = wording.Percent(module.Lines()) + " of " + lines
		}
		fmt.Fprintf(&page, "\n## %s\n\n%s (%s)\n", code(module.Module), lines, code(string(module.Status)))
		for i, missed := range module.MissedRanges {
			if i == 0 || module.MissedRanges[i-1].File != missed.File {
				fmt.Fprintf(&page, "\n- %s: %d", code(missed.File), missed.Line)
			} else {
				fmt.Fprintf(&page, ", %d", missed.Line)
			}
			if missed.EndLine > missed.Line {
				fmt.Fprintf(&page, "-%d", missed.EndLine)
			}
		}
		if len(module.MissedRanges) > 0 {
			page.WriteString("\n")
		}
	}
	return page.String()
}
