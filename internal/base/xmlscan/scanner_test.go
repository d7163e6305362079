package xmlscan

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/property"
)

// flatten writes each child of the root with its attribute and text.
func flatten(s *Scanner, r io.Reader) ([]string, error) {
	s.Reset(r)
	var items []string
	for kind := s.Next(); kind != Done; kind = s.Next() {
		if kind == Start && s.Depth() == 2 {
			items = append(items, s.Attr("a")+"|"+s.ElementText(1<<30))
		}
	}
	return items, s.Err()
}

// drawText draws a short text made of the given pieces, and repeats it. The result is often longer than a window.
func drawText(t *rapid.T, label string, pieces ...string) string {
	text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 9).Draw(t, label), "")
	most := rapid.SampledFrom([]int{1, 100, windowBytes / 2}).Draw(t, label+" at most")
	return strings.Repeat(text, rapid.IntRange(most/2, most).Draw(t, label+" times"))
}

func TestAgreesWithTheStandardLibraryAcrossWindows(t *testing.T) {
	var scanner Scanner
	property.Check(t, 20, func(t *rapid.T) {
		document := `<?xml version="1.0"?><!DOCTYPE r PUBLIC "x" "y.dtd"><r>`
		for i := range rapid.IntRange(1, 8).Draw(t, "elements") {
			attribute := drawText(t, "attribute", "x", "&lt;", "é", ">", `"`)
			text := drawText(t, "text", "y", "&amp;", "&#x1F600;", "ü", " ")
			comment := drawText(t, "comment", "z", "<")
			cdata := drawText(t, "CDATA", "]] ", "<", "&amp;", "]x")
			document += fmt.Sprintf(`<e a='%s'>%s<!--%s--><![CDATA[%s]]></e>`, attribute, text, comment, cdata)
			document += fmt.Sprintf(`<v a="%d"/>`, i)
		}
		document += "</r>\n"
		var want struct {
			Items []struct {
				A    string `xml:"a,attr"`
				Text string `xml:",chardata"`
			} `xml:",any"`
		}
		testkit.Must(t, xml.Unmarshal([]byte(document), &want))
		got, err := flatten(&scanner, strings.NewReader(document))
		testkit.Must(t, err)
		if len(got) != len(want.Items) {
			t.Fatalf("%d items, want %d", len(got), len(want.Items))
		}
		for i, item := range want.Items {
			if got[i] != item.A+"|"+item.Text {
				t.Fatalf("item %d differs", i)
			}
		}
	})
}

func TestEveryCutIsAnError(t *testing.T) {
	const document = `<?xml version="1.0"?><!-- c --><r><e a="1">t<![CDATA[x]]></e><v a='2'/></r>`
	var scanner Scanner
	for cut := range len(document) {
		if _, err := flatten(&scanner, strings.NewReader(document[:cut])); err == nil {
			t.Errorf("no error for %q", document[:cut])
		}
	}
	if _, err := flatten(&scanner, strings.NewReader(document)); err != nil {
		t.Error(err)
	}
}

func TestRefusals(t *testing.T) {
	for name, tc := range map[string]struct {
		document string
		limit    bool
	}{
		"crossed tags":     {document: "<a><b></a></b>"},
		"plain text":       {document: "BUILD FAILED"},
		"trailing garbage": {document: "<a/>\x00\x00"},
		"unknown encoding": {document: `<?xml version="1.0" encoding="klingon"?><a/>`},
		"too deep":         {strings.Repeat("<a>", MaxDepth+1), true},
		"too long a tag":   {`<a b="` + strings.Repeat("x", 2*MaxTagBytes) + `"/>`, true},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := flatten(&Scanner{}, strings.NewReader(tc.document))
			testkit.Equal(t, "it is refused", err != nil, true)
			testkit.Equal(t, "it is past a limit", errors.Is(err, ErrLimit), tc.limit)
		})
	}
}

func TestHugeTextIsStreamed(t *testing.T) {
	for _, wrap := range []string{"%s", "<![CDATA[%s]]>"} {
		var scanner Scanner
		scanner.Reset(strings.NewReader("<r>" + fmt.Sprintf(wrap, strings.Repeat("output ", 1<<20)) + "</r>"))
		scanner.Next()
		if text := scanner.ElementText(10); text != "output out" || scanner.Next() != Done || scanner.Err() != nil {
			t.Errorf("got %q, %v", text, scanner.Err())
		}
		if held := cap(scanner.data); held > 2*windowBytes {
			t.Errorf("the window grew to %d bytes", held)
		}
	}
}
