package mcp

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

// Scope is what every tool that runs tests takes.
type Scope struct {
	Module    string `json:"module,omitempty" jsonschema:"Only this module, such as core:money."`
	TestType  string `json:"test_type,omitempty" jsonschema:"jvm, androidUnit, js, wasm, linux, macos, ios or all. By default the first two, and for run_changed, all."`
	Verbosity string `json:"verbosity,omitempty" jsonschema:"none, summary (the default) or full."`
}

type changedInput struct {
	Scope
	Base string `json:"base,omitempty" jsonschema:"Branch or commit to compare with. By default the default branch."`
}

type testInput struct {
	Scope
	Test string `json:"test" jsonschema:"A method, a class or Class.method, with or without the package."`
}

type verdict struct {
	Status   result.Status `json:"status" jsonschema:"Only ok is green."`
	Passed   int           `json:"passed"`
	Failed   int           `json:"failed"`
	Skipped  int           `json:"skipped,omitempty"`
	Flaky    int           `json:"flaky,omitempty"`
	Coverage *float64      `json:"line_coverage,omitempty" jsonschema:"In percent. Absent when partial."`
	Failures []failure     `json:"failures,omitempty" jsonschema:"Failed tests and compiler errors."`
	More     int           `json:"more_failures,omitempty"`
	Problems []string      `json:"problems,omitempty"`
	Note     string        `json:"note,omitempty"`
}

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

// What a summary keeps. A client shows a result twice, as text and as data.
const (
	keptFailures   = 5
	keptCauseBytes = 200
)

func (s *server) describe(run call, in struct {
	Module string `json:"module,omitempty" jsonschema:"Only this module."`
}) (*result.Description, error) {
	module, err := s.oneModule(run, in.Module)
	if err != nil {
		return nil, err
	}
	r := run("describe", flag("module-filter", module))
	return r.Describe, refusal(r.Errors...)
}

// oneModule refuses a bare name that several modules have.
func (s *server) oneModule(run call, name string) (string, error) {
	if name == "" || strings.Contains(name, "*") {
		return name, nil
	}
	r := run("describe", flag("module-filter", name))
	if len(r.Errors) > 0 || len(r.Describe.Modules) < 2 {
		return name, refusal(r.Errors...)
	}
	var names []string
	for _, module := range r.Describe.Modules {
		names = append(names, module.Name)
	}
	return "", refusal(*result.Ambiguous(result.AmbiguousModule, name, names))
}

// test runs tests. What is wrong with the call is an error, and what is wrong with the code a result.
func (s *server) test(run call, in Scope, command string, flags ...string) (verdict, error) {
	module, err := s.oneModule(run, in.Module)
	if err != nil {
		return verdict{}, err
	}
	r := run(
		command,
		append(
			flags,
			flag("module-filter", module),
			flag("test-type", in.TestType),
			flag("verbosity", in.Verbosity),
		)...)
	if r.ExitCode == 2 {
		return verdict{}, refusal(r.Errors...)
	}
	s.last = r
	return verdictOn(r, strings.ToLower(in.Verbosity)), nil
}

func (s *server) runAll(run call, in Scope) (verdict, error) { return s.test(run, in, "parallel") }

func (s *server) runChanged(run call, in changedInput) (verdict, error) {
	return s.test(run, in.Scope, "changed", flag("base", in.Base))
}

func (s *server) runTest(run call, in testInput) (verdict, error) {
	if strings.TrimSpace(in.Test) == "" {
		return verdict{}, refusal(*result.BadFlag("test", "it is empty. Name a test."))
	}
	return s.test(run, in.Scope, "parallel", flag("test", in.Test), "--no-coverage")
}

func failuresOf(r *result.Result) (all []failure) {
	for _, problem := range r.Errors {
		for _, broken := range problem.CompileFailures {
			for _, d := range broken.Diagnostics {
				all = append(all, failure{File: d.File, Line: d.Line, Cause: d.Message})
			}
		}
	}
	for _, module := range r.Modules {
		for _, f := range module.Failures {
			if f.Quarantined == "" {
				all = append(
					all,
					failure{
						Test:   f.Test,
						File:   f.File,
						Line:   f.Line,
						Cause:  f.Cause,
						Tasks:  f.Tasks,
						Trace:  f.Trace,
						module: module.Name,
					},
				)
			}
		}
	}
	return all
}

func verdictOn(r *result.Result, verbosity string) verdict {
	v := verdict{
		Status:  r.Status,
		Passed:  r.Tests.Passed,
		Failed:  r.Tests.Failed,
		Skipped: r.Tests.Skipped,
		Flaky:   r.Tests.Flaky,
	}
	if r.Status == result.OK && len(wording.AffectedAndLeftOut(r)) > 0 {
		v.Note = wording.HeadlineWithLegs(r, func(task string) string { return task })
	}
	if verbosity == envelope.None {
		return v
	}
	if v.Failures = failuresOf(r); !r.Coverage.Partial {
		v.Coverage = r.Coverage.Percent
	}
	if r.Status == result.OK && r.Tests.Total == 0 && v.Note == "" {
		v.Note = wording.Headline(r)
	}
	problems := slices.Concat(r.Errors, r.Warnings)
	if verbosity != envelope.Full {
		v.Failures, v.More = v.Failures[:min(len(v.Failures), keptFailures)], max(0, len(v.Failures)-keptFailures)
		for i := range v.Failures {
			v.Failures[i].Cause, v.Failures[i].Trace = phrase.Truncate(v.Failures[i].Cause, keptCauseBytes), ""
		}
		problems = envelope.View(r, envelope.Summary).Errors
	}
	for _, problem := range problems {
		if !problem.CountsFailures() && len(problem.CompileFailures) == 0 {
			v.Problems = append(v.Problems, refusal(problem).Error())
		}
	}
	return v
}
