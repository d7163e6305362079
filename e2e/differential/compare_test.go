package differential

import (
	"slices"
	"testing"
)

func TestCompare(t *testing.T) {
	twoPass := Tests{Total: 2}
	oneFails := Tests{Total: 2, Failed: 1}
	green := Truth{
		Legs:  map[string]Tests{":a:test": twoPass},
		Lines: []Line{{Module: "a", Covered: true}, {Module: "a"}, {Module: "b"}},
	}
	red := Truth{ExitCode: 1, FailedTasks: []string{":a:test"}, Legs: map[string]Tests{":a:test": oneFails}}
	leg := func(status string, tests Tests) map[string]Leg { return map[string]Leg{":a:test": {status, tests}} }
	for name, c := range map[string]struct {
		truth  Truth
		answer Answer
		want   []Fault
	}{
		"both green":          {green, Answer{Legs: leg("passed", twoPass)}, nil},
		"both red":            {red, Answer{ExitCode: 1, Legs: leg("failed", oneFails)}, nil},
		"a green leg is idle": {green, Answer{Unaffected: []string{":a:test"}}, nil},
		"a red leg is idle":   {red, Answer{Unaffected: []string{":a:test"}}, []Fault{Miss}},
		"an ignored failure":  {Truth{Legs: red.Legs}, Answer{}, []Fault{Miss}},
		"a missed gate":       {Truth{GateMissed: true}, Answer{}, []Fault{Miss}},
		"only we are red":     {green, Answer{ExitCode: 3}, []Fault{FalseAlarm}},
		"a broken script":     {Truth{ExitCode: 1}, Answer{ExitCode: 3, Unconfigured: true}, nil},
		"we are incomplete":   {red, Answer{ExitCode: 3, Legs: leg("failed", oneFails)}, []Fault{NoVerdict}},
		"a leg has vanished":  {green, Answer{}, []Fault{WrongCount}},
		"a test has vanished": {green, Answer{Legs: leg("passed", Tests{Total: 1})}, []Fault{WrongCount}},
		"red for another reason": {
			red, Answer{ExitCode: 1, Legs: leg("reused", twoPass)}, []Fault{LostFailure, LostFailure},
		},
		"the same coverage": {
			green, Answer{Legs: leg("passed", twoPass), Modules: map[string]Lines{"a": {Covered: 1, Missed: 1}}}, nil,
		},
		"more coverage": {
			green, Answer{Legs: leg("passed", twoPass), Modules: map[string]Lines{"a": {Covered: 2}}},
			[]Fault{WrongCoverage},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []Fault
			for _, difference := range Compare(c.truth, c.answer) {
				got = append(got, difference.Fault)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("the faults are %q, want %q", got, c.want)
			}
		})
	}
}

func TestGatesLieNextToGradlesFigures(t *testing.T) {
	figures := Figures{Base: 50, Now: 100 * 3.0 / 7, Patch: 50}
	for _, c := range []struct {
		gate   Gate
		value  float64
		missed bool
	}{
		{Gate{lineGate, Usual}, 50, true},
		{Gate{lineGate, JustMet}, 42.85, false},
		{Gate{lineGate, JustMissed}, 42.87, true},
		{Gate{patchGate, Usual}, 100, true},
		{Gate{patchGate, JustMet}, 50, false},
		{Gate{dropGate, Usual}, 0, true},
		{Gate{dropGate, JustMet}, 7.15, false},
		{Gate{dropGate, JustMissed}, 7.13, true},
	} {
		if value, missed := c.gate.Judge(figures); value != c.value || missed != c.missed {
			t.Errorf("%v is at %v and missed is %t, want %v and %t", c.gate, value, missed, c.value, c.missed)
		}
	}
}

func TestPatchCoverageCountsOnlyNewLines(t *testing.T) {
	file := module("libs/b").source("main", "Core")
	base := newTree().With(writing(MainSource, file, "old\n"))
	edited := base.With(writing(MainSource, file, "new\nold\nnewer\n"))
	after := []Line{{"b", "Core", 1, true}, {"b", "Core", 2, false}, {"b", "Core", 3, false}}
	if got := Measure(base, edited, nil, after).Patch; got != 50 {
		t.Errorf("patch coverage is %v, want 50", got)
	}
}
