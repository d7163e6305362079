package gradle_test

import (
	"path"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/project"
	. "github.com/kmp-test-action/kmp-test-action/internal/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/testkit/fakegradle"
)

// probe returns the model of a build with the modules :a and :b, whose plugins come from :logic.
func (m *machine) probe(t *testing.T) *project.Model {
	answer := fakegradle.Answer{BuildLogic: []string{":logic"}}
	for _, dir := range []string{"", "a", "b", "logic"} {
		answer.Modules = append(answer.Modules, project.Module{
			Path:      ":" + dir,
			Dir:       m.Workspace.Abs(dir),
			BuildDir:  m.Workspace.Abs(path.Join(dir, "build")),
			BuildFile: m.Workspace.Abs(path.Join(dir, "build.gradle")),
			Build:     &project.Build{},
		})
	}
	m.Command = []string{"gradle"}
	m.Launcher = fakegradle.Stub(func([]string) fakegradle.Answer { return answer })
	model, _, err := m.Probe(t.Context(), false)
	Must(t, err)
	return model
}

const readsNightly = `System.getenv("NIGHTLY")`

func TestAModulesOwnVariableIsNotTheBuilds(t *testing.T) {
	model := newMachine(t, map[string]string{"a/build.gradle": readsNightly}).probe(t)
	Equal(t, "the module's", model.Ties[":a"].Variables, []string{"NIGHTLY"})
	Equal(t, "another module's", model.Ties[":b"].Variables, nil)
	Equal(t, "the build's", model.Variables, nil)
}

func TestAVariableOfSharedCodeIsTheBuilds(t *testing.T) {
	for file, text := range map[string]string{
		"build.gradle":        readsNightly,
		"settings.gradle.kts": readsNightly,
		"a/applied.gradle":    readsNightly,
		"a/build.gradle":      "allprojects { " + readsNightly + " }",
		"logic/build.gradle":  readsNightly,
		"logic/src/Plugin.kt": readsNightly,
	} {
		t.Run(file, func(t *testing.T) {
			model := newMachine(t, map[string]string{file: text}).probe(t)
			Equal(t, "variables", model.Variables, []string{"NIGHTLY"})
		})
	}
}

func TestAVariableOfAnInitScriptIsTheBuilds(t *testing.T) {
	m := newMachine(t, nil)
	m.home.Write(".gradle/init.d/nightly.gradle", readsNightly)
	Equal(t, "variables", m.probe(t).Variables, []string{"NIGHTLY"})
}

func TestWhatConfiguresNothingNamesNoVariable(t *testing.T) {
	model := newMachine(t, map[string]string{"a/src/Main.kt": readsNightly, "logic/README.md": readsNightly}).probe(t)
	Equal(t, "variables", model.AllVariables(), nil)
}

func TestThePathsThatAModulesScriptNames(t *testing.T) {
	for script, want := range map[string]string{
		`file("../b/data.txt")`:        "b/data.txt",
		`file("$rootDir/specs/a.yml")`: "a/specs/a.yml specs/a.yml",
		`project(":b").file("x")`:      "b",
		`project(":gone").file("x")`:   "",
		`file("../")`:                  "",
		`file("../../outside/x")`:      "",
	} {
		t.Run(script, func(t *testing.T) {
			model := newMachine(t, map[string]string{"a/build.gradle": script}).probe(t)
			Equal(t, "paths", model.Ties[":a"].Paths, strings.Fields(want))
		})
	}
}

func TestThePathsThatSharedCodeNamesAreTheRoots(t *testing.T) {
	model := newMachine(t, map[string]string{"gradle/version.gradle": `file("b/version.txt")`}).probe(t)
	Equal(t, "paths", model.Ties[":"].Paths, []string{"b/version.txt", "gradle/b/version.txt"})
}
