// Package tree writes a monorepo's worth of sources and reports, and knows the true answers.
package tree

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// With these, 70 modules make about 11,000 sources, 5,000 JUnit files and 70 MB of coverage.
const (
	filesPerModule   = 130
	classesPerModule = 30
	changedPerModule = 1
)

// Truth is what a merge should find.
type Truth struct {
	Tests, Failed, Skipped int
	Covered, Missed        int
	// PatchCovered and PatchMissed count the lines that Change adds.
	PatchCovered, PatchMissed int
	// Places holds file:line of every failure.
	Places map[string]bool
	// Reports lists the files to read.
	JUnit, Coverage []string
	// final is the text of each changed source after Change.
	final map[string]string
}

type generator struct {
	Truth
	root   string
	random *rand.Rand
	err    error
}

// Write writes the base version of the sources, and the reports of the changed version.
func Write(root string, modules int, seed uint64) (Truth, error) {
	g := &generator{
		root:   root,
		random: rand.New(rand.NewPCG(seed, 0)),
		Truth:  Truth{Places: map[string]bool{}, final: map[string]string{}},
	}
	g.write(".gitignore", "build/\n")
	for m := range modules {
		g.module(m)
	}
	return g.Truth, g.err
}

// Change makes the pull request's edits.
func (t Truth) Change(root string) error {
	g := generator{root: root}
	for file, text := range t.final {
		g.write(file, text)
	}
	return g.err
}

func (g *generator) write(name, text string) string {
	path := filepath.Join(g.root, name)
	if g.err == nil {
		g.err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if g.err == nil {
		g.err = os.WriteFile(path, []byte(text), 0o644)
	}
	return path
}

// unit is a class. Some modules leave the package out of their folders, and some names recur in every module.
type unit struct{ module, pkg, folder, name string }

func (g *generator) module(m int) {
	dir := fmt.Sprintf("layer%d/part%d", m%6, m)
	g.write(dir+"/build.gradle.kts", "plugins { id(\"library\") }\n")
	var report strings.Builder
	report.WriteString("<?xml version=\"1.0\" ?>\n<report name=\"Kover\">\n")
	for i := range filesPerModule {
		u := unit{
			module: dir,
			pkg:    fmt.Sprintf("org.example.part%d.area%d", m, i%5),
			name:   fmt.Sprintf("Part%dThing%d", m, i),
		}
		if i%12 == 0 {
			u.name = fmt.Sprintf("Common%d", i)
		}
		if i == 0 {
			u.pkg = "org.example.wiring"
		}
		if u.folder = strings.ReplaceAll(u.pkg, ".", "/"); m%7 == 2 {
			u.folder = fmt.Sprintf("area%d", i%5)
		}
		g.source(u, &report, i < changedPerModule)
		if i < classesPerModule {
			g.tests(u, 2+m%2)
		}
	}
	g.Coverage = append(g.Coverage, g.write(dir+"/build/reports/kover/report.xml", report.String()+"</report>\n"))
}

func (g *generator) source(u unit, report *strings.Builder, changed bool) {
	const counters = "<counter type=\"INSTRUCTION\" missed=\"7\" covered=\"41\"/>\n<counter type=\"BRANCH\" missed=\"1\" covered=\"1\"/>\n<counter type=\"LINE\" missed=\"1\" covered=\"6\"/>\n"
	source := []string{"package " + u.pkg, "", "class " + u.name + " {"}
	var methods, lines strings.Builder
	base := 0
	for method := range 7 + g.random.IntN(15) {
		fmt.Fprintf(
			&methods,
			"<method name=\"compute%d\" desc=\"(Ljava/lang/String;)Ljava/lang/Object;\">\n%s</method>\n",
			method,
			counters,
		)
		source = append(source, fmt.Sprintf("    fun compute%d(key: String) {", method))
		for range 2 + g.random.IntN(11) {
			source = append(source, fmt.Sprintf("        record(key, %d)", len(source)))
			hit := min(1, g.random.IntN(4))
			fmt.Fprintf(
				&lines,
				"<line nr=\"%d\" mi=\"%d\" ci=\"%d\" mb=\"0\" cb=\"0\"/>\n",
				len(source),
				12*(1-hit),
				7*hit,
			)
			g.Covered, g.Missed = g.Covered+hit, g.Missed+1-hit
			if changed && method >= 5 {
				g.PatchCovered, g.PatchMissed = g.PatchCovered+hit, g.PatchMissed+1-hit
			}
		}
		if source = append(source, "    }", ""); method < 5 || !changed {
			base = len(source)
		}
	}
	file := fmt.Sprintf("%s/src/commonMain/kotlin/%s/%s.kt", u.module, u.folder, u.name)
	g.write(file, strings.Join(source[:base], "\n")+"\n}\n")
	if changed {
		g.final[file] = strings.Join(source, "\n") + "\n}\n"
	}
	fmt.Fprintf(
		report,
		"<package name=\"%[1]s\">\n<class name=\"%[1]s/%[2]s\" sourcefilename=\"%[2]s.kt\">\n%[3]s%[5]s</class>\n<sourcefile name=\"%[2]s.kt\">\n%[4]s%[5]s</sourcefile>\n</package>\n",
		strings.ReplaceAll(u.pkg, ".", "/"),
		u.name,
		methods.String(),
		lines.String(),
		counters,
	)
}

func (g *generator) tests(u unit, targets int) {
	class := u.name + "Test"
	file := fmt.Sprintf("%s/src/commonTest/kotlin/%s/%s.kt", u.module, u.folder, class)
	source, count := "package "+u.pkg+"\n\nclass "+class+" {\n", 4+g.random.IntN(12)
	for i := range count {
		source += fmt.Sprintf(
			"    @Test\n    fun `handles case %d`() {\n        check(%s().works())\n    }\n",
			i,
			u.name,
		)
	}
	g.write(file, source+"}\n")
	for _, target := range []string{"jvm", "desktop", "iosSimulatorArm64"}[:targets] {
		var cases strings.Builder
		for i := range count {
			g.Tests++
			fmt.Fprintf(
				&cases,
				"  <testcase name=\"handles case %d[%s]\" classname=\"%s.%s\" time=\"0.0%d\">%s</testcase>\n",
				i,
				target,
				u.pkg,
				class,
				i,
				g.outcome(u.pkg+"."+class, file, i, target),
			)
		}
		g.JUnit = append(
			g.JUnit,
			g.write(
				fmt.Sprintf("%s/build/test-results/%sTest/TEST-%s.%s.xml", u.module, target, u.pkg, class),
				"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\""+class+"\" timestamp=\"2026-01-01T00:00:00\" hostname=\"runner\">\n"+cases.String()+
					"  <system-out><![CDATA["+strings.Repeat(
					"a line that the test printed\n",
					g.random.IntN(25),
				)+"]]></system-out>\n</testsuite>\n",
			),
		)
	}
}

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
	return "<failure message=\"Check failed.\" type=\"java.lang.IllegalStateException\">java.lang.IllegalStateException: Check failed.\n\tat " + frame +
		strings.Repeat(
			"\n\tat org.junit.runners.ParentRunner.runChildren(ParentRunner.java:329)",
			22,
		) + "</failure>"
}
