//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestAwkwardLayouts(t *testing.T) {
	const modelTest = "mobile/libraries/the model/src/test/java/demo/ModelTest.java"
	for _, version := range []string{gradle8, gradle9} {
		for _, cache := range []string{"--configuration-cache", "--no-configuration-cache"} {
			t.Run(version+cache, func(t *testing.T) {
				b := newBuild(t, "e2e/testdata/layouts", "mobile", version)
				b.Call = b.With("KMP_TEST_PROJECT_ROOT=mobile", "KMP_TEST_GRADLE_ARGS="+cache)
				Equal(
					t,
					"legs",
					b.JSON("plan").OK().Planned(),
					[]string{":app:smoke", ":app:test", ":model:test", ":text:test"},
				)
				Equal(t, "tasks that the plan executed", b.glob("mobile/{app,vendor/text}/build/classes"), nil)

				for change, want := range map[string][]string{
					"vendor/text/src/main/java/demo/Text.java":          {":app:smoke", ":app:test", ":model:test", ":text:test"},
					"libraries/the model/src/main/java/demo/Model.java": {":app:smoke", ":app:test", ":model:test"},
					"app/checks/SmokeTest.java":                         {":app:smoke", ":app:test"},
				} {
					b.Append("mobile/"+change, "\n")
					Equal(t, "legs for "+change, b.JSON("plan", "--scope", "changed").OK().Planned(), want)
					b.Git("checkout", ".")
				}

				b.Edit(modelTest, "assertEquals(1", "assertEquals(5")
				for run := range 2 {
					e := b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed)
					Equal(t, "counts", counts(e), [3]int{4, 1, 0})
					Equal(t, "place", place(e.Failures()[0].Place), b.at(modelTest, "assertEquals(5"))
					Equal(t, "without tests", e.SkippedFor(result.NoTestSources), []string{"buildSrc", "untested"})
					Equal(t, "the untested module", e.Coverage.Modules[2].Lines(), result.Ratio{Missed: 2})
					Equal(t, "the model was asked for again", strings.Contains(e.Output.Stderr, "project model"), false)
					Equal(
						t,
						"the configuration cache was reused",
						strings.Contains(b.lastLog(), "Reusing configuration cache"),
						run == 1 && cache == "--configuration-cache",
					)
				}
			})
		}
	}
}

func TestAChangeToBuildLogicEndsTheOldModel(t *testing.T) {
	b := newBuild(t, "e2e/testdata/layouts", "", gradle9)
	before := b.JSON("plan").OK().Planned()
	b.Append("buildSrc/src/main/groovy/library.gradle", `
	if (project.name == 'model') tasks.register('again', Test) { testClassesDirs = sourceSets.test.output.classesDirs; classpath = sourceSets.test.runtimeClasspath }`)
	Equal(
		t,
		"legs",
		b.JSON("changed", "--dry-run").OK().Planned(),
		slices.Sorted(slices.Values(append(before, ":model:again"))),
	)
}

func TestThePluginBuildsOwnTestsAreLegs(t *testing.T) {
	for _, version := range []string{gradle8, gradle9} {
		b := newBuild(t, "e2e/testdata/layouts", "", version)
		b.Git("mv", "buildSrc", "logic")
		b.Write("settings.gradle", "pluginManagement { includeBuild 'logic' }\n"+b.Read("settings.gradle"))
		b.Append(
			"logic/build.gradle",
			"repositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }",
		)
		b.Write(
			"logic/src/test/java/LogicTest.java",
			"public class LogicTest { @org.junit.Test public void fails() { org.junit.Assert.fail(); } }",
		)
		b.Call = b.With("KMP_TEST_EXCLUDE_TASK=app:*,model:*,text:*", "KMP_TEST_COVERAGE_TOOL=none")
		planned := b.JSON("plan").OK()
		Equal(
			t,
			"legs, warnings and reports after the plan",
			[]any{planned.Planned(), len(planned.Warnings), len(b.glob("**/test-results"))},
			[]any{[]string{":logic:test"}, 0, 0},
		)
		Equal(
			t,
			"failure",
			b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed).Failures()[0].File,
			"logic/src/test/java/LogicTest.java",
		)
	}
}

func TestARootOnlyBuildWithIsolatedProjects(t *testing.T) {
	b := newBuild(t, "e2e/testdata/basic/lib", "", gradle9)
	b.Write("settings.gradle", "")
	b.Write("gradle.properties", "org.gradle.jvmargs=-Xmx2g\norg.gradle.unsafe.isolated-projects=true\n")
	b.Write(
		"build.gradle",
		"plugins { id 'java' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }",
	)
	e := b.JSON("parallel").OK()
	Equal(
		t,
		"result",
		[]any{e.Modules[0].Name, counts(e), e.Coverage.TotalLines == nil},
		[]any{":", [3]int{3, 0, 1}, true},
	)

	b.Write("gradlew", strings.ReplaceAll(b.Read("gradlew"), "\n", "\r\n"))
	b.Write("settings.gradle", "include 'child'")
	b.Write("child/build.gradle", b.Read("build.gradle"))
	b.Write("child/src/test/java/ChildTest.java", "public class ChildTest { @org.junit.Test public void works() {} }")
	Equal(t, "tests with a new module, and a wrapper saved on Windows", b.JSON("parallel").OK().Tests.Total, 4)
}

// countLaunches returns a function that says how often the wrapper has started since it was last asked.
func (b build) countLaunches() func() int {
	b.Edit("gradlew", "exec ", "echo started >>.gradle/launches\nexec ")
	b.Write(".gradle/launches", "")
	return func() int {
		defer b.Write(".gradle/launches", "")
		return strings.Count(b.Read(".gradle/launches"), "\n")
	}
}

func TestAWarmPlanStartsNoJVM(t *testing.T) {
	b := basic(t)
	launchesSince := b.countLaunches()
	plan := func(flags ...string) (id string, launched int) {
		return b.JSON(append([]string{"plan", "--out", "plan"}, flags...)...).OK().Plan.ID, launchesSince()
	}
	cold, _ := plan()
	warm, launched := plan()
	Equal(t, "plan and launches", []any{warm, launched}, []any{cold, 0})
	b.Append(sums, "\n")
	_, launched = plan()
	Equal(t, "launches after a source edit", launched, 0)
	b.Append("lib/build.gradle", "\n")
	_, launched = plan()
	Equal(t, "launches after a script edit", launched, 1)
	b.Write("lib/modules.json", "")
	_, launched = plan()
	Equal(t, "launches with a stray file", launched, 0)
	b.Git("add", "lib")
	_, launched = plan()
	Equal(t, "launches with data beside a script", launched, 1)
	_, launched = plan("--no-cache")
	Equal(t, "launches with --no-cache", launched, 1)
}

func TestShardsMatchJaCoCosOwnAggregate(t *testing.T) {
	b := basic(t)
	b.Append("build.gradle", `
apply plugin: 'base'
apply plugin: 'jacoco-report-aggregation'
repositories { mavenCentral() }
dependencies { subprojects.each { Project module -> jacocoAggregation module } }
reporting.reports { merged(JacocoCoverageReport) { testSuiteName = 'test' } }
`)
	b.Edit("app/src/main/java/demo/app/Till.java", "add(price, price)", "add(price, demo.Sums.negate(-price))")
	s := b.shard("--shards", "3", "--history", slowHistory(t, ":app:test", ":lib:test", ":tools:test"))
	b.mustGradle("merged")
	e := s.merge().OK()
	Equal(t, "lines", e.Coverage.Lines(), b.gradlesLines("build/reports/jacoco/merged/merged.xml"))
	Equal(t, "lib, with what app's test covers", e.Coverage.Modules[1].Lines(), result.Ratio{Covered: 2, Missed: 1})
}

func TestALegWithoutAGraphCostsOnlyItself(t *testing.T) {
	for _, version := range []string{gradle9, gradle8} {
		b := newBuild(t, "e2e/testdata/basic", "", version)
		launchesSince := b.countLaunches()
		b.Write("tools/build.gradle", `tasks.register('toolTest', Test) {
			testClassesDirs = sourceSets.test.output.classesDirs
			classpath = sourceSets.test.runtimeClasspath
			dependsOn 'install'
		}
		tasks.register('install') { if (!rootProject.file('.gradle/tool').exists()) dependsOn System.getenv('TOOL_TOKEN') }`)
		b.Commit()
		b.Append(sums, "\n")
		plan := func(flags ...string) ([]any, clitest.Envelope) {
			e := b.With("TOOL_TOKEN=tok-12345678").
				JSON(append([]string{"plan", "--scope", "changed", "--base", "HEAD"}, flags...)...).
				OK()
			return []any{e.Planned(), clitest.Codes(e.Warnings), launchesSince()}, e
		}
		reached, warned, quiet := []string{
			":app:test",
			":lib:test",
		}, []result.Code{
			result.GraphUnavailable,
		}, []result.Code(
			nil,
		)
		got, e := plan()
		Equal(t, "legs, warnings and launches", got, []any{append(reached, ":tools:toolTest"), warned, 2})
		Contains(t, e.Warnings[0].Message, ":tools:toolTest", "'***' not found")
		got, _ = plan("--exclude-task", "toolTest")
		Equal(t, "without that leg", got, []any{reached, quiet, 0})
		b.Write(".gradle/tool", "")
		got, _ = plan()
		Equal(t, "once it has what it needs", got, []any{reached, quiet, 1})

		b.Remove(".gradle/tool")
		b.Append("tools/build.gradle", "\njacocoTestReport.dependsOn 'toolTest'")
		b.Git("commit", "-qm", "Report on it", "tools")
		got, _ = plan("--exclude-task", "toolTest")
		Equal(t, "when a report needs it", got, []any{everyLeg(), warned, 2})
	}
}
