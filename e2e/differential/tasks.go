package differential

// This file has the shapes that add tasks.

const generatorScript = `def generateTests = tasks.register('generateTests', Sync) {
    from %s
    into '%s'
    rename { it.replace('.md', '.java') }
}`

func generatedTests(g *generator) []Edit {
	m := g.anyTested()
	if oneIn(g.random, 2) {
		m = g.addJavaModule("specified")
	}
	folder := pick(g.random, m.file("specs"), g.anyFolder(m, "specs"))
	spec := folder + "/SpecTest.md"
	g.write(spec, m.testText("SpecTest", testMethod("works", isRight("Specified.value()"))))
	file := g.addValue(m, "main", "Specified")
	into := pick(g.random, "build/written", "generated")
	g.append(m.script(), generatorScript, g.fromRoot(folder), into)
	if oneIn(g.random, 2) {
		g.append(m.script(), "sourceSets.test.java.srcDir generateTests")
	} else {
		g.append(m.script(), "sourceSets.test.java.srcDir '%s'\ncompileTestJava.dependsOn generateTests", into)
	}
	added := m.testText("AddedSpecTest", testMethod("breaks", "fail();"))
	return []Edit{
		spoiling(TestSource, spec),
		spoiling(MainSource, file),
		writing(TestSource, folder+"/AddedSpecTest.md", added),
	}
}

const suiteScript = `testing.suites.register('integrationTest', JvmTestSuite) {
    useJUnitJupiter '5.14.5'
    dependencies { implementation project(); implementation %s }
    targets.all { testTask.configure { %s } }
}
check.dependsOn 'integrationTest'`

func secondSuite(g *generator) []Edit {
	consumer, provider := g.pair("backend")
	remote := g.addValue(provider, "main", "Backend")
	own := g.addValue(consumer, "main", "Whole")
	order := pick(g.random, "", "dependsOn 'test'", "mustRunAfter 'test'", "dependsOn '"+g.tested[0].path()+":test'")
	g.append(consumer.script(), suiteScript, provider.project(), order)
	// The first class has a namesake in the module's other suite.
	test := consumer.source("integrationTest", "FirstTest")
	g.write(test, consumer.testText("FirstTest", testMethod("works", isRight("Whole.value()"))))
	backend := testMethod("works", isRight(provider.class("Backend")+".value()"))
	g.write(consumer.source("integrationTest", "BackendTest"), consumer.testText("BackendTest", backend))
	broken := spoiling(TestSource, test)
	return []Edit{
		spoiling(MainSource, remote),
		spoiling(MainSource, own),
		broken,
		g.behindExcuse(consumer, broken),
		g.behindExcuse(consumer, broken),
	}
}

const auditScript = `tasks.register('%s') {
    def audited = %s
    inputs.file audited
    doLast { assert audited.text.trim() == 'right' }
}`

// addAudit adds a task that is no test and can fail. It returns the task's path and the file that it checks.
func (g *generator) addAudit(owner module, name string) (task, file string) {
	file = pick(g.random, owner.file(name), g.anyFolder(owner, name)) + pick(g.random, "/list.txt", "/list.md")
	g.write(file, "right\n")
	g.append(owner.script(), auditScript, name, g.fromRoot(file))
	return owner.path() + ":" + name, file
}

func finalizer(g *generator) []Edit {
	m := g.anyTested()
	task, file := g.addAudit(g.anyTested(), "closing")
	if oneIn(g.random, 2) {
		g.append(m.script(), "test.finalizedBy '%s'", task)
	} else {
		g.append(m.script(), "test.finalizedBy tasks.register('follow') { dependsOn test; finalizedBy '%s' }", task)
	}
	broken := spoiling(Resource, file)
	return []Edit{broken, deleting(file), g.behindExcuse(m, broken)}
}

// taskDependency has a task run before a leg, or after it as a part of check.
func taskDependency(g *generator) []Edit {
	m := g.anyTested()
	before, first := g.addAudit(g.anyTested(), "opening")
	g.append(m.script(), "%s.dependsOn '%s'", pick(g.random, "test", "compileJava", "processTestResources"), before)
	after, second := g.addAudit(m, "verify")
	g.append(m.script(), "verify.dependsOn test\ncheck.dependsOn verify")
	g.ExtraTasks = append(g.ExtraTasks, after)
	broken := spoiling(Resource, second)
	return []Edit{spoiling(Resource, first), broken, g.behindExcuse(m, broken)}
}

const verificationScript = `apply plugin: 'jacoco'
jacocoTestCoverageVerification {
    dependsOn test
    violationRules.rule {
        element = 'CLASS'
        includes = ['%s']
        limit { counter = 'LINE'; value = 'MISSEDCOUNT'; maximum = 2 }
    }
}`

// ownCoverageGate allows the two lines of Core that no test covers, and no more.
func ownCoverageGate(g *generator) []Edit {
	m := g.anyTested()
	if g.Coverage == NoCoverage {
		g.Coverage = PerModule
	}
	g.append(m.script(), verificationScript, m.class("Core"))
	if oneIn(g.random, 2) {
		g.append(m.script(), "test.finalizedBy jacocoTestCoverageVerification")
	} else {
		g.append(m.script(), "check.dependsOn jacocoTestCoverageVerification")
		g.ExtraTasks = append(g.ExtraTasks, m.path()+":jacocoTestCoverageVerification")
	}
	uncovered := addingUncoveredCode(MainSource, m.source("main", "Core"))
	harmless := appending(MainSource, m.source("main", "Core"), "// A comment.")
	return []Edit{
		uncovered,
		deleting(m.source("test", "SecondTest")),
		g.behindExcuse(m, uncovered),
		g.behindExcuse(m, harmless),
	}
}
