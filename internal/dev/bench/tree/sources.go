package tree

import (
	"fmt"
	"strings"
)

// The parts of a Kover report.
const (
	countersXML = `<counter type="INSTRUCTION" missed="7" covered="41"/>
<counter type="BRANCH" missed="1" covered="1"/>
<counter type="LINE" missed="1" covered="6"/>
`
	methodXML = `<method name="compute%d" desc="(Ljava/lang/String;)Ljava/lang/Object;">
` + countersXML + "</method>\n"
	lineXML    = `<line nr="%d" mi="%d" ci="%d" mb="0" cb="0"/>` + "\n"
	packageXML = `<package name="%[1]s">
<class name="%[1]s/%[2]s" sourcefilename="%[2]s.kt">
%[3]s` + countersXML + `</class>
<sourcefile name="%[2]s.kt">
%[4]s` + countersXML + `</sourcefile>
</package>
`
)

// methodsBeforeChange is how many methods a changed class has in the base version.
const methodsBeforeChange = 5

// source writes a class's base version, and adds the coverage of its final version to a report.
func (g *generator) source(u unit, report *strings.Builder, changed bool) {
	source := []string{"package " + u.pkg, "", "class " + u.name + " {"}
	var methods, lines strings.Builder
	baseLines := 0
	for method := range 7 + g.random.IntN(15) {
		isNew := changed && method >= methodsBeforeChange
		fmt.Fprintf(&methods, methodXML, method)
		source = append(source, fmt.Sprintf("    fun compute%d(key: String) {", method))
		for range 2 + g.random.IntN(11) {
			source = append(source, fmt.Sprintf("        record(key, %d)", len(source)))
			g.measure(&lines, len(source), isNew)
		}
		source = append(source, "    }", "")
		if !isNew {
			baseLines = len(source)
		}
	}
	file := fmt.Sprintf("%s/src/commonMain/kotlin/%s/%s.kt", u.module, u.folder, u.name)
	g.write(file, strings.Join(source[:baseLines], "\n")+"\n}\n")
	if changed {
		g.final[file] = strings.Join(source, "\n") + "\n}\n"
	}
	fmt.Fprintf(report, packageXML, strings.ReplaceAll(u.pkg, ".", "/"), u.name, methods.String(), lines.String())
}

// measure reports and counts one line. Three in four are covered.
func (g *generator) measure(lines *strings.Builder, number int, isNew bool) {
	covered := min(1, g.random.IntN(4))
	missed := 1 - covered
	fmt.Fprintf(lines, lineXML, number, 12*missed, 7*covered)
	g.Covered += covered
	g.Missed += missed
	if isNew {
		g.PatchCovered += covered
		g.PatchMissed += missed
	}
}
