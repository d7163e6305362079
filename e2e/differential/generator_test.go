package differential

import (
	"maps"
	"reflect"
	"testing"
)

const someSeeds = 50

func TestASeedAlwaysGivesTheSameTrial(t *testing.T) {
	for seed := range uint64(someSeeds) {
		first := Generate(seed)
		second := Generate(seed)
		first.Tree.With(first.Trial(1).Edits...) // a replay has not run the trials before its own
		want := first.Trial(2)
		got := second.Trial(2)
		if got.String() != want.String() {
			t.Errorf("seed %d gave\n%s\nand then\n%s", seed, want, got)
		}
		if !reflect.DeepEqual(first.Tree.With(want.Edits...), second.Tree.With(got.Edits...)) {
			t.Errorf("seed %d gave two trees", seed)
		}
	}
}

func TestEveryEditChangesItsBuild(t *testing.T) {
	for seed := range uint64(someSeeds) {
		build := Generate(seed)
		for _, group := range append(build.groups, build.excuses) {
			for _, edit := range group {
				if reflect.DeepEqual(build.Tree.With(edit), build.Tree) {
					t.Errorf("seed %d: %s changes nothing", seed, edit.Name)
				}
			}
		}
	}
}

func TestFiveHundredEditsHaveEveryShapeAndKind(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(someSeeds) {
		build := Generate(seed + 1)
		for _, name := range build.Shapes {
			seen[name] = true
		}
		for number := range 10 {
			seen[string(build.Trial(number + 1).Edits[0].Kind)] = true
		}
	}
	for _, shape := range shapes {
		if !seen[shape.name] {
			t.Errorf("no build has the shape %q", shape.name)
		}
	}
	for _, kind := range []Kind{
		MainSource, TestSource, Resource, PublishedFile, ScriptText, Catalog,
		FileMode, Setting, MovedFile, Readme, Flaky, Quarantined,
	} {
		if !seen[string(kind)] {
			t.Errorf("no edit is of the kind %q", kind)
		}
	}
}

func TestAChangedScopeIsNotAskedAboutVariables(t *testing.T) {
	for seed := range uint64(someSeeds) {
		build := Generate(seed)
		for number := range 10 {
			trial := build.Trial(number + 1)
			if trial.Changed && !maps.Equal(build.Tree.With(trial.Edits...).Env, build.Tree.Env) {
				t.Errorf("seed %d:\n%s", seed, trial)
			}
		}
	}
}
