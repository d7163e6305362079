package impact

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// randomBuild is a build on two targets, with the right answers. Those are worked out from
// the modules' dependencies, and not from the task graph.
type randomBuild struct {
	random *rand.Rand
	model  *project.Model
	// inputs holds, by leg, the files that Gradle would take as its inputs.
	inputs map[string]sets.Set
	// production holds, by the task that compiles production code, the files that go into that code.
	production map[string]sets.Set
}

type target struct {
	name     string
	kind     project.LegKind
	platform project.Platform
}

var targets = []target{{"jvm", "jvm", project.JVM}, {"ios", "native", "ios_arm64"}}

func newRandomBuild(random *rand.Rand) randomBuild {
	b := randomBuild{
		random:     random,
		model:      &project.Model{Graph: project.Graph{}},
		inputs:     map[string]sets.Set{},
		production: map[string]sets.Set{},
	}
	for number := range 2 + random.IntN(8) {
		b.addModule(number)
	}
	return b
}

func (b randomBuild) addModule(number int) {
	module := emptyModule(fmt.Sprint("m", number))
	var uses, testsUse []string
	for _, earlier := range b.model.Modules {
		switch b.random.IntN(8) {
		case 0, 1:
			uses = append(uses, earlier.Path)
		case 2:
			testsUse = append(testsUse, earlier.Path)
		}
	}
	for _, target := range targets {
		main := newCompilation(module, target, "Main", uses)
		if number%3 == 2 {
			main.Sources = append(main.Sources, "shared/src")
		}
		mainFiles := b.addCompileTask(module, target, main)
		b.production[main.Tasks[0]] = mainFiles

		tests := newCompilation(module, target, "Test", testsUse)
		testFiles := b.addCompileTask(module, target, tests, main.Tasks[0])
		maps.Copy(testFiles, mainFiles)

		leg := project.Leg{
			Task:         module.Path + ":run-" + target.name,
			Kind:         target.kind,
			KonanTarget:  string(target.platform),
			Compilations: []string{tests.Name},
		}
		b.model.Graph[leg.Task] = project.Task{Needs: tests.Tasks}
		b.inputs[leg.Task] = testFiles
		module.Compilations = append(module.Compilations, main, tests)
		module.Legs = append(module.Legs, leg)
	}
	b.model.Modules = append(b.model.Modules, module)
}

func newCompilation(module project.Module, target target, kind string, dependsOn []string) project.Compilation {
	name := target.name + kind
	return project.Compilation{
		Name:      name,
		Main:      kind == "Main",
		Platform:  target.platform,
		Sources:   []string{module.Dir + "/src/common" + kind, module.Dir + "/src/" + name},
		Tasks:     []string{module.Path + ":" + name},
		DependsOn: dependsOn,
	}
}

// addCompileTask puts a compilation's task into the graph, and returns the files that go into it.
func (b randomBuild) addCompileTask(
	module project.Module, target target, compilation project.Compilation, needs ...string,
) sets.Set {
	files := sets.Of(module.BuildFile)
	for _, dir := range compilation.Sources {
		files.Add(dir + "/a/File.kt")
	}
	for _, other := range compilation.DependsOn {
		compileOther := other + ":" + target.name + "Main"
		if b.random.IntN(2) == 0 { // otherwise a transform hides the edge
			needs = append(needs, compileOther)
		}
		maps.Copy(files, b.production[compileOther])
	}
	b.model.Graph[compilation.Tasks[0]] = project.Task{Needs: needs}
	return files
}

func TestAnEditReachesExactlyTheLegsThatReadTheFile(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		build := newRandomBuild(random)
		digests := map[string]string{"README.md": "old"}
		for _, files := range build.inputs {
			files.Add("settings.gradle")
			for file := range files {
				digests[file] = "old"
			}
		}
		m := New(build.model, DefaultIgnore(), checkout{})
		before := m.Fingerprints(digests, Surroundings{})

		affected := m.NewAffected()
		var edited []string
		for range 1 + random.IntN(3) {
			file := sets.Keys(digests)[random.IntN(len(digests))]
			digests[file] = "new"
			if random.IntN(4) == 0 {
				delete(digests, file)
			}
			affected.AddFile(file)
			edited = append(edited, file)
		}

		after := m.Fingerprints(digests, Surroundings{})
		for leg, files := range build.inputs {
			what := fmt.Sprintf("with seed %d and edits to %v, %s", seed, edited, leg)
			readsAnEdit := files.HasAny(edited)
			Equal(t, what+" is selected", affected.Why(leg) != "", readsAnEdit)
			Equal(t, what+" has a new fingerprint", before.Of(leg) != after.Of(leg), readsAnEdit)
		}
	}
}
