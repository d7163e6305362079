//go:build e2e

package differential

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first build")
	edits     = flag.Int("edits", 0, "how many edits TestManyEdits makes")
	onlyEdit  = flag.Int("edit", 0, "the one edit of the seed's build to replay")
	binary    = flag.String("binary", "", "the kmp-test to try, in place of one built from these sources")
	truthsDir = flag.String("truths", "", "a folder that keeps plain Gradle's results, to try another binary sooner")
)

// More edits share the cost of a build's base, and more builds have more shapes.
const editsPerBuild = 10

// leastLeftOut keeps the test from being passed by running everything.
const leastLeftOut = 0.25

// TestFewSeeds has time for four edits. These take in a transform, a platform, a variable and a flaky test,
// under a changed scope, reuse, slices and gates.
func TestFewSeeds(t *testing.T) {
	s := newSession(t)
	s.try(t, 4, 2, 4)
	s.try(t, 5, 2, 4)
	s.wantLegsLeftOut(t)
}

func TestManyEdits(t *testing.T) {
	if *onlyEdit > 0 {
		newSession(t).try(t, *firstSeed, *onlyEdit)
		return
	}
	if *edits == 0 {
		t.Skip("make differential runs this")
	}
	s := newSession(t)
	for done := 0; done < *edits; done += editsPerBuild {
		var numbers []int
		for i := range min(editsPerBuild, *edits-done) {
			numbers = append(numbers, i+1)
		}
		s.try(t, *firstSeed+uint64(done/editsPerBuild), numbers...)
	}
	// One build can well be such that each edit reaches every leg.
	if *edits > editsPerBuild {
		s.wantLegsLeftOut(t)
	}
}

type session struct {
	binary string
	tally  *Tally
}

func newSession(t *testing.T) *session {
	if os.Getenv("KMP_RIG") == "" {
		t.Fatal("These tests need the rig's Gradle. Use make differential.")
	}
	s := &session{binary: *binary, tally: NewTally()}
	if s.binary == "" {
		s.binary = filepath.Join(t.TempDir(), "kmp-test")
		if out := run(t, exec.Command("go", "build", "-o", s.binary, "../../cmd/kmp-test")); out.exitCode != 0 {
			t.Fatal(out.stderr)
		}
	}
	t.Cleanup(func() { t.Log(s.tally) })
	return s
}

func (s *session) wantLegsLeftOut(t *testing.T) {
	if share := s.tally.LeftOut(); share < leastLeftOut {
		t.Errorf("Only %.0f%% of the legs were left out, so the comparison shows little.", 100*share)
	}
}

// try runs some trials of a seed's build.
func (s *session) try(t *testing.T, seed uint64, numbers ...int) {
	t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
		r := newRig(t, s.binary, Generate(seed))
		for _, number := range numbers {
			t.Run(fmt.Sprint("edit=", number), func(t *testing.T) { r.compare(t, r.build.Trial(number), s.tally) })
		}
	})
}

// rig is one build, once for plain Gradle and once for the product.
type rig struct {
	build   *Build
	gradle  *plainGradle
	product *product
	base    Truth
}

func newRig(t *testing.T, binary string, build *Build) *rig {
	dir, err := os.MkdirTemp("", "kmp-test-differential")
	must(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("The build is kept in %s, as the last edit left it.", dir)
			return
		}
		_ = os.RemoveAll(dir) // a daemon may still be writing there
	})
	t.Logf("Gradle %s, reports %q, shapes %q", build.Gradle, build.Coverage, build.Shapes)
	r := &rig{build: build, gradle: newPlainGradle(t, dir, build), product: newProduct(dir, binary, build)}
	base, log := r.gradle.check(t, build.Tree, "")
	if base.IsRed() {
		t.Fatalf("The generator made a build that is red before any edit:\n%s", log)
	}
	if build.Coverage != NoCoverage && countLines(base.Lines).Covered == 0 {
		t.Fatalf("The generator made a build in which JaCoCo measures nothing:\n%s", log)
	}
	r.base = base
	answer, details := r.product.runBase(t)
	if differences := Compare(base, answer); len(differences) > 0 {
		t.Fatalf("Before any edit: %v\n%s\nReplay: %s", differences, details, build.Trial(1).Replay())
	}
	return r
}

func (r *rig) compare(t *testing.T, trial Trial, tally *Tally) {
	t.Log(trial)
	edited := r.build.Tree.With(trial.Edits...)
	truth, log := r.gradle.check(t, edited, trial.Excused())
	var gate []string
	if trial.Gate != (Gate{}) {
		value, missed := trial.Gate.Judge(Measure(r.build.Tree, edited, r.base.Lines, truth.Lines))
		gate = []string{trial.Gate.Flag, strconv.FormatFloat(value, 'f', 2, 64)}
		truth.GateMissed = missed
	}
	answer, details := r.product.try(t, trial, gate)
	tally.Add(trial, truth, answer)
	t.Logf("Gradle is red: %t %v. kmp-test %v: %s", truth.IsRed(), truth.FailedTasks, gate, answer.Status)
	if differences := Compare(truth, answer); len(differences) > 0 {
		t.Errorf("%v\nReplay: %s\n%s\nPlain Gradle's log:\n%s", differences, trial.Replay(), details, log)
	}
}
