package cli_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const lintReport = `<issues><issue id="Unused"/></issues>`

func TestANamedFileMustBeAReport(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{
		{"--junit", "out/tests.xml", "--junit", "out/other.xml"},
		{"--junit", "out/{tests,other}.xml"},
		{"--junit", "out/*.xml"},
		{"--junit", "**/oth*.xml", "--junit", "out/tests.xml"},
		{"--coverage", coverageFile, "--coverage", "out/other.xml"},
		{"--coverage", "out/o*.xml"},
	} {
		for _, other := range []string{lintReport, `<coverage line-rate="1"/>`, `<report><finding/></report>`} {
			t.Run(strings.Join(args, " ")+other, func(t *testing.T) {
				c := project(t)
				c.Write("out/tests.xml", c.Read(junitFile))
				c.Write("out/other.xml", other)
				e := c.JSON(append([]string{"merge"}, args...)...).Want(3, result.Incomplete, result.ReportUnreadable)
				Contains(t, e.Errors[0].Message, "out/other.xml", args[0])
				Equal(t, "passed tests", e.Tests.Passed, 1)
			})
		}
	}
}

func TestASearchPassesOverXMLOfOtherKinds(t *testing.T) {
	t.Parallel()
	for _, search := range []string{"**/*.xml", "core", "core/build/**"} {
		t.Run(search, func(t *testing.T) {
			c := project(t)
			c.Write("core/build/reports/lint.xml", lintReport)
			c.Write("core/build/testng.xml", `<suite><test><class name="demo.SumsTest"/></test></suite>`)
			e := c.JSON("merge", "--junit", search, "--coverage", search).OK()
			Equal(t, "passed tests", e.Tests.Passed, 1)
			Equal(t, "lines", e.Coverage.Lines(), result.Ratio{Covered: 2, Missed: 2})
		})
	}
}

func TestASearchMustFindAReport(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write("lint/a.xml", lintReport)
	c.JSON("merge", "--junit", junitFile, "--junit", "lint").Want(3, result.NoTestsFound, result.NoTestReports)
	c.JSON("merge", "--coverage", "lint/**/*.xml").Want(3, result.Incomplete, result.CoverageDataUnavailable)
}

func TestOneGlobCanNameBothKindsOfReport(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write("out/tests.xml", c.Read(junitFile))
	c.Write("out/lines.xml", c.Read(coverageFile))
	c.JSON("merge", "--junit", "out/*.xml", "--coverage", "out/*.xml").OK()
}

func testNG(methods string) string {
	return `<testng-results><suite><test><class name="demo.SumsTest">` +
		methods + `</class></test></suite></testng-results>`
}

func openTestReport(class string) string {
	return `<e:events xmlns:e="https://schemas.opentest4j.org/reporting/events/0.2.0"><e:started><sources>` +
		`<java:methodSource className="` + class + `" methodName="adds"/></sources></e:started></e:events>`
}

func TestATestReportInAnotherFormatIsNeverDropped(t *testing.T) {
	t.Parallel()
	for name, report := range map[string]string{
		"TestNG with another test":    testNG(`<test-method name="halves" status="PASS"/>`),
		"TestNG with another outcome": testNG(`<test-method name="adds" status="FAIL"/>`),
		"TestNG with a failed set-up": testNG(`<test-method name="up" is-config="true" status="FAIL"/>`),
		"TestNG with only counts":     `<testng-results total="2" failed="2"/>`,
		"the JUnit Platform's":        openTestReport("demo.OtherTest"),
		"NUnit":                       `<test-run failed="1"/>`,
		"an unknown one":              `<run><group><ns:testCase name="a"/></group></run>`,
	} {
		t.Run(name, func(t *testing.T) {
			const file = "core/build/test-results/jvmTest/results.xml"
			c := project(t)
			c.Write(file, report)
			for _, args := range [][]string{{"merge"}, {"merge", "--junit", "**/*.xml"}} {
				Contains(t, c.JSON(args...).Want(3, result.Incomplete, result.ReportUnreadable).Errors[0].Message, file)
			}
		})
	}
}

func TestAnotherFormatMayRepeatTheJUnitXML(t *testing.T) {
	t.Parallel()
	for name, report := range map[string]string{
		"TestNG": testNG(`<test-method name="up" is-config="true"/>` +
			`<test-method name="adds" status="FAIL"/>`),
		"the JUnit Platform's": openTestReport("demo.SumsTest"),
	} {
		t.Run(name, func(t *testing.T) {
			c := project(t)
			c.Write("out/TEST-a.xml", Suite(failing("adds[0](1, 2)", "m", 3)))
			c.Write("out/results.xml", report)
			for _, glob := range []string{"out/*.xml", "out/TEST-a.xml, out/results.xml"} {
				e := c.JSON("merge", "--junit", glob).Want(1, result.TestsFailed, result.ModuleFailed)
				Equal(t, "tests of "+glob, e.Tests.Total, 1)
			}
		})
	}
}

func TestADevicesReportWithoutATestIsAnError(t *testing.T) {
	t.Parallel()
	for file, report := range map[string]string{
		"core/build/outputs/androidTest-results/connected/debug/TEST-Tablet.xml": `<testsuite tests="0"/>`,
		"downloads/TEST-Tablet.xml": Suite(`<properties><property name="device" value="Tablet"/>`,
			`<property name="project" value=":core"/></properties>`),
	} {
		t.Run(file, func(t *testing.T) {
			c := project(t)
			c.Write(file, report)
			e := c.JSON("merge", "--junit", "**/TEST-*.xml").Want(3, result.NoTestsFound, result.NoTestReports)
			Contains(t, e.Errors[0].Message, file)
		})
	}
}

func TestAnEmptyReportOfAnotherTaskIsNoError(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write("core/build/test-results/jsTest/TEST-a.xml", `<testsuite tests="0"/>`)
	c.JSON("merge").OK()
}

func TestReportsInACentralBuildFolder(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ root, settings, module, buildDir, want string }{
		"Flutter, from the top":  {".", "android", "android/shell", "build/shell", "android:shell"},
		"Flutter, from android":  {"android", "android", "android/shell", "build/shell", "shell"},
		"Flutter, in a monorepo": {".", "a/android", "a/android/shell", "a/build/shell", "a:android:shell"},
		"by name":                {".", ".", "libs/shell", "build/shell", "libs:shell"},
		"by path":                {".", ".", "libs/shell", "build/libs/shell", "libs:shell"},
		"by path with dashes":    {".", ".", "libs/shell", "build/libs-shell", "libs:shell"},
	} {
		t.Run(name, func(t *testing.T) {
			test := tc.module + "/src/test/kotlin/SumsTest.kt"
			c := folder(t, map[string]string{".gitignore": "build/\n"})
			c.Write(tc.settings+"/settings.gradle", "")
			for _, module := range []string{tc.module, "samples/old/android/shell"} {
				c.Write(module+"/build.gradle", "")
				c.Write(module+"/src/test/kotlin/SumsTest.kt", Source("demo", 9))
				c.Write(module+"/src/main/kotlin/Sums.kt", Source("demo", 9))
			}
			c.Write(tc.buildDir+"/test-results/testDebugUnitTest/a.xml", Suite(failing("adds", "m", 3)))
			c.Write(tc.buildDir+"/reports/jacoco/a.xml", Kover(Covered("demo", "Sums.kt", " +-")))
			c.Commit()
			e := c.JSON("merge", "--project-root", tc.root).Want(1, result.TestsFailed, result.ModuleFailed)
			Equal(t, "module", e.Modules[0].Name, tc.want)
			Equal(t, "tests", e.Tests.Total, 1)
			Equal(t, "file of the failure", e.Failures()[0].File, test)
			Equal(t, "lines", linesByModule(e), map[string]result.Ratio{tc.want: {Covered: 1, Missed: 1}})
		})
	}
}

func TestACentralBuildFolderCanHoldAModuleFromElsewhere(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write("build/camera_plugin/test-results/test/a.xml", Suite(Fail("camera.LensTest", "opens", "m")))
	e := c.JSON("merge").Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(t, "module that failed", e.Errors[0].Module, "camera_plugin")
}

func TestTheBuildsThatTestsMakeAreNotMerged(t *testing.T) {
	t.Parallel()
	c := project(t)
	for _, dir := range []string{"build/tmp", "build/fixture/build", "core/build/fixture"} {
		c.Write(dir+"/test-results/test/a.xml", Suite(failing("adds", "m", 3)))
	}
	c.JSON("merge").OK()
}

func causesAndTasks(e clitest.Envelope) (entries []string) {
	for _, failure := range e.Failures() {
		entries = append(entries, fmt.Sprint(failure.Cause, " on ", failure.Tasks))
	}
	return entries
}

func TestFailuresThatShareAName(t *testing.T) {
	t.Parallel()
	at := func(cause string) string { return failing("rows", cause, 7) }
	nowhere := func(cause string) string { return Fail("demo.SumsTest", "rows", cause) }
	for name, tc := range map[string]struct {
		desktop, jvm []string
		want         []string
	}{
		"two causes on one line": {nil, []string{at("a"), at("b")}, []string{"a on [jvmTest]", "b on [jvmTest]"}},
		"one without a frame":    {nil, []string{nowhere("a"), at("b")}, []string{"b on [jvmTest]", "a on [jvmTest]"}},
		"attempts of one test":   {nil, []string{at("a"), at("a")}, []string{"a on [jvmTest]"}},
		"one on two targets":     {[]string{at("a")}, []string{at("A")}, []string{"a on [desktopTest jvmTest]"}},
		"two on two targets": {
			[]string{at("a"), at("b")}, []string{at("b"), at("a")},
			[]string{"a on [desktopTest jvmTest]", "b on [desktopTest jvmTest]"},
		},
		"one more on the second target": {
			[]string{at("a")}, []string{at("b"), at("a")}, []string{"a on [desktopTest jvmTest]", "b on [jvmTest]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := project(t)
			c.Write(junitFile, Suite(tc.jvm...))
			c.Write("core/build/test-results/desktopTest/a.xml", Suite(tc.desktop...))
			Equal(t, "failures", causesAndTasks(c.JSON("merge")), tc.want)
		})
	}
}

func TestAHostsAndADevicesTestOfOneNameAreTwoFailures(t *testing.T) {
	t.Parallel()
	const onHost, onDevice = "app/src/test/kotlin/MapTest.kt", "app/src/androidTest/kotlin/MapTest.kt"
	const source = "package maps\nclass MapTest {\n  fun zooms() {}\n}\n"
	report := Suite(Fail("maps.MapTest", "zooms", "m"))
	c := folder(t, map[string]string{
		onHost: source, "app/build/test-results/testDebugUnitTest/a.xml": report,
		onDevice: source, "app/build/outputs/androidTest-results/connected/debug/a.xml": report,
	})
	tasks := map[string][]string{}
	for _, failure := range c.JSON("merge").Failures() {
		tasks[failure.File] = failure.Tasks
	}
	Equal(t, "tasks by file", tasks, map[string][]string{onHost: {"testDebugUnitTest"}, onDevice: {"connected-debug"}})
}
