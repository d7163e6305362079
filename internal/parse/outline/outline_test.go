package outline

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

const kotlinSource = `@file:Suppress("fun no()")
package shop.cart

/* fun hidden() /* nested */ { */
@Tag("slow") class Cart<T : Any>
@Inject constructor(val a: Int) : Base<T, Int>(a),
    shop.Face {
    val plain = mapOf("}" to '{').get("x")
    val size: Int
        get() = "${ "}" + { 1 }() }".length

    init { check(a > 0) }

    @Test @Category(Slow::class)
    fun ` + "`it's two, really`" + `() {
        fun local() = """\"""
    }

    fun <R> List<R>.pick(other: () -> Int = { 1 }): Int =
        if (isEmpty())
            0
        else
            size
                .plus(other())

    companion object {
        fun of() = Cart::class
    }
    data class Bare(val x: Int)
    fun interface Hook { fun run() }
}

fun top() {}
`

const javaSource = `package demo;
public abstract class Sums extends Base implements A, B {
    static final Runnable R = () -> { go(); };
    Class<?> type = Sums.class;
    Sums() {}
    @Override
    public <T> int add(int a) throws X, Y {
        return "\"}".length();
    }
    abstract void none();
    enum Sign { UP(1), DOWN(2); int of() { return 1; } }
    @interface Slow {}
}
`

func listing(file File) (lines []string) {
	for _, class := range file.Classes {
		lines = append(lines, fmt.Sprint(class.Path("$"), " ", class.Abstract, class.Supertypes, class.Annotations))
	}
	for _, function := range file.Functions {
		line := fmt.Sprintf("%s %d-%d %v", function.Title(), function.Line, function.EndLine, function.Annotations)
		lines = append(lines, line)
	}
	return append(lines, file.Package)
}

func TestKotlin(t *testing.T) {
	for _, text := range []string{kotlinSource, "\uFEFF" + strings.ReplaceAll(kotlinSource, "\n", "\r\n")} {
		Equal(t, "outline", listing(Parse("A.kt", text)), []string{
			`Cart false [Base shop.Face] [{Tag "slow"}]`,
			"Cart$Companion false [] []",
			"Cart$Bare false [] []",
			"Cart$Hook true [] []",
			"Cart.size 9-10 []",
			"Cart.init 12-12 []",
			"Cart.it's two, really 15-17 [{Test } {Category Slow::class}]",
			"Cart.pick 19-24 []",
			"Cart.Companion.of 27-27 []",
			"Cart.Hook.run 30-30 []",
			"top 33-33 []",
			"shop.cart",
		})
	}
}

func TestJava(t *testing.T) {
	Equal(t, "outline", listing(Parse("A.java", javaSource)), []string{
		"Sums true [Base A B] []", "Sums$Sign false [] []", "Sums$Slow true [] []",
		"Sums.Sums 5-5 []", "Sums.add 7-9 [{Override }]", "Sums.Sign.of 11-11 []", "demo",
	})
}

func FuzzParse(f *testing.F) {
	f.Add(kotlinSource)
	f.Add(javaSource)
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"A.kt", "A.java", "A.groovy"} {
			code := Code(file, text)
			if len(code) != len(text) || strings.Count(code, "\n") != strings.Count(text, "\n") {
				t.Fatalf("%s: the code has moved: %q", file, code)
			}
			for _, function := range Parse(file, text).Functions {
				if function.Line < 1 || function.EndLine < function.Line ||
					function.EndLine > strings.Count(text, "\n")+1 {
					t.Fatalf("%s: %+v is not in the file", file, function)
				}
			}
		}
	})
}

func TestImportsAndAliases(t *testing.T) {
	file := Parse("A.kt", "import a.B\nimport a.C as D\nimport e.*\ntypealias F<T> = g.H<T>\ntypealias I = () -> Unit")
	Equal(t, "imports", file.Imports, []Import{{"a.B", "B"}, {"a.C", "D"}, {"e", "*"}})
	Equal(t, "aliases", file.TypeAliases, map[string]string{"F": "g.H"})
}

func TestAPrimaryConstructorMayHaveAnAnnotationWithArguments(t *testing.T) {
	file := Parse("A.kt", "class A\n  @a.Throws(E::class)\n  internal constructor() : B {\n  fun c() {}\n}")
	Equal(t, "outline", listing(file), []string{"A false [B] []", "A.c 4-4 []", ""})
}

func TestAnnotationsOnTheFile(t *testing.T) {
	want := []Annotation{{Name: "Suppress", Arguments: `"fun no()"`}}
	Equal(t, "annotations", Parse("A.kt", kotlinSource).Annotations, want)
}

func TestAFileThatCompilesIsNotDoubted(t *testing.T) {
	Equal(t, "Kotlin", Parse("A.kt", kotlinSource).Doubtful, false)
	Equal(t, "Java", Parse("A.java", javaSource).Doubtful, false)
}

func TestAnnotationsOnNoDeclarationAreKept(t *testing.T) {
	file := Parse("A.kt", "class A { @get:Rule val a = 1\n@Test fun b(@TempDir c: File) { return@b } }")
	Equal(t, "unplaced", file.Unplaced, []Annotation{{Name: "Rule"}, {Name: "TempDir"}})
}
