package suite

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Modules is the user's globs of modules, resolved against the model. Each set holds paths.
type Modules struct {
	// Filtered modules are part of the suite, and do not run this time.
	Filtered sets.Set
	// Unmeasured modules do not count towards coverage.
	Unmeasured sets.Set
	// excluded modules are no part of the suite at all, or not with their legs of a test type.
	excluded       sets.Set
	excludedByType map[string]sets.Set
}

func resolveModules(
	model *project.Model, selection Selection, measured project.ModuleChoice,
) (modules Modules, warnings []result.Problem, err error) {
	paths := model.Paths()
	var unused []string
	modules.excluded, unused = project.PickModules(paths, selection.ExcludeModules)
	modules.excludedByType = map[string]sets.Set{}
	for _, testType := range sets.Keys(selection.SkipByType) {
		picked, unmatched := project.PickModules(paths, selection.SkipByType[testType])
		modules.excludedByType[testType] = picked
		unused = append(unused, unmatched...)
	}
	_, unmatched := project.PickModules(paths, measured.Except)
	for _, glob := range slices.Concat(unused, unmatched) {
		warnings = append(warnings, *result.Errorf(result.ExcludeUnused,
			"%q is to be left out, and matches no module. Check its spelling.%s", glob, suggestModule(glob, paths)))
	}

	var measuredErr, filterErr error
	measured.Except = slices.Concat(measured.Except, selection.ExcludeModules)
	modules.Unmeasured, measuredErr = unmeasuredModules(paths, measured)
	modules.Filtered, filterErr = FilterModules(model, selection.ModuleFilter)
	return modules, warnings, errors.Join(measuredErr, filterErr)
}

func unmeasuredModules(paths []string, measured project.ModuleChoice) (sets.Set, error) {
	left, unmatched := measured.LeftOut(paths)
	var problems []error
	for _, glob := range unmatched {
		problem := result.BadFlag("--coverage-modules", "%q matches no module.%s", glob, suggestModule(glob, paths))
		problems = append(problems, problem)
	}
	return left, errors.Join(problems...)
}

// FilterModules returns the modules that --module-filter leaves out.
func FilterModules(model *project.Model, globs []string) (sets.Set, error) {
	paths := model.Paths()
	left, unmatched := project.ModuleChoice{Only: globs}.LeftOut(paths)
	var problems []error
	for _, glob := range unmatched {
		problem := badFilter("%q matches no module.%s kmp-test describe lists them.", glob, suggestModule(glob, paths))
		problems = append(problems, problem)
	}
	return left, errors.Join(problems...)
}

func badFilter(format string, args ...any) error {
	return &result.Problem{
		Code:           result.NoTestModules,
		Flag:           "--module-filter",
		CausedByFilter: true,
		Message:        "--module-filter: " + fmt.Sprintf(format, args...),
	}
}

func suggestModule(glob string, paths []string) string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = project.Name(path)
	}
	return phrase.Suggest(project.Name(glob), names)
}
