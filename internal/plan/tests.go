package plan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
)

// TestChoice narrows legs to some of their tests. A test must meet every part that is set.
type TestChoice struct {
	// Filter is a glob, and One the name of exactly one test or class.
	Filter, One string
	Match       *regexp.Regexp
	Tags        []string
	// Named lists tests as results name them, for each task that is to run. A task without any runs whole.
	Named map[string][]string
}

// String names the options that are set, and is "" when all tests run.
func (c TestChoice) String() string {
	var parts []string
	match := ""
	if c.Match != nil {
		match = c.Match.String()
	}
	for _, part := range [][2]string{{"--test", c.One}, {"--test-filter", c.Filter}, {"--match", match}, {"--tags", strings.Join(c.Tags, ",")}} {
		if part[1] != "" {
			parts = append(parts, fmt.Sprintf("%s %q", part[0], part[1]))
		}
	}
	if c.Named != nil {
		parts = append(parts, "the named tests")
	}
	return strings.Join(parts, " and ")
}

// bySources is false where Gradle can do the choosing.
func (c TestChoice) bySources() bool {
	return c.One != "" || c.Match != nil || len(c.Tags) > 0 || c.Named != nil
}

// chooseTests gives each leg its chosen tests, and marks those that have none.
func (p *planner) chooseTests() error {
	choice := p.Tests
	if !choice.bySources() {
		p.plan.TestFilter = choice.Filter
		return nil
	}
	names, left := project.Set{}, 0
	for i, leg := range p.suite {
		if p.modules.filtered[project.ModuleOf(leg.Task)] {
			continue
		}
		named, isNamed := choice.Named[leg.Task]
		switch {
		case isNamed && len(named) > 0 && leg.IsTestTask():
			p.suite[i].Tests = resolve(named, p.sourcesOf(leg).tests())
		case choice.Named == nil && leg.IsTestTask():
			p.suite[i].Tests = choice.among(p.sourcesOf(leg), names)
		}
		if p.unchosen[leg.Task] = !isNamed && len(p.suite[i].Tests) == 0; !p.unchosen[leg.Task] {
			left++
		}
	}
	switch {
	case left == 0:
		return &result.Problem{Code: result.NoTestModules, CausedByFilter: true, Message: "No test that can run here meets " + choice.String() + ". Check its spelling, and --test-type."}
	case choice.One != "" && len(names) > 1:
		return result.Ambiguous(result.AmbiguousTest, choice.One, names.Sorted())
	}
	return nil
}

// among returns the chosen tests of one leg, and adds to names what One could mean.
func (c TestChoice) among(sources legSources, names project.Set) (chosen []planfile.Test) {
	module, one := "", c.One
	if cut := strings.LastIndex(one, "::"); cut >= 0 {
		module, one = one[:cut], one[cut+2:]
	}
	var patterns []*regexp.Regexp
	for _, glob := range []string{c.Filter, one} {
		if glob != "" {
			patterns = append(patterns, project.TestPattern(glob))
		}
	}
	if c.Match != nil {
		patterns = append(patterns, c.Match)
	}
	for _, test := range sources.tests() {
		// A whole class also has the tests that only running it would show.
		byClass, fits := len(c.Tags) == 0, len(c.Tags) == 0 || slices.ContainsFunc(sources.tagsOf(test), c.wantsTag)
		for _, pattern := range patterns {
			whole := pattern.MatchString(test.className()) || pattern == c.Match && strings.Contains(pattern.String(), "/") && pattern.MatchString(test.file)
			byClass, fits = byClass && whole, fits && (whole || pattern.MatchString(test.name()))
		}
		if !fits || module != "" && !project.MatchName(module, sources.module) {
			continue
		}
		if byClass {
			test.Method = ""
		}
		if names[project.Name(sources.module)+"::"+test.name()] = true; !slices.Contains(chosen, test.Test) {
			chosen = append(chosen, test.Test)
		}
	}
	return chosen
}

// wantsTag takes a class or an annotation with or without its package, in any letter case.
func (c TestChoice) wantsTag(tag string) bool {
	return slices.ContainsFunc(c.Tags, func(wanted string) bool {
		return strings.EqualFold(strings.TrimPrefix(wanted, "@"), tag) || strings.HasSuffix(wanted, "."+tag) && tag != strings.ToLower(tag)
	})
}

// resolve turns names from results into what Gradle can be asked for. A display name is no method, so its whole class runs.
func resolve(names []string, declared []declaredTest) (tests []planfile.Test) {
	for _, name := range names {
		cut := max(0, strings.LastIndexByte(name, '.'))
		test, longest := planfile.Test{Class: name[:cut], Method: strings.TrimPrefix(name[cut:], ".")}, 0
		for _, known := range declared {
			rest, inClass := strings.CutPrefix(name, known.className()+".")
			if inClass && (rest == known.Method || junit.Method(rest) == known.Method) {
				test = known.Test
				break
			}
			if inClass && len(known.Class) > longest {
				test, longest = planfile.Test{Class: known.Class}, len(known.Class)
			}
		}
		tests = append(tests, test)
	}
	return tests
}
