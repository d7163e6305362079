package project_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

const ios = project.Platform("ios_arm64")

func newModel() *project.Model {
	return &project.Model{Graph: project.Graph{}, Ties: map[string]project.Ties{}}
}

// add keeps the modules in order, as a model has them.
func add(model *project.Model, modules ...project.Module) {
	model.Modules = append(model.Modules, modules...)
	slices.SortFunc(model.Modules, func(a, b project.Module) int { return strings.Compare(a.Path, b.Path) })
}

// addLibrary gives each platform the tasks :compile-P, :jar-P and :compileTest-P.
func addLibrary(model *project.Model, path string, platforms []project.Platform, dependsOn ...string) {
	module := project.Module{Path: path, DependsOn: dependsOn}
	var ties project.Ties
	for _, platform := range platforms {
		name := string(platform)
		compile := path + ":compile-" + name
		jar := path + ":jar-" + name
		compileTest := path + ":compileTest-" + name
		module.Compilations = append(module.Compilations,
			project.Compilation{
				Name: name + "/main", Main: true, Platform: platform, Tasks: list(compile), DependsOn: dependsOn,
			},
			project.Compilation{Name: name + "/test", Platform: platform, Tasks: list(compileTest)})
		model.Graph[compile] = project.Task{}
		model.Graph[jar] = needs(compile)
		model.Graph[compileTest] = needs(compile)
		ties.PublishedTasks = append(ties.PublishedTasks, jar)
	}
	model.Ties[path] = ties
	add(model, module)
}

func on(platforms ...project.Platform) []project.Platform { return platforms }

func offered(model *project.Model, platform project.Platform) []string {
	return project.NewOffers(model).To(platform, model.Module(":lib")).Tasks
}

func TestWhatAModuleOffersEachPlatform(t *testing.T) {
	forJVM := list(":lib:compile-jvm", ":lib:jar-jvm")
	for platform, want := range map[project.Platform][]string{
		project.JVM:     forJVM,
		project.Android: forJVM,
		"js":            list(":lib:compile-js", ":lib:jar-js"),
		"wasm":          list(":lib:compile-js", ":lib:compile-jvm", ":lib:jar-js", ":lib:jar-jvm"),
	} {
		t.Run(string(platform), func(t *testing.T) {
			model := newModel()
			addLibrary(model, ":lib", on(project.JVM, "js"))
			Equal(t, "tasks", offered(model, platform), want)
		})
	}
}

func TestAnArtifactOfUnknownMakeMayHoldTestCode(t *testing.T) {
	model := newModel()
	addLibrary(model, ":lib", on(project.JVM))
	model.Ties[":lib"] = project.Ties{PublishesUnknown: true}
	Equal(t, "tasks", offered(model, project.JVM), list(":lib:compile-jvm", ":lib:compileTest-jvm"))
}

func TestAnArtifactWithoutCodeIsOfferedAndOneOfTestResultsIsNot(t *testing.T) {
	model := newModel()
	add(model, project.Module{
		Path: ":lib", Legs: []project.Leg{{Task: ":lib:test"}},
		Compilations: []project.Compilation{{Platform: project.JVM}},
	})
	model.Graph = project.Graph{":lib:zipData": {}, ":lib:zipResults": needs(":lib:test")}
	model.Ties[":lib"] = project.Ties{PublishedTasks: list(":lib:zipData", ":lib:zipResults", ":lib:notInTheGraph")}
	Equal(t, "tasks", offered(model, project.JVM), list(":lib:zipData"))
}

func withIncludedBuilds() *project.Model {
	model := newModel()
	add(model, project.Module{Path: ":", IsRoot: true}, project.Module{Path: ":app"},
		project.Module{Path: ":logic", IsRoot: true}, project.Module{Path: ":sdk", IsRoot: true},
		project.Module{Path: ":sdk:core"})
	model.BuildLogic = list(":logic")
	return model
}

func TestBuildOf(t *testing.T) {
	for path, want := range map[string]string{":": ":", ":app": ":", ":sdk": ":sdk", ":sdk:core": ":sdk"} {
		Equal(t, path, withIncludedBuilds().BuildOf(path), want)
	}
}

func TestIncludedModulesLeaveOutBuildLogic(t *testing.T) {
	Equal(t, "modules", withIncludedBuilds().IncludedModules(), list(":sdk", ":sdk:core"))
}

func TestChecksAreThoseOfTheMainBuildThatNothingSetsOff(t *testing.T) {
	model := withIncludedBuilds()
	model.Graph[":app:test"] = project.Task{Finalizers: list(":app:verify")}
	model.Ties[":app"] = project.Ties{Checks: list(":app:lint", ":app:verify")}
	model.Ties[":sdk:core"] = project.Ties{Checks: list(":sdk:core:lint")}
	Equal(t, "checks", model.ChecksBesides(list(":app:test")), list(":app:lint"))
}

func TestAllVariablesAreThoseOfEveryScript(t *testing.T) {
	model := newModel()
	model.Variables = list("SHARED", "BOTH")
	model.Ties[":a"] = project.Ties{Variables: list("OWN", "BOTH")}
	Equal(t, "names", model.AllVariables(), list("BOTH", "OWN", "SHARED"))
}

func TestATaskThatNothingExplainsIsHidden(t *testing.T) {
	const jar = ":sdk:core:jar"
	for name, s := range map[string]struct {
		app    project.Module
		ties   project.Ties
		test   project.Task
		task   project.Task
		hidden []string
	}{
		"nothing needs it": {hidden: list(":lib:jar")},
		"a leg needs it":   {test: needs(":lib:jar")},
		"it follows a leg": {test: project.Task{Finalizers: list(":lib:jar")}},
		"it is a report": {
			app: project.Module{CoverageReports: []project.CoverageReport{{Task: ":lib:jar"}}},
		},
		"a dependency publishes it": {app: project.Module{DependsOn: list(":lib")}},
		"a substitute publishes it": {ties: project.Ties{Substitutes: list(":lib")}},
		"it is Android's own":       {task: project.Task{Type: "com.android.build.gradle.tasks.BundleAar"}},
		"it is Android's report": {
			task:   project.Task{Type: "com.android.build.gradle.internal.coverage.JacocoReportTask"},
			hidden: list(":lib:jar"),
		},
	} {
		t.Run(name, func(t *testing.T) {
			model := withIncludedBuilds()
			s.app.Path = ":app"
			s.app.Legs = []project.Leg{{Task: ":app:test"}}
			*model.Module(":app") = s.app
			model.Graph = project.Graph{":app:test": s.test, ":lib:jar": s.task, jar: {}}
			model.Ties = map[string]project.Ties{
				":app": s.ties, ":lib": {PublishedTasks: list(":lib:jar")}, ":sdk:core": {PublishedTasks: list(jar)},
			}
			Equal(t, "hidden tasks", model.HiddenTasks(), s.hidden)
		})
	}
}
