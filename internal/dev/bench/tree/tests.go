package tree

import (
	"fmt"
	"path/filepath"
	"strings"
)

const testSource = "    @Test\n    fun `handles case %d`() {\n        check(%s().works())\n    }\n"

// The parts of a JUnit report.
const (
	suiteXML = `<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="%s" timestamp="2026-01-01T00:00:00" hostname="runner">
%s  <system-out><![CDATA[%s]]></system-out>
</testsuite>
`
	caseXML = `  <testcase name="handles case %[1]d[%[2]s]" classname="%[3]s" time="0.0%[1]d">` +
		"%[4]s</testcase>\n"
	failureXML = `<failure message="Check failed." type="java.lang.IllegalStateException">` +
		"java.lang.IllegalStateException: Check failed.\n\tat %s%s</failure>"
	frameworkFrame = "\n\tat org.junit.runners.ParentRunner.runChildren(ParentRunner.java:329)"
)

// tests writes a class's tests, and their report for each target.
func (g *generator) tests(u unit, targets int) {
	name := u.name + "Test"
	class := u.pkg + "." + name
	file := fmt.Sprintf("%s/src/commonTest/kotlin/%s/%s.kt", u.module, u.folder, name)
	count := 4 + g.random.IntN(12)
	source := "package " + u.pkg + "\n\nclass " + name + " {\n"
	for i := range count {
		source += fmt.Sprintf(testSource, i, u.name)
	}
	g.write(file, source+"}\n")

	for _, target := range []string{"jvm", "desktop", "iosSimulatorArm64"}[:targets] {
		var cases strings.Builder
		for i := range count {
			g.Tests++
			fmt.Fprintf(&cases, caseXML, i, target, class, g.outcome(class, file, i, target))
		}
		printed := strings.Repeat("a line that the test printed\n", g.random.IntN(25))
		report := fmt.Sprintf("%s/build/test-results/%sTest/TEST-%s.xml", u.module, target, class)
		g.JUnit = append(g.JUnit, g.write(report, fmt.Sprintf(suiteXML, name, cases.String(), printed)))
	}
}

// outcome returns the body of a test case. Of a hundred tests, one fails and two are skipped.
func (g *generator) outcome(class, file string, test int, target string) string {
	switch roll := g.random.IntN(100); {
	case roll > 2:
		return ""
	case roll > 0:
		g.Skipped++
		return "<skipped/>"
	}
	line := 6 + 4*test
	g.Failed++
	g.Places[fmt.Sprintf("%s:%d", file, line)] = true
	frame := fmt.Sprintf("%s.handles case %d(%s:%d)", class, test, filepath.Base(file), line)
	if strings.HasPrefix(target, "ios") {
		frame = fmt.Sprintf("%s#handles case %d(/Users/runner/work/r/r/%s:%d)", class, test, file, line)
	}
	return fmt.Sprintf(failureXML, frame, strings.Repeat(frameworkFrame, 22))
}
