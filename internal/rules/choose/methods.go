package choose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
)

// method is all that a class has under one name, since a filter cannot tell overloads apart.
type method struct {
	name string
	marks
	// renamed is set when the JVM knows it by another name.
	renamed               bool
	private, mayNotReport bool
}

// methodsOf returns the methods of a class, with the inherited ones.
func (s *sources) methodsOf(above ancestry) (methods []method) {
	places := map[string]int{}
	// A test without parameters hides the one that it overrides. With some, that could be an overload.
	overridden := map[string]bool{}
	for _, class := range above.classes {
		for _, function := range class.class.Functions {
			hasNoParameters := strings.TrimSpace(function.Parameters) == ""
			if overridden[function.Name] && hasNoParameters {
				continue
			}
			m := s.methodFor(function, class)
			if hasNoParameters && m.isTest() && !above.ambiguous && !class.class.Is("actual") {
				overridden[m.name] = true
			}
			i, repeated := places[m.name]
			if !repeated {
				places[m.name] = len(methods)
				methods = append(methods, m)
				continue
			}
			// JUnit 4 runs an override that lacks the annotation, and JUnit 5 does not.
			methods[i].mayNotReport = methods[i].mayNotReport || !methods[i].isTest()
			methods[i].marks = methods[i].with(m.marks)
			methods[i].renamed = methods[i].renamed || m.renamed
		}
	}
	return methods
}

var switchedOff = regexp.MustCompile(`\benabled\s*=`)

func (s *sources) methodFor(function outline.Function, class scope) method {
	m := method{name: function.Name, marks: s.marksOf(function.Annotations, class)}
	m.private = slices.Contains(function.Modifiers, "private")
	m.renamed = slices.Contains(function.Modifiers, "internal") || m.hasAny("JvmName") ||
		m.isTest() && s.takesValueClass(function, class)
	mayBeSwitchedOff := slices.ContainsFunc(function.Annotations, func(a outline.Annotation) bool {
		return switchedOff.MatchString(a.Arguments)
	})
	m.mayNotReport = m.private || mayBeSwitchedOff || m.hasAny("TestFactory", "TestTemplate") ||
		slices.Contains(function.Modifiers, "static")
	return m
}

var kotlinParameterType = regexp.MustCompile(`\w\s*:\s*([\w.]+)`)

func (s *sources) takesValueClass(function outline.Function, class scope) bool {
	for _, parameter := range kotlinParameterType.FindAllStringSubmatch(function.Parameters, -1) {
		found := s.resolve(parameter[1], class)
		if slices.ContainsFunc(found.names, libraryValueClass.MatchString) ||
			slices.ContainsFunc(found.classes, func(c scope) bool { return c.class.Is("value") }) {
			return true
		}
	}
	return false
}
