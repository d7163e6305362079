package gradle_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegradle"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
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

func TestTheScriptsWhoseValuesSharedCodeCanCarry(t *testing.T) {
	const applies = `apply from: '../share.gradle'`
	const all = "a/build.gradle b/build.gradle build.gradle logic/build.gradle"
	for name, s := range map[string]struct {
		files map[string]string
		want  string
	}{
		"the root waits for them":   {map[string]string{"build.gradle": "gradle.projectsEvaluated { }"}, all},
		"a plugin waits for them":   {map[string]string{"logic/src/P.kt": "evaluationDependsOnChildren()"}, all},
		"a module waits for itself": {map[string]string{"a/build.gradle": "evaluationDependsOn ':b'"}, ""},
		"an applied script configures others": {
			map[string]string{"a/build.gradle": applies, "share.gradle": "project(':b') { }"}, "a/build.gradle",
		},
		"an applied script keeps to its module": {
			map[string]string{"a/build.gradle": applies, "share.gradle": "", "settings.gradle": "rootProject.x()"}, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			paths := newMachine(t, s.files).probe(t).Ties[":"].Paths
			scripts := slices.DeleteFunc(paths, func(file string) bool { return path.Base(file) != "build.gradle" })
			Equal(t, "scripts", strings.Join(scripts, " "), s.want)
		})
	}
}

func TestADetachedTransformCanUseAnyModule(t *testing.T) {
	const hidden = "configurations.detachedConfiguration(wanted).incoming.artifactView { }"
	for name, s := range map[string]struct{ file, text, a, b string }{
		"in a module":  {"a/build.gradle", hidden, ": :b :logic", ""},
		"in a plugin":  {"logic/src/P.kt", hidden, ": :b :logic", ": :a :logic"},
		"no transform": {"a/build.gradle", "configurations.detachedConfiguration(tool)", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			model := newMachine(t, map[string]string{s.file: s.text}).probe(t)
			Equal(t, "a uses", strings.Join(model.UsedBy(model.Module(":a")), " "), s.a)
			Equal(t, "b uses", strings.Join(model.UsedBy(model.Module(":b")), " "), s.b)
		})
	}
}
