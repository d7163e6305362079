package mcp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const (
	sourceContext = 5
	keptAdvice    = 15
)

type failureInput struct {
	Test string `json:"test" jsonschema:"The failed test's name, with as much of its class and package as tells it from the others."`
}

type failureDetail struct {
	Failures []failure `json:"failures" jsonschema:"One for each place at which the test failed."`
}

func (s *server) getFailure(_ call, in failureInput) (detail failureDetail, err error) {
	last := s.last
	if last == nil {
		if last, err = envelope.Read(s.workspace.StatePath(envelope.FileName)); err != nil {
			return detail, refusal(
				*result.Errorf(result.NoTestReports, "No run has left a result. Call run_changed or run_all first."),
			)
		}
	}
	names, all, pattern := sets.Set{}, sets.Set{}, project.TestPattern(in.Test)
	for _, f := range failuresOf(last) {
		name := f.module + "::" + f.Test
		if all[name] = true; f.Test != "" && (name == in.Test || pattern.MatchString(f.Test)) {
			f.Source = s.excerpt(f.File, f.Line)
			names[name], detail.Failures = true, append(detail.Failures, f)
		}
	}
	switch {
	case len(names) == 0:
		return detail, refusal(
			*result.BadFlag("test", "%q did not fail in the last run.%s", in.Test, phrase.Suggest(in.Test, all.Sorted())),
		)
	case len(names) > 1:
		return detail, refusal(*result.Ambiguous(result.AmbiguousTest, in.Test, names.Sorted()))
	}
	return detail, nil
}

func (s *server) excerpt(file string, line int) string {
	var text strings.Builder
	number := 0
	for source := range strings.Lines(s.workspace.ReadSource(file)) {
		if number++; max(number-line, line-number) <= sourceContext {
			fmt.Fprintf(&text, "%d%s %s", number, map[bool]string{true: ">", false: ":"}[number == line], source)
		}
	}
	return text.String()
}

type adviceInput struct {
	Module    string `json:"module,omitempty" jsonschema:"Only this module's methods."`
	Verbosity string `json:"verbosity,omitempty" jsonschema:"none for counts, summary (the default) for the first of each list, or full."`
}

type uncovered struct {
	Status      result.Status            `json:"status" jsonschema:"That of the run which was measured."`
	MethodCount int                      `json:"method_count"`
	BranchCount int                      `json:"branch_line_count"`
	Methods     []result.UncoveredMethod `json:"methods,omitempty"`
	Branches    []result.UncoveredBranch `json:"branches,omitempty"`
}

type ranking struct {
	Status  result.Status `json:"status" jsonschema:"That of the run which was measured."`
	Count   int           `json:"count"`
	Methods []result.Risk `json:"methods,omitempty"`
}

// measure runs every module's tests, since one module's can cover another. It returns which modules were asked for.
func (s *server) measure(run call, in adviceInput) (*result.Result, func(module string) bool, error) {
	module, err := s.oneModule(run, in.Module)
	if err != nil {
		return nil, nil, err
	}
	r := run("parallel", flag("verbosity", in.Verbosity))
	if r.ExitCode != 2 {
		s.last = r
	}
	var measured []string
	for _, share := range r.Coverage.Modules {
		if share.Status.Whole() {
			measured = append(measured, ":"+strings.TrimPrefix(share.Module, ":"))
		}
	}
	picked, _ := project.PickModules(measured, []string{cmp.Or(module, "*")})
	if len(picked) == 0 || module == "" && r.Coverage.Partial {
		return nil, nil, refusal(
			append(
				r.Errors,
				*result.Errorf(result.CoverageDataUnavailable, "There is no whole coverage. It takes a build that compiles, and the Kover or JaCoCo plugin."),
			)...)
	}
	return r, func(name string) bool { return picked[":"+strings.TrimPrefix(name, ":")] }, nil
}

// shown returns the entries that a verbosity has room for, and how many there are.
func shown[T any](list []T, verbosity string, wanted func(T) bool) ([]T, int) {
	list = slices.DeleteFunc(slices.Clone(list), func(entry T) bool { return !wanted(entry) })
	room, given := map[string]int{envelope.None: 0, envelope.Full: len(list)}[strings.ToLower(verbosity)]
	if !given {
		room = min(len(list), keptAdvice)
	}
	return list[:room], len(list)
}

func (s *server) listUncovered(run call, in adviceInput) (out uncovered, err error) {
	r, wanted, err := s.measure(run, in)
	if err != nil {
		return out, err
	}
	out.Status = r.Status
	out.Methods, out.MethodCount = shown(
		r.UncoveredMethods,
		in.Verbosity,
		func(m result.UncoveredMethod) bool { return wanted(m.Module) },
	)
	out.Branches, out.BranchCount = shown(
		r.UncoveredBranches,
		in.Verbosity,
		func(b result.UncoveredBranch) bool { return wanted(b.Module) },
	)
	return out, nil
}

func (s *server) rankRisk(run call, in adviceInput) (out ranking, err error) {
	r, wanted, err := s.measure(run, in)
	if err != nil {
		return out, err
	}
	out.Status = r.Status
	out.Methods, out.Count = shown(r.Risk, in.Verbosity, func(m result.Risk) bool { return wanted(m.Module) })
	return out, nil
}
