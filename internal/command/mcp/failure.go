package mcp

import (
	"fmt"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// sourceContext is how many lines are shown on each side of a failure's line.
const sourceContext = 5

type failure struct {
	Test   string   `json:"test,omitempty"`
	File   string   `json:"file,omitempty"`
	Line   int      `json:"line,omitempty"`
	Cause  string   `json:"cause"`
	Tasks  []string `json:"tasks,omitempty"`
	Trace  string   `json:"trace,omitempty"`
	Source string   `json:"source,omitempty"`
	module string
}

type failureInput struct {
	Test string `json:"test" jsonschema:"The failed test's name, with as much of its class and package as tells it from the others."`
}

type failureDetail struct {
	Failures []failure `json:"failures" jsonschema:"One for each place at which the test failed."`
}

// failuresOf lists the compiler errors, and then the failed tests that are not in quarantine.
func failuresOf(r *result.Result) []failure {
	var all []failure
	for _, problem := range r.Errors {
		for _, broken := range problem.CompileFailures {
			for _, diagnostic := range broken.Diagnostics {
				all = append(all, failure{File: diagnostic.File, Line: diagnostic.Line, Cause: diagnostic.Message})
			}
		}
	}
	for _, module := range r.Modules {
		for _, f := range module.Failures {
			if f.Quarantined != "" {
				continue
			}
			all = append(all, failure{
				Test:   f.Test,
				File:   f.File,
				Line:   f.Line,
				Cause:  f.Cause,
				Tasks:  f.Tasks,
				Trace:  f.Trace,
				module: module.Name,
			})
		}
	}
	return all
}

func (s *server) getFailure(_ call, in failureInput) (failureDetail, error) {
	last, err := s.lastResult()
	if err != nil {
		return failureDetail{}, err
	}
	var detail failureDetail
	failed, matching := sets.Set{}, sets.Set{}
	pattern := project.TestPattern(in.Test)
	for _, f := range failuresOf(last) {
		name := f.module + "::" + f.Test
		failed.Add(name)
		if f.Test != "" && (name == in.Test || pattern.MatchString(f.Test)) {
			matching.Add(name)
			f.Source = s.excerpt(f.File, f.Line)
			detail.Failures = append(detail.Failures, f)
		}
	}
	switch {
	case len(matching) == 0:
		hint := phrase.Suggest(in.Test, failed.Sorted())
		return failureDetail{}, refusal(*result.BadFlag("test", "%q did not fail in the last run.%s", in.Test, hint))
	case len(matching) > 1:
		return failureDetail{}, refusal(*result.Ambiguous(result.AmbiguousTest, in.Test, matching.Sorted()))
	}
	return detail, nil
}

// lastResult is that of this server's last run, or else the one that an earlier command left on disk.
func (s *server) lastResult() (*result.Result, error) {
	if s.last != nil {
		return s.last, nil
	}
	last, err := envelope.Read(s.workspace.StatePath(envelope.FileName))
	if err != nil {
		const message = "No run has left a result. Call run_changed or run_all first."
		return nil, refusal(*result.Errorf(result.NoTestReports, message))
	}
	return last, nil
}

// excerpt returns the numbered lines around one, which is marked with >.
func (s *server) excerpt(file string, line int) string {
	var text strings.Builder
	number := 0
	for source := range strings.Lines(s.workspace.ReadSource(file)) {
		number++
		switch {
		case number == line:
			fmt.Fprintf(&text, "%d> %s", number, source)
		case line-sourceContext <= number && number <= line+sourceContext:
			fmt.Fprintf(&text, "%d: %s", number, source)
		}
	}
	return text.String()
}
