package annotate_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

const (
	cartTest = "cart/src/commonTest/kotlin/demo/CartTest.kt"
	cartMain = "cart/src/commonMain/kotlin/Cart.kt"
	specs    = "cart/src/commonTest/kotlin/Specs.kt"
	contract = "cart/src/commonTest/kotlin/demo/Contract.kt"
)

const cartTestSource = `/* A header that says
package wrong */
package demo

class CartTest {
    @Test fun total() {
        check(false)
    }

    // fun ` + "`adds two items`" + `() is below
    @Test fun ` + "`adds two items`" + `() = runTest {
        helper()
    }

    class WhenEmpty {
        @Test fun total() {
            check(false)
        }
    }

    private fun helper() = check(false)
}
`

const contractSource = `package demo

abstract class Contract {
    @Test fun holds() {
        check(false)
    }
}
`

const (
	specsSource      = "\uFEFFpackage demo.more\r\n\r\nclass PriceTest : Contract() {\r\n  fun rounds() {\r\n}\r\n}\r\n"
	screenTestSource = "package demo;\npublic class ScreenTest {\n  public void opens() {\n    fail();\n  }\n}"
)

func repository() *annotate.Sources {
	return sourcesOf(map[string]string{
		cartTest: cartTestSource,
		cartMain: testkit.Source("demo", 30),
		specs:    specsSource,
		contract: contractSource,
		"till/src/commonTest/kotlin/demo/CartTest.kt":   cartTestSource,
		"cart/src/jvmTest/kotlin/demo/HostTest.kt":      "package demo\nclass HostTest {\n  fun works() {}\n}",
		"cart/src/iosTest/kotlin/demo/HostTest.kt":      "package demo\n\nclass HostTest {\n  fun works() {}\n}",
		"cart/src/main/kotlin/Assertions.kt":            testkit.Source("demo", 99),
		"app/src/androidTest/java/demo/ScreenTest.java": screenTestSource,
	})
}

// locateCase is a failure of demo.CartTest.total in the module cart, unless it says otherwise.
type locateCase struct {
	what, class, name, module, task string
	frames                          []string
	want, thrown                    annotate.Position
}

func at(file string, line int) annotate.Position { return annotate.Position{File: file, Line: line} }

func checkLocations(t *testing.T, cases []locateCase) {
	for _, tc := range cases {
		t.Run(tc.what, func(t *testing.T) {
			got := repository().Locate(annotate.Failure{
				Class:  cmp.Or(tc.class, "demo.CartTest"),
				Name:   cmp.Or(tc.name, "total"),
				Module: cmp.Or(tc.module, "cart"),
				Task:   tc.task,
				Trace:  strings.Join(append([]string{"Error"}, tc.frames...), "\nat "),
			})
			testkit.Equal(t, "position", got.Position, tc.want)
			testkit.Equal(t, "where it was thrown", got.ThrownAt, tc.thrown)
		})
	}
}

func TestLocateOnTheJVM(t *testing.T) {
	const inTotal = "demo.CartTest.total(CartTest.kt:7)"
	checkLocations(t, []locateCase{
		{
			what: "a frame with a loader and spaces",
			name: "adds two items",
			frames: []string{
				"kotlin.test.AssertionsKt.fail(Assertions.kt:9)",
				"app//demo.CartTest.adds two items(CartTest.kt:12)",
			},
			want: at(cartTest, 12),
		},
		{
			what: "a coroutine's lambda",
			name: "adds two items",
			frames: []string{
				"demo.CartTest$adds two items$1.invokeSuspend(CartTest.kt:12)",
				"demo.CartTest.adds two items(CartTest.kt:11)",
			},
			want: at(cartTest, 12),
		},
		{
			what:   "a helper in the test's file",
			frames: []string{"demo.CartTest.helper(CartTest.kt:21)", inTotal},
			want:   at(cartTest, 21),
		},
		{
			what:   "a throw in a folder without the package",
			frames: []string{"demo.Cart.add(Cart.kt:9)", inTotal},
			want:   at(cartTest, 7),
			thrown: at(cartMain, 9),
		},
		{
			what:   "a cause",
			frames: []string{inTotal + "\nCaused by: x", "demo.Cart.add(Cart.kt:4)"},
			want:   at(cartTest, 7),
			thrown: at(cartMain, 4),
		},
		{
			what:   "an inlined line past the file's end",
			frames: []string{"demo.CartTest.total(CartTest.kt:140)"},
			want:   at(cartTest, 6),
		},
		{
			what:   "the same class in another module",
			module: "till",
			frames: []string{inTotal},
			want:   at("till/src/commonTest/kotlin/demo/CartTest.kt", 7),
		},
		{what: "the same class in two modules, neither ours", module: "api", frames: []string{inTotal}},
		{
			what:   "a nested class",
			class:  "demo.CartTest$WhenEmpty",
			frames: []string{"demo.CartTest$WhenEmpty.total(CartTest.kt:17)"},
			want:   at(cartTest, 17),
		},
		{
			what:   "an inherited test",
			class:  "demo.more.PriceTest",
			name:   "holds",
			frames: []string{"demo.Contract.holds(Contract.kt:5)"},
			want:   at(contract, 5),
		},
		{
			what:   "a device",
			class:  "demo.ScreenTest",
			name:   "opens",
			module: "app",
			frames: []string{"demo.ScreenTest.opens(ScreenTest.java:4)"},
			want:   at("app/src/androidTest/java/demo/ScreenTest.java", 4),
		},
		{
			what:   "a class that is not in the repository",
			class:  "other.CartTest",
			frames: []string{"other.CartTest.total(CartTest.kt:7)", "x.Y#z(/etc/Z.kt:1)"},
		},
	})
}

func TestLocateOnNative(t *testing.T) {
	checkLocations(t, []locateCase{
		{
			what: "from a Mac",
			frames: []string{
				"kotlin.test#fail(/opt/agent/kotlin.test/src/main/kotlin/Assertions.kt:9)",
				"demo.CartTest#total(/Users/runner/w (1)/" + cartTest + ":7)",
			},
			want: at(cartTest, 7),
		},
		{
			what:   "a raw frame",
			frames: []string{"3  test.kexe  0x01 kfun:demo.CartTest#total(){} + 88 (/w/" + cartTest + ":7:9)"},
			want:   at(cartTest, 7),
		},
		{
			what:   "from Windows",
			frames: []string{`demo.CartTest#total(D:\a\s\` + strings.ReplaceAll(cartTest, "/", `\`) + ":7)"},
			want:   at(cartTest, 7),
		},
		{
			what:   "without lines",
			class:  "demo.CartTest.WhenEmpty",
			frames: []string{"demo.CartTest.WhenEmpty#total(Unknown Source)"},
			want:   at(cartTest, 16),
		},
	})
}

func TestLocateOnTheWeb(t *testing.T) {
	checkLocations(t, []locateCase{
		{
			what: "Node",
			frames: []string{
				"<global>.fn(/w/cart/build/compileSync/js/Assertions.kt:4)",
				"CartTest.protoOf.total_k3x9q1(/w/" + cartTest + ":7)",
			},
			want: at(cartTest, 7),
		},
		{
			what:   "a source map's relative path",
			frames: []string{"CartTest.total_k(webpack:///../../../src/commonTest/kotlin/demo/CartTest.kt:7:3)"},
			want:   at(cartTest, 7),
		},
		{
			what:   "a browser bundle",
			name:   "adds two items",
			frames: []string{"CartTest.x(commons.js:9)"},
			want:   at(cartTest, 11),
		},
		{
			what:   "Wasm",
			frames: []string{"demo:cart_test.demo.CartTest.total(wasm://wasm/demo:cart_test-00ab)"},
			want:   at(cartTest, 6),
		},
	})
}

func TestLocateWithoutFrames(t *testing.T) {
	checkLocations(t, []locateCase{
		{what: "a parameterised test", name: "total(int)[2]", want: at(cartTest, 6)},
		{what: "a file named unlike its class", class: "demo.more.PriceTest", name: "rounds", want: at(specs, 4)},
		{what: "an inherited test", class: "demo.more.PriceTest", name: "holds", want: at(contract, 4)},
		{what: "a set-up failure", name: "initializationError", want: at(cartTest, 5)},
		{
			what:  "a class for each target",
			class: "demo.HostTest",
			name:  "works",
			task:  "iosX64Test",
			want:  at("cart/src/iosTest/kotlin/demo/HostTest.kt", 4),
		},
	})
}

// In each source, the line that declares the test A.adds ends in "// here".
func TestTheDeclarationIsFoundInEveryStyle(t *testing.T) {
	for _, tc := range []struct{ what, file, text string }{
		{"a Kotest string", "A.kt", "class A : StringSpec({\n// \"adds\" {\n\"adds\" { // here\n}\n})"},
		{"a Kotest function", "A.kt", "class A : FunSpec({\nval a = \"adds\"\ntest(\"adds\") { // here\n}\n})"},
		{"after a block comment", "A.kt", "class A {\n/*\nfun adds() {}\n*/\nfun adds() {} // here\n}"},
		{"after a string", "A.kt", "class A {\nval a = \"fun adds()\"\nfun adds() {} // here\n}"},
		{"after a nested class", "A.kt", "class A {\nclass B {\nfun adds() {}\n}\nfun adds() {} // here\n}"},
		{"after an annotation's string", "A.kt", "@Tag(\"a\") class A {\nfun adds() {} // here\n}"},
		{"Java", "A.java", "class A {\n@Test\npublic void adds() throws E { // here\n}\n}"},
		{"a Java test factory", "A.java", "class A {\n@TestFactory\nList<B> adds() { // here\n}\n}"},
		{"Spock", "A.groovy", "class A extends Specification {\ndef \"adds\"() { // here\n}\n}"},
		{"a Scala method", "A.scala", "class A {\ndef adds(): Unit = { // here\n}\n}"},
		{"a Scala object", "A.scala", "object A extends Suite {\ntest(\"adds\") { // here\n}\n}"},
	} {
		t.Run(tc.what, func(t *testing.T) {
			before, _, _ := strings.Cut(tc.text, "// here")
			got := sourcesOf(map[string]string{tc.file: tc.text}).Locate(annotate.Failure{Class: "A", Name: "adds"})
			testkit.Equal(t, "position", got.Position, at(tc.file, strings.Count(before, "\n")+1))
		})
	}
}

func TestDiagnostics(t *testing.T) {
	got, err := annotate.Diagnostics(strings.NewReader(strings.Join([]string{
		"w: file:///w/Cart.kt:1:1 A warning.",
		"e: file:///w/my%20shop/Cart.kt:12:5 None of these fit:",
		"fun add(n: Int)",
		"e: file:///w/build.gradle.kts:8:3: Unresolved reference: x\r",
		"e: /w/Old.kt: (2, 7): Old style",
		"e: [ksp] /w/Dao.kt:4: No query",
		"e: [ksp] /w/Db.kt:20:",
		"  Cannot inject",
		"",
		`C:\w\Till.java:9: error: cannot find symbol`,
		"    tax();",
		"    ^",
		"  symbol:   method tax()",
		"1 error",
		"/w/Till.java:3: エラー: シンボルを見つけられません",
		"e: /w/Old.kt: (2, 7): Old style",
		"* Where:",
		"Build file '/w/build.gradle.kts' line: 8",
		"",
		"* What went wrong:",
		"Script compilation error",
		"* Where:",
		"Build file '/w/app/build.gradle' line: 3",
		"",
		"* What went wrong:",
		"A problem occurred.",
		"> No such method",
		"",
		"* Try:",
	}, "\n")))
	testkit.Must(t, err)
	testkit.Equal(t, "diagnostics", got, []annotate.Diagnostic{
		{
			Path:     "/w/my shop/Cart.kt",
			Line:     12,
			Column:   5,
			Message:  "None of these fit:\nfun add(n: Int)",
			Language: "kotlin",
		},
		{Path: "/w/build.gradle.kts", Line: 8, Column: 3, Message: "Unresolved reference: x", Language: "kotlin"},
		{Path: "/w/Old.kt", Line: 2, Column: 7, Message: "Old style", Language: "kotlin"},
		{Path: "/w/Dao.kt", Line: 4, Message: "No query", Language: "ksp"},
		{Path: "/w/Db.kt", Line: 20, Message: "  Cannot inject", Language: "ksp"},
		{Path: `C:\w\Till.java`, Line: 9, Message: "cannot find symbol\nsymbol:   method tax()", Language: "java"},
		{Path: "/w/Till.java", Line: 3, Message: "シンボルを見つけられません", Language: "java"},
		{Path: "/w/app/build.gradle", Line: 3, Message: "A problem occurred.\n> No such method", Language: "gradle"},
	})
}

func TestWarningsCountOnlyInATaskThatFailedForThem(t *testing.T) {
	got, err := annotate.Diagnostics(strings.NewReader(strings.Join([]string{
		"> Task :lax:compileKotlin",
		"w: file:///w/Lax.kt:1:1 Unused.",
		"",
		"> Task :my app:compileKotlinJvm",
		"w: file:///w/A.kt:2:3 Deprecated.",
		"",
		"> Task :java:compileJava FAILED",
		"/w/B.java:4: warning: [rawtypes] raw",
		"  List l;",
		"error: warnings found and -Werror specified",
		"1 error",
		"> Task :my app:compileKotlinJvm FAILED",
		"e: warnings found and -Werror specified",
		"w: Flag is not supported",
		"",
		"> Task :one:link FAILED",
		"e: Out of memory",
		"",
		"> Task :two:link FAILED",
		"e: Out of memory",
		"",
		"FAILURE: Build failed",
		"  error: warnings found and -Werror specified",
	}, "\r\n")))
	testkit.Must(t, err)
	testkit.Equal(t, "diagnostics", got, []annotate.Diagnostic{
		{Message: "Out of memory", Language: "kotlin", Task: ":one:link"},
		{Message: "Out of memory", Language: "kotlin", Task: ":two:link"},
		{
			Path:     "/w/B.java",
			Line:     4,
			Message:  "A warning, under -Werror: [rawtypes] raw",
			Language: "java",
			Task:     ":java:compileJava",
		},
		{
			Path:     "/w/A.kt",
			Line:     2,
			Column:   3,
			Message:  "A warning, under -Werror: Deprecated.",
			Language: "kotlin",
			Task:     ":my app:compileKotlinJvm",
		},
		{
			Message:  "A warning, under -Werror: Flag is not supported",
			Language: "kotlin",
			Task:     ":my app:compileKotlinJvm",
		},
	})
}

func TestBounded(t *testing.T) {
	long := strings.Repeat("é", 50_000)
	got := annotate.Annotation{
		StartLine:  0,
		EndLine:    4,
		Column:     3,
		Title:      long,
		Message:    long,
		RawDetails: long,
	}.Bounded()
	testkit.Equal(t, "start line", got.StartLine, 1)
	testkit.Equal(t, "column of a range of lines", got.Column, 0)
	testkit.Equal(t, "the title fits", len(got.Title) <= annotate.MaxTitleBytes, true)
	testkit.Equal(t, "the message fits", len(got.Message) <= annotate.MaxTextBytes, true)
	testkit.Equal(t, "the details fit", len(got.RawDetails) <= annotate.MaxTextBytes, true)
	testkit.Equal(t, "no character is cut in two", utf8.ValidString(got.Title+got.Message), true)
}

func FuzzTracesAndLogs(f *testing.F) {
	const trace = "x\n\tat app//demo.CartTest.total(CartTest.kt:17)\n" +
		"at 3 t.kexe 0x1 kfun:demo.CartTest#total(){} + 8 (/w/CartTest.kt:17:9)"
	const log = "e: file:///w/Cart.kt:12:5 No.\n/w/A.java:1: error: b\n" +
		"* Where:\nBuild file '/w/build.gradle' line: 3\n\n* What went wrong:\nc"
	f.Add("demo.CartTest$Inner", "total[jvm]", trace)
	f.Add("", "", log)
	sources := repository()
	f.Fuzz(func(t *testing.T, class, name, text string) {
		found := sources.Locate(annotate.Failure{Class: class, Name: name, Trace: text})
		isKnown := slices.Contains(sources.Under(""), found.File)
		if found.File != "" && (!isKnown || found.Line < 1 || found.Line > len(sources.Text(found.File))) {
			t.Fatalf("%+v is not in the repository", found)
		}
		diagnostics, _ := annotate.Diagnostics(strings.NewReader(text))
		for _, d := range diagnostics {
			if file := sources.Resolve(d.Path, ""); file != "" && !slices.Contains(sources.Under(""), file) {
				t.Fatalf("%s is not in the repository", file)
			}
		}
	})
}
