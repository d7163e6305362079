package result

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Problem is an error or a warning with a stable code. Its message says what happened and what to do next.
type Problem struct {
	Code            Code             `json:"code"`
	Module          string           `json:"module,omitempty"`
	Task            string           `json:"task,omitempty"`
	Shard           string           `json:"shard,omitempty"`
	Message         string           `json:"message"`
	Flag            string           `json:"flag,omitempty"`
	Candidates      []string         `json:"candidates,omitempty"`
	CausedByFilter  bool             `json:"caused_by_filter,omitempty"`
	Threshold       *float64         `json:"threshold,omitempty"`
	RequiredJDK     int              `json:"required_jdk,omitempty"`
	CurrentJDK      int              `json:"current_jdk,omitempty"`
	CompileFailures []CompileFailure `json:"compile_failures,omitempty"`
	LogFile         string           `json:"log_file,omitempty"`
}

// CompileFailure is a task other than a test task that failed, or a build script.
type CompileFailure struct {
	Task        string       `json:"task,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics"`
}

// Diagnostic is one message of a compiler, a processor or Gradle.
type Diagnostic struct {
	Place
	Column   int    `json:"column,omitempty"`
	Message  string `json:"message"`
	Language string `json:"language,omitempty"`
}

func (p *Problem) Error() string { return p.Message }

// CountsFailures reports whether the problem only counts failed tests, which a view lists anyway.
func (p Problem) CountsFailures() bool { return p.Code == ModuleFailed && p.Task == "" }

// Errorf returns a problem with a formatted message.
func Errorf(code Code, format string, args ...any) *Problem {
	return &Problem{Code: code, Message: fmt.Sprintf(format, args...)}
}

// BadFlag returns the problem of an option's value.
func BadFlag(flag, format string, args ...any) *Problem {
	return &Problem{Code: InvalidFlagValue, Flag: flag, Message: flag + ": " + fmt.Sprintf(format, args...)}
}

// Ambiguous returns the problem of a name that fits several things.
func Ambiguous(code Code, name string, candidates []string) *Problem {
	const mostShown = 20
	shown := candidates[:min(len(candidates), mostShown)]
	problem := Errorf(code, "%q fits %d names. Give one of: %s.", name, len(candidates), strings.Join(shown, ", "))
	problem.Candidates = shown
	return problem
}

// Fail records err, and each error joined in it. One without a code is a file that could not be read or written.
func (r *Result) Fail(err error) { r.Errors = append(r.Errors, Problems(err)...) }

// Has reports whether there is an error with a code.
func (r *Result) Has(code Code) bool {
	return slices.ContainsFunc(r.Errors, func(problem Problem) bool { return problem.Code == code })
}

// Warn records a warning.
func (r *Result) Warn(code Code, format string, args ...any) {
	r.Warnings = append(r.Warnings, *Errorf(code, format, args...))
}

// Problems unpacks an error into coded problems.
func Problems(err error) []Problem {
	var problem *Problem
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []Problem
		for _, part := range joined.Unwrap() {
			all = append(all, Problems(part)...)
		}
		return all
	}
	switch {
	case err == nil:
		return nil
	case errors.As(err, &problem):
		return []Problem{*problem}
	case errors.Is(err, context.Canceled):
		return []Problem{*Errorf(RunCancelled, "The run was cancelled, so its results are partial. Run it again.")}
	}
	return []Problem{*Errorf(IOError, "%v. Check the path, its permissions and the free disk space.", err)}
}

// Count writes a number with its noun, such as "1 test" or "2 tests".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
