package report

import (
	"fmt"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Badge draws the line coverage as SVG. It rounds down, and gives no figure for a partial run.
func Badge(c result.Coverage) []byte {
	value, colour := "unknown", "#6e7781"
	if c.Percent != nil && !c.Partial {
		value, colour = fmt.Sprintf("%d%%", int(*c.Percent)), "#cf222e"
		if *c.Percent >= 80 {
			colour = "#1a7f37"
		} else if *c.Percent >= 60 {
			colour = "#9a6700"
		}
	}
	const label = 62
	width := 14 + 8*len(value)
	return fmt.Appendf(
		nil,
		`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="coverage: %[2]s">
<rect width="%[1]d" height="20" rx="3" fill="%[3]s"/><path d="M3 0H%[4]dV20H3Q0 20 0 17V3Q0 0 3 0" fill="#424a53"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle"><text x="%[5]d" y="14">coverage</text><text x="%[6]d" y="14">%[2]s</text></g>
</svg>
`,
		label+width,
		value,
		colour,
		label,
		label/2,
		label+width/2,
	)
}
