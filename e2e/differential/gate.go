package differential

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

// The gates that a trial can set.
const (
	lineGate  = "--min-line-coverage"
	patchGate = "--min-patch-coverage"
	dropGate  = "--max-coverage-drop"
)

// Limit says where a gate is put. One that is next to Gradle's figure shows the smallest error in ours.
type Limit string

// The places of a gate.
const (
	// Usual asks for what the base had, and for all changed lines. It is the edit that breaks such a gate.
	Usual      Limit = "usual"
	JustMet    Limit = "just met"
	JustMissed Limit = "just missed"
)

// Gate is a coverage gate. Its zero value is none.
type Gate struct {
	Flag  string
	Limit Limit
}

func anyGate(random *rand.Rand, hasHistory bool) Gate {
	flags := []string{lineGate, lineGate, patchGate}
	if hasHistory {
		flags = append(flags, dropGate)
	}
	return Gate{Flag: pick(random, flags...), Limit: pick(random, Usual, Usual, JustMet, JustMissed)}
}

// Line is a line of code in a JaCoCo report.
type Line struct {
	Module, Class string
	Number        int
	Covered       bool
}

func percentCovered(lines []Line) float64 {
	if len(lines) == 0 {
		return 100
	}
	return 100 * float64(countLines(lines).Covered) / float64(len(lines))
}

// Figures is what the gates look at, in percent.
type Figures struct{ Base, Now, Patch float64 }

// Measure works out the figures from plain Gradle's reports on the base and on the edited tree.
func Measure(base, edited Tree, before, after []Line) Figures {
	// No source has the same line twice, so a line that the old file lacks is a changed one.
	changed := slices.DeleteFunc(slices.Clone(after), func(line Line) bool {
		text := sourceLines(edited, line)[line.Number-1]
		return slices.Contains(sourceLines(base, line), text)
	})
	return Figures{Base: percentCovered(before), Now: percentCovered(after), Patch: percentCovered(changed)}
}

func sourceLines(tree Tree, line Line) []string {
	for name, file := range tree.Files {
		if strings.HasSuffix(name, module(line.Module).source("main", line.Class)) {
			return strings.Split(file.Text, "\n")
		}
	}
	return nil
}

// Judge returns the gate's value for the command line, and whether the figures miss it.
func (g Gate) Judge(figures Figures) (value float64, missed bool) {
	switch g.Flag {
	case lineGate:
		value = g.place(roundDown(figures.Base), figures.Now)
		return value, figures.Now < value
	case patchGate:
		value = g.place(100, figures.Patch)
		return value, figures.Patch < value
	case dropGate:
		// As a gate on what is left of 100, a drop is like the others.
		left := min(100, 100-(figures.Base-figures.Now))
		least := g.place(100, left)
		return math.Round(100*(100-least)) / 100, left < least
	}
	return 0, false
}

func (g Gate) place(usual, figure float64) float64 {
	const step = 0.02
	switch g.Limit {
	case JustMet:
		return roundDown(figure)
	case JustMissed:
		return min(100, roundDown(figure+step))
	default:
		return usual
	}
}

func roundDown(percent float64) float64 { return math.Floor(100*percent) / 100 }
