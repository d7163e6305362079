// Package wording holds the phrases and number formats that the views share, so that they all say the same thing.
// Any text in a result may come from a stranger's pull request. A view passes it through Clean or OneLine, and then
// escapes it for its own medium.
package wording

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// ZeroWidthSpace is invisible. It breaks up a sequence of characters that a program would take for a command.
const ZeroWidthSpace = "\u200B"

var escapeSequence = regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]`)

// Clean removes or disarms what a terminal or the Actions runner would obey, and anything that could pass for the
// hidden marker of our pull request comment.
func Clean(text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, escapeSequence.ReplaceAllString(text, ""))
	text = strings.ReplaceAll(text, "##[", "##"+ZeroWidthSpace+"[")
	return strings.ReplaceAll(text, "<!--", "<"+ZeroWidthSpace+"!--")
}

// OneLine cleans text and joins its lines.
func OneLine(text string) string { return strings.Join(strings.Fields(Clean(text)), " ") }

// Number groups digits in threes.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && n > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// Count writes a number with its noun, such as "1 test" or "1,200 tests".
func Count(n int, noun string) string {
	return Number(n) + strings.TrimPrefix(result.Count(n, noun), strconv.Itoa(n))
}

// Percent writes a ratio as a percentage, or as "n/a" if nothing was counted.
func Percent(ratio result.Ratio) string {
	if share := ratio.Percent(); share != nil {
		return strconv.FormatFloat(*share, 'f', -1, 64) + "%"
	}
	return "n/a"
}

// Signed writes a change with its sign. It returns "" for nil.
func Signed(delta *float64) string {
	if delta == nil {
		return ""
	}
	if *delta == 0 {
		return "±0"
	}
	return fmt.Sprintf("%+.2f", *delta)
}

// Duration writes milliseconds as a short time, such as "1.5s" or "2m3s".
func Duration(ms int64) string {
	took := time.Duration(ms) * time.Millisecond
	if took < 10*time.Second {
		return fmt.Sprintf("%.1fs", took.Seconds())
	}
	return took.Round(time.Second).String()
}

// All lists every name. The function quote escapes each one.
func All(names []string, quote func(string) string) string { return Some(names, len(names), quote) }

// Some lists the first few names, and counts the rest. The function quote escapes each name.
func Some(names []string, most int, quote func(string) string) string {
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, quote(name))
	}
	if len(names) > most {
		return strings.Join(shown, ", ") + " and " + Number(len(names)-most) + " more"
	}
	return strings.Join(shown, ", ")
}
