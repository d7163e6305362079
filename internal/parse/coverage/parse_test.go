package coverage

import (
	"slices"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

// The lines fill several of the scanner's windows, so that some are cut by a window's end.
func TestLinesReadTheSameHoweverTheyAreSpelled(t *testing.T) {
	usual := testkit.Kover(testkit.Covered("maps", "Gps.kt", strings.Repeat("+-+ ", 4000)))
	want, err := Parse(&xmlscan.Scanner{}, strings.NewReader(strings.ReplaceAll(usual, `"`, "'")))
	testkit.Must(t, err)
	testkit.Equal(t, "number of lines", len(want.Files[0].Lines), 12000)
	for name, document := range map[string]string{
		"as the tools write them": usual,
		"indented":                strings.ReplaceAll(usual, "<line", "\r\n  <line"),
		"with end tags":           strings.ReplaceAll(usual, `ci="0" mb="0" cb="0"/>`, `ci="0" mb="0" cb="0"></line>`),
	} {
		got, err := Parse(&xmlscan.Scanner{}, strings.NewReader(document))
		testkit.Must(t, err)
		if !slices.Equal(got.Files[0].Lines, want.Files[0].Lines) {
			t.Errorf("the lines differ when they are %s", name)
		}
	}
}

func TestABadCountIsAnErrorOnAnyLine(t *testing.T) {
	whole := testkit.Kover(testkit.Covered("maps", "Gps.kt", "++"))
	for _, count := range []string{"-2", "two", "22222222222"} {
		document := strings.Replace(whole, `nr="2"`, `nr="`+count+`"`, 1)
		if _, err := Parse(&xmlscan.Scanner{}, strings.NewReader(document)); err == nil {
			t.Errorf("the line number %s was accepted", count)
		}
	}
}

func FuzzParse(f *testing.F) {
	const seed = `<report name="XML report for :a"><group name="g"><package name="a/b">` +
		`<class name="C"><counter/></class><class name="D"/><sourcefile name="A.kt">` +
		`<line nr="2" mi="1" ci="0" mb="1" cb="1"/><line nr="2" ci="3" cb="70000"/>` +
		`</sourcefile></package></group></report>`
	f.Add(seed)
	f.Fuzz(func(t *testing.T, text string) {
		report, err := Parse(&xmlscan.Scanner{}, strings.NewReader(text))
		// Other input may be refused. The seed may not, or the checks below would never run.
		if text == seed && (err != nil || len(report.Files) != 1) {
			t.Fatalf("the seed gave %d files: %v", len(report.Files), err)
		}
		for _, file := range report.Files {
			unpacked, err := Unpack(file.Lines.Pack())
			if err != nil || !slices.Equal(unpacked, file.Lines) {
				t.Fatalf("%v came back as %v: %v", file.Lines, unpacked, err)
			}
			for i, line := range file.Lines.Union(unpacked) {
				if line.Number < 0 || line.Taken > line.Branches || line.Number != file.Lines[i].Number {
					t.Fatalf("%+v is no line", line)
				}
			}
		}
	})
}
