package coverage

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/property"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// split reads a report of one entry, and splits it among files that each declare the classes named in them.
func split(t testkit.T, entry string, files ...testkit.Marked) []Lines {
	t.Helper()
	document := testkit.Kover(entry)
	report, err := Parse(&xmlscan.Scanner{}, strings.NewReader(document))
	testkit.Must(t, err)
	key := report.Files[0].Key()
	details, err := ParseDetails(&xmlscan.Scanner{}, strings.NewReader(document), []Key{key})
	testkit.Must(t, err)
	var parts []Part
	for _, file := range files {
		part := Part{Path: key.Name, Text: string(file)}
		for _, class := range details[key].Classes {
			outermost, _, _ := strings.Cut(class.Name, "$")
			if strings.Contains(part.Text, "class "+outermost+" ") {
				part.Classes = append(part.Classes, class)
			}
		}
		parts = append(parts, part)
	}
	return Split(report.Files[0].Lines, *details[key], parts)
}

func marksOf(lines Lines) map[int]bool {
	marks := map[int]bool{}
	for _, line := range lines {
		marks[int(line.Number)] = line.Covered
	}
	return marks
}

func ratioOf(marks map[int]bool) (ratio result.Ratio) {
	for _, covered := range marks {
		if covered {
			ratio.Covered++
		} else {
			ratio.Missed++
		}
	}
	return ratio
}

// drawFile draws a file with functions that ran whole, in part or not at all. Some of its lines only look like code.
func drawFile(t *rapid.T, prefix string) testkit.Marked {
	text := "package maps\n"
	for class := range rapid.IntRange(1, 2).Draw(t, "classes") {
		text += fmt.Sprintf("class %s%d {\n", prefix, class)
		for function := range rapid.IntRange(1, 4).Draw(t, "functions") {
			text += fmt.Sprintf("  fun f%d() {\n", function)
			marks := rapid.SampledFrom([]string{"+", "-", "++-"}).Draw(t, "marks")
			for range rapid.IntRange(1, 5).Draw(t, "statements") {
				text += "    step() //" + rapid.SampledFrom(strings.Split(marks, "")).Draw(t, "mark") + "\n"
				text += rapid.SampledFrom([]string{"", "", "\n", "    // why\n", "      .constant,\n"}).Draw(t, "gap")
			}
			text += "  }\n"
		}
		text += "}\n"
	}
	return testkit.Marked(text)
}

func TestASplitHasTrueTotalsAndNeverCreditsALine(t *testing.T) {
	property.Check(t, 300, func(t *rapid.T) {
		files := []testkit.Marked{drawFile(t, "A"), drawFile(t, "B")}
		if rapid.Bool().Draw(t, "a third file") {
			files = append(files, drawFile(t, "C"))
		}
		for i, lines := range split(t, testkit.Joined("maps", "Gps.kt", files...), files...) {
			what := fmt.Sprint("file ", i)
			truth := files[i].Marks()
			var tally Tally
			tally.Add(lines)
			testkit.Equal(t, what, tally.Lines, ratioOf(truth))

			worst := marksOf(lines.AtWorst())
			for number, covered := range worst {
				if covered && !truth[number] {
					t.Errorf("%s: line %d is credited, and did not run", what, number)
				}
			}
			for number, covered := range truth {
				if _, counted := worst[number]; !covered && !counted {
					t.Errorf("%s: line %d is missed, and left out", what, number)
				}
			}
		}
	})
}

// Here hardly any line is settled, and guesses run into dead ends.
func TestLongFilesThatBothRanInPartKeepTheirTotals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 5 {
		var files []testkit.Marked
		for _, class := range []string{"A", "B"} {
			var text strings.Builder
			for function := range 400 {
				fmt.Fprintf(&text, " fun f%d() {\n", function)
				for range 4 + random.IntN(9) {
					fmt.Fprintf(&text, "  step() //%c\n", "+-"[random.IntN(2)])
				}
				text.WriteString(" }\n")
			}
			files = append(files, testkit.Marked("class "+class+" {\n"+text.String()+"}\n"))
		}
		for i, lines := range split(t, testkit.Joined("maps", "Gps.kt", files...), files...) {
			testkit.Equal(t, "lines", ratioOf(marksOf(lines.Counted())), ratioOf(files[i].Marks()))
		}
	}
}

func TestAMethodThatRanInPartIsExactBesideOneThatDidNotRun(t *testing.T) {
	const ran testkit.Marked = "class A {\n fun f() {\n  a() //+\n  b() //-\n  c() //+\n }\n}"
	const idle testkit.Marked = "class B {\n fun g() {\n  a() //-\n  b() //-\n  c() //-\n }\n}"
	lines := split(t, testkit.Joined("maps", "Gps.kt", ran, idle), ran, idle)
	testkit.Equal(t, "lines of the first", marksOf(lines[0].AtWorst()), ran.Marks())
	testkit.Equal(t, "lines of the second", marksOf(lines[1].AtWorst()), idle.Marks())
}

func TestALambdasClassKeepsToItsFunction(t *testing.T) {
	const host testkit.Marked = "class A {\n fun f() {\n  a() //+\n  launch { //+\n   b() //-\n  }\n }\n}"
	const other testkit.Marked = "class B {\n fun g() {\n  a() //+\n  b() //+\n  c() //+\n }\n}"
	class := func(name, method string, missed, covered int) string {
		counter := fmt.Sprintf(`<counter type="LINE" missed="%d" covered="%d"/>`, missed, covered)
		return fmt.Sprintf(`<class name="%s" sourcefilename="Gps.kt"><method name="%s">%s</method>%[3]s</class>`,
			name, method, counter)
	}
	entry := class("A", "f", 0, 2) + class("A$f$1", "invokeSuspend", 1, 0) + class("B", "g", 0, 3) +
		`<sourcefile name="Gps.kt"><line nr="3" ci="2"/><line nr="4" ci="2"/><line nr="5" mi="1" ci="1"/></sourcefile>`
	lines := split(t, entry, host, other)
	testkit.Equal(t, "lines of the first", marksOf(lines[0]), host.Marks())
	testkit.Equal(t, "lines of the second", marksOf(lines[1]), other.Marks())
}

func TestCountersThatDoNotFitTheSourcesCreditNoSharedLine(t *testing.T) {
	const ran testkit.Marked = "class A {\n fun f() {\n  a() //+\n  b() //+\n }\n}"
	const idle testkit.Marked = "class B {\n fun g() {\n  a() //-\n  b() //-\n }\n}"
	entry := strings.ReplaceAll(testkit.Joined("maps", "Gps.kt", ran, idle), `covered="2"`, `covered="9"`)
	for _, lines := range split(t, entry, ran, idle) {
		testkit.Equal(t, "lines at worst", marksOf(lines.AtWorst()), map[int]bool{3: false, 4: false})
	}
}

func TestAUnionKeepsTheLeastDoubt(t *testing.T) {
	one := Lines{{Number: 1, Covered: true, Doubt: MayBeMissed}, {Number: 2, Doubt: Uncounted}, {Number: 3}}
	other := Lines{{Number: 1, Covered: true}, {Number: 2}, {Number: 3, Covered: true, Doubt: MayBeMissed}}
	testkit.Equal(t, "union", one.Union(other), other)
	testkit.Equal(t, "union the other way", other.Union(one), other)
}

func TestHistoryKeepsDoubts(t *testing.T) {
	lines := Lines{{Number: 1, Covered: true, Doubt: MayBeMissed}, {Number: 2, Doubt: Uncounted}}
	unpacked, err := Unpack(lines.Pack())
	testkit.Must(t, err)
	testkit.Equal(t, "lines", unpacked, lines)
}

func TestLinesOfAnEarlierHistoryStillOpen(t *testing.T) {
	lines, err := Unpack([]byte{7, 0, 0, 0, 4, 0, 1, 0, 2, 0, 1})
	testkit.Must(t, err)
	testkit.Equal(t, "lines", lines, Lines{{Number: 7, Branches: 4, Taken: 1, TakenMost: 2, Covered: true}})
}
