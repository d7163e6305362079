package report

import (
	"fmt"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const badgeSVG = `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" ` +
	`aria-label="coverage: %[2]s">
<rect width="%[1]d" height="20" rx="3" fill="%[3]s"/><path d="M3 0H%[4]dV20H3Q0 20 0 17V3Q0 0 3 0" fill="#424a53"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">` +
	`<text x="%[5]d" y="14">coverage</text><text x="%[6]d" y="14">%[2]s</text></g>
</svg>
`

// Badge draws the line coverage as SVG. It rounds down, and gives no figure for a partial run.
func Badge(c result.Coverage) []byte {
	const labelWidth = 62
	value, colour := "unknown", "#6e7781"
	if c.Percent != nil && !c.Partial {
		value = fmt.Sprintf("%d%%", int(*c.Percent))
		colour = colourOf(*c.Percent)
	}
	valueWidth := 14 + 8*len(value)
	width := labelWidth + valueWidth
	return fmt.Appendf(nil, badgeSVG, width, value, colour, labelWidth, labelWidth/2, labelWidth+valueWidth/2)
}

func colourOf(percent float64) string {
	const green, amber, red = "#1a7f37", "#9a6700", "#cf222e"
	switch {
	case percent >= 80:
		return green
	case percent >= 60:
		return amber
	}
	return red
}
