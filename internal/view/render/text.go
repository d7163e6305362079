// Package render owns the views of a result that people read: Markdown, annotations and the terminal.
// Everything in a result may come from a stranger's pull request, and stays text in each of them.
package render

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const zeroWidthSpace = "\u200B"

var escapeSequence = regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]`)

// clean drops what a terminal or the Actions runner would obey, and what could pass for a comment's marker.
func clean(text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, escapeSequence.ReplaceAllString(text, ""))
	return strings.ReplaceAll(
		strings.ReplaceAll(text, "##[", "##"+zeroWidthSpace+"["),
		"<!--",
		"<"+zeroWidthSpace+"!--",
	)
}

func oneLine(text string) string { return strings.Join(strings.Fields(clean(text)), " ") }

// number groups digits in threes.
func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && n > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func count(n int, noun string) string {
	return number(n) + strings.TrimPrefix(result.Count(n, noun), strconv.Itoa(n))
}

func percent(ratio result.Ratio) string {
	if share := ratio.Percent(); share != nil {
		return strconv.FormatFloat(*share, 'f', -1, 64) + "%"
	}
	return "n/a"
}

func signed(delta *float64) string {
	if delta == nil {
		return ""
	}
	if *delta == 0 {
		return "±0"
	}
	return fmt.Sprintf("%+.2f", *delta)
}

func duration(ms int64) string {
	took := time.Duration(ms) * time.Millisecond
	if took < 10*time.Second {
		return fmt.Sprintf("%.1fs", took.Seconds())
	}
	return took.Round(time.Second).String()
}

// some lists the first few names.
func some(names []string, most int, quote func(string) string) string {
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, quote(name))
	}
	if len(names) > most {
		return strings.Join(shown, ", ") + " and " + number(len(names)-most) + " more"
	}
	return strings.Join(shown, ", ")
}
