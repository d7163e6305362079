package coverage

import (
	"slices"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/xmlscan"
)

func FuzzParse(f *testing.F) {
	f.Add(`<report name="XML report for :a"><group name="g"><package name="a/b"><class name="C"><counter/></class><class name="D"/>` +
		`<sourcefile name="A.kt"><line nr="2" mi="1" ci="0" mb="1" cb="1"/><line nr="2" ci="3" cb="70000"/></sourcefile></package></group></report>`)
	f.Fuzz(func(t *testing.T, text string) {
		report, _ := Parse(&xmlscan.Scanner{}, strings.NewReader(text))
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
