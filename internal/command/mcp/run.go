package mcp

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Scope is what every tool that runs tests takes.
type Scope struct {
	Module    string `json:"module,omitempty" jsonschema:"Only this module, such as core:money."`
	TestType  string `json:"test_type,omitempty" jsonschema:"jvm, androidUnit, js, wasm, linux, macos, ios or all. By default the first two, and for run_changed, all."`
	Verbosity string `json:"verbosity,omitempty" jsonschema:"none, summary (the default) or full."`
}

type describeInput struct {
	Module string `json:"module,omitempty" jsonschema:"Only this module."`
}

type changedInput struct {
	Scope
	Base string `json:"base,omitempty" jsonschema:"Branch or commit to compare with. By default the default branch."`
}

type testInput struct {
	Scope
	Test string `json:"test" jsonschema:"A method, a class or Class.method, with or without the package."`
}

// usageExitCode is that of a call with wrong arguments, which runs no test.
const usageExitCode = 2

func (s *server) describe(run call, in describeInput) (*result.Description, error) {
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

// test runs tests. A wrong call gives an error. Wrong code gives a verdict.
func (s *server) test(run call, in Scope, command string, flags ...string) (verdict, error) {
	module, err := s.oneModule(run, in.Module)
	if err != nil {
		return verdict{}, err
	}
	scope := []string{flag("module-filter", module), flag("test-type", in.TestType), flag("verbosity", in.Verbosity)}
	r := run(command, slices.Concat(flags, scope)...)
	if r.ExitCode == usageExitCode {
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
