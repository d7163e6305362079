package annotate

import (
	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
)

// Level is how serious an annotation is, in the words of the Checks API.
type Level string

// The levels.
const (
	LevelFailure Level = "failure"
	LevelWarning Level = "warning"
)

// These are GitHub's limits on an annotation. It counts the title in characters, so a limit in bytes is safe.
const (
	MaxTitleBytes = 255
	MaxTextBytes  = 64_000
)

// Annotation is a message on a range of lines.
type Annotation struct {
	Path               string
	StartLine, EndLine int
	// Column is 0 when unknown.
	Column                     int
	Level                      Level
	Title, Message, RawDetails string
}

// Bounded returns the annotation changed to fit GitHub's rules, with valid lines and texts that are not too long.
func (a Annotation) Bounded() Annotation {
	a.StartLine = max(a.StartLine, 1)
	a.EndLine = max(a.EndLine, a.StartLine)
	if a.EndLine != a.StartLine || a.Column < 0 {
		a.Column = 0
	}
	if a.Message == "" {
		a.Message = "(no message)"
	}
	a.Title = phrase.Truncate(a.Title, MaxTitleBytes)
	a.Message = phrase.Truncate(a.Message, MaxTextBytes)
	a.RawDetails = phrase.Truncate(a.RawDetails, MaxTextBytes)
	return a
}
