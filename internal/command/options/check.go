package options

import (
	"errors"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Checked is a command or a group whose values have rules. Check may also give a value its one spelling.
type Checked interface {
	Check(*Checker)
}

// Checker collects what is wrong with the options, so that it is all reported at once.
type Checker struct {
	Common   Common
	problems []error
}

// Add notes what is wrong with a flag.
func (c *Checker) Add(flag, format string, args ...any) {
	c.problems = append(c.problems, result.BadFlag(flag, format, args...))
}

// Err joins the problems, and is nil without any.
func (c *Checker) Err() error { return errors.Join(c.problems...) }

// OneOf returns the allowed word that value is, in any letter case.
func (c *Checker) OneOf(flag, value string, allowed ...string) string {
	if i := slices.IndexFunc(allowed, func(word string) bool { return strings.EqualFold(word, value) }); i >= 0 {
		return allowed[i]
	}
	c.Add(flag, "%q is not one of %s.%s", value, strings.Join(allowed, ", "), phrase.Suggest(value, allowed))
	return value
}

// Globs checks the syntax of globs.
func (c *Checker) Globs(flag string, globs []string) {
	for _, glob := range globs {
		if !doublestar.ValidatePathPattern(glob) {
			c.Add(flag, "%q is not a glob. Close its brackets and braces.", glob)
		}
	}
}

// NotNegative checks a count.
func (c *Checker) NotNegative(flag string, value int) {
	if value < 0 {
		c.Add(flag, "%d is negative.", value)
	}
}
