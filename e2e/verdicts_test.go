//go:build e2e

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const (
	sums      = "lib/src/main/java/demo/Sums.java"
	sumsTest  = "lib/src/test/java/demo/SumsTest.java"
	upperTest = "tools/src/test/java/demo/tools/UpperTest.java"
	addsZero  = "assertEquals(1, Sums.add(1, 0));"
)

func TestASecondRunChangesNothing(t *testing.T) {
	b := basic(t)
	first := b.JSON("parallel").OK()
	Equal(t, "counts", counts(first), b.gradlesCounts())
	Equal(t, "launches", launches(b.lastLog()), 1)

	second := b.JSON("parallel").OK()
	Equal(
		t,
		"outcomes",
		outcomes(second),
		map[string]string{"app:test": "up_to_date", "lib:test": "up_to_date", "tools:test": "up_to_date"},
	)
	Contains(t, b.lastLog(), "Reusing configuration cache")
	if strings.Contains(second.Output.Stderr, "project model") {
		t.Error("the model was not cached")
	}
	Contains(t, b.mustGradle("check"), ":lib:test UP-TO-DATE")
	b.clean()
	third := b.JSON("parallel").OK()
	Equal(t, "outcome", outcomes(third)["lib:test"], "from_cache")
	for _, e := range []clitest.Envelope{second, third} {
		Equal(t, "tests", e.Tests, first.Tests)
		Equal(t, "coverage", e.Coverage, first.Coverage)
	}
	Equal(t, "git status", b.Git("status", "--porcelain"), "")

	b.JSON("parallel", "--min-line-coverage", "99").Want(1, result.CoverageLow, result.CoverageThresholdExceeded)
	b.JSON("parallel", "--min-line-coverage", "1", "--coverage-tool", "none").
		Want(3, result.Incomplete, result.CoverageDataUnavailable)
	b.JSON("parallel", "--exclude-task", "test").Want(2, result.NoTestsFound, result.NoTestModules)
	Equal(
		t,
		"a dry run",
		b.JSON("parallel", "--dry-run", "--exclude-task", "app:*").OK().Planned(),
		[]string{":lib:test", ":tools:test"},
	)
}

func TestAFailingTest(t *testing.T) {
	for _, ignoreFailures := range []bool{false, true} {
		b := basic(t)
		b.Edit(sumsTest, addsZero, "assertEquals(2, Sums.add(1, 0));")
		if ignoreFailures {
			b.Append("lib/build.gradle", "test.ignoreFailures = true")
		}
		for range 2 {
			e := b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed)
			Equal(t, "counts", counts(e), b.gradlesCounts())
			Equal(t, "place", place(e.Failures()[0].Place), b.at(sumsTest, "assertEquals(2"))
			Equal(
				t,
				"the failing module's coverage",
				e.Coverage.Modules[1].Lines(),
				result.Ratio{Covered: 1, Missed: 2},
			)
		}
		_, succeeded := b.gradle("check")
		Equal(t, "the verdict of plain Gradle", succeeded, ignoreFailures)
	}
}

func TestACompileErrorWithGreenReportsOnDisk(t *testing.T) {
	b := basic(t)
	b.JSON("parallel").OK()
	b.Edit(sums, "return a + b;", "return a + c;")
	e := b.JSON("parallel", "--min-line-coverage", "10").Want(1, result.CompileFailed, result.ModuleFailed)
	Equal(t, "errors", len(e.Errors), 1)
	Equal(t, "place", place(e.Errors[0].CompileFailures[0].Diagnostics[0].Place), b.at(sums, "a + c"))
	Equal(t, "blocked", e.SkippedFor(result.Blocked), []string{":app:test", ":lib:test"})
	Equal(t, "only the tests of this run", e.Tests.Total, 1)
	Equal(t, "only the coverage of this run", []any{e.Coverage.Partial, e.Coverage.Lines().Total()}, []any{true, 2})

	b.Git("checkout", ".")
	b.Edit(sumsTest, addsZero, "nonsense")
	e = b.JSON("parallel").Want(1, result.CompileFailed, result.ModuleFailed)
	Equal(t, "lines covered by the test that did not compile", e.Coverage.Modules[1].Lines().Covered, 0)

	b.Git("checkout", ".")
	b.Append(
		"build.gradle",
		"subprojects { compileJava.options.compilerArgs += name == 'lib' ? ['-Xlint:all'] : ['-Xlint:all', '-Werror'] }",
	)
	for _, module := range []string{"app", "lib", "tools"} {
		b.Write(module+"/src/main/java/Raw.java", "\nclass Raw { java.util.List list; }")
	}
	var places []string
	for _, problem := range b.JSON("parallel", "--no-coverage").Want(1, result.CompileFailed, result.ModuleFailed).Errors {
		places = append(places, place(problem.CompileFailures[0].Diagnostics[0].Place))
	}
	Equal(
		t,
		"the warnings that are errors",
		places,
		[]string{"app/src/main/java/Raw.java:2", "tools/src/main/java/Raw.java:2"},
	)
}

func TestABrokenBuildScript(t *testing.T) {
	b := basic(t)
	b.Append("app/build.gradle", "\nif (System.getenv('BROKEN')) noSuchMethod()\n")
	s := b.shard("--shards", "1")
	whole := b
	b.Call = b.With("BROKEN=yes")
	s.Call = b.Call
	for _, e := range []clitest.Envelope{b.JSON("parallel"), s.run("linux-1"), b.JSON("plan", "--out", s.folder.Root)} {
		e.Want(3, result.EnvironmentError, result.ProjectModelFailed)
		Equal(
			t,
			"place",
			place(e.Errors[0].CompileFailures[0].Diagnostics[0].Place),
			b.at("app/build.gradle", "noSuchMethod"),
		)
	}
	s.folder.Remove("results")
	s.merge().Want(3, result.EnvironmentError, result.ProjectModelFailed)

	// This breaks only when the task is looked at, after the modules before it were described.
	b = whole
	b.Git("checkout", ".")
	b.Append("lib/build.gradle", "\ntasks.register('slow', Test) { it.forkEvery = -1 }\n")
	b.JSON("plan").Want(3, result.EnvironmentError, result.ProjectModelFailed)
}

func TestATestJVMThatEndsEarly(t *testing.T) {
	for name, tc := range map[string]struct{ version, exit string }{
		"exit 0": {gradle9, "System.exit(0);"}, "exit 0 on Gradle 8": {gradle8, "System.exit(0);"}, "death": {gradle9, "Runtime.getRuntime().halt(134);"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBuild(t, "e2e/testdata/basic", "", tc.version)
			b.Edit(upperTest, `assertEquals("A", Upper.of("a"));`, tc.exit)
			check := func() {
				e := b.JSON("parallel", "--exclude-task", "app:*,lib:*").
					Want(1, result.TestsFailed, result.ModuleFailed)
				Equal(
					t,
					"failure",
					e.Failures()[0].Test+" "+place(e.Failures()[0].Place),
					"demo.tools.UpperTest.shouts "+b.at(upperTest, "shouts"),
				)
			}
			check()
			check()
			// Plain Gradle takes exit 0 for a success, and caches it.
			_, succeeded := b.gradle(":tools:test")
			Equal(t, "the verdict of plain Gradle", succeeded, name != "death")
			check()
		})
	}
}

func TestLegsThatTheBuildDoesNotRun(t *testing.T) {
	b := basic(t)
	b.JSON("parallel").OK()
	b.Write("tools/build.gradle", "test.onlyIf { false }")
	e := b.JSON("parallel").Want(3, result.Incomplete, result.LegNotRun)
	Equal(t, "leg and tests", []any{e.Errors[0].Task, e.Tests.Total}, []any{":tools:test", 4})
	b.Write(".kmp-test-runner.json", `{"allowSkipped": ["tools:test"]}`)
	Equal(t, "allowed", b.JSON("parallel").OK().SkippedFor(result.AllowedSkip), []string{":tools:test"})
	b.Remove(".kmp-test-runner.json")

	b.Write("tools/build.gradle", "test.enabled = false")
	e = b.JSON("parallel").OK()
	Equal(
		t,
		"disabled",
		[]any{e.SkippedFor(result.TaskDisabled), clitest.Codes(e.Warnings)},
		[]any{[]string{":tools:test"}, []result.Code{result.TaskDisabled}},
	)

	b.Write("tools/build.gradle", "test.doFirst { throw new GradleException('No database') }")
	summary := NewDir(t, nil)
	b.With("GITHUB_ACTIONS=true", "GITHUB_STEP_SUMMARY="+summary.Path("summary")).
		JSON("parallel").
		Want(1, result.TestsFailed, result.ModuleFailed)
	Contains(t, summary.Read("summary"), "--exclude-task", "No database", "❌ task failed")

	// Since Gradle 9 such a task has no classes, and passes silently.
	b.Write("tools/build.gradle", "tasks.register('forgotten', Test)")
	b.JSON("parallel").Want(3, result.Incomplete, result.LegNotRun)

	b.Write(
		"tools/build.gradle",
		"test { failOnNoDiscoveredTests = false; useJUnit { includeCategories 'java.io.Serializable' } }",
	)
	b.JSON("parallel").Want(3, result.Incomplete, result.LegNotRun)
	b.Remove(upperTest)
	b.Write("tools/src/test/java/Helper.java", "class Helper {}")
	Equal(t, "only helpers", b.JSON("parallel").OK().SkippedFor(result.NoTestSources), []string{":tools:test"})
}

func TestTheBuildsOwnCoverageGateJudgesOnlyWhatItWouldHave(t *testing.T) {
	b := basic(t)
	b.Write("settings.gradle", "include 'lib', 'idle'")
	b.Write("idle/src/main/java/Idle.java", "class Idle {}")
	b.Append("build.gradle", `subprojects {
		test.finalizedBy jacocoTestReport
		jacocoTestReport.finalizedBy jacocoTestCoverageVerification
		jacocoTestCoverageVerification.violationRules.rule { limit { minimum = 0.2 } }
	}`)
	Equal(t, "the untested module", b.JSON("parallel").OK().Coverage.Modules[0].Lines(), result.Ratio{Missed: 1})
	b.Edit("build.gradle", "0.2", "0.9")
	Equal(
		t,
		"failed",
		b.JSON("parallel").Want(1, result.CoverageLow, result.CoverageThresholdExceeded).Errors[0].Task,
		":lib:jacocoTestCoverageVerification",
	)
	b.JSON("parallel", "--test-filter", "SumsTest#addsZero").OK()
}

func TestShardsThatGoWrong(t *testing.T) {
	b := basic(t)
	history := slowHistory(t, ":app:test", ":lib:test", ":tools:test")
	s := b.shard("--shards", "3", "--history", history)
	whole := s.merge().OK()
	one := b.JSON("parallel").OK()
	Equal(t, "shards", len(s.runs), 3)
	one.Coverage.ReportFile = ""
	Equal(t, "three shards against one job", []any{whole.Tests, whole.Coverage}, []any{one.Tests, one.Coverage})
	for id := range s.runs {
		Equal(
			t,
			"test tasks in "+id,
			strings.Count(s.log(id), ":test\n")+strings.Count(s.log(id), ":test FROM-CACHE"),
			1,
		)
	}

	const second = "results/shard-linux-2-attempt-1/"
	for _, file := range []string{second + "junit/" + first(t, s.folder.Path(second+"junit")) + "/0.xml", second + "coverage/0.xml"} {
		text := s.folder.Read(file)
		s.folder.Write(file, text[:len(text)/2])
		s.merge().Want(3, result.Incomplete, result.ReportUnreadable)
		s.folder.Remove(file)
		s.merge().Want(3, result.Incomplete, result.ReportUnreadable)
		s.folder.Write(file, text)
	}
	s.folder.Remove(second)
	lost := s.merge().Want(3, result.Incomplete, result.ShardMissing)
	Equal(t, "tests and coverage without it", []any{lost.Tests.Total, lost.Coverage.Partial}, []any{2, true})

	b.JSON("plan", "--shards", "2", "--history", history, "--out", s.folder.Path("other")).OK()
	b.JSON("run", "--plan", s.folder.Path("other/plan.json"), "--shard", "linux-2", "--out", s.folder.Path("results")).
		OK()
	s.merge().Want(3, result.Incomplete, result.PlanMismatch, result.ShardMissing)
	s.run("linux-9").Want(2, result.ConfigError, result.InvalidFlagValue)
}

func first(t *testing.T, dir string) string {
	entries, err := os.ReadDir(dir)
	Must(t, err)
	return entries[0].Name()
}

func TestAReRunShardMakesItsFailureFlaky(t *testing.T) {
	b := basic(t)
	b.Edit(sumsTest, addsZero, `assertEquals("2", System.getenv("GITHUB_RUN_ATTEMPT"));`)
	s := b.shard("--shards", "1")
	s.merge().Want(1, result.TestsFailed, result.ModuleFailed)
	s.Call = s.With("GITHUB_RUN_ATTEMPT=2")
	s.run("linux-1").OK()
	e := s.merge().OK()
	Equal(t, "flaky", []any{e.Tests.Total, e.Tests.Flaky, e.Flaky[0].Test}, []any{5, 1, "demo.SumsTest.addsZero"})
}

func TestAModelThatDiffersFromTheBuild(t *testing.T) {
	b := basic(t)
	b.Write("tools/build.gradle", `if (providers.environmentVariable('EXTRA').present) {
		tasks.register('extra', Test) { testClassesDirs = sourceSets.test.output.classesDirs; classpath = sourceSets.test.runtimeClasspath }
	}`)
	s := b.shard("--shards", "1")
	s.Call = s.With("EXTRA=1")
	s.run("linux-1").Want(3, result.Incomplete, result.PlanMismatch)
	Equal(t, "legs with a stale model that lacks one", s.JSON("parallel").OK().Tasks.Total, 4)
	Equal(t, "legs with a stale model that has one too many", b.JSON("parallel").OK().Tasks.Total, 3)
}

func TestSecretsReachNoFileAndTheTokenNoTest(t *testing.T) {
	b := basic(t)
	b.Append("tools/build.gradle", "test.testLogging.showStandardStreams = true")
	b.Edit(upperTest, `assertEquals("A", Upper.of("a"));`, `System.out.println(System.getenv().keySet());
		System.out.println(System.getenv("DEPLOY_TOKEN")); assertEquals("", System.getenv("DEPLOY_TOKEN"));`)
	b.Call = b.With("DEPLOY_TOKEN=tok-12345678", "KMP_TEST_INPUT_GITHUB_TOKEN=ghs_abcdefgh")
	e := b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed)
	Contains(t, b.lastLog(), "DEPLOY_TOKEN", "***")
	Contains(t, e.Failures()[0].Cause, "***")
	for _, file := range b.glob(".kmp-test-runner/**/*.*") {
		if text := b.Read(file); strings.Contains(text, "tok-12345678") || strings.Contains(text, "GITHUB_TOKEN") {
			t.Errorf("%s holds a secret, or shows that a test saw the token", file)
		}
	}
}

func TestAStoppedRunKeepsWhatItHas(t *testing.T) {
	b := basic(t)
	b.JSON("parallel").OK()
	b.Edit(
		upperTest,
		`assertEquals("A", Upper.of("a"));`,
		`try { new java.io.File("../hanging").createNewFile(); Thread.sleep(600_000); } catch (Exception e) {}`,
	)

	var stdout bytes.Buffer
	cmd := exec.Command(binary(t, "kmp-test"), "parallel", "--json")
	cmd.Dir, cmd.Env, cmd.Stdout = b.Root, clitest.Environ(), &stdout
	Must(t, cmd.Start())
	waitFor(t, func() bool { return len(b.glob("hanging")) > 0 })
	b.JSON("parallel").Want(3, result.EnvironmentError, result.LockHeld)
	Must(t, cmd.Process.Signal(syscall.SIGINT))
	_ = cmd.Wait()
	e := clitest.Parse(t, clitest.Output{ExitCode: cmd.ProcessState.ExitCode(), Stdout: stdout.String()}).
		Want(3, result.Cancelled, result.RunCancelled)
	Equal(t, "the other legs' tests", e.Tests.Total, 4)
	Contains(t, b.Read(b.glob("**/shard.json")[0]), `"cancelled"`, `"finished":true`)

	b.JSON("parallel", "--timeout", "8").Want(3, result.Incomplete, result.GradleTimeout)
}
