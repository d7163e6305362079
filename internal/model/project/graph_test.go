package project_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

const (
	jacocoReport = "org.gradle.testing.jacoco.tasks.JacocoReport"
	jacocoCheck  = "org.gradle.testing.jacoco.tasks.JacocoCoverageVerification"
)

func list(items ...string) []string { return items }

func needs(tasks ...string) project.Task { return project.Task{Needs: tasks} }

func testWithFinalizers() project.Graph {
	return project.Graph{
		":test":   {Needs: list(":compile"), Finalizers: list(":report")},
		":report": {Type: jacocoReport, Needs: list(":test", ":agent"), Finalizers: list(":verify")},
		":verify": {Type: jacocoCheck, Finalizers: list(":report")},
	}
}

func TestAClosureHasNoFinalizers(t *testing.T) {
	Equal(t, "tasks", testWithFinalizers().Closure(":test").Sorted(), list(":compile", ":test"))
}

func TestATaskTriggersItsFinalizersAndTheirNeeds(t *testing.T) {
	want := list(":agent", ":compile", ":report", ":test", ":verify")
	Equal(t, "tasks", testWithFinalizers().Triggered(":test").Sorted(), want)
}

func TestFinalizersAreFollowedThroughACycle(t *testing.T) {
	Equal(t, "tasks", testWithFinalizers().Finalizers(":test"), list(":report", ":verify"))
}

func TestAReportIsNoCoverageCheck(t *testing.T) {
	Equal(t, "checks", testWithFinalizers().CoverageChecks(":test"), list(":verify"))
}

func TestWhichTasksOnlyReport(t *testing.T) {
	for taskType, want := range map[string]bool{
		jacocoReport: true,
		"kotlinx.kover.gradle.plugin.tasks.reports.KoverXmlTask": true,
		"org.gradle.api.tasks.testing.TestReport":                true,
		"org.gradle.api.tasks.Copy":                              false,
		"":                                                       false,
	} {
		Equal(t, taskType, project.Task{Type: taskType}.OnlyReports(), want)
	}
}

func TestDependentsTurnsEveryEdgeRound(t *testing.T) {
	graph := project.Graph{":app": needs(":ui"), ":ui": needs(":core"), ":cli": needs(":core"), ":core": needs(":base")}
	Equal(t, "tasks", graph.Dependents().Closure(":core").Sorted(), list(":app", ":cli", ":core", ":ui"))
}

func TestAReportsInputsLieBehindKoversHelpers(t *testing.T) {
	graph := project.Graph{
		":report": needs(":artifact", ":a:compile"),
		":artifact": {
			Type: "kotlinx.kover.gradle.plugin.tasks.services.KoverArtifactGenerationTask", Needs: list(":b:test"),
		},
		":b:test": needs(":b:jar"),
	}
	Equal(t, "inputs", graph.ReportInputs(":report"), list(":a:compile", ":b:test"))
}

func TestWhichTasksMayGenerateTests(t *testing.T) {
	module := project.Module{Compilations: []project.Compilation{
		{Name: "main", Main: true, Tasks: list(":compile")},
		{Name: "test", Tasks: list(":compileTest")},
	}}
	for need, want := range map[string]bool{
		":generate": true, ":groupOfGenerators": true, ":generateMain": false, ":groupOfJars": false,
	} {
		t.Run(need, func(t *testing.T) {
			graph := project.Graph{
				":compileTest":       needs(":compile", need),
				":compile":           needs(":generateMain"),
				":generate":          {Type: "org.gradle.api.DefaultTask"},
				":generateMain":      {Type: "org.gradle.api.DefaultTask"},
				":groupOfGenerators": {Idle: true, Needs: list(":generate")},
				":groupOfJars":       {Idle: true, Type: "org.gradle.api.DefaultTask", Needs: list(":jar")},
				":jar":               {Type: "org.gradle.api.tasks.bundling.Jar"},
			}
			Equal(t, "it may", graph.GeneratesTests(module, project.Leg{Compilations: list("test")}), want)
		})
	}
}
