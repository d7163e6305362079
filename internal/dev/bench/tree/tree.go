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
	// JUnit and Coverage list the reports.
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

// unit is a class.
type unit struct{ module, pkg, folder, name string }

// newUnit makes a module's ith class. Some names recur in every module,
// and some modules leave the package out of their folders.
func newUnit(dir string, module, i int) unit {
	u := unit{
		module: dir,
		pkg:    fmt.Sprintf("org.example.part%d.area%d", module, i%5),
		name:   fmt.Sprintf("Part%dThing%d", module, i),
	}
	if i%12 == 0 {
		u.name = fmt.Sprintf("Common%d", i)
	}
	if i == 0 {
		u.pkg = "org.example.wiring"
	}
	u.folder = strings.ReplaceAll(u.pkg, ".", "/")
	if module%7 == 2 {
		u.folder = fmt.Sprintf("area%d", i%5)
	}
	return u
}

func (g *generator) module(m int) {
	dir := fmt.Sprintf("layer%d/part%d", m%6, m)
	g.write(dir+"/build.gradle.kts", "plugins { id(\"library\") }\n")
	var report strings.Builder
	report.WriteString("<?xml version=\"1.0\" ?>\n<report name=\"Kover\">\n")
	for i := range filesPerModule {
		u := newUnit(dir, m, i)
		g.source(u, &report, i < changedPerModule)
		if i < classesPerModule {
			g.tests(u, 2+m%2)
		}
	}
	g.Coverage = append(g.Coverage, g.write(dir+"/build/reports/kover/report.xml", report.String()+"</report>\n"))
}
