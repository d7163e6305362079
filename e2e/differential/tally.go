package differential

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Tally sums up trials.
type Tally struct {
	Trials int
	// Legs counts those in which plain Gradle ran tests. Unaffected and Reused are those that kmp-test left out.
	Legs, Unaffected, Reused int
	// Faults counts trials, however often each shows the fault.
	Faults map[Fault]int
	// seen counts the trials that had some feature, such as a kind of edit.
	seen map[string]int
}

// NewTally starts at zero.
func NewTally() *Tally { return &Tally{Faults: map[Fault]int{}, seen: map[string]int{}} }

// Add counts a trial.
func (t *Tally) Add(trial Trial, truth Truth, answer Answer) {
	t.Trials++
	for task := range truth.Legs {
		t.Legs++
		switch {
		case slices.Contains(answer.Unaffected, task):
			t.Unaffected++
		case answer.Legs[task].Status == "reused":
			t.Reused++
		}
	}
	faults := map[Fault]bool{}
	for _, difference := range Compare(truth, answer) {
		faults[difference.Fault] = true
	}
	for fault := range faults {
		t.Faults[fault]++
	}
	for feature, has := range features(trial, truth, answer) {
		if has {
			t.seen[feature]++
		}
	}
}

// features takes shards, slices and excuses from the answer, since asking for them does not mean that they came about.
func features(trial Trial, truth Truth, answer Answer) map[string]bool {
	found := map[string]bool{
		"Gradle: green":           !truth.IsRed(),
		"Gradle: red":             truth.BuildIsRed(),
		"Gradle: only a gate red": truth.IsRed() && !truth.BuildIsRed(),
		"mode: changed":           trial.Changed,
		"mode: reuse":             trial.Reuse,
		"mode: gate":              trial.Gate != Gate{},
		"mode: earlier push":      trial.Earlier != nil,
		"mode: several shards":    answer.Shards > 1,
		"mode: slices":            answer.Sliced,
		"mode: an excused test":   answer.Excused > 0,
	}
	found["status: "+answer.Status] = true
	for _, edit := range trial.Edits {
		found["edit: "+string(edit.Kind)] = true
	}
	return found
}

// LeftOut is the share of the legs that did not run, from 0 to 1.
func (t *Tally) LeftOut() float64 { return float64(t.Unaffected+t.Reused) / float64(max(1, t.Legs)) }

func (t *Tally) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d edits\n", t.Trials)
	for _, fault := range []Fault{Miss, FalseAlarm, NoVerdict, LostFailure, WrongCount, WrongCoverage} {
		fmt.Fprintf(&text, "%5d %s\n", t.Faults[fault], fault)
	}
	const legs = "%4.0f%% of %d legs left out: %d unaffected, %d reused\n"
	fmt.Fprintf(&text, legs, 100*t.LeftOut(), t.Legs, t.Unaffected, t.Reused)
	for _, feature := range slices.Sorted(maps.Keys(t.seen)) {
		fmt.Fprintf(&text, "%5d %s\n", t.seen[feature], feature)
	}
	return text.String()
}
