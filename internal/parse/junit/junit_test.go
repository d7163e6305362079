package junit

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	reference "github.com/joshdk/go-junit"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/bench/tree"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func parse(t *testing.T, document string) []Case {
	t.Helper()
	report, err := Parse(&xmlscan.Scanner{}, strings.NewReader(document))
	testkit.Must(t, err)
	return report.Cases
}

func TestStatus(t *testing.T) {
	for inner, want := range map[string]Status{
		`>`:                             Passed,
		`><skipped/>`:                   Skipped,
		` status="disabled">`:           Skipped,
		` status="disabled"><failure/>`: Failed,
		` status="FAILED">`:             Failed,
		`><error/>`:                     Failed,
		`><failure/><skipped/>`:         Failed,
		`><skipped/><failure/>`:         Failed,
		`><failure/><rerunFailure/>`:    Failed,
		`><flakyFailure/><failure/>`:    Failed,
		`><flakyFailure/>`:              Flaky,
		` flaky="true">`:                Flaky,
		` flaky="true"><failure/>`:      Flaky,
		` flaky="true"><error/>`:        Flaky,
		` flaky="true"><skipped/>`:      Skipped,
		` flaky="false"><failure/>`:     Failed,
		`><flakyError><stackTrace>x</stackTrace></flakyError>`: Flaky,
		`><system-out>&lt;failure/></system-out>`:              Passed,
	} {
		t.Run(inner, func(t *testing.T) {
			nested := `<testsuite><testsuite><testcase name="a"` + inner + `</testcase></testsuite></testsuite>`
			cases := parse(t, "<testsuites>"+nested+"</testsuites>")
			testkit.Equal(t, "number of cases", len(cases), 1)
			testkit.Equal(t, "status", cases[0].Status, want)
			testkit.Equal(t, "it has a failure", cases[0].Failure != nil, want == Failed || want == Flaky)
		})
	}
}

func TestEachCaseNamesItsEnclosingSuite(t *testing.T) {
	var suites []string
	for _, c := range parse(t, `<testsuites name="all">
		<testsuite name="outer">
			<testcase/><testsuite name="inner"><testcase/></testsuite><testcase/><error/>
		</testsuite>
		<testsuite name="next"><testcase/></testsuite>
	</testsuites>`) {
		suites = append(suites, c.Suite)
	}
	testkit.Equal(t, "suites", suites, []string{"outer", "inner", "outer", "outer", "next"})
}

func TestTheFirstOfTwoFailuresIsKept(t *testing.T) {
	cases := parse(t, testkit.Suite(testCase(`<failure message="first"/><failure message="tear-down"/>`)))
	testkit.Equal(t, "message", cases[0].Failure.Message, "first")
}

func TestAnAndroidRunThatDiedFails(t *testing.T) {
	const why = "Test run failed to complete. Expected 3 tests, received 1"
	died := "<system-err>\n" + why + "</system-err>"
	const cutShort = "Test failed to run to completion."
	logged := "<system-err>It logs: " + why + "</system-err>"
	for _, tc := range []struct {
		what, suite, name, cause string
		fatal                    bool
	}{
		{"after a test passed", testCase("") + died, "(suite)", why, true},
		{"without a reason", testCase("<failure/>") + died, "a", why, true},
		{"with a reason", testCase("<failure>a.b.Oops: no view</failure>") + died, "a", "no view\n" + why, true},
		{"as the failure says", testCase("<failure>" + cutShort + "</failure>"), "a", cutShort, true},
		{"only in what a test logs", testCase(`<failure message="m"/>`) + logged, "a", "m", false},
	} {
		t.Run(tc.what, func(t *testing.T) {
			cases := parse(t, testkit.Suite(tc.suite))
			last := cases[len(cases)-1]
			_, cause := last.Failure.Summary()
			testkit.Equal(t, "name", last.Name, tc.name)
			testkit.Equal(t, "fatal", last.Fatal, tc.fatal)
			testkit.Equal(t, "cause", cause, tc.cause)
		})
	}
}

func TestAFailureOutsideAnyCaseCounts(t *testing.T) {
	cases := parse(t, `<testsuite name="s"><error message="no runner"/></testsuite>`)
	testkit.Equal(t, "counts", Count(cases), result.Tests{Total: 1, Failed: 1, IndividualTotal: 1})
}

func TestAReportMustShowTheFailuresThatItCounts(t *testing.T) {
	const document = `<testsuite failures="2"><testcase name="a"/></testsuite>`
	if _, err := Parse(&xmlscan.Scanner{}, strings.NewReader(document)); err == nil {
		t.Error("a report that counts failures and shows none was read as green")
	}
}

func TestEncodingsAndControlCharacters(t *testing.T) {
	document := func(declared, name string) string {
		declaration := `<?xml version="1.1" encoding="` + declared + `"?>`
		return declaration + "\r\n" + `<testsuite><testcase name="` + name + `"/></testsuite>`
	}
	encode := func(charset encoding.Encoding, text string) string {
		encoded, err := charset.NewEncoder().String(text)
		testkit.Must(t, err)
		return encoded
	}
	for i, tc := range [][2]string{
		{"\uFEFF" + document("utf-8", "é"), "é"},
		{encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), document("UTF-16", "é😀")), "é😀"},
		{encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), document("UTF-16", "é")), "é"},
		{encode(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), document("UTF-16LE", "é")), "é"},
		{document("utf-16", "é"), "é"},
		{encode(charmap.ISO8859_1, document("ISO-8859-1", "é")), "é"},
		{encode(japanese.ShiftJIS, document("Shift_JIS", "試験")), "試験"},
		{document("UTF-8", "a\x1b&#27;\x00\xffb"), "a\x1b\x1b\x1a\uFFFDb"},
		{document("UTF-8", "&#55357;&#56832; &#xD83D;&#xDE00; &#65;&#66;"), "😀 😀 AB"},
	} {
		testkit.Equal(t, fmt.Sprint("name ", i), parse(t, tc[0])[0].Name, tc[1])
	}
}

func TestTimes(t *testing.T) {
	for text, want := range map[string]float32{
		"1,234.5": 1234.5, "0,5": 0.5, "1.234,5": 1234.5, "2": 2, "": 0, "NaN": 0, "-1": 0, "1e-1": 0.1,
	} {
		testkit.Equal(t, text, seconds(text), want)
	}
}

func TestIdentityIsTheSameOnEveryTarget(t *testing.T) {
	const inChrome = "total[wasmJs, browser, ChromeHeadless140.0.0.0, MacOS10.15.7]"
	for _, tc := range []struct{ task, class, name, want string }{
		{"jvmTest", "demo.CartTest", "total()[jvm]", "total"},
		{"serverTest", "demo.CartTest", "total[server]", "total"},
		{"iosX64Test", "iosX64Test.demo.CartTest", "total[iosX64]", "total"},
		{"jsNodeTest", "jsNodeTest.demo.CartTest", "total[js, node]", "total"},
		{"downloads", "wasmJsBrowserTest.demo.CartTest", inChrome, "total"},
		{"jvmTest", "demo.CartTest", "total[1][jvm]", "total[1]"},
		{"test", "demo.CartTest", "total[test]", "total[test]"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			class, name := Case{Class: tc.class, Name: tc.name}.Identity(tc.task)
			testkit.Equal(t, "class", class, "demo.CartTest")
			testkit.Equal(t, "name", name, tc.want)
		})
	}
}

func TestSummary(t *testing.T) {
	const assertion, io = "java.lang.AssertionError", "java.io.IOException"
	for what, tc := range map[string]struct {
		failure          Failure
		exception, cause string
	}{
		"the type repeated": {Failure{Type: assertion, Message: assertion + ": want 2"}, assertion, "want 2"},
		"another type":      {Failure{Type: "x.Wrapper", Message: io + ": disk"}, "x.Wrapper", io + ": disk"},
		"only a trace":      {Failure{Trace: io + ": two\nlines\nat a.B.c(B.java:1)"}, io, "two\nlines"},
		"only the type":     {Failure{Type: assertion, Message: assertion}, assertion, assertion},
		"nothing":           {Failure{}, "", "failed without a message"},
	} {
		t.Run(what, func(t *testing.T) {
			exception, cause := tc.failure.Summary()
			testkit.Equal(t, "exception", exception, tc.exception)
			testkit.Equal(t, "cause", cause, tc.cause)
		})
	}
}

func TestAgreesWithAnIndependentReader(t *testing.T) {
	dir := testkit.NewDir(t, nil)
	truth, err := tree.Write(dir.Root, 2, 5)
	testkit.Must(t, err)
	for _, file := range truth.JUnit {
		suites, err := reference.IngestFile(file)
		testkit.Must(t, err)
		want := suites[0].Totals
		got := Count(parse(t, dir.Read(strings.TrimPrefix(file, dir.Root))))
		testkit.Equal(t, "tests in "+file, got.Total, want.Tests)
		testkit.Equal(t, "failures in "+file, got.Failed, want.Failed)
		testkit.Equal(t, "skips in "+file, got.Skipped, want.Skipped)
	}
}

// However a report is cut into reads, it says the same.
func FuzzParse(f *testing.F) {
	f.Add(`<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE a [<!ENTITY b "c">]>` +
		`<testsuites><testsuite name="s" failures="1"><testcase classname="a.B" name="c()[jvm]" time="1,5">` +
		`<failure message="&#10;&amp;">x<![CDATA[y]]></failure><flakyFailure/><skipped/></testcase>` +
		`<!-- d --></testsuite></testsuites>`)
	f.Fuzz(func(t *testing.T, text string) {
		var scanner xmlscan.Scanner
		whole, err := Parse(&scanner, strings.NewReader(text))
		again, againErr := Parse(&scanner, iotest.OneByteReader(strings.NewReader(text)))
		if (err == nil) != (againErr == nil) || !reflect.DeepEqual(whole, again) {
			t.Fatalf("%v, %v and then %v, %v", whole, err, again, againErr)
		}
		for _, c := range whole.Cases {
			if (c.Failure != nil) != (c.Status == Failed || c.Status == Flaky) {
				t.Fatalf("%+v has a status that its failure does not fit", c)
			}
			// These must not panic.
			c.Identity("jvmTest")
			if c.Failure != nil {
				c.Failure.Summary()
			}
		}
	})
}
