package cli_test

import (
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const (
	commonGps Marked = `package maps
expect fun signal(): Int
class Route {
    fun plan() {
        a() //+
        b() //+
    }
}
`
	jvmGps Marked = `package maps
actual fun signal() = 1 //+
class Chip {
    fun read() {
        c() //-
        d() //-
        e() //-
    }
}
`
)

func gpsIn(set string) string { return "nav/src/" + set + "/kotlin/maps/Gps.kt" }

// navModule is a committed module with a Gps.kt in each source set, and a passed test in each task.
func navModule(t *testing.T, sets map[string]Marked, tasks ...string) clitest.Call {
	c := folder(t, map[string]string{".gitignore": "build/\n", "nav/build.gradle.kts": ""})
	for set, text := range sets {
		c.Write(gpsIn(set), string(text))
	}
	for _, task := range tasks {
		c.Write("nav/build/test-results/"+task+"/a.xml", Suite(Pass("maps.GpsTest", "works")))
	}
	c.Commit()
	return c
}

// patchOf changes every line of one file, and returns the coverage of that change.
func patchOf(c clitest.Call, file string) result.Ratio {
	text := c.Read(file)
	defer c.Write(file, text)
	c.Write(file, strings.ReplaceAll(text, "\n", " \n"))
	return c.JSON("merge", "--base", "HEAD").OK().Coverage.Patch.Lines()
}

func TestFilesOfOneNameInTwoSourceSetsKeepTheirLines(t *testing.T) {
	t.Parallel()
	c := navModule(t, map[string]Marked{"commonMain": commonGps, "jvmMain": jvmGps, "iosMain": jvmGps}, "jvmTest")
	c.Write("nav/build/reports/kover/report.xml", Kover(Joined("maps", "Gps.kt", commonGps, jvmGps)))
	e := c.JSON("merge").OK()
	Equal(t, "lines", e.Coverage.Lines(), result.Ratio{Covered: 3, Missed: 3})
	Equal(t, "warnings", e.Warnings, nil)
	Equal(t, "patch of commonMain", patchOf(c, gpsIn("commonMain")), result.Ratio{Covered: 2})
	Equal(t, "patch of jvmMain", patchOf(c, gpsIn("jvmMain")), result.Ratio{Covered: 1, Missed: 3})
}

func TestALineThatMayBeTheOtherFilesCountsAsMissedInAPatch(t *testing.T) {
	t.Parallel()
	const first Marked = "package maps\nclass A {\n fun f() {\n  a() //+\n  b() //-\n }\n}\n"
	const second Marked = "package maps\nclass B {\n fun g() {\n  a() //-\n  b() //+\n }\n}\n"
	c := navModule(t, map[string]Marked{"commonMain": first, "jvmMain": second}, "jvmTest")
	c.Write("nav/build/reports/kover/report.xml", Kover(Joined("maps", "Gps.kt", first, second)))
	e := c.JSON("merge").OK()
	Equal(t, "lines", e.Coverage.Lines(), result.Ratio{Covered: 2, Missed: 2})
	Equal(t, "warnings", clitest.Codes(e.Warnings), []result.Code{result.CoverageFilesJoined})
	Equal(t, "patch", patchOf(c, gpsIn("jvmMain")), result.Ratio{Missed: 2})
}

func TestEachFlavorsReportGoesToItsFile(t *testing.T) {
	t.Parallel()
	tested := Marked(strings.ReplaceAll(string(jvmGps), "//-", "//+"))
	for name, report := range map[string]struct{ path, title string }{
		"named by its folder": {"coverage/test/FLAVOR/debug/report.xml", "nav"},
		"named by its file":   {"kover/reportVARIANT.xml", "Kover Gradle Plugin XML report for :nav"},
		"named by its title":  {"jacoco/NUMBER/report.xml", "FLAVORDebug"},
	} {
		t.Run(name, func(t *testing.T) {
			sets := map[string]Marked{"lite": jvmGps, "pro": tested}
			c := navModule(t, sets, "testLiteDebugUnitTest", "testProDebugUnitTest")
			for flavor, names := range map[string]*strings.Replacer{
				"lite": strings.NewReplacer("FLAVOR", "lite", "VARIANT", "LiteDebug", "NUMBER", "1"),
				"pro":  strings.NewReplacer("FLAVOR", "pro", "VARIANT", "ProDebug", "NUMBER", "2"),
			} {
				xml := `<report name="` + report.title + `">` + Joined("maps", "Gps.kt", sets[flavor]) + "</report>"
				c.Write("nav/build/reports/"+names.Replace(report.path), names.Replace(xml))
			}
			Equal(t, "lines", c.JSON("merge").OK().Coverage.Lines(), result.Ratio{Covered: 5, Missed: 3})
			Equal(t, "patch of lite", patchOf(c, gpsIn("lite")), result.Ratio{Covered: 1, Missed: 3})
			Equal(t, "patch of pro", patchOf(c, gpsIn("pro")), result.Ratio{Covered: 4})
		})
	}
}

func TestAReportThatNamesNoVariantIsOfTheOneThatWasTested(t *testing.T) {
	t.Parallel()
	c := navModule(t, map[string]Marked{"lite": jvmGps, "pro": jvmGps}, "testProDebugUnitTest")
	c.Write("nav/build/reports/kover/report.xml", Kover(Joined("maps", "Gps.kt", jvmGps)))
	Equal(t, "patch of pro", patchOf(c, gpsIn("pro")), result.Ratio{Covered: 1, Missed: 3})
	Equal(t, "patch of lite", patchOf(c, gpsIn("lite")), result.Ratio{})
}

func TestAClassThatTwoTestedVariantsDeclareIsCreditedToNeither(t *testing.T) {
	t.Parallel()
	c := navModule(t, map[string]Marked{"jvmMain": jvmGps, "androidMain": jvmGps}, "jvmTest", "testAndroidHostTest")
	c.Write("nav/build/reports/kover/report.xml", Kover(Joined("maps", "Gps.kt", jvmGps)))
	Equal(t, "lines", c.JSON("merge").OK().Coverage.Lines(), result.Ratio{Covered: 1, Missed: 3})
	Equal(t, "patch of jvmMain", patchOf(c, gpsIn("jvmMain")), result.Ratio{Missed: 4})
	Equal(t, "patch of androidMain", patchOf(c, gpsIn("androidMain")), result.Ratio{Missed: 4})
}

func TestALinePastTheEndOfItsFileDoesNotCount(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"with line feeds":      Source("demo", 5),
		"with no final one":    strings.TrimSuffix(Source("demo", 5), "\n"),
		"with CRLF":            strings.ReplaceAll(Source("demo", 5), "\n", "\r\n"),
		"with carriage return": strings.ReplaceAll(Source("demo", 5), "\n", "\r"),
	} {
		t.Run(name, func(t *testing.T) {
			c := project(t)
			c.Write(mainFile, text)
			c.Write(coverageFile, Kover(Covered("demo", "Sums.kt", " ++--+--")))
			Equal(t, "lines", c.JSON("merge").OK().Coverage.Lines(), result.Ratio{Covered: 2, Missed: 2})
		})
	}
}

func TestAFileThatIsNotCheckedOutKeepsItsLines(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Commit()
	c.Remove(mainFile)
	Equal(t, "lines", c.JSON("merge").OK().Coverage.Lines(), result.Ratio{Covered: 2, Missed: 2})
}
