package choose

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

type files = map[string]string

const (
	jupiter = "import org.junit.jupiter.api.*;\n"
	whole   = "(whole leg)"
)

var smoke = Options{Tags: []string{"smoke"}}

func open(t *testing.T, sources files) *workspace.Workspace {
	w, err := workspace.Open(t.Context(), NewDir(t, sources).Root, nil)
	Must(t, err)
	return w
}

// legIn has the tests below a folder, which is also its module.
func legIn(dir string) candidate {
	return candidate{Leg: project.Leg{Task: ":" + dir + ":test", Kind: "jvm"}, written: []string{dir}}
}

// spell lists a selection as Class#method, with a question mark for what is unsure.
func spell(selection Selection) string {
	if len(selection.Tests) == 0 {
		return whole
	}
	var names []string
	for _, test := range selection.Tests {
		name := strings.TrimSuffix(test.Class+"#"+test.Method, "#")
		if test.Unsure {
			name += "?"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// chosen returns what one leg runs, or the code of the error.
func chosen(w *workspace.Workspace, leg candidate, options Options) string {
	selections, err := selectTests(w, []candidate{leg}, options)
	if err != nil {
		return string(result.Problems(err)[0].Code)
	}
	return spell(selections[leg.Task])
}

type scenario struct {
	name    string
	sources files
	want    string
}

func tryAll(t *testing.T, options Options, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			Equal(t, "chosen", chosen(open(t, s.sources), legIn("t"), options), s.want)
		})
	}
}

func TestNamesAreResolvedAsTheCompilerDoes(t *testing.T) {
	const tagged, plain = `@Tag("smoke") public abstract class Base {}`, `public abstract class Base {}`
	tryAll(t, smoke, []scenario{
		{"base classes of one name", files{
			"t/a/Base.java": "package a;" + jupiter + tagged,
			"t/z/Base.java": "package z;" + jupiter + plain,
			"t/a/A.java":    "package a;" + jupiter + "class A extends Base { @Test void x() {} }",
			"t/z/Z.java":    "package z;" + jupiter + "class Z extends Base { @Test void x() {} }",
			"t/z/I.java":    "package z; import a.Base;" + jupiter + "class I extends Base { @Test void x() {} }",
			"t/z/Q.java":    "package z;" + jupiter + "class Q extends a.Base { @Test void x() {} }",
			"t/w/W.java":    "package w; import a.*;" + jupiter + "class W extends Base { @Test void x() {} }",
		}, "a.A#x w.W#x z.I#x z.Q#x"},
		{"a base class in another module, in a file of another name", files{
			"fixtures/All.kt": "package f\n" + jupiter + `abstract class Base { @Test @Tag("smoke") fun x() {} }`,
			"t/A.kt":          "import f.Base\nclass A : Base()",
		}, "A#x"},
		{"import aliases", files{"t/A.kt": `import org.junit.jupiter.api.Test as Check
			import org.junit.jupiter.api.Tag as Label
			class A { @Check @Label("smoke") fun x() {}
				@Check fun y() {} }`}, "A#x"},
		{"typealiases", files{
			"t/Aliases.kt": jupiter + `typealias Check = org.junit.jupiter.api.Test
				typealias Parent = Base<String>
				@Tag("smoke") abstract class Base<T>`,
			"t/A.kt": "class A : Parent() { @Check fun x() {} }",
		}, "A#x"},
		{"an expected annotation", files{
			"t/common/Q.kt": "expect annotation class Quick()",
			"t/jvm/Q.kt":    jupiter + "actual typealias Quick = Real\n" + `@Tag("smoke") annotation class Real`,
			"t/common/A.kt": "import kotlin.test.*\nclass A { @Test @Quick fun x() {} }",
		}, "A#x"},
		{"a long line of ancestors", files{"t/A.java": jupiter + `@Tag("smoke") interface J {} interface I extends J {}
			interface H extends I {} interface G extends H {} interface F extends G {} interface E extends F {}
			interface D extends E {} interface C extends D {} interface B extends C {}
			class A implements B { @Test void x() {} }`}, "A#x"},
		{"cycles", files{"t/A.kt": jupiter + `typealias X = Y
			typealias Y = X
			@C annotation class C
			open class A : B() { @Test @Tag("smoke") @C fun x() {}
				@Nested inner class In : A() }
			abstract class B : A()`}, "A#x A$In#x"},
	})
}

func TestSyntaxHidesNoTest(t *testing.T) {
	const test = `@Test @Tag("smoke") fun x() {}`
	tryAll(t, smoke, []scenario{
		{"strings with several dollars", files{"t/A.kt": jupiter + `class A {
			val a = $$"""${HOST:-http://here} $${"}"}"""
			val b = $$$"$${ '"
			` + test + " }"}, "A#x"},
		{"a list of annotations", files{"t/A.kt": jupiter + `class A { @[Test Tag("smoke")] fun x() {} }`}, "A#x"},
		{"a label", files{"t/A.kt": jupiter + "class A { val a = run Test@{ return@Test 1 }\n" + test + "}"}, "A#x"},
		{"sealed Java classes", files{"t/A.java": jupiter +
			`non-sealed class A { @Test @Tag("smoke") void x() {} }`}, "A#x"},
		{"a method without a body", files{"t/A.java": jupiter + `interface B { @Test @Tag("smoke") void x(); }
			class A implements B { @Test public void x() {} }
			class C implements B { public void x() {} }`}, "C#x?"},
		{"Groovy's strings", files{"t/A.groovy": jupiter + `class A { def a = '''it's
			{''' + "${ "}" }"
			@Test @Tag('smoke') void x() {}
			@Test void y() {} }`}, "A#x"},
		{"a string that does not end", files{"t/A.kt": jupiter + `class A { val a = """ ` + test + " }"}, whole},
		{"a comment that does not end", files{"t/A.kt": jupiter + "/* a/*b */ class A { " + test + " }"}, whole},
		{"brackets that do not pair", files{"t/A.groovy": "class A { def a = /(/ }"}, whole},
		{"a declaration whose end is misjudged", files{"t/A.kt": jupiter + "class A { val to = 1\n" +
			"val a = to\n" + test + " }"}, whole},
		{"a test outside any class", files{"t/A.kt": jupiter + test}, whole},
		{"UTF-16", files{"t/A.java": "c\x00l\x00a\x00s\x00s\x00"}, whole},
		{"Scala", files{"t/A.scala": "class A"}, whole},
	})
}

func TestTags(t *testing.T) {
	with := func(annotation, more string) files {
		return files{
			"t/A.java": more + jupiter + "class A { @Test " + annotation + " void x() {} @Test void y() {} }",
			"t/k/K.java": `package k; public class K { static final String S = "smoke", U = "smoke";
				static final String O = "other"; static final String J = "smo" + "ke"; }`,
		}
	}
	tryAll(t, smoke, []scenario{
		{"several", with(`@Tags({@Tag("a"), /* "b" */ @Tag(value = " smoke ")})`, ""), "A#x"},
		{"a constant", with(`@Tag(k.K.S)`, ""), "A#x"},
		{"an imported constant", with(`@Tag(S)`, "import static k.K.*;"), "A#x"},
		{"another constant", with(`@Tag(K.O)`, "import k.K;"), "no_test_modules"},
		{"a library's constant with the name of ours", with(`@Tag(K.O)`, "import lib.K;"), "A#x?"},
		{"a constant that is not found", with(`@Tag(k.K.U)`, ""), "A#x?"},
		{"a constant that is computed", with(`@Tag(k.K.J)`, ""), "A#x?"},
		{"an expression", with(`@Tag("smo" + "ke")`, ""), "A#x?"},
		{"an escape", with(`@Tag("smok\145")`, ""), "A#x?"},
		{"a library's annotation", with(`@Quick`, "import lib.Quick;"), "A#x?"},
		{"an annotation from nowhere", with(`@Quick`, ""), "A#x?"},
		{"a well-known annotation", with(`@Timeout(1) @Mock`, "import org.mockito.Mock;"), "no_test_modules"},
		{"a library's category", with(`@Category(lib.Quick.class)`, ""), "A#x?"},
		{"TestNG's groups", with(`@org.testng.annotations.Test(groups = {"a", "smoke"}, timeOut = 1)`, ""), "A#x"},
		{"an overload", files{"t/A.java": jupiter +
			`class A { @Test void x() {} @Test @Tag("smoke") void x(TestInfo i) {} }`}, "A#x"},
	})
}

func TestFrameworks(t *testing.T) {
	tryAll(t, smoke, []scenario{
		{"a tag on a Spock feature", files{"t/A.groovy": `import spock.lang.*
			class A extends Specification { @Tag("smoke") def "it's one"() { expect: true } }
			class B extends Specification { def "is another"() { expect: true } }`}, "A?"},
		{"Kotest's tags", files{
			"t/A.kt": "import io.kotest.core.spec.style.FunSpec\nclass A : FunSpec({ tags(Smoke) })",
			"t/B.kt": "import io.kotest.core.spec.style.FunSpec\nclass B : FunSpec({})",
		}, "A?"},
		{"TestNG's @Test on a class", files{"t/A.java": `import org.testng.annotations.*;
			@Test(groups = "smoke") class A { @Test public void x() {} public void y() {} private void z() {}
				@BeforeMethod public void up() {} }`}, "A#x A#y?"},
		{"an inherited JUnit 3 test", files{"t/A.java": `@interface Smoke {}
			abstract class B extends junit.framework.TestCase { public void testX() {} }
			@Smoke class A extends B {}`}, "A#testX?"},
		{"a method that is only named as a test", files{
			"t/A.java": "class A implements Cloneable { @Smoke public void testX() {} } @interface Smoke {}",
		}, "A#testX?"},
		{"an inherited nested class", files{"t/A.java": jupiter + `
			abstract class B { @Nested class In { @Test void x() {} } }
			@Tag("smoke") class A extends B {} class C extends B {}`}, "A? B$In#x?"},
		{"a runner with names of its own", files{"t/A.java": `@org.junit.runner.RunWith(lib.Params.class)
			class A { @org.junit.Test @Smoke public void x() {} } @interface Smoke {}`}, "A"},
		{"runners that name a test by its method", files{
			"t/A.java": `@RunWith(value = org.junit.runners.Parameterized.class)
				class A { @Test @Smoke public void x() {} } @interface Smoke {}`,
			"t/B.kt": "@RunWith(AndroidJUnit4::class) class B { @Test @Smoke fun x() {} }",
			"t/S.kt": "@RunWith(Suite::class) class S",
		}, "A#x B#x"},
		{"names that Kotlin changes", files{"t/A.kt": jupiter + `@JvmInline value class Id(val n: Int)
			@Tag("smoke") class A { @Test internal fun x() {} }
			@Tag("smoke") class B { @Test @JvmName("y") fun x() {} }
			@Tag("smoke") class C { @Test fun x(id: Id) {} }`}, "A B C"},
		{"a library's test annotation", files{"t/A.java": "class A { @lib.Example void x() {} }"}, "A?"},
		{"a library's base class", files{"t/A.java": jupiter + `class A extends lib.Contract { @Test void x() {} }
			class Helper implements lib.Listener {} class Known implements Runnable, java.io.Closeable {}`},
			"A#x? A? Helper?"},
	})
}

func TestMatch(t *testing.T) {
	tryAll(t, Options{Match: regexp.MustCompile("adds")}, []scenario{
		{"a method", files{"t/A.java": jupiter + "class A { @Test void adds() {} @Test void y() {} }"}, "A#adds"},
		{"a Spock feature", files{"t/A.groovy": `class A extends Specification { def "adds up"() {} }`}, "A?"},
		{"what a library's base class may have", files{"t/A.java": "class A extends lib.Contract {}"}, "A?"},
	})
}

func TestOne(t *testing.T) {
	w := open(t, files{"t/A.java": jupiter + `
		class A { @Test void x() {} @Test void xy() {} }
		class Outer { @Nested class In { @Test void deep() {} } }
		class Foreign extends lib.Contract {}`})
	for one, want := range map[string]string{
		"A.x": "A#x", "x": "A#x", "t::A": "A", "Outer": "Outer$In", "x*": "ambiguous_test",
		"Foreign": "Foreign?", "Foreign#hidden": "Foreign#hidden?", "A.hidden": "no_test_modules",
		"other::A": "no_test_modules",
	} {
		Equal(t, one, chosen(w, legIn("t"), Options{One: one}), want)
	}
}

func TestOneIsNotLookedForInOtherModulesOnceItIsFound(t *testing.T) {
	w := open(t, files{"t/A.java": jupiter + "class A { @Test void x() {} }", "u/B.scala": ""})
	sameModule := legIn("u")
	sameModule.Task = ":t:otherTest"
	selections, err := selectTests(w, []candidate{legIn("t"), legIn("u"), sameModule}, Options{One: "A.x"})
	Must(t, err)
	Equal(t, "tasks", sets.Keys(selections), []string{":t:otherTest", ":t:test"})
	Equal(t, "in the module's other leg", spell(selections[":t:otherTest"]), "A#x?")
}

func TestOneThatTheSourcesDoNotShowIsLeftToGradle(t *testing.T) {
	leg := legIn("t")
	leg.generated = []string{"t/build/tests"}
	Equal(t, "chosen", chosen(open(t, nil), leg, Options{One: "Made.x"}), "*Made#x? *Made*x?")
}

func TestGeneratedSources(t *testing.T) {
	const test = jupiter + `class A { @Test @Tag("smoke") void x() {} }`
	for _, c := range []struct{ name, dir, more, want string }{
		{"by a task", "b/build/generated/tests", "", whole},
		{"resources", "b/build/generated/compose/resourceGenerator/kotlin/commonTestResourceAccessors", "", "A#x"},
		{"a processor with nothing to do", "b/build/generated/ksp/test/kotlin", "", "A#x"},
		{"a processor", "b/build/generated/ksp/test/kotlin", "@lib.Screenshots interface B {}", whole},
	} {
		leg := legIn("t")
		leg.generated = []string{c.dir}
		Equal(t, c.name, chosen(open(t, files{"t/A.java": test + c.more}), leg, smoke), c.want)
	}
}

func TestALinkedFolderOfSourcesRunsTheWholeLeg(t *testing.T) {
	w := open(t, files{"t/H.java": "class H {}", "shared/A.java": ""})
	Must(t, os.Symlink("../shared", w.Abs("t/shared")))
	Equal(t, "chosen", chosen(w, legIn("t"), smoke), whole)
}

func TestADeviceIsNeverAskedForWhatMayBeNoTest(t *testing.T) {
	leg := legIn("t")
	leg.Kind = "android_device"
	Equal(t, "chosen", chosen(open(t, files{"t/H.java": "class H implements lib.Listener {}"}), leg, smoke), whole)
}

func TestNamesFromResults(t *testing.T) {
	w := open(t, files{"t/A.java": jupiter + "class A { @Test void x() {} @Nested class In { @Test void y() {} } }"})
	for name, want := range map[string]string{
		"A.x": "A#x", "A.x(int)[1]": "A#x", "A.In.Shown as this.": "A$In", "made.B.z": "made.B#z?",
	} {
		Equal(t, name, chosen(w, legIn("t"), Options{Named: map[string][]string{":t:test": {name}}}), want)
	}
}

func TestDeclaresNoTests(t *testing.T) {
	for _, c := range []struct {
		name, file, text string
		want             bool
	}{
		{"helpers", "t/Fakes.kt", "// @Test\nclass Clock : Runnable { fun testScope() {} }", true},
		{"no code", "t/notes.txt", "@Test", true},
		{"a theory", "t/A.java", "class A { @Theory void x() {} }", false},
		{"an alias", "t/A.kt", "import kotlin.test.Test as T\nclass A { @T fun x() {} }", false},
		{"an abstract test", "t/A.kt", "abstract class A { @Test fun x() {} }", false},
		{"a fake of a library's class", "t/A.kt", "class A : lib.Clock()", true},
		{"a specification", "t/A.kt", "import io.kotest.core.spec.style.FunSpec\nclass A : FunSpec({})", false},
		{"a suite", "t/All.java", "@RunWith(Suite.class) class All {}", false},
		{"a file that is named as a test", "t/CartTest.kt", "class CartTest", false},
		{"a file that does not end", "t/A.kt", "class A {", false},
	} {
		Equal(t, c.name, DeclaresNoTests(open(t, files{c.file: c.text}), []string{"t"}), c.want)
	}
	Equal(t, "no folders", DeclaresNoTests(open(t, nil), nil), false)
}
