package redact

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

func copied(t testing.TB, r Redactor, document string) string {
	var out strings.Builder
	Must(t, r.XML(&out, io.NewSectionReader(strings.NewReader(document), 0, int64(len(document)))))
	return out.String()
}

func printing(output string) string {
	return "<testsuite><system-out>" + output + "</system-out></testsuite>"
}

// outputOf reads with the standard library, which is strict.
func outputOf(t *testing.T, report string) string {
	var suite struct {
		Output string `xml:"system-out"`
	}
	Must(t, xml.Unmarshal([]byte(report), &suite))
	return suite.Output
}

func parse(report string) (junit.Report, error) {
	return junit.Parse(&xmlscan.Scanner{}, strings.NewReader(report))
}

func encoded(t *testing.T, charset encoding.Encoding, text string) string {
	data, err := charset.NewEncoder().String(text)
	Must(t, err)
	return data
}

func TestMarkupDoesNotHideASecret(t *testing.T) {
	for _, c := range []struct{ how, secret, output string }{
		{"the end of a CDATA section", "ab12]]>cd34", "<![CDATA[(ab12]]]]><![CDATA[>cd34)]]>"},
		{"a character between sections", "ab12😀cd34", "<![CDATA[(ab12]]>&#x1f600;<![CDATA[cd34)]]>"},
		{"a surrogate pair", "ab12😀cd34", "(ab12&#55357;&#56832;cd34)"},
		{"references", "ab12<'cd34", "(&#97;b12&lt;&apos;cd34)"},
		{"text and a section", "ab12cd34", "(ab12<![CDATA[cd34)]]>"},
		{"a comment", "ab12cd34", "(ab12<!-- x -->cd34)"},
		{"what only looks like a reference", "ab&lt;]]>cd", "<![CDATA[(ab&lt;]]]]><![CDATA[>cd)]]>"},
		{"escaped twice", "ab12&cd34", "(ab12&amp;amp;cd34)"},
	} {
		t.Run(c.how, func(t *testing.T) {
			Equal(t, "output", outputOf(t, copied(t, masking(c.secret), printing(c.output))), "(***)")
		})
	}
}

func TestASecretIsFoundWhereverAChunkEnds(t *testing.T) {
	for before := chunkBytes - 70; before < chunkBytes; before += 3 {
		report := printing("<![CDATA[" + strings.Repeat(".", before) + "ab12]]]]><![CDATA[>cd34.]]>")
		output := outputOf(t, copied(t, masking("ab12]]>cd34"), report))
		Equal(t, "length", len(output), before+len("***."))
	}
}

func TestNoPartOfADocumentKeepsAToken(t *testing.T) {
	const token = "tok-12345678"
	report := strings.ReplaceAll(`<?xml version="1.0"?><?note T?><!-- T -->
		<testsuite name="T" hostname="T" time="T"><properties><property name="T" value='T'/></properties>
		<testcase classname="a.T" name="T" T="x"><failure type="T" message="T">T</failure><T/></testcase>
		</testsuite>`, "T", token)
	got := copied(t, masking(token), report)
	Equal(t, "holds the token", strings.Contains(got, token), false)
	Must(t, xml.Unmarshal([]byte(got), new(struct{})))
}

func TestDeclaredEncodings(t *testing.T) {
	for _, c := range []struct {
		name    string
		charset encoding.Encoding
		secret  string
	}{
		{"UTF-16", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "pässwort-1"},
		{"UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "pässwort-1"},
		{"UTF-8", unicode.UTF8BOM, "pässwort-1"},
		{"ISO-8859-1", charmap.ISO8859_1, "pässwort-1"},
		{"Shift_JIS", japanese.ShiftJIS, "ひみつ-12345"},
	} {
		t.Run(c.name, func(t *testing.T) {
			declaration := `<?xml version="1.0" encoding="` + c.name + `"?>`
			report := encoded(t, c.charset, declaration+printing("§ "+c.secret))
			Equal(t, "output", outputOf(t, copied(t, masking(c.secret), report)), "§ ***")
			Equal(t, "without a secret", copied(t, masking("another-1"), report), report)
		})
	}
}

func TestAnUnreadableReportStaysSoAndKeepsNoSecret(t *testing.T) {
	const token = "tok-12345678"
	for how, report := range map[string]string{
		"cut off after it":      "<testsuite><system-out>" + token + "</system-out>",
		"cut off within it":     "<testsuite><system-out>tok-123456",
		"cut off within a tag":  `<testsuite><testcase name="tok-123456`,
		"text after its end":    "<testsuite/>" + token,
		"tags that do not nest": "<testsuite><a>" + token + "</b></testsuite>",
		"not XML":               "token: " + token,
		"an unknown encoding":   `<?xml version="1.0" encoding="x-none"?>` + printing(token),
		"UTF-32":                encoded(t, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), printing(token)),
	} {
		t.Run(how, func(t *testing.T) {
			got := copied(t, masking(token), report)
			Equal(t, "holds the token", strings.Contains(strings.ReplaceAll(got, "\x00", ""), "tok-"), false)
			_, before := parse(report)
			_, after := parse(got)
			Equal(t, "is unreadable", after != nil && !errors.Is(after, junit.ErrNotJUnit), true)
			Equal(t, "is cut off", xmlscan.IsCutOff(after), xmlscan.IsCutOff(before))
		})
	}
}

func TestAReportWithoutASecretIsCopiedAsItIs(t *testing.T) {
	for _, report := range []string{"", "not XML", "<testsuite><cut", "<!-- a -->" + largeReport(2000)} {
		Equal(t, "is the same", copied(t, masking("tok-12345678"), report) == report, true)
	}
}

func TestACommonValueHarmsNoTagCountOrPlace(t *testing.T) {
	const trace = "java.lang.Error\n\tat com.acme.shop.CartTest.test1(CartTest.kt:11)"
	for _, secret := range []string{"test", "1", "com.acme.shop", "failure", "0.1"} {
		t.Run(secret, func(t *testing.T) {
			got := copied(t, masking(secret), `<testsuite name="com.acme.shop.CartTest" tests="1" failures="1">
				<testcase classname="com.acme.shop.CartTest" name="test1()" time="0.125">
				<failure message="got `+secret+`" type="java.lang.Error">`+trace+`</failure></testcase></testsuite>`)
			Contains(t, got, `name="com.acme.shop.CartTest" tests="1" failures="1"`)
			report, err := parse(got)
			Must(t, err)
			Equal(t, "cases", report.Cases, []junit.Case{{
				Class: "com.acme.shop.CartTest", Name: "test1()", Seconds: 0.125, Status: junit.Failed,
				Suite:   "com.acme.shop.CartTest",
				Failure: &junit.Failure{Type: "java.lang.Error", Message: "got ***", Trace: trace},
			}})
		})
	}
}

func TestACommonValueHarmsNoPropertysName(t *testing.T) {
	got := copied(t, masking("device"), `<testsuite><property name="device" value="my device"/></testsuite>`)
	Contains(t, got, `name="device" value="my ***"`)
}

func TestACommonValueHarmsNoCoverage(t *testing.T) {
	original := Kover(Covered("demo.test", "Sums1.kt", "+-+"))
	want, err := coverage.Parse(&xmlscan.Scanner{}, strings.NewReader(original))
	Must(t, err)
	got, err := coverage.Parse(&xmlscan.Scanner{}, strings.NewReader(copied(t, masking("test", "1"), original)))
	Must(t, err)
	Equal(t, "coverage", got, want)
}

func TestFilesOfOtherKinds(t *testing.T) {
	r := masking("tok-12345678", "1")
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for _, c := range []struct{ name, content, want string }{
		{"latin1.log", "\xE4 tok-12345678 1", "\xE4 *** ***"},
		{"utf16.txt", encoded(t, utf16, "ä tok-12345678"), "ä ***"},
		{"image.png", "\x89PNG\x00 1 tok-12345678", "\x89PNG\x00 1 ***"},
		{"scores.json", `{"p1": "1", "score": 1.1, "error": NaN}`, `{"p1": "***", "score": 1.1, "error": NaN}`},
		{"broken.json", `{"a: 1`, `{"a: ***`},
	} {
		Equal(t, c.name, string(r.File(c.name, []byte(c.content))), c.want)
	}
}

func FuzzXML(f *testing.F) {
	f.Add(printing("<![CDATA[ab12]]]]><![CDATA[>cd34]]>"))
	f.Add(Suite(Fail("a.B", "ab12]]>cd34", "got ab12]]>cd34 &#10; %41", "a.B.c(B.kt:1)")))
	r := masking("ab12]]>cd34", "1")
	f.Fuzz(func(t *testing.T, document string) {
		before, errBefore := parse(document)
		after, errAfter := parse(copied(t, r, document))
		if errBefore != nil && errAfter == nil {
			t.Fatalf("it became readable: %v", errBefore)
		}
		if errBefore == nil && len(after.Cases) != len(before.Cases) {
			t.Fatalf("%d cases became %d: %v", len(before.Cases), len(after.Cases), errAfter)
		}
		for _, c := range after.Cases {
			if strings.Contains(fmt.Sprint(c.Class, " ", c.Name, " ", c.Failure), "ab12]]>cd34") {
				t.Fatalf("the secret is left in %+v", c)
			}
		}
	})
}

func largeReport(cases int) string {
	var report bytes.Buffer
	report.WriteString(`<?xml version="1.0" encoding="UTF-8"?>` + "\n<testsuite>\n")
	for i := range cases {
		fmt.Fprintln(&report, Pass("com.acme.shop.CartTest", fmt.Sprint("adds item ", i)))
		if i%50 == 0 {
			fmt.Fprintln(&report, Fail("com.acme.shop.CartTest", "fails", "expected:<1>", "a.B.c(B.kt:1)"))
		}
	}
	output := strings.Repeat("12:00:01 INFO  c.a.shop.Cart - added an item to the cart\n", cases)
	return report.String() + "<system-out><![CDATA[" + output + "]]></system-out>\n</testsuite>\n"
}

func BenchmarkXMLWithoutASecret(b *testing.B) {
	r := masking("ghs_16C7e42F292c6912E7710c838347Ae178B4a", "store-pass-1", "e3b0c44298fc1c149afb")
	for _, cases := range []int{20, 100_000} {
		report := strings.NewReader(largeReport(cases))
		b.Run(fmt.Sprint(cases), func(b *testing.B) {
			b.SetBytes(report.Size())
			for b.Loop() {
				Must(b, r.XML(io.Discard, io.NewSectionReader(report, 0, report.Size())))
			}
		})
	}
}
