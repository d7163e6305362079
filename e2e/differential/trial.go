package differential

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
)

// Trial is one edit of a build, which may touch several things, and the way in which kmp-test is run on it.
// It depends on no other trial, so it can be replayed alone.
type Trial struct {
	Seed   uint64
	Number int
	Edits  []Edit
	// Earlier is what an earlier push to the same branch had, or nil. Its run adds to the history.
	Earlier []Edit
	Mode
}

// Mode is a way to run kmp-test.
type Mode struct {
	Changed, Reuse, History bool
	// Shards is the most that the plan may use. With 0, the command is parallel.
	Shards  int
	Slices  bool
	Retries int
	Gate    Gate
	// Committed is false for an edit that is only in the work tree.
	Committed bool
	// CachedModel keeps the model of the base's run, and Leftovers the build folders of the earlier push.
	CachedModel, Leftovers bool
}

// Trial makes the build's trial with a number, from 1. The numbers take the build's shapes in turn.
func (b *Build) Trial(number int) Trial {
	random := rand.New(rand.NewPCG(b.Seed, uint64(number)))
	anyEdit := func() Edit { return pick(random, pick(random, b.groups...)...) }
	trial := Trial{Seed: b.Seed, Number: number}
	trial.Edits = []Edit{pick(random, b.groups[(number-1)%len(b.groups)]...)}
	// Most edits break something, and only a green run can show a false alarm or wrong coverage.
	if touch := touching(trial.Edits[0]); oneIn(random, 4) && !maps.Equal(b.Tree.With(touch).Files, b.Tree.Files) {
		trial.Edits[0] = touch
	}
	switch random.IntN(8) {
	case 0:
		trial.Edits = append(trial.Edits, anyEdit())
	case 1:
		trial.Edits = append(trial.Edits, pick(random, b.excuses...))
	case 2:
		trial.Edits = []Edit{pick(random, b.excuses...)}
	}
	switch random.IntN(15) {
	case 0: // the same sources run again
		trial.Earlier = trial.Edits
	case 1: // the earlier push is taken back
		trial.Earlier = []Edit{anyEdit()}
	case 2: // the earlier push is built on
		trial.Earlier = []Edit{anyEdit()}
		trial.Edits = slices.Concat(trial.Earlier, trial.Edits)
	}
	trial.Mode = b.modeFor(trial, random)
	return trial
}

func (b *Build) modeFor(trial Trial, random *rand.Rand) Mode {
	mode := pick(random,
		Mode{Changed: true},
		Mode{Changed: true, History: true},
		Mode{Changed: true, History: true},
		Mode{Reuse: true, History: true},
		Mode{Reuse: true, History: true},
		Mode{Changed: true, Reuse: true, History: true},
	)
	// A changed scope compares files. It takes the base for green, which it may not be in other surroundings.
	edited := b.Tree.With(trial.Edits...)
	if !maps.Equal(edited.Env, b.Tree.Env) || !maps.Equal(edited.Properties, b.Tree.Properties) {
		mode = Mode{Reuse: true, History: true}
	}
	if oneIn(random, 3) {
		mode.Shards = 2 + random.IntN(2)
		mode.Slices = oneIn(random, 2)
		mode.History = true
	}
	mode.Retries = pick(random, 0, 0, 0, 1)
	if trial.has(Flaky) {
		mode.Retries = pick(random, 0, 1, 1, 1, 2)
	}
	if b.Coverage != NoCoverage && !oneIn(random, 3) {
		mode.Gate = anyGate(random, mode.History)
	}
	mode.Committed = oneIn(random, 2)
	mode.CachedModel = !oneIn(random, 4)
	needsClean := slices.ContainsFunc(
		slices.Concat(trial.Earlier, trial.Edits),
		func(e Edit) bool { return e.NeedsClean },
	)
	mode.Leftovers = trial.Earlier != nil && mode.Shards == 0 && !needsClean
	return mode
}

func (t Trial) has(kind Kind) bool {
	return slices.ContainsFunc(t.Edits, func(edit Edit) bool { return edit.Kind == kind })
}

// Excused is the value of ExcusedVariable for plain Gradle's run.
func (m Mode) Excused() string {
	if m.Retries > 0 {
		return "quarantined,flaky"
	}
	return "quarantined"
}

// Replay is the command that runs only this trial.
func (t Trial) Replay() string {
	return fmt.Sprintf("make differential SEED=%d EDIT=%d", t.Seed, t.Number)
}

func (t Trial) String() string {
	var text strings.Builder
	for _, edit := range t.Earlier {
		fmt.Fprintf(&text, "earlier push: %s\n", edit.Name)
	}
	for _, edit := range t.Edits {
		fmt.Fprintf(&text, "edit: %s\n", edit.Name)
	}
	fmt.Fprintf(&text, "mode: %+v", t.Mode)
	return text.String()
}
