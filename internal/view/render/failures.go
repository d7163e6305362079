package render

import (
	"slices"
	"strings"
	"unicode"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// moduleFailure is a failure with its module's name.
type moduleFailure struct {
	module string
	result.Failure
}

// failuresOf lists the failures, the new ones first.
func failuresOf(r *result.Result) []moduleFailure {
	var fresh, known []moduleFailure
	for _, module := range r.Modules {
		for _, failure := range module.Failures {
			if failure.New != nil && !*failure.New || failure.Quarantined != "" {
				known = append(known, moduleFailure{module.Name, failure})
			} else {
				fresh = append(fresh, moduleFailure{module.Name, failure})
			}
		}
	}
	return append(fresh, known...)
}

// targets says where a test failed, and passed. quote marks up one task's name.
func (f moduleFailure) targets(quote func(string) string) string {
	list := func(tasks []string) string {
		quoted := make([]string, len(tasks))
		for i, task := range tasks {
			quoted[i] = quote(task)
		}
		return strings.Join(quoted, ", ")
	}
	text := "Failed on " + list(f.Tasks) + "."
	if len(f.PassedOn) > 0 {
		text = "Failed only on " + list(f.Tasks) + "; passed on " + list(f.PassedOn) + "."
	}
	switch {
	case f.Quarantined != "":
		text += " Quarantined: " + quote(f.Quarantined) + "."
	case f.New != nil && *f.New:
		text += " New failure."
	case f.New != nil:
		text += " Also fails on the default branch."
	}
	return text
}

// shortName drops the package, which is the lower-case words in front.
func shortName(test string) string {
	for rest := test; ; {
		word, after, found := strings.Cut(rest, ".")
		if word != "" && unicode.IsUpper(rune(word[0])) {
			return rest
		}
		if !found {
			return test
		}
		rest = after
	}
}

// notable leaves out the errors that only count failures which a view lists anyway.
func notable(problems []result.Problem) []result.Problem {
	return slices.DeleteFunc(slices.Clone(problems), result.Problem.CountsFailures)
}

func diagnosticsOf(problem result.Problem) []result.Diagnostic {
	var diagnostics []result.Diagnostic
	for _, failure := range problem.CompileFailures {
		diagnostics = append(diagnostics, failure.Diagnostics...)
	}
	return diagnostics
}
