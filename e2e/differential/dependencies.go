package differential

// This file has the shapes in which a module takes code or versions from another.

// valueEdits change what a class returns, what it is called, and how much of it is covered.
func valueEdits(kind Kind, file string) []Edit {
	return []Edit{
		spoiling(kind, file),
		spoiling(kind, file),
		replacing(kind, file, "value()", "renamed()"),
		addingUncoveredCode(kind, file),
		deleting(file),
	}
}

func addingUncoveredCode(kind Kind, file string) Edit {
	edit := replacing(kind, file, "\n}", "\n    static int added() { return 1; }\n}")
	edit.Name = "add an uncovered method to " + file
	return edit
}

// throughMiddle sometimes puts a module between a provider and its consumer.
func (g *generator) throughMiddle(name module, configuration string, provider module) module {
	if oneIn(g.random, 2) {
		return provider
	}
	g.depend(g.addJavaModule(name), configuration, provider.project())
	return name
}

func compileDependency(g *generator) []Edit {
	consumer, provider := g.pair("called")
	file := g.addValue(provider, "main", "Called")
	direct := g.throughMiddle("facade", "api", provider)
	removal := g.depend(consumer, pick(g.random, "api", "implementation"), direct.project())
	g.addClass(consumer, "main", "Caller", valueMethod(provider.class("Called")+".value()"))
	g.expect(consumer, "Caller", "Caller.value()")
	return append(valueEdits(MainSource, file), removal)
}

func runtimeDependency(g *generator) []Edit {
	consumer, provider := g.pair("driver")
	file := g.addValue(provider, "main", "Driver")
	resource := provider.file("src/main/resources/driver.md")
	g.write(resource, "right\n")
	direct := g.throughMiddle("bundle", pick(g.random, "implementation", "runtimeOnly"), provider)
	removal := g.depend(consumer, pick(g.random, "runtimeOnly", "testRuntimeOnly"), direct.project())
	g.expect(consumer, "Driver", reflectedValue(provider.class("Driver")))
	g.expect(consumer, "DriverResource", resourceText("driver.md"))
	return append(valueEdits(MainSource, file), removal, spoiling(Resource, resource), renaming(resource, "driver.md"))
}

func inlinedConstant(g *generator) []Edit {
	consumer, provider := g.pair("constants")
	file := g.addClass(provider, "main", "Constants", `public static final String NAME = "right";`)
	g.depend(consumer, "compileOnly", provider.project())
	g.addClass(consumer, "main", "Inliner", valueMethod(provider.class("Constants")+".NAME"))
	g.expect(consumer, "Inliner", "Inliner.value()")
	return []Edit{spoiling(MainSource, file), replacing(MainSource, file, "NAME", "TITLE")}
}

func testFixtures(g *generator) []Edit {
	consumer, provider := g.pair("fixtures")
	g.append(provider.script(), "apply plugin: 'java-test-fixtures'")
	actual := g.addValue(provider, "main", "Real")
	fixture := g.addClass(provider, "testFixtures", "Fixture", valueMethod(`Real.value().replace("?", "right")`))
	g.depend(consumer, "testImplementation", "testFixtures("+provider.project()+")")
	g.expect(consumer, "Fixture", provider.class("Fixture")+".value()")
	return []Edit{spoiling(MainSource, actual), replacing(TestSource, fixture, `"?"`, `"r"`), deleting(fixture)}
}

const testJarScript = `configurations { testCode }
def testJar = tasks.register('testJar', Jar) { archiveClassifier = 'tests'; from sourceSets.test.output }
artifacts { testCode testJar }`

func testJar(g *generator) []Edit {
	provider := g.tested[0]
	consumer := pick(g.random, g.tested[1:]...)
	file := g.addValue(provider, "test", "Helper")
	if oneIn(g.random, 2) {
		g.append(provider.script(), testJarScript)
		g.depend(consumer, "testImplementation", "project(path: '"+provider.path()+"', configuration: 'testCode')")
	} else {
		g.append(consumer.script(), "evaluationDependsOn '%s'", provider.path())
		g.depend(consumer, "testImplementation", provider.project()+".sourceSets.test.output")
	}
	g.expect(consumer, "Helper", provider.class("Helper")+".value()")
	return valueEdits(TestSource, file)
}

// This is how the Android plugin takes a JVM module's jar. The task graph has no edge for it.
const transformScript = `import org.gradle.api.artifacts.transform.*
abstract class Repack implements TransformAction<TransformParameters.None> {
    @InputArtifact abstract Provider<FileSystemLocation> getInput()
    void transform(TransformOutputs outputs) { outputs.file('repacked.jar').bytes = input.get().asFile.bytes }
}
def artifactType = ArtifactTypeDefinition.ARTIFACT_TYPE_ATTRIBUTE
dependencies.registerTransform(Repack) { from.attribute(artifactType, 'jar'); to.attribute(artifactType, 'repacked') }
def packed = %s
test.classpath += packed.incoming.artifactView { attributes.attribute(artifactType, 'repacked') }.files`

func artifactTransform(g *generator) []Edit {
	consumer, provider := g.pair("packed")
	file := g.addValue(provider, "main", "Packed")
	dependency := "project.dependencies.project(path: '" + provider.path() + "')"
	g.append(consumer.script(), transformScript, pick(g.random,
		"configurations.create('packed') { it.dependencies.add("+dependency+") }",
		"configurations.create('packed') { it.dependencies.add("+dependency+") }",
		"configurations.create('packed') { defaultDependencies { it.add("+dependency+") } }",
		"configurations.detachedConfiguration("+dependency+")",
	))
	// Another user of the jar explains why Gradle makes it.
	if oneIn(g.random, 2) {
		g.depend(g.addJavaModule("bystander"), "implementation", provider.project())
	}
	g.expect(consumer, "Packed", reflectedValue(provider.class("Packed")))
	return valueEdits(MainSource, file)
}

const substitutionScript = `configurations.configureEach {
    resolutionStrategy.dependencySubstitution { substitute module('org.example:remote') using %s }
}`

func substitution(g *generator) []Edit {
	consumer, provider := g.pair("local")
	file := g.addValue(provider, "main", "Local")
	g.append(consumer.script(), substitutionScript, provider.project())
	g.depend(consumer, "testImplementation", "'org.example:remote:1.0'")
	g.expect(consumer, "Local", provider.class("Local")+".value()")
	return valueEdits(MainSource, file)
}

// JUnit 4 is only a library here: it can say its version, and the rig has two versions of it.
var isOldJUnit = rightIf(`Class.forName("junit.runner.Version").getMethod("id").invoke(null).equals("4.12")`)

func platform(g *generator) []Edit {
	consumer := g.anyTested()
	bom := g.addModule("bom")
	g.append(bom.script(), "plugins { id 'java-platform' }")
	holder := bom
	if oneIn(g.random, 2) {
		holder = g.addModule("versions")
		g.append(holder.script(), "plugins { id 'java-platform' }")
		g.append(bom.script(), "javaPlatform { allowDependencies() }")
		g.depend(bom, "api", "platform("+holder.project()+")")
	}
	constraint := g.append(holder.script(), "dependencies.constraints { api 'junit:junit:4.12' }")
	configuration := pick(g.random, "implementation", "testRuntimeOnly")
	g.depend(consumer, configuration, "platform("+bom.project()+")")
	g.depend(consumer, "testRuntimeOnly", "'junit:junit'")
	g.expect(consumer, "Pinned", isOldJUnit)
	return []Edit{
		replacing(ScriptText, holder.script(), "4.12", "4.13.2"),
		replacing(ScriptText, holder.script(), constraint, ""),
	}
}

const catalogText = `[versions]
old = "4.12"
label = "right"

[libraries]
old = { module = "junit:junit", version.ref = "old" }

[bundles]
legacy = ["old"]
`

func catalog(g *generator) []Edit {
	const file = "gradle/libs.versions.toml"
	g.write(file, catalogText)
	consumer, provider := g.pair("legacy")
	user := pick(g.random, consumer, provider)
	if user == provider {
		g.depend(consumer, "implementation", provider.project())
	}
	g.depend(user, pick(g.random, "implementation", "runtimeOnly"), pick(g.random, "libs.old", "libs.bundles.legacy"))
	g.expect(consumer, "Library", isOldJUnit)

	reader := g.anyTested()
	g.append(reader.script(), "test.systemProperty 'label', %s", pick(g.random,
		"libs.versions.label.get()",
		"versionCatalogs.named('libs').findVersion('label').get().requiredVersion",
	))
	g.expect(reader, "Label", systemProperty("label"))
	return []Edit{
		replacing(Catalog, file, "4.12", "4.13.2"),
		replacing(Catalog, file, `version.ref = "old"`, `version = "4.13.2"`),
		spoiling(Catalog, file),
		appending(Catalog, file, "# A comment."),
	}
}

func moduleWithoutTests(g *generator) []Edit {
	provider := g.anyTested()
	file := g.addValue(provider, "main", "Service")
	app := g.addJavaModule("app")
	removal := g.depend(app, "implementation", provider.project())
	own := g.addClass(app, "main", "App", valueMethod(provider.class("Service")+".value()"))
	return []Edit{
		replacing(MainSource, file, "value()", "renamed()"),
		replacing(MainSource, own, "return", "give"),
		addingUncoveredCode(MainSource, own),
		writing(TestSource, app.source("test", "NewTest"), app.testText("NewTest", testMethod("breaks", "fail();"))),
		removal,
	}
}
