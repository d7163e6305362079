package cli_test

import (
	"fmt"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
)

const (
	junitFile    = "core/build/test-results/jvmTest/TEST-a.xml"
	coverageFile = "core/build/reports/kover/report.xml"
	mainFile     = "core/src/commonMain/kotlin/demo/Sums.kt"
	testFile     = "core/src/commonTest/kotlin/demo/SumsTest.kt"
)

// project is one module with a passed test, and half of its four lines covered.
func project(t *testing.T) clitest.Call {
	return folder(t, map[string]string{
		".gitignore":            "build/\n",
		"core/build.gradle.kts": "",
		mainFile:                Source("demo", 5),
		testFile:                Source("demo", 40),
		junitFile:               Suite(Pass("demo.SumsTest", "adds[jvm]")),
		coverageFile:            Kover(Covered("demo", "Sums.kt", " ++--")),
	})
}

// failing is a case of the project's test class that fails on a line.
func failing(name, message string, line int) string {
	return Fail("demo.SumsTest", name, message, fmt.Sprintf("demo.SumsTest.test(SumsTest.kt:%d)", line))
}

// folder is a call in a new folder with these files.
func folder(t *testing.T, files map[string]string) clitest.Call {
	return clitest.Call{Dir: NewDir(t, files)}
}
