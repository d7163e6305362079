package choose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
)

// declaredTest is a test as the sources show it. Without a method, it is the tests of a class that they do not show.
type declaredTest struct {
	// class is the JVM's name.
	class, method string
	file          string
	// within lists its class and those that it runs within, the outermost first, with dots.
	within []string
	// through lists the classes that inherit the test's nested class, and without which it does not run.
	through []string
	// marks are its own, and those of the classes around and above it.
	marks

	// byClassOnly is set when no filter would find the method.
	byClassOnly bool
	// anyMethod is set when the class may have test methods of any name.
	anyMethod bool
	// mayBeNoTest is set when this is a guess. mayNotReport is also set for a test that its framework can pass over.
	mayBeNoTest, mayNotReport bool
	// onlyByName is set for a method that is named as a test, in a class that no known framework runs.
	onlyByName bool
}

func (t declaredTest) className() string { return strings.ReplaceAll(t.class, "$", ".") }

func (s *sources) tests() (tests []declaredTest) {
	for _, f := range s.files {
		for _, class := range f.Classes {
			if class.Outer == nil && !class.Is("expect") {
				tests = append(tests, s.testsWithin(scope{f, class}, declaredTest{})...)
			}
		}
	}
	return tests
}

// testsWithin returns the tests of a class and of those nested in it. around has what they get from outer classes.
func (s *sources) testsWithin(class scope, around declaredTest) (tests []declaredTest) {
	if slices.Contains(around.within, class.name(".")) { // An inner class can extend its outer class.
		return nil
	}
	above := s.ancestryOfClass(class)
	own := marks{unknown: above.unknown}
	for _, ancestor := range above.classes {
		own = own.with(s.marksOf(ancestor.class.Annotations, ancestor.outer()))
	}
	whole := declaredTest{
		class: class.name("$"), file: class.file.path, through: around.through,
		within: append(slices.Clone(around.within), class.name(".")), marks: own.with(around.marks),
		mayNotReport: around.mayNotReport || above.ambiguous || mayBePassedOver(class, own),
	}
	if !class.class.Abstract {
		tests = s.testsOf(class, above, own, whole)
	}
	for _, ancestor := range above.classes {
		inherited := ancestor.name(".") != class.name(".")
		context := whole
		if inherited {
			context.through = append(slices.Clone(whole.through), whole.class)
			context.mayNotReport = true // Gradle's releases differ in the class under which they report it.
		}
		for _, nested := range nestedIn(ancestor) {
			// An inner class runs only within an instance of its outer class.
			if isInner(nested) && !class.class.Abstract || !isInner(nested) && !inherited {
				tests = append(tests, s.testsWithin(nested, context)...)
			}
		}
	}
	return tests
}

func nestedIn(outer scope) (nested []scope) {
	for _, class := range outer.file.Classes {
		if class.Outer == outer.class {
			nested = append(nested, scope{outer.file, class})
		}
	}
	return nested
}

func isInner(c scope) bool {
	if strings.HasSuffix(c.file.path, ".kt") {
		return c.class.Is("inner")
	}
	return c.class.Outer != nil && c.class.Is("class") && !c.class.Is("static") && !c.class.Outer.Is("interface")
}

func mayBePassedOver(c scope, own marks) bool {
	return c.class.Is("private", "object", "enum") || isInner(c) && !own.hasAny("Nested")
}

// testsOf returns the tests of one class. own has the marks of the class and of those above it.
func (s *sources) testsOf(class scope, above ancestry, own marks, whole declaredTest) (tests []declaredTest) {
	isSpec := slices.ContainsFunc(above.foreign, specBase.MatchString)
	hasOwnRunner := len(own.runners) > 0 && !slices.ContainsFunc(own.runners, plainRunner.MatchString)
	whole.byClassOnly = isSpec || hasOwnRunner
	methods := s.methodsOf(above)
	for _, m := range methods {
		if test, isTest := testFor(m, above, own, whole); isTest {
			tests = append(tests, test)
		}
	}
	if len(tests) == 0 && len(class.class.Supertypes) > 0 {
		tests = namedAsTests(methods, whole)
	}

	isSuite := own.hasAny("Suite") || slices.ContainsFunc(own.runners, suiteRunner.MatchString)
	whole.mayNotReport = true
	switch {
	case class.class.Is("enum", "companion", "data"), isInner(class) && !own.hasAny("Nested"):
		return tests
	case above.unknown:
		whole.anyMethod, whole.mayBeNoTest = true, !isSpec && len(tests) == 0
	case isSpec:
		whole.anyTag = whole.anyTag || mentions(above, kotestTags)
	case isSuite && !mentions(above, cucumber):
	case isSuite, hasOwnRunner && len(tests) == 0:
		whole.anyMethod, whole.anyTag = true, true
	case own.unknown && len(tests) == 0, hasSuiteMethod(above):
		whole.mayBeNoTest = true
	default:
		return tests
	}
	return append(tests, whole)
}

// namedAsTests is for a build whose own runner goes by names, as JUnit 3 does.
func namedAsTests(methods []method, whole declaredTest) (tests []declaredTest) {
	for _, m := range methods {
		if strings.HasPrefix(m.name, "test") {
			test := whole
			test.method, test.marks = m.name, m.with(whole.marks)
			test.mayNotReport, test.onlyByName = true, true
			tests = append(tests, test)
		}
	}
	return tests
}

var (
	kotestTags = regexp.MustCompile(`\btags\b`)
	cucumber   = regexp.MustCompile(`(?i)cucumber`)
)

func mentions(above ancestry, word *regexp.Regexp) bool {
	return slices.ContainsFunc(above.classes, func(c scope) bool { return word.MatchString(c.file.text) })
}

// hasSuiteMethod reports JUnit 3's way to make tests.
func hasSuiteMethod(above ancestry) bool {
	return slices.ContainsFunc(above.classes[0].class.Functions, func(f outline.Function) bool {
		return f.Name == "suite" && slices.Contains(f.Modifiers, "static")
	})
}

// testFor decides whether a method is a test, by the rules of each framework.
func testFor(m method, above ancestry, class marks, whole declaredTest) (test declaredTest, isTest bool) {
	test = whole
	test.method = m.name
	test.marks = m.with(whole.marks)
	test.byClassOnly = whole.byClassOnly || m.renamed
	test.mayNotReport = whole.mayNotReport || m.mayNotReport
	isJUnit3 := slices.ContainsFunc(above.foreign, junit3Base.MatchString)
	switch {
	case m.isTest():
		return test, true
	case strings.HasPrefix(m.name, "test") && (isJUnit3 || above.unknown):
		test.mayBeNoTest = !isJUnit3
	case slices.Contains(above.foreign, "Specification"):
	case class.hasAny("Test") && !m.private && !slices.ContainsFunc(m.annotations, marksFixture.MatchString):
	case m.unknown:
		test.mayBeNoTest, test.byClassOnly = true, true
	default:
		return test, false
	}
	test.mayNotReport = true
	return test, true
}
