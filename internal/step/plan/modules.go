package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// moduleChoices is the request's globs of modules, resolved against the model.
type moduleChoices struct {
	// Excluded modules are no part of the suite. Filtered ones are, and do not run this time.
	excluded, filtered, unmeasured sets.Set
	excludedByType                 map[string]sets.Set
}

func (p *planner) chooseModules() error {
	paths, chosen := p.Model.Paths(), &p.modules
	exclude := func(globs []string) sets.Set {
		picked, unmatched := project.PickModules(paths, globs)
		for _, glob := range unmatched {
			p.warn(
				result.ExcludeUnused,
				"%q is to be left out, and matches no module. Check its spelling.%s",
				glob,
				suggestModule(glob, paths),
			)
		}
		return picked
	}
	chosen.excluded, chosen.excludedByType = exclude(p.ExcludeModules), map[string]sets.Set{}
	for _, testType := range sets.Keys(p.SkipByType) {
		chosen.excludedByType[testType] = exclude(p.SkipByType[testType])
	}
	exclude(p.Measured.Except)
	measured := project.ModuleChoice{Only: p.Measured.Only, Except: slices.Concat(p.Measured.Except, p.ExcludeModules)}
	var unmatched []string
	chosen.unmeasured, unmatched = measured.LeftOut(paths)
	var problems []error
	for _, glob := range unmatched {
		problems = append(
			problems,
			result.BadFlag("--coverage-modules", "%q matches no module.%s", glob, suggestModule(glob, paths)),
		)
	}
	var err error
	chosen.filtered, err = FilterModules(p.Model, p.ModuleFilter)
	p.plan.Coverage.Unmeasured, p.plan.ChosenBy = chosen.unmeasured.Sorted(), p.Tests.String()
	p.plan.Filtered = p.plan.ChosenBy != "" || len(chosen.filtered) > 0
	return errors.Join(append(problems, err)...)
}

// FilterModules returns the modules that --module-filter leaves out.
func FilterModules(model *project.Model, globs []string) (sets.Set, error) {
	left, unmatched := project.ModuleChoice{Only: globs}.LeftOut(model.Paths())
	var problems []error
	for _, glob := range unmatched {
		problems = append(
			problems,
			noneLeft("%q matches no module.%s kmp-test describe lists them.", glob, suggestModule(glob, model.Paths())),
		)
	}
	return left, errors.Join(problems...)
}

func (p *planner) checkModuleFilter() error {
	if slices.ContainsFunc(p.suite, func(leg planfile.Leg) bool {
		return !leg.CompileOnly && !p.modules.filtered[project.ModuleOf(leg.Task)]
	}) {
		return nil
	}
	return noneLeft(
		"its modules have no test task to run. The skipped list gives the reason for each; to take a module's children, write NAME:*.",
	)
}

func noneLeft(format string, args ...any) error {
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
