package testkit

import (
	"fmt"
	"strings"
)

// Marked is a Kotlin file whose coverable lines end in //+ when covered and in //- when missed.
// Only its functions have code, and those at the top level must come before its classes.
type Marked string

// Marks returns whether each coverable line is covered, by its number.
func (m Marked) Marks() map[int]bool {
	marks := map[int]bool{}
	for i, line := range strings.Split(string(m), "\n") {
		if strings.HasSuffix(line, "//+") || strings.HasSuffix(line, "//-") {
			marks[i+1] = strings.HasSuffix(line, "+")
		}
	}
	return marks
}

// Joined is what Kover reports of several files with one package and name: each class apart, and their lines added up.
func Joined(pkg, name string, files ...Marked) string {
	var xml strings.Builder
	sums := map[int]*lineCount{}
	last := 0
	for _, file := range files {
		xml.WriteString(classesOf(pkg, name, file))
		for number, covered := range file.Marks() {
			if sums[number] == nil {
				sums[number] = &lineCount{}
			}
			sums[number].add(covered)
			last = max(last, number)
		}
	}
	fmt.Fprintf(&xml, `<sourcefile name="%s">`, name)
	for number := 1; number <= last; number++ {
		if sum := sums[number]; sum != nil {
			fmt.Fprintf(&xml, `<line nr="%d" mi="%d" ci="%d" mb="0" cb="0"/>`, number, sum.missed, sum.covered)
		}
	}
	return fmt.Sprintf(`<package name="%s">%s</sourcefile></package>`, pkg, xml.String())
}

type lineCount struct{ covered, missed int }

func (c *lineCount) add(covered bool) {
	if covered {
		c.covered++
	} else {
		c.missed++
	}
}

// counters gives each line one instruction.
func (c lineCount) counters() string {
	counts := fmt.Sprintf(`missed="%d" covered="%d"/>`, c.missed, c.covered)
	return `<counter type="INSTRUCTION" ` + counts + `<counter type="LINE" ` + counts
}

func classesOf(pkg, name string, file Marked) string {
	type member struct {
		name string
		lineCount
		methods []*member
	}
	class := &member{name: strings.TrimSuffix(name, ".kt") + "Kt"}
	classes := []*member{class}
	marks := file.Marks()
	for i, line := range strings.Split(string(file), "\n") {
		if strings.HasPrefix(line, "expect ") {
			continue
		}
		if _, after, found := strings.Cut(line, "class "); found {
			class = &member{name: strings.Fields(after)[0]}
			classes = append(classes, class)
		}
		if _, after, found := strings.Cut(line, "fun "); found {
			class.methods = append(class.methods, &member{name: after[:strings.IndexByte(after, '(')]})
		}
		if covered, coverable := marks[i+1]; coverable {
			class.add(covered)
			class.methods[len(class.methods)-1].add(covered)
		}
	}
	var xml strings.Builder
	for _, class := range classes {
		if len(class.methods) == 0 {
			continue
		}
		fmt.Fprintf(&xml, `<class name="%s/%s" sourcefilename="%s">`, pkg, class.name, name)
		for _, method := range class.methods {
			fmt.Fprintf(&xml, `<method name="%s" desc="()I">%s</method>`, method.name, method.counters())
		}
		xml.WriteString(class.counters() + "</class>")
	}
	return xml.String()
}
