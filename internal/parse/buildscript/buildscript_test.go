package buildscript_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/buildscript"
)

func TestIsScript(t *testing.T) {
	for file, want := range map[string]bool{
		"a/build.gradle": true, "gradle/checks.gradle.kts": true,
		"gradle.properties": false, "tools/release.main.kts": false,
	} {
		Equal(t, file, buildscript.IsScript(file), want)
	}
}

func TestScriptsThatReachOtherProjects(t *testing.T) {
	for _, script := range []string{
		`allprojects { version = "1" }`,
		`rootProject.subprojects.forEach { it.version = "1" }`,
		`rootProject.extra["mode"] = "fast"`,
		`findProject(":b")?.version = "1"`,
		`evaluationDependsOn(":b")`,
		`getRootProject().ext.mode = 'fast'`,
		`parent!!.extra["mode"] = "fast"`,
		`project.parent.ext.mode = 'fast'`,
		`gradle.taskGraph.whenReady { }`,
		`project(":b") { version = "1" }`,
		`project(':b', { version = '1' })`,
		`project(":b").tasks.named("test") { enabled = false }`,
		`val other = project(":b")`,
		`configure([project(':b')]) { }`,
		`configure(listOf(project(":b"))) { }`,
		`rootProject.file("a"); rootProject.tasks.register("b")`,
		"import a.B\nallprojects { }",
		`import a.B; allprojects { }`,
		"/* A\n * comment. */ allprojects { }",
		`project(":b").version = "2"`,
		`rootProject.group = "other"`,
		`rootProject.layout.buildDirectory.set(file("out"))`,
		`project(":b").buildDir = file("out")`,
		`listOf(project(":b")).forEach { it.version = "2" }`,
		`with(project(":b")) { version = "2" }`,
		`[':b', ':c'].each { project(it).with { version = '2' } }`,
		`project(path(":b")).tasks.named("test")`,
		`[':b'].collect { project(it) }.each { it.version = '2' }`,
		`for (other in [project(':b')]) other.version = '2'`,
		`names.map { name -> project(":$name") }.forEach(::stamp)`,
		`names.map(::project).forEach(::stamp)`,
		`stamp(project(name))`,
	} {
		t.Run(script, func(t *testing.T) {
			Equal(t, "it reaches them", buildscript.ReachesOtherProjects(script), true)
		})
	}
}

func TestScriptsThatKeepToThemselves(t *testing.T) {
	for _, script := range []string{
		`import org.jetbrains.kotlin.gradle.dsl.JvmTarget`,
		"\uFEFFimport org.gradle.api.tasks.Copy",
		`val target = org.jetbrains.kotlin.gradle.dsl.JvmTarget.JVM_17`,
		`// allprojects { }`,
		"/**\n * See allprojects.\n */",
		`dependencies { api(project(":b")) }`,
		`dependencies { api project(':b') }`,
		`dependencies { testImplementation(testFixtures(project(":b"))) }`,
		`val rules = rootProject.file("rules.pro")`,
		`version = rootProject.version`,
		`if (rootProject.version == "1") { }`,
		`val offline = gradle.startParameter.isOffline`,
		`val settings = file("gradle.properties")`,
	} {
		t.Run(script, func(t *testing.T) {
			Equal(t, "it reaches others", buildscript.ReachesOtherProjects(script), false)
		})
	}
}

func TestAppliedScripts(t *testing.T) {
	for script, want := range map[string][]string{
		"  apply from: 'a.gradle'  \napply plugin: 'java'": {"apply from: 'a.gradle'"},
		`apply(from = "$rootDir/a.gradle.kts")`:            {`apply(from = "$rootDir/a.gradle.kts")`},
		`apply { from("a.gradle") }`:                       {`apply { from("a.gradle") }`},
		`// apply from: 'a.gradle'`:                        nil,
	} {
		Equal(t, script, buildscript.AppliedScripts(script), want)
	}
}

func TestEveryWayToNameAVariable(t *testing.T) {
	for script, want := range map[string]string{
		`System.getenv("NIGHTLY")`:                 "NIGHTLY",
		`System.getenv("nightly")`:                 "nightly",
		`System.getenv()["nightly"]`:               "nightly",
		`System.getenv().get('nightly')`:           "nightly",
		`System.getenv().containsKey("nightly")`:   "nightly",
		`System.getenv().getOrDefault("mode", "")`: "mode",
		`System.env.nightly`:                       "nightly",
		`providers.environmentVariable("nightly")`: "nightly",
		`val name = "SHOP_MODE"`:                   "SHOP_MODE",
		`System.getenv("SHOP_" + name)`:            "SHOP_",
		`System.getenv("SHOP_$name")`:              "SHOP_",
	} {
		t.Run(script, func(t *testing.T) {
			if got := buildscript.Variables(script); !slices.Contains(got, want) {
				t.Errorf("%q lacks %s", got, want)
			}
		})
	}
}

func TestVariablesAreListedOnceAndNotFromComments(t *testing.T) {
	script := "// TODO\nimport a.JVM_17\nSystem.getenv('ZONE') + System.getenv('AREA') + System.getenv('ZONE')"
	Equal(t, "names", buildscript.Variables(script), []string{"AREA", "ZONE"})
}

func TestPaths(t *testing.T) {
	for script, want := range map[string]string{
		`file("../shared/data.txt")`:                  "../shared/data.txt",
		`file('config/a.xml')`:                        "config/a.xml",
		`file("$rootDir/config/a.xml")`:               "config/a.xml",
		`file("${rootProject.projectDir}/config/a")`:  "config/a",
		`include("specs/**/*.yaml")`:                  "specs",
		`file("specs/v$version/a.yaml")`:              "specs",
		`fileTree("specs")`:                           "specs",
		`fileTree dir: 'libs'`:                        "libs",
		`include("**/*.yaml")`:                        "",
		`maven("https://repo.example.invalid/maven")`: "",
		`// file("a/b")`:                              "",
	} {
		Equal(t, script, buildscript.Paths(script), strings.Fields(want))
	}
}

func TestProjectsAreThoseThatAreAskedForSomething(t *testing.T) {
	script := `api(project(":a")); project(":b").file("x"); project('c').version`
	Equal(t, "projects", buildscript.Projects(script), []string{":b", "c"})
}
