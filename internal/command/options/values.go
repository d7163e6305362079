package options

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-shellwords"

	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// Word is one of a few words, in any letter case.
type Word string

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Word) UnmarshalText(text []byte) error {
	*w = Word(strings.ToLower(strings.TrimSpace(string(text))))
	return nil
}

// List is names, parted by commas, spaces or lines. A repeated flag adds to it.
type List []string

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *List) UnmarshalText(text []byte) error {
	*l = append(*l, Names(string(text))...)
	return nil
}

// Names splits a list of names as a user may type it.
func Names(text string) []string { return split(text, unicode.IsSpace) }

// Pattern is a regular expression in Go's syntax.
type Pattern string

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Pattern) UnmarshalText(text []byte) error {
	*p = Pattern(text)
	_, err := regexp.Compile(string(text))
	return err
}

// Compiled is nil when it is not set.
func (p Pattern) Compiled() *regexp.Regexp {
	if p == "" {
		return nil
	}
	compiled, _ := regexp.Compile(string(p)) // a wrong one has been refused
	return compiled
}

// Levels is Android API levels, listed like names.
type Levels []project.APILevel

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Levels) UnmarshalText(text []byte) error {
	for _, word := range Names(strings.Trim(string(text), "[] ")) {
		level, err := project.ParseAPILevel(word)
		if err != nil {
			return err
		}
		if !slices.Contains(*l, level) {
			*l = append(*l, level)
		}
	}
	return nil
}

// Paths is globs, which may hold spaces, parted by commas or lines.
type Paths []string

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Paths) UnmarshalText(text []byte) error {
	*p = append(*p, split(string(text), func(r rune) bool { return r == '\n' })...)
	return nil
}

// split leaves the commas within a glob's braces alone.
// It drops the dashes and quotes of a YAML list that was pasted into a text block.
func split(text string, isSeparator func(rune) bool) []string {
	depth := 0
	separates := func(r rune) bool {
		switch r {
		case '{':
			depth++
		case '}':
			depth = max(0, depth-1)
		}
		return depth == 0 && (r == ',' || isSeparator(r))
	}
	var items []string
	for _, field := range strings.FieldsFunc(text, separates) {
		item := strings.TrimPrefix(strings.TrimSpace(field)+" ", "- ")
		item = strings.Trim(item, ` "'`)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Words is arguments, quoted as in a shell.
// Nothing in them is expanded, and a backslash is itself, as Windows paths need.
type Words []string

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Words) UnmarshalText(text []byte) error {
	const backslash = "\uE000" // hides it from the parser
	parser := shellwords.NewParser()
	words, err := parser.Parse(strings.ReplaceAll(string(text), `\`, backslash))
	if err != nil || parser.Position >= 0 {
		return fmt.Errorf("cannot be split into words: close its quotes, and quote any of ; & | < > ( )")
	}
	for _, word := range words {
		*w = append(*w, strings.ReplaceAll(word, backslash, `\`))
	}
	return nil
}

// Percent is a number from 0 to 100, with or without its sign. Value is nil when it is not set.
type Percent struct{ Value *float64 }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Percent) UnmarshalText(text []byte) error {
	digits := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(string(text)), "%"))
	value, err := strconv.ParseFloat(strings.Replace(digits, ",", ".", 1), 64)
	if inRange := value >= 0 && value <= 100; err != nil || !inRange {
		return fmt.Errorf("%q is not a number from 0 to 100", text)
	}
	p.Value = &value
	return nil
}

// UnmarshalJSON takes a number or a string.
func (p *Percent) UnmarshalJSON(data []byte) error {
	return p.UnmarshalText([]byte(strings.Trim(string(data), `"`)))
}

// MaxMatrixJobs is GitHub's limit on a matrix.
const MaxMatrixJobs = 256

// Shards is a number of shards, or 0 for auto.
type Shards int

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Shards) UnmarshalText(text []byte) error {
	word := strings.TrimSpace(string(text))
	n, err := strconv.Atoi(word)
	if !strings.EqualFold(word, "auto") && (err != nil || n < 1 || n > MaxMatrixJobs) {
		return fmt.Errorf("%q is neither auto nor a number from 1 to %d", text, MaxMatrixJobs)
	}
	*s = Shards(n)
	return nil
}
