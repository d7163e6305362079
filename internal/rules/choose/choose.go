// Package choose picks tests by what their sources say, so that a leg without a match is not even compiled.
//
// It reads sources without compiling them, and so cannot always be sure. It then takes more, never less:
// a class in place of a method, a class that may hold no test, or the whole leg.
package choose

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Options narrow legs to some of their tests. A test must meet every part that is set.
type Options struct {
	// Filter is a glob, and One the name of exactly one test or class.
	Filter, One string
	Match       *regexp.Regexp
	Tags        []string
	// Named lists tests as results name them, for each task that is to run. A task without any runs whole.
	Named map[string][]string
}

// String names the options that are set, and is "" when all tests run.
func (o Options) String() string {
	var parts []string
	add := func(flag, value string) {
		if value != "" {
			parts = append(parts, fmt.Sprintf("%s %q", flag, value))
		}
	}
	add("--test", o.One)
	add("--test-filter", o.Filter)
	if o.Match != nil {
		add("--match", o.Match.String())
	}
	add("--tags", strings.Join(o.Tags, ","))
	if o.Named != nil {
		parts = append(parts, "the named tests")
	}
	return strings.Join(parts, " and ")
}

// NeedSources is false where Gradle can do the choosing.
func (o Options) NeedSources() bool {
	return o.One != "" || o.Match != nil || len(o.Tags) > 0 || o.Named != nil
}

// Selection is what a leg runs.
type Selection struct {
	// Tests is empty when all run.
	Tests []planfile.Test
	// WholeBecause says why all run although only some were asked for.
	WholeBecause string
}

// Tests returns the selection of each task that is to run. The other tasks have no test that the options could mean.
func Tests(
	w *workspace.Workspace, model *project.Model, legs []planfile.Leg, options Options,
) (map[string]Selection, error) {
	candidates := make([]candidate, len(legs))
	for i, leg := range legs {
		candidates[i] = newCandidate(model, leg)
	}
	return selectTests(w, candidates, options)
}

func selectTests(w *workspace.Workspace, legs []candidate, options Options) (map[string]Selection, error) {
	var selections map[string]Selection
	var err error
	if options.Named != nil {
		selections = selectNamed(newRepository(w), legs, options.Named)
	} else {
		selections, err = selectMatching(newRepository(w), legs, options)
	}
	if err == nil && len(selections) == 0 {
		problem := result.Errorf(result.NoTestModules,
			"No test that can run here meets %s. Check its spelling, and --test-type.", options)
		problem.CausedByFilter = true
		return nil, problem
	}
	return selections, err
}

// legMatches is what one leg has of the tests that were asked for.
type legMatches struct {
	candidate
	matches []match
	// doubt says why the leg may have tests that its sources do not show.
	doubt string
}

func selectMatching(repo *repository, legs []candidate, options Options) (map[string]Selection, error) {
	wanted := newFilter(options)
	var found []legMatches
	for _, leg := range legs {
		if !leg.IsTestTask() || !wanted.takesModule(project.ModuleOf(leg.Task)) {
			continue
		}
		sources := repo.sourcesIn(leg.written)
		tests := sources.tests()
		found = append(found, legMatches{leg, wanted.among(tests), doubtAbout(leg, sources)})
	}
	if options.One != "" {
		if err := keepOne(found, options.One); err != nil {
			return nil, err
		}
	}
	selections := map[string]Selection{}
	for _, leg := range found {
		if len(leg.matches) > 0 || leg.doubt != "" {
			selections[leg.Task] = leg.selection(options.One)
		}
	}
	return selections, nil
}

// keepOne drops what was taken only in case, once the sources show which test or class a name means.
func keepOne(legs []legMatches, one string) error {
	meanings := map[string]match{}
	module := ""
	for _, leg := range legs {
		for _, m := range leg.matches {
			if m.sure {
				module = project.ModuleOf(leg.Task)
				meanings[project.Name(module)+"::"+m.name] = m
			}
		}
	}
	names := sets.Keys(meanings)
	switch {
	case len(names) == 0:
		return nil
	case len(names) > 1:
		return result.Ambiguous(result.AmbiguousTest, one, names)
	}
	meant := meanings[names[0]]
	for i := range legs {
		leg := &legs[i]
		if project.ModuleOf(leg.Task) != module {
			*leg = legMatches{candidate: leg.candidate}
			continue
		}
		// Another target of the module can have the same test where it cannot be seen.
		leg.matches = slices.DeleteFunc(leg.matches, func(m match) bool { return !m.sure && m.class != meant.class })
		if len(leg.matches) == 0 && leg.doubt != "" {
			inCase := meant
			inCase.sure, inCase.mayBeNoTest = false, true
			leg.matches = []match{inCase}
		}
		leg.doubt = ""
	}
	return nil
}

func (l legMatches) selection(one string) Selection {
	var tests []planfile.Test
	if l.doubt != "" {
		if one == "" || l.OnAndroidDevice() {
			return Selection{WholeBecause: l.doubt}
		}
		tests = leaveToGradle(one)
	}
	for _, m := range l.matches {
		// Android's runner fails when it is asked for something that is no test.
		if m.mayBeNoTest && l.OnAndroidDevice() {
			return Selection{WholeBecause: m.class + " may or may not hold tests"}
		}
		tests = append(tests, m.asked()...)
	}
	return Selection{Tests: withoutRepeats(tests)}
}

// withoutRepeats keeps a test sure if any of its entries is.
func withoutRepeats(tests []planfile.Test) (kept []planfile.Test) {
	places := map[planfile.Test]int{}
	for _, test := range tests {
		key := planfile.Test{Class: test.Class, Method: test.Method}
		if i, repeated := places[key]; repeated {
			kept[i].Unsure = kept[i].Unsure && test.Unsure
			continue
		}
		places[key] = len(kept)
		kept = append(kept, test)
	}
	return kept
}
