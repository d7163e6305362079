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
		cases := parse(
			t,
			`<testsuites><testsuite><testsuite><testcase name="a"`+inner+`</testcase></testsuite></testsuite></testsuites>`,
		)
		if len(cases) != 1 || cases[0].Status != want ||
			(cases[0].Failure != nil) != (want == Failed || want == Flaky) {
			t.Errorf("%s: got %+v, want status %d", inner, cases, want)
		}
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
	cases := parse(
		t,
		testkit.Suite(`<testcase name="a"><failure message="first"/><failure message="tear-down"/></testcase>`),
	)
	testkit.Equal(t, "message", cases[0].Failure.Message, "first")
}

func TestAnAndroidRunThatDiedFails(t *testing.T) {
	const why = "Test run failed to complete. Expected 3 tests, received 1"
	died := "<system-err>\n" + why + "</system-err>"
	for document, want := range map[string][]any{
		`<testcase name="a"/>` + died:                                                                       {"(suite)", true, why},
		`<testcase name="a"><failure/></testcase>` + died:                                                   {"a", true, why},
		`<testcase name="a"><failure>a.b.Oops: no view</failure></testcase>` + died:                         {"a", true, "no view\n" + why},
		`<testcase name="a"><failure>Test failed to run to completion.</failure></testcase>`:                {"a", true, "Test failed to run to completion."},
		`<testcase name="a"><failure message="m"/></testcase><system-err>It logs: ` + why + `</system-err>`: {"a", false, "m"},
	} {
		cases := parse(t, testkit.Suite(document))
		last := cases[len(cases)-1]
		_, cause := last.Failure.Summary()
		testkit.Equal(t, document, []any{last.Name, last.Fatal, cause}, want)
	}
}

func TestAFailureOutsideAnyCaseCounts(t *testing.T) {
	testkit.Equal(
		t,
		"counts",
		Count(parse(t, `<testsuite name="s"><error message="no runner"/></testsuite>`)),
		result.Tests{Total: 1, Failed: 1, IndividualTotal: 1},
	)
	if _, err := Parse(
		&xmlscan.Scanner{},
		strings.NewReader(`<testsuite failures="2"><testcase name="a"/></testsuite>`),
	); err == nil {
		t.Error("a report that counts failures and shows none was read as green")
	}
}

func TestEncodingsAndControlCharacters(t *testing.T) {
	document := func(declared, name string) string {
		return fmt.Sprintf(
			`<?xml version="1.1" encoding="%s"?>`+"\r\n"+`<testsuite><testcase name="%s"/></testsuite>`,
			declared,
			name,
		)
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
	for text, want := range map[string]float32{"1,234.5": 1234.5, "0,5": 0.5, "1.234,5": 1234.5, "2": 2, "": 0, "NaN": 0, "-1": 0, "1e-1": 0.1} {
		testkit.Equal(t, text, seconds(text), want)
	}
}

func TestIdentityIsTheSameOnEveryTarget(t *testing.T) {
	for _, tc := range [][5]string{
		{"jvmTest", "demo.CartTest", "total()[jvm]", "demo.CartTest", "total"},
		{"serverTest", "demo.CartTest", "total[server]", "demo.CartTest", "total"},
		{"iosX64Test", "iosX64Test.demo.CartTest", "total[iosX64]", "demo.CartTest", "total"},
		{"jsNodeTest", "jsNodeTest.demo.CartTest", "total[js, node]", "demo.CartTest", "total"},
		{"downloads", "wasmJsBrowserTest.demo.CartTest", "total[wasmJs, browser, ChromeHeadless140.0.0.0, MacOS10.15.7]", "demo.CartTest", "total"},
		{"jvmTest", "demo.CartTest", "total[1][jvm]", "demo.CartTest", "total[1]"},
		{"test", "demo.CartTest", "total[test]", "demo.CartTest", "total[test]"},
	} {
		class, name := Case{Class: tc[1], Name: tc[2]}.Identity(tc[0])
		testkit.Equal(t, tc[2], [2]string{class, name}, [2]string{tc[3], tc[4]})
	}
}

func TestSummary(t *testing.T) {
	for failure, want := range map[Failure][2]string{
		{Type: "java.lang.AssertionError", Message: "java.lang.AssertionError: expected:<2>"}: {"java.lang.AssertionError", "expected:<2>"},
		{Type: "x.Wrapper", Message: "java.io.IOException: disk"}:                             {"x.Wrapper", "java.io.IOException: disk"},
		{Trace: "java.io.IOException: two\nlines\nat a.B.c(B.java:1)"}:                        {"java.io.IOException", "two\nlines"},
		{Type: "java.lang.AssertionError", Message: "java.lang.AssertionError"}:               {"java.lang.AssertionError", "java.lang.AssertionError"},
		{}: {"", "failed without a message"},
	} {
		exception, cause := failure.Summary()
		testkit.Equal(t, failure.Message+failure.Trace, [2]string{exception, cause}, want)
	}
}

func TestAgreesWithAnIndependentReader(t *testing.T) {
	dir := testkit.NewDir(t, nil)
	truth, err := tree.Write(dir.Root, 2, 5)
	testkit.Must(t, err)
	for _, file := range truth.JUnit {
		suites, err := reference.IngestFile(file)
		testkit.Must(t, err)
		want, got := suites[0].Totals, Count(parse(t, dir.Read(strings.TrimPrefix(file, dir.Root))))
		testkit.Equal(
			t,
			file,
			[3]int{got.Total, got.Failed, got.Skipped},
			[3]int{want.Tests, want.Failed, want.Skipped},
		)
	}
}

// However a report is cut into reads, it says the same.
func FuzzParse(f *testing.F) {
	f.Add(
		`<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE a [<!ENTITY b "c">]><testsuites><testsuite name="s" failures="1"><testcase classname="a.B" name="c()[jvm]" time="1,5">` +
			`<failure message="&#10;&amp;">x<![CDATA[y]]></failure><flakyFailure/><skipped/></testcase><!-- d --></testsuite></testsuites>`,
	)
	f.Fuzz(func(t *testing.T, text string) {
		var scanner xmlscan.Scanner
		whole, err := Parse(&scanner, strings.NewReader(text))
		again, againErr := Parse(&scanner, iotest.OneByteReader(strings.NewReader(text)))
		if (err == nil) != (againErr == nil) || !reflect.DeepEqual(whole, again) {
			t.Fatalf("%v, %v and then %v, %v", whole, err, again, againErr)
		}
		for _, c := range whole.Cases {
			if c.Identity("jvmTest"); (c.Failure != nil) != (c.Status == Failed || c.Status == Flaky) {
				t.Fatalf("%+v has a status that its failure does not fit", c)
			} else if c.Failure != nil {
				c.Failure.Summary()
			}
		}
	})
}
