package wording

import (
	"io/fs"
	"slices"
	"strings"
	"unicode"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// ModuleFailure is a failure with its module's name.
type ModuleFailure struct {
	Module string
	result.Failure
}

// Failures lists the failures of all modules, the new ones first.
func Failures(r *result.Result) []ModuleFailure {
	var fresh, known []ModuleFailure
	for _, module := range r.Modules {
		for _, failure := range module.Failures {
			failsOnDefaultBranch := failure.New != nil && !*failure.New
			if failsOnDefaultBranch || failure.Quarantined != "" {
				known = append(known, ModuleFailure{module.Name, failure})
			} else {
				fresh = append(fresh, ModuleFailure{module.Name, failure})
			}
		}
	}
	return append(fresh, known...)
}

// Targets says in which tasks a test failed, and in which it passed. The function quote marks up each name.
func (f ModuleFailure) Targets(quote func(string) string) string {
	text := "Failed on " + All(f.Tasks, quote) + "."
	if len(f.PassedOn) > 0 {
		text = "Failed only on " + All(f.Tasks, quote) + "; passed on " + All(f.PassedOn, quote) + "."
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

// ShortName drops the package from a test's name. The package is the lower-case words in front.
func ShortName(test string) string {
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

// Notable leaves out the errors that only count failed tests, because every view lists those tests anyway.
func Notable(problems []result.Problem) []result.Problem {
	return slices.DeleteFunc(slices.Clone(problems), result.Problem.CountsFailures)
}

// Diagnostics lists the compiler messages of a problem.
func Diagnostics(problem result.Problem) []result.Diagnostic {
	var diagnostics []result.Diagnostic
	for _, failure := range problem.CompileFailures {
		diagnostics = append(diagnostics, failure.Diagnostics...)
	}
	return diagnostics
}

// ValidPath reports whether a path stays inside the repository. A stranger's envelope could name one that does not.
func ValidPath(path string) bool { return fs.ValidPath(path) && path != "." && len(path) <= 1024 }
