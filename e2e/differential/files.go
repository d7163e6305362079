package differential

import (
	"path"
	"strings"
)

// This file has the shapes in which a test reads files that are not its module's own sources.

const copiedArtifactScript = `configurations { rows }
processTestResources { from configurations.rows }`

func publishedFile(g *generator) []Edit {
	consumer := g.anyTested()
	data := g.addModule("data")
	name := pick(g.random, "rows.csv", "rows.md")
	file := data.file("tables/" + name)
	g.write(file, "right\n")
	dependency := "project(path: '" + data.path() + "', configuration: 'tables')"
	g.append(data.script(), "configurations { tables }")
	switch g.random.IntN(3) {
	case 0:
		g.append(data.script(), "artifacts { tables file('tables') }")
		g.depend(consumer, "testRuntimeOnly", dependency)
	case 1:
		g.append(data.script(), "artifacts { tables file('tables/%s') }", name)
		g.append(consumer.script(), copiedArtifactScript)
		g.depend(consumer, "rows", dependency)
	default:
		g.append(data.script(), "apply plugin: 'base'")
		g.append(data.script(), "artifacts { tables tasks.register('pack', Zip) { from 'tables' } }")
		g.depend(consumer, "testRuntimeOnly", dependency)
	}
	g.expect(consumer, "Rows", resourceText(name))
	return []Edit{spoiling(PublishedFile, file), spoiling(PublishedFile, file), renaming(file, file+".md")}
}

// fromRoot names a path in a script. A name that is put together cannot be found by searching the script.
func (g *generator) fromRoot(name string) string {
	return pick(g.random,
		"new File(rootDir, '"+name+"')",
		"new File(rootDir, '"+strings.ReplaceAll(name, "/", "|")+"'.tr('|', File.separator))",
	)
}

// anyFolder picks a folder where a build may keep data: of its own, or among another module's files.
func (g *generator) anyFolder(reader module, name string) string {
	other := g.otherThan(reader)
	return pick(g.random, name, "docs/"+name, other.file(name), other.file("src/test/resources/"+name))
}

func plainFiles(g *generator) []Edit {
	consumer := g.anyTested()
	folder := g.anyFolder(consumer, "loose")
	name := pick(g.random, "loose.txt", "loose.md")
	file := folder + "/" + name
	g.write(file, "right\n")
	files := "files(" + g.fromRoot(folder) + ")"
	switch g.random.IntN(4) {
	case 0:
		g.depend(consumer, "testRuntimeOnly", files)
	case 1:
		g.append(consumer.script(), "test.classpath += %s", files)
	case 2:
		g.append(consumer.script(), "sourceSets.test.runtimeClasspath += %s", files)
	default:
		carrier := g.addJavaModule("carrier")
		g.depend(carrier, "runtimeOnly", files)
		g.depend(consumer, "implementation", carrier.project())
	}
	g.expect(consumer, "Loose", resourceText(name))
	return []Edit{spoiling(Resource, file), spoiling(Resource, file), deleting(file)}
}

func fileTree(g *generator) []Edit {
	consumer := g.anyTested()
	folder := g.anyFolder(consumer, "terms")
	first := folder + "/TERMS-1.md"
	second := folder + "/TERMS-2.md"
	g.write(first, "right\n")
	g.write(second, "right\n")
	dir := g.fromRoot(folder)
	g.append(consumer.script(), "%s", pick(g.random,
		"test.inputs.files fileTree("+dir+") { include '*.md' }",
		"test.inputs.files fileTree(rootDir) { include '"+folder+"/TERMS-*.md' }",
		"test.inputs.files fileTree("+dir+").matching { include { it.name.startsWith('TERMS') } }",
		"test.inputs.files fileTree("+dir+").filter { it.name.endsWith('.md') }",
		"test.inputs.files "+dir+".listFiles()",
		"test.inputs.dir "+dir,
		"test.inputs.files "+dir,
		"processTestResources { from("+dir+") { include '*.md' } }",
	))
	g.expect(consumer, "TermsText", fileText(consumer.toRoot()+first))
	g.expect(consumer, "TermsCount", rightIf(`new File("`+consumer.toRoot()+folder+`").list().length == 2`))
	return []Edit{
		spoiling(Resource, first),
		writing(Resource, folder+"/TERMS-3.md", "new\n"),
		deleting(second),
		renaming(second, "TERMS.md"),
	}
}

// borrowedFolder has a module compile or copy files that lie elsewhere, by a source folder or by a link.
func borrowedFolder(g *generator) []Edit {
	consumer := g.anyTested()
	folder := g.anyFolder(consumer, "borrowed")
	resource := folder + "/borrowed.md"
	g.write(resource, "right\n")
	if oneIn(g.random, 2) {
		link := consumer.file("src/test/resources/borrowed.md")
		g.Tree.Files[link] = File{LinkTo: "../../../" + consumer.toRoot() + resource}
	} else {
		g.append(consumer.script(), "sourceSets.test.resources.srcDir %s", g.fromRoot(folder))
	}
	g.expect(consumer, "BorrowedResource", resourceText("borrowed.md"))

	source := g.otherThan(consumer).file("src/contract/java/ContractTest.java")
	g.write(source, consumer.testText("ContractTest", testMethod("works", isRight("Core.first()"))))
	g.append(consumer.script(), "sourceSets.test.java.srcDir %s", g.fromRoot(path.Dir(source)))
	return []Edit{spoiling(Resource, resource), spoiling(TestSource, source)}
}

func executable(g *generator) []Edit {
	consumer := g.anyTested()
	file := consumer.file("tools/start.sh")
	// A test may read its own module's files without declaring them.
	if oneIn(g.random, 2) {
		file = g.anyFolder(consumer, "tools") + "/start.sh"
		g.append(consumer.script(), "test.inputs.file %s", g.fromRoot(file))
	}
	g.Tree.Files[file] = File{Text: "right\n", Executable: true}
	g.expect(consumer, "ToolMode", rightIf(`new File("`+consumer.toRoot()+file+`").canExecute()`))
	g.expect(consumer, "ToolText", fileText(consumer.toRoot()+file))
	chmod := Edit{Kind: FileMode, Name: "chmod -x " + file, NeedsClean: true, apply: func(t Tree) {
		t.Files[file] = File{Text: t.Files[file].Text}
	}}
	return []Edit{chmod, chmod, spoiling(Resource, file).needingClean()}
}
