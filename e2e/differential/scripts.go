package differential

import (
	"fmt"
	"strings"
)

// This file has the shapes in which a script's text, a variable or a property decides what a test sees.

// crossProjectScript has one script give another module's tests a system property, which they cannot do without.
func crossProjectScript(g *generator) []Edit {
	target := g.anyTested()
	other := g.otherThan(target)
	const setting = "tasks.withType(Test).configureEach { systemProperty 'given', %s }"
	given := fmt.Sprintf(setting, "'right'")
	script := other.script()
	var line string
	switch g.random.IntN(8) {
	case 0:
		line = g.append(script, "%s { %s }", target.project(), given)
	case 1:
		line = g.append(script, "rootProject.allprojects { %s }", given)
	case 2:
		line = g.append(script, "['%s'].collect { project(it) }.each { it.%s }", target.path(), given)
	case 3:
		script = "settings.gradle"
		line = g.append(script, "gradle.beforeProject { it.%s }", given)
	case 4:
		script = other.file("shared.gradle")
		line = g.append(script, "%s", given)
		g.append(target.script(), "apply from: %s", g.fromRoot(script))
	case 5:
		g.append("gradle/share.gradle", "def shared = project.shared")
		g.append("gradle/share.gradle", "%s { %s }", target.project(), fmt.Sprintf(setting, "shared"))
		line = g.append(script, "ext.shared = 'right'")
		g.append(script, "apply from: %s", g.fromRoot("gradle/share.gradle"))
	case 6:
		line = g.append(script, "version = 'right'")
		g.append(target.script(), setting, other.project()+".version")
		g.append("build.gradle", "evaluationDependsOn '%s'", other.path())
	default:
		line = g.append(script, "description = 'right'")
		read := fmt.Sprintf(setting, "rootProject.subprojects*.description.find()")
		g.append("build.gradle", "gradle.projectsEvaluated { allprojects { %s } }", read)
	}
	g.expect(target, "Given", `System.getProperty("given")`)
	excluded := target.project() + " { tasks.withType(Test).configureEach { exclude '**/SecondTest*' } }"
	return []Edit{
		replacing(ScriptText, script, line, strings.Replace(line, "right", "wrong", 1)),
		replacing(ScriptText, script, line, ""),
		appending(ScriptText, other.script(), excluded),
	}
}

// excludedTest keeps a broken test out with a filter of the build's own, which slices and retries have to keep.
func excludedTest(g *generator) []Edit {
	m := g.anyTested()
	g.write(m.source("test", "OffTest"), m.testText("OffTest", `@Tag("off") `+testMethod("breaks", "fail();")))
	line := g.append(m.script(), "%s", pick(g.random,
		"test.exclude '**/OffTest*'",
		"test.filter.excludeTestsMatching '*OffTest'",
		"test.useJUnitPlatform { excludeTags 'off' }",
	))
	harmless := appending(MainSource, m.source("main", "Core"), "// A comment.")
	return []Edit{replacing(ScriptText, m.script(), line, ""), harmless, g.behindExcuse(m, harmless)}
}

func variable(g *generator) []Edit {
	m := g.anyTested()
	lookUp := pick(g.random,
		"System.getenv('DEMO_REGION')",
		"providers.environmentVariable('DEMO_REGION').orNull",
		"System.getenv(['demo', 'region'].join('_').toUpperCase())",
	)
	value := "(" + lookUp + " ?: 'right')"
	edit := settingVariable("DEMO_REGION", "wrong")
	switch g.random.IntN(4) {
	case 0:
		g.append(m.script(), "test.environment 'region', %s", value)
		g.expect(m, "Region", `System.getenv("region")`)
		return []Edit{edit.needingClean()}
	case 1:
		g.append(m.script(), "test.jvmArgs '-Dregion=' + %s", value)
		g.expect(m, "Region", systemProperty("region"))
	case 2:
		g.append(m.script(), "test.systemProperty 'region', %s", value)
		g.expect(m, "Region", systemProperty("region"))
	default:
		g.write(m.file("src/main/resources/region.txt"), "$region\n")
		g.append(m.script(), "def region = %s", value)
		g.append(m.script(), "processResources { filesMatching('region.txt') { expand region: region } }")
		g.append(m.script(), "processResources.inputs.property 'region', region")
		g.expect(m, "Region", resourceText("region.txt"))
	}
	return []Edit{edit}
}

func property(g *generator) []Edit {
	m := g.anyTested()
	g.append("gradle.properties", "flavour=right")
	g.append(m.script(), "test.systemProperty 'flavour', findProperty('flavour')")
	g.expect(m, "Flavour", systemProperty("flavour"))
	return []Edit{
		spoiling(Setting, "gradle.properties"),
		writing(Setting, m.file("gradle.properties"), "flavour=wrong\n"),
		settingProperty("flavour", "wrong"),
	}
}
