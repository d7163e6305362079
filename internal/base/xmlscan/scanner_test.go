package xmlscan

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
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

func TestAgreesWithTheStandardLibraryAcrossWindows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(pieces ...string) string {
		var b strings.Builder
		for range random.IntN([]int{3, 300, windowBytes}[random.IntN(3)]) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	var scanner Scanner
	for round := range 12 {
		document := `<?xml version="1.0"?><!DOCTYPE r PUBLIC "x" "y.dtd"><r>`
		for range 8 {
			document += fmt.Sprintf(
				`<e a='%s'>%s<!--%s--><![CDATA[%s]]></e><v a="%d"/>`,
				text(
					"x",
					"&lt;",
					"é",
					">",
					`"`,
				),
				text("y", "&amp;", "&#x1F600;", "ü", " "),
				text("z", "<"),
				text("]] ", "<", "&amp;", "]x"),
				round,
			)
		}
		document += "</r>\n"
		var want struct {
			Items []struct {
				A    string `xml:"a,attr"`
				Text string `xml:",chardata"`
			} `xml:",any"`
		}
		if err := xml.Unmarshal([]byte(document), &want); err != nil {
			t.Fatal(err)
		}
		got, err := flatten(&scanner, strings.NewReader(document))
		if err != nil || len(got) != len(want.Items) {
			t.Fatalf("round %d: %d items, %v", round, len(got), err)
		}
		for i, item := range want.Items {
			if got[i] != item.A+"|"+item.Text {
				t.Fatalf("round %d: item %d differs", round, i)
			}
		}
	}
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
		if _, err := flatten(
			&Scanner{},
			strings.NewReader(tc.document),
		); err == nil ||
			errors.Is(err, ErrLimit) != tc.limit {
			t.Errorf("%s: %v", name, err)
		}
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
