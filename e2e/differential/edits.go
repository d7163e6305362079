package differential

// This file has the edits that fit any build.

func sourceEdits(g *generator) []Edit {
	var edits []Edit
	for _, m := range g.tested {
		core := m.source("main", "Core")
		test := m.source("test", "SecondTest")
		added := m.source("test", "AddedTest")
		covering := m.testText("AddedTest", testMethod("covers", "Core.unused();"))
		edits = append(edits,
			spoiling(MainSource, core),
			replacing(MainSource, core, "first()", "renamed()"),
			replacing(MainSource, core, `first() { return "right"`, `first() { return "rig" + "ht"`),
			addingUncoveredCode(MainSource, core),
			writing(MainSource, m.source("main", "Added"), m.classText("Added", valueMethod(`"new"`))),
			spoiling(TestSource, test),
			replacing(TestSource, test, "@Test", "@Disabled @Test"),
			replacing(TestSource, test, "assertEquals", "assertUnknown"),
			writing(TestSource, added, covering),
			writing(TestSource, added, m.testText("AddedTest", "@Nested class Inner { "+brokenTest+" }")),
			deleting(test),
			together("rename "+test+" and break it",
				renaming(test, m.source("test", "MovedTest")),
				replacing(TestSource, m.source("test", "MovedTest"), "SecondTest {", "MovedTest { "+brokenTest)),
		)
	}
	return edits
}

func otherEdits(g *generator) []Edit {
	m := g.anyTested()
	const added module = "added"
	return []Edit{
		appending(Readme, "README.md", "More words."),
		appending(Readme, m.file("README.md"), "More words."),
		renaming("README.md", "docs/README.md"),
		deleting(m.file("src/test")),
		writing(Resource, m.file("src/test/resources/junit-platform.properties"),
			"junit.jupiter.conditions.deactivate=*\n"),
		appending(ScriptText, m.script(), "// A comment."),
		appending(ScriptText, m.script(), "unknownMethod()"),
		appending(ScriptText, m.script(), "test.doLast { assert false }"),
		appending(ScriptText, m.script(), "dependencies { testRuntimeOnly 'junit:junit:4.13.2' }"),
		together("break a test of "+m.path()+" and ignore failures",
			appending(ScriptText, m.script(), "test.ignoreFailures = true"),
			spoiling(TestSource, m.source("test", "FirstTest"))),
		together("add a module with a broken test",
			appending(ScriptText, "settings.gradle", "include '"+added.path()+"'"),
			writing(ScriptText, added.script(), "plugins { id 'java' }\n"),
			writing(TestSource, added.source("test", "NewTest"), added.testText("NewTest", brokenTest))),
		settingVariable("DEMO_UNRELATED", "1"),
	}
}
