package junit

import (
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

const (
	deviceProperties = `<properties><property name="device" value="Tablet"/>` +
		`<property name="project" value=":maps"/></properties>`
	unmet       = "org.junit.AssumptionViolatedException"
	processDied = "Test run failed to complete. Process crashed."
)

func testCase(inner string) string { return `<testcase name="a">` + inner + `</testcase>` }

func TestAnUnmetAssumptionIsASkip(t *testing.T) {
	assumption := "<failure>" + unmet + ": no GPS\nat org.junit.Assume.assumeTrue(Assume.java:1)</failure>"
	typed := `<failure type="` + unmet + `" message="no GPS"/>`
	for name, tc := range map[string]struct {
		suite string
		want  Status
	}{
		"as the Android plugin writes it": {testCase(assumption), Skipped},
		"without a message":               {testCase("<failure>" + unmet + "\nat a.B.c(B.kt:1)</failure>"), Skipped},
		"with a type, on a device":        {deviceProperties + testCase(typed), Skipped},
		"with a type, from Gradle":        {testCase(typed), Failed},
		"before a failed tear-down":       {testCase(assumption + "<failure>a.Leak</failure>"), Failed},
		"after a failure":                 {testCase("<failure>a.Leak</failure>" + assumption), Failed},
		"as the cause of a failure":       {testCase("<failure>a.Oops\nCaused by: " + unmet + "</failure>"), Failed},
		"in the message of a failure":     {testCase("<failure>a.Oops: wanted " + unmet + "</failure>"), Failed},
	} {
		t.Run(name, func(t *testing.T) {
			cases := parse(t, `<testsuite failures="1">`+tc.suite+`</testsuite>`)
			testkit.Equal(t, "status", cases[0].Status, tc.want)
		})
	}
}

func TestOnlyAFailureWithoutAReasonMayBeAnIgnoredTest(t *testing.T) {
	for suite, want := range map[string]bool{
		testCase(`<failure/>`):                                                  true,
		testCase("<failure>\n</failure>"):                                       true,
		testCase(`<failure>Test ignored</failure>`):                             true,
		testCase(`<failure message="no"/>`):                                     false,
		testCase(`<error/>`):                                                    false,
		testCase(`<failure/><failure>a.Oops</failure>`):                         false,
		`<testcase name="a" status="failed"/>`:                                  false,
		testCase(`<failure/>`) + "<system-err>" + processDied + "</system-err>": false,
	} {
		c := parse(t, testkit.Suite(suite))[0]
		testkit.Equal(t, "status of "+suite, c.Status, Failed)
		testkit.Equal(t, "MayBeIgnored of "+suite, c.MayBeIgnored, want)
	}
}

func TestACrashIsFoundAfterThePlatformsErrors(t *testing.T) {
	platformError := "Failed to receive the test results.\n" + strings.Repeat("at a.Driver.run(Driver.kt:1)\n", 200)
	log := "<system-err>" + platformError + processDied + "\n</system-err>"
	for name, tc := range map[string]struct {
		suite     string
		wantFatal bool
	}{
		"on a device":                {testCase("<failure/>") + log, true},
		"on a device that has a log": {deviceProperties + testCase("<failure/>") + "<system-out/>" + log, true},
		"in what a JVM test printed": {testCase("<failure/>") + "<system-out/>" + log, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := parse(t, testkit.Suite(tc.suite))[0]
			testkit.Equal(t, "fatal", c.Fatal, tc.wantFatal)
			namesCrash := strings.HasPrefix(c.Failure.Message, processDied)
			testkit.Equal(t, "the message names the crash", namesCrash, tc.wantFatal)
		})
	}
}

func TestACallerCanKnowThatAReportIsFromADevice(t *testing.T) {
	document := testkit.Suite(testCase(`<failure type="` + unmet + `"/>`))
	report, err := ParseFromDevice(&xmlscan.Scanner{}, strings.NewReader(document))
	testkit.Must(t, err)
	testkit.Equal(t, "status", report.Cases[0].Status, Skipped)
}
