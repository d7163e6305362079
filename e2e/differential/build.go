package differential

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// Coverage says which JaCoCo reports a build has.
type Coverage string

// The ways in which a build is measured.
const (
	NoCoverage Coverage = ""
	PerModule  Coverage = "jacocoTestReport"
	Aggregated Coverage = "testCodeCoverageReport"
)

// Build is a generated build that is green, with the edits that can be made to it.
type Build struct {
	Seed   uint64
	Tree   Tree
	Gradle string
	// Coverage is also the name of the report tasks.
	Coverage Coverage
	// ExtraTasks are what Gradle's check runs besides tests.
	ExtraTasks []string
	Shapes     []string
	// groups holds the edits of each shape, and then those that fit any build.
	groups  [][]Edit
	excuses []Edit
}

// shape adds one way of tying modules, files and tasks together, and a test that notices when the tie is pulled.
type shape struct {
	name string
	add  func(*generator) []Edit
}

var shapes = []shape{
	{"compile dependency", compileDependency},
	{"runtime dependency", runtimeDependency},
	{"inlined constant", inlinedConstant},
	{"test fixtures", testFixtures},
	{"test jar", testJar},
	{"artifact transform", artifactTransform},
	{"substitution", substitution},
	{"platform", platform},
	{"catalog", catalog},
	{"module without tests", moduleWithoutTests},
	{"published file", publishedFile},
	{"plain files", plainFiles},
	{"file tree", fileTree},
	{"borrowed folder", borrowedFolder},
	{"executable", executable},
	{"generated tests", generatedTests},
	{"second suite", secondSuite},
	{"finalizer", finalizer},
	{"task dependency", taskDependency},
	{"own coverage gate", ownCoverageGate},
	{"cross-project script", crossProjectScript},
	{"excluded test", excludedTest},
	{"variable", variable},
	{"property", property},
}

// With more, nearly every module would depend on every other, and a missed tie would not show.
const shapesPerBuild = 5

type generator struct {
	*Build
	random *rand.Rand
	// tested holds the modules with tests. Each may depend only on those before it.
	tested []module
	java   []module
}

// Generate makes the build of a seed.
func Generate(seed uint64) *Build {
	g := &generator{Build: &Build{Seed: seed, Tree: newTree()}, random: rand.New(rand.NewPCG(seed, 0))}
	g.Gradle = pick(g.random, "9.3.1", "9.3.1", "9.3.1", "9.3.1", "8.11.1")
	g.Coverage = pick(g.random, NoCoverage, PerModule, Aggregated)
	g.addRoot()
	for _, m := range []module{"a", pick[module](g.random, "b", "libs/b", "a/b"), "c"} {
		g.addTestedModule(m)
	}
	for _, i := range g.random.Perm(len(shapes))[:shapesPerBuild] {
		g.Shapes = append(g.Shapes, shapes[i].name)
		g.groups = append(g.groups, shapes[i].add(g))
	}
	g.addCoverage()
	g.groups = append(g.groups, sourceEdits(g), otherEdits(g))
	g.excuses = excusedTests(g)
	return g.Build
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func oneIn(random *rand.Rand, n int) bool { return random.IntN(n) == 0 }

const rootScript = `subprojects {
    repositories { mavenCentral() }
    plugins.withId('java') {
        dependencies {
            testImplementation 'org.junit.jupiter:junit-jupiter:5.14.5'
            testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.14.5'
        }
        tasks.withType(Test).configureEach {
            useJUnitPlatform()
            reports.html.required = false
        }
    }
}`

func (g *generator) addRoot() {
	g.write(".gitignore", "build/\n.gradle/\ngenerated/\n")
	g.write("README.md", "# Demo\n")
	g.write(".kmp-test-runner.json", quarantineConfig)
	g.Tree.Files["gradlew"] = File{
		Text:       "#!/bin/sh\nexec \"$KMP_RIG/gradle-" + g.Gradle + "/bin/gradle\" \"$@\"\n",
		Executable: true,
	}
	g.append("settings.gradle", "rootProject.name = 'demo'")
	g.append("build.gradle", rootScript)
	g.append("gradle.properties", "org.gradle.jvmargs=-Xmx2g")
	// Folders are emptied right before a launch, and a watcher may hear of that too late.
	g.append("gradle.properties", "org.gradle.vfs.watch=false")
	g.append("gradle.properties", "org.gradle.configuration-cache=%t", oneIn(g.random, 4))
	g.append("gradle.properties", "org.gradle.parallel=%t", oneIn(g.random, 3))
}

// The agent would take longer over JUnit's classes than the tests take.
const jacocoScript = `subprojects {
    %s {
        apply plugin: 'jacoco'
        tasks.withType(Test).configureEach { jacoco.includes = ['demo.*'] }
        tasks.withType(JacocoReport).configureEach { reports.html.required = false }
    }
}`

const aggregationScript = `apply plugin: 'jacoco-report-aggregation'
repositories { mavenCentral() }
reporting.reports.create('testCodeCoverageReport', JacocoCoverageReport) { %s }`

func (g *generator) addCoverage() {
	if g.Coverage == NoCoverage {
		return
	}
	hook := "plugins.withId('java')"
	suite := "testSuiteName = 'test'"
	if g.Gradle == "8.11.1" {
		hook = "pluginManager.withPlugin('java-library')" // the other comes too early for JaCoCo to see the tests
		suite = "testType = 'unit-test'"
	}
	g.append("build.gradle", jacocoScript, hook)
	if g.Coverage != Aggregated {
		return
	}
	g.append("build.gradle", aggregationScript, suite)
	for _, m := range g.java {
		g.append("build.gradle", "dependencies { jacocoAggregation %s }", m.project())
	}
}

func (g *generator) write(path, text string) { g.Tree.Files[path] = File{Text: text} }

// append adds a line to a file, and returns the line.
func (g *generator) append(path, format string, args ...any) string {
	line := fmt.Sprintf(format, args...)
	appending(ScriptText, path, line).apply(g.Tree)
	return line
}

func (g *generator) addModule(m module) module {
	g.append("settings.gradle", "include '%s'", m.path())
	g.write(m.script(), "")
	return m
}

func (g *generator) addJavaModule(m module) module {
	g.append(g.addModule(m).script(), "plugins { id 'java-library' }")
	g.java = append(g.java, m)
	return m
}

// addTestedModule gives a module two test classes that cover different lines, so that its leg can be sliced.
func (g *generator) addTestedModule(m module) {
	g.addJavaModule(m)
	g.addClass(m, "main", "Core",
		`public static String first() { return "right"; }`,
		`public static String second() { return "right"; }`,
		`public static String unused() { return "idle"; }`)
	g.expect(m, "First", "Core.first()")
	g.expect(m, "Second", "Core.second()")
	g.tested = append(g.tested, m)
}

// addClass returns the new file.
func (g *generator) addClass(m module, sourceSet, name string, members ...string) string {
	g.write(m.source(sourceSet, name), m.classText(name, members...))
	return m.source(sourceSet, name)
}

// addValue adds a class that no test of its own module looks at.
func (g *generator) addValue(m module, sourceSet, name string) string {
	return g.addClass(m, sourceSet, name, valueMethod(`"right"`))
}

// expect adds a test class that passes while an expression is "right".
func (g *generator) expect(m module, name, expression string) {
	g.write(m.source("test", name+"Test"), m.testText(name+"Test", testMethod("works", isRight(expression))))
}

func (g *generator) anyTested() module { return pick(g.random, g.tested...) }

func (g *generator) otherThan(m module) module {
	others := slices.DeleteFunc(slices.Clone(g.tested), func(other module) bool { return other == m })
	return pick(g.random, others...)
}

// pair picks a module with tests and one that it may depend on, which is often new and has the given name.
func (g *generator) pair(name module) (consumer, provider module) {
	consumer = g.anyTested()
	earlier := g.tested[:slices.Index(g.tested, consumer)]
	if len(earlier) == 0 || oneIn(g.random, 3) {
		return consumer, g.addJavaModule(name)
	}
	return consumer, pick(g.random, earlier...)
}

// depend declares a dependency, and returns the edit that takes it away again.
func (g *generator) depend(m module, configuration, notation string) Edit {
	line := g.append(m.script(), "dependencies { %s %s }", configuration, notation)
	return replacing(ScriptText, m.script(), line, "")
}
