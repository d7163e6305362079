package choose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// filter is the options, ready to be tried on tests.
type filter struct {
	module   string
	patterns []pattern
	tags     []string
}

// pattern is an option that goes by a test's name.
type pattern struct {
	*regexp.Regexp
	// onPath is set when it is also tried on the path of the test's file.
	onPath bool
	// For a test that the sources do not show, classes matches its class, and method is its name. Either can be unset.
	classes *regexp.Regexp
	method  string
}

func newFilter(options Options) filter {
	f := filter{tags: options.Tags}
	var one string
	f.module, one = splitModule(options.One)
	for _, glob := range []string{options.Filter, one} {
		if glob != "" {
			f.patterns = append(f.patterns, globPattern(glob))
		}
	}
	if options.Match != nil {
		onPath := strings.Contains(options.Match.String(), "/")
		f.patterns = append(f.patterns, pattern{Regexp: options.Match, onPath: onPath})
	}
	return f
}

func splitModule(one string) (module, name string) {
	cut := strings.LastIndex(one, "::")
	if cut < 0 {
		return "", one
	}
	return one[:cut], one[cut+len("::"):]
}

// splitMethod takes the last part of a test's name for its method.
func splitMethod(name string) (class, method string) {
	cut := strings.LastIndexAny(name, ".#")
	return name[:max(0, cut)], name[cut+1:]
}

func globPattern(glob string) pattern {
	p := pattern{Regexp: project.TestPattern(glob)}
	class, method := splitMethod(glob)
	if strings.Contains(method, "*") { // It could stand for dots too.
		return p
	}
	p.method = method
	if class != "" {
		p.classes = project.TestPattern(class)
	}
	return p
}

// leaveToGradle spells a name that the sources do not show as globs: for a class of that name, and for a method.
func leaveToGradle(one string) []planfile.Test {
	_, name := splitModule(one)
	class, method := splitMethod(name)
	// The JVM has a dollar where a name has a dot before a nested class.
	loosely := strings.NewReplacer(".", "*", "#", "*")
	return []planfile.Test{
		{Class: "*" + loosely.Replace(name), Unsure: true},
		{Class: "*" + loosely.Replace(class), Method: method, Unsure: true},
	}
}

func (f filter) takesModule(module string) bool {
	return f.module == "" || project.MatchName(f.module, module)
}

// match is a test that the options mean, or could mean.
type match struct {
	declaredTest
	// name is the test's, or that of the class as which it was asked for.
	name string
	// sure is false for one that is taken only in case.
	sure bool
}

func (f filter) among(tests []declaredTest) (matches []match) {
	for _, test := range tests {
		if m, matched := f.try(test); matched {
			matches = append(matches, m)
		}
	}
	return matches
}

func (f filter) try(test declaredTest) (m match, matched bool) {
	m = match{declaredTest: test, sure: !test.mayBeNoTest}
	m.name = strings.TrimSuffix(test.className()+"."+test.method, ".")
	if len(f.tags) > 0 && !slices.ContainsFunc(slices.Concat(test.annotations, test.tags), f.wantsTag) {
		if !test.unknown && !test.anyTag {
			return match{}, false
		}
		m.sure = false
	}
	wholeClasses := 0
	asClass := test.className()
	for _, p := range f.patterns {
		outermost := slices.IndexFunc(test.within, p.MatchString)
		switch {
		case outermost >= 0:
			asClass = test.within[outermost]
			wholeClasses++
		case p.onPath && p.MatchString(test.file):
			wholeClasses++
		case p.MatchString(m.name):
		case test.anyMethod && (p.classes == nil || p.classes.MatchString(test.className())):
			m.sure = false
			m.method = cmp.Or(m.method, p.method)
		default:
			return match{}, false
		}
	}
	// A whole class also has the tests that only running it would show.
	if len(f.tags) == 0 && wholeClasses == len(f.patterns) {
		m.name, m.byClassOnly = asClass, true
	}
	return m, true
}

// wantsTag takes a class or an annotation with or without its package, in any letter case.
func (f filter) wantsTag(tag string) bool {
	isType := tag != strings.ToLower(tag)
	return slices.ContainsFunc(f.tags, func(wanted string) bool {
		return strings.EqualFold(strings.TrimPrefix(wanted, "@"), tag) || isType && strings.HasSuffix(wanted, "."+tag)
	})
}

// asked returns what Gradle must be asked for, so that the test runs.
func (m match) asked() []planfile.Test {
	own := planfile.Test{Class: m.class, Method: m.method, Unsure: !m.sure || m.mayNotReport}
	if m.byClassOnly {
		own.Method = ""
	}
	tests := []planfile.Test{own}
	for _, class := range m.through {
		tests = append(tests, planfile.Test{Class: class, Unsure: true})
	}
	return tests
}
