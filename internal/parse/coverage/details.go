package coverage

import (
	"io"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/xmlscan"
)

// Key names a <sourcefile> within its report.
type Key struct{ Group, Package, Name string }

// Key names the file within its report.
func (f File) Key() Key { return Key{f.Group, f.Package, f.Name} }

// Details is what a report says of a file besides its Lines. Split needs it for an entry that joins several files.
type Details struct {
	Classes []Class
	// MissesInstructions holds the number of each line on which some instruction did not run.
	MissesInstructions map[int32]bool
}

// Class is a <class>. Its name has no package.
type Class struct {
	Name string
	Counters
	Methods []Method
}

// Method is a <method>.
type Method struct {
	Name string
	Counters
	// EndsOnBrace is set when the closing brace counts as a line, as with JaCoCo for a method that returns nothing.
	EndsOnBrace bool
}

// Counters are those of a class or a method.
type Counters struct{ CoveredLines, MissedLines, MissedInstructions, Branches int }

func (c *Counters) add(other Counters) {
	c.CoveredLines += other.CoveredLines
	c.MissedLines += other.MissedLines
	c.MissedInstructions += other.MissedInstructions
	c.Branches += other.Branches
}

func (c Counters) lines() int { return c.CoveredLines + c.MissedLines }

// ParseDetails reads a report again, for the details of a few files.
func ParseDetails(scanner *xmlscan.Scanner, r io.Reader, keys []Key) (map[Key]*Details, error) {
	details := map[Key]*Details{}
	for _, key := range keys {
		details[key] = &Details{MissesInstructions: map[int32]bool{}}
	}
	scanner.Reset(r)
	var key Key
	for kind := scanner.Next(); kind != xmlscan.Done; kind = scanner.Next() {
		if kind != xmlscan.Start {
			continue
		}
		switch string(scanner.Name()) {
		case "group":
			key.Group = scanner.Attr("name")
		case "package":
			key.Package = strings.ReplaceAll(scanner.Attr("name"), "/", ".")
		case "class":
			key.Name = scanner.Attr("sourcefilename")
			if wanted := details[key]; wanted != nil {
				wanted.Classes = append(wanted.Classes, readClass(scanner))
			} else {
				scanner.SkipTo([]byte("</class>"))
			}
		case "sourcefile":
			key.Name = scanner.Attr("name")
			if details[key] == nil {
				scanner.SkipTo([]byte("</sourcefile>"))
			}
		case "line":
			if wanted := details[key]; wanted != nil && xmlscan.Count(scanner.Raw("mi")) > 0 {
				wanted.MissesInstructions[int32(xmlscan.Count(scanner.Raw("nr")))] = true
			}
		}
	}
	return details, scanner.Err()
}

func readClass(scanner *xmlscan.Scanner) Class {
	name := scanner.Attr("name")
	class := Class{Name: name[strings.LastIndexByte(name, '/')+1:]}
	for depth := scanner.Depth(); scanner.Depth() >= depth; {
		kind := scanner.Next()
		if kind == xmlscan.Done {
			break
		}
		isCounter := string(scanner.Name()) == "counter"
		switch {
		case kind != xmlscan.Start:
		case string(scanner.Name()) == "method":
			isJaCoCo := scanner.Raw("line") != nil
			isVoid := strings.HasSuffix(scanner.Attr("desc"), ")V")
			class.Methods = append(class.Methods, Method{Name: scanner.Attr("name"), EndsOnBrace: isJaCoCo && isVoid})
		case isCounter && scanner.Depth() == depth+1:
			class.add(readCounter(scanner))
		case isCounter && len(class.Methods) > 0:
			class.Methods[len(class.Methods)-1].add(readCounter(scanner))
		}
	}
	return class
}

func readCounter(scanner *xmlscan.Scanner) Counters {
	missed := max(0, xmlscan.Count(scanner.Raw("missed")))
	covered := max(0, xmlscan.Count(scanner.Raw("covered")))
	switch string(scanner.Raw("type")) {
	case "LINE":
		return Counters{CoveredLines: covered, MissedLines: missed}
	case "INSTRUCTION":
		return Counters{MissedInstructions: missed}
	case "BRANCH":
		return Counters{Branches: missed + covered}
	}
	return Counters{}
}
