package differential

// ExcusedVariable lists, in plain Gradle's run, the kinds of failure that kmp-test may excuse. Such a test then
// passes, so that Gradle goes on to all that the failure would have kept from running.
const ExcusedVariable = "DEMO_EXCUSED"

const quarantineConfig = `{
  "quarantine": [
    {"test": "KnownTest.shaky", "reason": "Known", "expires": "2999-01-01"},
    {"test": "LapsedTest.shaky", "reason": "Known", "expires": "2001-01-01"}
  ]
}
`

const (
	excused = `System.getenv().getOrDefault("` + ExcusedVariable + `", "")`
	// failsOnce fails once for each clean build folder.
	failsOnce = `assertTrue(` + excused + `.contains("flaky") || !new File("build/tried").createNewFile());`
	// failsAlways is the body of the test in quarantine.
	failsAlways = `assertTrue(` + excused + `.contains("quarantined"));`

	brokenTest = "@Test void breaks() { fail(); }"
	// The test that follows is skipped unless the shaky one has passed.
	brokenFollower = "static boolean passed; @Test void then() { Assumptions.assumeTrue(passed); fail(); }"
	// This one is skipped only after a failure. Beside a quarantined test, the other would never run in any build.
	brokenBystander = "static boolean failed; @Test void then() { Assumptions.assumeFalse(failed); fail(); }"
)

func addingShakyClass(kind Kind, m module, what, class string, members ...string) Edit {
	const byName = "@TestMethodOrder(MethodOrderer.MethodName.class) public class"
	file := m.source("test", class)
	return together("add to "+m.path()+" "+what,
		writing(kind, file, m.testText(class, members...)),
		replacing(kind, file, "public class", byName),
	).needingClean()
}

func addingFlakyTest(m module, what string, members ...string) Edit {
	return addingShakyClass(Flaky, m, "a flaky "+what, "FlakyTest", members...)
}

func addingKnownTest(m module, what string, members ...string) Edit {
	return addingShakyClass(Quarantined, m, "a quarantined "+what, "KnownTest", members...)
}

// behindExcuse makes an edit whose effect shows only after a module's excused failure.
func (g *generator) behindExcuse(m module, edit Edit) Edit {
	excuse := pick(g.random,
		addingFlakyTest(m, "test", testMethod("shaky", failsOnce)),
		addingKnownTest(m, "test", testMethod("shaky", failsAlways)),
	)
	return together(excuse.Name+", and "+edit.Name, excuse, edit).needingClean()
}

func excusedTests(g *generator) []Edit {
	const twice = `@RepeatedTest(value = 2, name = "again") void shaky(RepetitionInfo info) throws Exception `
	flaky := testMethod("shaky", failsOnce)
	known := testMethod("shaky", failsAlways)
	var edits []Edit
	for _, m := range g.tested {
		edits = append(edits,
			addingFlakyTest(m, "test", flaky),
			addingFlakyTest(m, "test that alone covers a line", testMethod("shaky", "Core.unused(); "+failsOnce)),
			addingFlakyTest(m, "test with a display name", `@DisplayName("is (not) steady") `+flaky),
			addingFlakyTest(m, "test beside a broken one", flaky, brokenTest),
			addingFlakyTest(m, "test with a broken namesake", flaky, "@Test void shaky(TestInfo info) { fail(); }"),
			addingFlakyTest(m, "test that a broken one waits for",
				testMethod("shaky", failsOnce+" passed = true;"), brokenFollower),
			addingFlakyTest(m, "repetition and a broken one",
				twice+"{ assertEquals(1, info.getCurrentRepetition()); "+failsOnce+" }"),
			addingFlakyTest(m, "set-up of a broken test",
				"@BeforeAll static void start() throws Exception { "+failsOnce+" }", brokenTest),
			addingKnownTest(m, "test", known),
			addingKnownTest(m, "test that alone covers a line", testMethod("shaky", "Core.unused(); "+failsAlways)),
			addingKnownTest(m, "test beside a broken one", known, brokenTest),
			addingKnownTest(m, "test whose failure skips a broken one",
				testMethod("shaky", "failed = true; "+failsAlways+" failed = false;"), brokenBystander),
			addingShakyClass(Quarantined, m, "a test whose quarantine has lapsed", "LapsedTest",
				testMethod("shaky", "fail();")),
		)
	}
	return edits
}
