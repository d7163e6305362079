//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func everyLeg() []string { return []string{":app:test", ":lib:test", ":tools:test"} }

func TestScopeChanged(t *testing.T) {
	const catalog = "gradle/libs.versions.toml"
	b := basic(t)
	b.Write(catalog, `[versions]
guardian = "1.1.2"
[libraries]
guardian = { module = "org.apiguardian:apiguardian-api", version.ref = "guardian" }
jspecify = "org.jspecify:jspecify:1.0.0"
bom = "org.junit:junit-bom:5.14.5"
unused = "org.example:unused:1.0"
`)
	b.Write("tools/build.gradle", "dependencies { implementation libs.guardian }")
	b.Write("lib/build.gradle", "dependencies { api platform(libs.bom); testImplementation libs.jspecify }")
	b.Write("README.md", "")
	start := b.Commit()

	// A bump is made backwards, so that the older version is never downloaded.
	bump := func(now, before string) func() {
		return func() {
			b.Edit(catalog, now, before)
			b.Git("branch", "-f", "main", b.Commit())
			b.Edit(catalog, before, now)
		}
	}
	for name, tc := range map[string]struct {
		change func()
		want   []string
	}{
		"a base module":     {func() { b.Append(sums, "\n") }, []string{":app:test", ":lib:test"}},
		"a test":            {func() { b.Append(sumsTest, "\n") }, []string{":lib:test"}},
		"a rename":          {func() { b.Git("mv", "tools/src/main/java/demo/tools", "app/src/main/java/demo/") }, []string{":app:test", ":tools:test"}},
		"a module's script": {func() { b.Append("app/build.gradle", "\n") }, []string{":app:test"}},
		"the root script":   {func() { b.Append("build.gradle", "\n") }, everyLeg()},
		"a module's data":   {func() { b.Write("lib/data/a.csv", "") }, []string{":app:test", ":lib:test"}},
		"an unknown file":   {func() { b.Write("data/a.csv", "") }, everyLeg()},
		"a library":         {bump("1.1.2", "1.1.1"), []string{":tools:test"}},
		"a test library":    {bump("1.0.0", "0.3.0"), []string{":lib:test"}},
		"a BOM":             {bump("5.14.5", "5.14.4"), []string{":app:test", ":lib:test"}},
		"an unused library": {bump("unused:1.0", "unused:0.9"), everyLeg()},
		"the README, alone": {func() { b.Append("README.md", "\n") }, nil},
	} {
		b.Git("checkout", "-q", "-B", "topic", start)
		b.Git("branch", "-f", "main", start)
		tc.change()
		b.Commit()
		Equal(t, name, b.JSON("plan", "--scope", "changed", "--base", "main").OK().Planned(), tc.want)
	}

	b.Git("checkout", "-q", "-B", "topic", start)
	b.Append("README.md", "\n")
	b.Call = b.With("KMP_TEST_SCOPE=changed", "KMP_TEST_BASE="+start)
	Equal(t, "for the README", b.shard().merge().OK().SkippedFor(result.NotAffected), everyLeg())
	Equal(t, "when nothing is ignored", b.JSON("plan", "--ignore-changes", "nothing").OK().Planned(), everyLeg())
	b.JSON("plan", "--base", "nowhere").Want(3, result.EnvironmentError, result.GitError)
}

func TestInputsFromOutsideALegsOwnSources(t *testing.T) {
	const resources = "lib/src/main/resources/"
	for _, version := range []string{gradle8, gradle9} {
		b := newBuild(t, "e2e/testdata/basic", "", version)
		for _, file := range []string{resources + "api/v1/api.yaml", resources + "linked/a.txt", resources + "own.txt", "lib/src/test/resources/one/spec.txt", "README.md", "NEWS.md"} {
			b.Write(file, "")
		}
		b.Write("tools/build.gradle", `
			tasks.register('client', Copy) { from rootProject.file('lib/src/main/resources/api'); into layout.buildDirectory.dir('client') }
			compileJava.dependsOn 'client'
			compileTestJava.source project(':app').file('src/main/java')
			test { inputs.files rootProject.fileTree('.').include('**/README.md'); inputs.file rootProject.file('lib/src/test/resources/one/spec.txt') }`)
		b.Write("tools/src/test/resources/.keep", "")
		Must(t, os.Symlink("../../../../"+resources+"linked", b.Path("tools/src/test/resources/linked")))
		b.Commit()
		for i, tc := range []struct {
			change func()
			want   []string
		}{
			{func() { b.Remove("lib/src/test/resources/one") }, []string{":lib:test", ":tools:test"}},
			{func() { b.Write(resources+"api/v2/api.yaml", "") }, everyLeg()},
			{func() { b.Append(resources+"linked/a.txt", "\n") }, everyLeg()},
			{func() { b.Append(resources+"own.txt", "\n") }, []string{":app:test", ":lib:test"}},
			{func() { b.Append("app/src/main/java/demo/app/Till.java", "\n") }, []string{":app:test", ":tools:test"}},
			{func() { b.Append("README.md", "\n") }, []string{":tools:test"}},
			{func() { b.Append("NEWS.md", "\n") }, nil},
		} {
			tc.change()
			Equal(
				t,
				fmt.Sprint("change ", i, " on ", version),
				b.JSON("plan", "--scope", "changed", "--base", "HEAD").OK().Planned(),
				tc.want,
			)
			b.Git("checkout", ".")
			b.Git("clean", "-fdq")
		}
	}
}

// Gradle itself is the judge: a leg that it does not find up to date had its inputs changed.
func TestEveryLegThatGradleRunsAgainIsSelected(t *testing.T) {
	const modules, edits = 7, 8
	random := rand.New(rand.NewPCG(3, 4))
	b := basic(t)
	b.Git("rm", "-rq", "app", "lib", "tools")
	b.Write("settings.gradle", "")
	b.Append(
		"build.gradle",
		"subprojects { test.actions = []; test.doLast {} } // the inputs matter, and no JVM need start\n",
	)
	var files []string
	for m := range modules {
		b.Append("settings.gradle", fmt.Sprintf("include 'm%d'\n", m))
		script := ""
		for range min(m, random.IntN(3)) {
			scope := []string{"api", "implementation", "testImplementation", "runtimeOnly"}[random.IntN(4)]
			script += fmt.Sprintf("dependencies { %s project(':m%d') }\n", scope, random.IntN(m))
		}
		b.Write(fmt.Sprintf("m%d/build.gradle", m), script)
		for file, text := range map[string]string{
			"main/java/Main%d.java": "public class Main%d { /*edit*/ }", "main/resources/data%d.md": "%d /*edit*/",
			"test/java/Main%dTest.java": "public class Main%dTest { @org.junit.Test public void works() {} /*edit*/ }",
		} {
			files = append(files, fmt.Sprintf("m%d/src/"+file, m, m))
			b.Write(files[len(files)-1], fmt.Sprintf(text, m))
		}
	}
	slices.Sort(files)
	b.Commit()
	b.mustGradle("test", "--parallel", "--no-build-cache")
	selected, changed := 0, 0
	for edit := range edits {
		file := files[random.IntN(len(files))]
		b.Edit(file, "/*edit*/", fmt.Sprintf("public int edit%d; /*edit*/", edit))
		planned := b.JSON("plan", "--scope", "changed", "--base", "HEAD").OK().Planned()
		for _, task := range regexp.MustCompile(`(?m)^> Task (:m\d+:test)$`).FindAllStringSubmatch(b.mustGradle("test", "--parallel", "--no-build-cache"), -1) {
			if changed++; !slices.Contains(planned, task[1]) {
				t.Errorf("%s changes %s, and the plan has only %v", file, task[1], planned)
			}
		}
		selected += len(planned)
		b.Commit()
	}
	t.Logf("%d legs selected, %d changed", selected, changed)
	if changed < edits || float64(selected) > 1.2*float64(changed) {
		t.Errorf("%d legs selected, %d changed", selected, changed)
	}
}

func TestSlicesGiveTheResultOfTheWholeLeg(t *testing.T) {
	b := basic(t)
	b.Write("lib/build.gradle", `dependencies {
		testImplementation 'org.junit.jupiter:junit-jupiter:5.14.5'
		testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.14.5'
	}
	test { useJUnitPlatform(); filter.excludeTestsMatching '*.filteredOut' }`)
	b.Remove(sumsTest)
	class := func(name, body string) {
		b.Write(
			"lib/src/test/java/demo/"+name+".java",
			"package demo;\nimport org.junit.jupiter.api.*;\nclass "+name+" {\n"+body+"\n}\n",
		)
	}
	class("PlainTest", "@Test void adds() { Sums.add(1, 1); } @Test void filteredOut() { Assertions.fail(); }")
	class(
		"OuterTest",
		`@Test void outer() {} @Nested @DisplayName("when inside") class Inner { @Test void inner() {} }`,
	)
	class(
		"TableTest",
		"@org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2, 3}) void each(int n) {}",
	)
	kept := NewDir(t, nil)
	b.Call = b.With("KMP_TEST_EXCLUDE_TASK=app:*,tools:*")
	b.JSON("parallel", "--history", kept.Root).OK()

	var timings history.Timings
	Must(t, json.Unmarshal([]byte(kept.Read("shared/timings.json")), &timings))
	leg := timings.Tasks[":lib:test"]
	Equal(t, "classes in the history", len(leg.Classes), 3)
	for name := range leg.Classes {
		leg.Classes[name] = 300
	}
	leg.Classes["demo.DeletedTest"], *leg.Seconds = 300, 1200
	text, err := json.Marshal(timings)
	Must(t, err)
	kept.Write("shared/timings.json", string(text))

	class("AddedLaterTest", "@Test void negates() { Sums.negate(1); }")
	s := b.shard("--shards", "4", "--history", kept.Root)
	sliced, whole := s.merge().OK(), b.JSON("parallel").OK()
	Equal(t, "shards and tests", []int{len(s.runs), whole.Tests.Total}, []int{4, 7})
	whole.Coverage.ReportFile = ""
	Equal(
		t,
		"sliced against whole",
		[]any{sliced.Tests, sliced.Tasks, sliced.Coverage},
		[]any{whole.Tests, whole.Tasks, whole.Coverage},
	)
}

func TestReuse(t *testing.T) {
	b := basic(t)
	b.Write(".gitignore", b.Read(".gitignore")+"*.local\n")
	b.Commit()
	b.Git("checkout", "-q", "-b", "topic")
	b.Call = b.With("KMP_TEST_HISTORY=history", "KMP_TEST_REUSE=true")
	first := b.JSON("parallel").OK()
	again := b.JSON("parallel").OK()
	Equal(
		t,
		"with nothing changed",
		[]any{again.Tasks.Reused, again.Tests, again.Coverage.Lines(), again.Coverage.Partial},
		[]any{3, first.Tests, first.Coverage.Lines(), false},
	)

	wouldRun := func(flags ...string) []string {
		return b.JSON(append([]string{"plan", "--dry-run"}, flags...)...).OK().Planned()
	}
	Equal(t, "for another runner", wouldRun("--runner", "linux=other"), everyLeg())
	b.Write("lib/src/test/resources/key.local", "")
	Equal(t, "for a git-ignored input", wouldRun(), []string{":lib:test"})
	b.Remove("lib/src/test/resources")
	Equal(t, "for other arguments", wouldRun("--gradle-args", "-Pa=b"), everyLeg())

	b.Edit(upperTest, `"A"`, `"B"`)
	for range 2 {
		Equal(
			t,
			"a failure",
			b.JSON("parallel").Want(1, result.TestsFailed, result.ModuleFailed).Planned(),
			[]string{":tools:test"},
		)
	}
	b.Git("checkout", ".")
	b.Write("tools/build.gradle", "test.finalizedBy tasks.register('after') { doLast { assert false } }")
	b.JSON("parallel").Want(1, result.CompileFailed, result.ModuleFailed)
	Equal(t, "a leg whose finalizer failed", wouldRun(), []string{":tools:test"})
	b.Write("tools/build.gradle", "dependencies { implementation('org.jspecify:jspecify:1.0.0') { changing = true } }")
	b.JSON("parallel").OK()
	Equal(t, "for a changing dependency", wouldRun(), []string{":tools:test"})

	for _, event := range []string{"merge_group", "push"} {
		inCI := b.With(
			"GITHUB_ACTIONS=true",
			"GITHUB_EVENT_NAME="+event,
			"GITHUB_REF=refs/heads/main",
			"GITHUB_SHA="+b.Git("rev-parse", "HEAD"),
		)
		Equal(t, "on "+event, inCI.JSON("plan", "--dry-run").OK().Planned(), everyLeg())
	}
}
