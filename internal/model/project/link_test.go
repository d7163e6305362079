package project_test

import (
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// androidApp has the leg :app:test, to which the graph gives no edge.
func androidApp(dependsOn ...string) *project.Model {
	model := newModel()
	addLibrary(model, ":app", on(project.Android), dependsOn...)
	model.Module(":app").Legs = []project.Leg{{Task: ":app:test", Kind: "android_unit"}}
	model.Graph[":app:test"] = project.Task{}
	return model
}

func linkedNeeds(model *project.Model, task string) []string {
	model.AddHiddenEdges()
	return sets.Of(model.Graph[task].Needs...).Sorted()
}

func TestAnAndroidLegNeedsTheJarOfAJVMModule(t *testing.T) {
	model := androidApp(":lib")
	addLibrary(model, ":lib", on(project.JVM, "js"))
	addLibrary(model, ":unused", on(project.JVM))
	Equal(t, "needs", linkedNeeds(model, ":app:test"), list(":lib:compile-jvm", ":lib:jar-jvm"))
}

func TestAJVMModuleIsFoundBehindAnAndroidOne(t *testing.T) {
	model := androidApp(":ui")
	addLibrary(model, ":ui", on(project.Android), ":lib")
	addLibrary(model, ":lib", on(project.JVM))
	Equal(t, "needs", linkedNeeds(model, ":app:test"), list(":lib:compile-jvm", ":lib:jar-jvm"))
}

func TestALegNeedsItsProcessorsAndSubstitutes(t *testing.T) {
	model := androidApp()
	model.Module(":app").Uses = list(":ksp")
	model.Ties[":ksp"] = project.Ties{Substitutes: list(":sdk")}
	add(model, project.Module{Path: ":ksp"})
	addLibrary(model, ":sdk", on(project.JVM))
	Equal(t, "needs", linkedNeeds(model, ":app:test"), list(":sdk:compile-jvm", ":sdk:jar-jvm"))
}

func TestLinkingEndsOnACycleAndOnAnUnknownModule(t *testing.T) {
	model := androidApp(":lib", ":gone")
	addLibrary(model, ":lib", on(project.JVM), ":app", ":lib")
	Equal(t, "needs", linkedNeeds(model, ":app:test"), list(":lib:compile-jvm", ":lib:jar-jvm"))
}

func TestALegOutsideTheGraphStaysOutside(t *testing.T) {
	model := androidApp(":lib")
	addLibrary(model, ":lib", on(project.JVM))
	delete(model.Graph, ":app:test")
	model.AddHiddenEdges()
	_, inGraph := model.Graph[":app:test"]
	Equal(t, "it is in the graph", inGraph, false)
}

func TestANativeCompilationNeedsThoseThatTheHostLeftOut(t *testing.T) {
	model := newModel()
	addLibrary(model, ":app", on(ios), ":ui")
	addLibrary(model, ":ui", on(ios, project.JVM), ":core")
	addLibrary(model, ":core", on(ios, "linux_x64"))
	delete(model.Graph, ":ui:compile-ios_arm64")
	delete(model.Graph, ":core:compile-ios_arm64")
	model.AddHiddenEdges()
	want := list(":app:compile-ios_arm64", ":core:compile-ios_arm64", ":ui:compile-ios_arm64")
	Equal(t, "closure", model.Graph.Closure(":app:compile-ios_arm64").Sorted(), want)
}

func TestANativeCompilationNeedsTheModulesThatItsOtherEdgesShow(t *testing.T) {
	model := newModel()
	addLibrary(model, ":app", on(ios))
	addLibrary(model, ":ui", on(ios))
	model.Graph[":app:compile-ios_arm64"] = needs(":ui:metadata")
	Equal(t, "needs", linkedNeeds(model, ":app:compile-ios_arm64"), list(":ui:compile-ios_arm64", ":ui:metadata"))
}
