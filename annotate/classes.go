package annotate

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// modifiers matches the annotations and keywords in front of a declaration.
const modifiers = `^((?:@\S+\s+|@[\w.]+\(.*\)\s+|[a-z-]+\s+)*)`

var (
	classDeclaration  = regexp.MustCompile(modifiers + "(?:class|object|interface|enum|record)\\s+`?([\\pL\\pN_]+)")
	memberDeclaration = regexp.MustCompile(modifiers + `(?:fun|val|var)[\s<]`)
	jvmName           = regexp.MustCompile(`^@file:.*\bJvmName\((?:name\s*=\s*)?"([^"]+)"`)
	notInClassName    = regexp.MustCompile(`[^\pL\pN_]`)
)

// HasClasses is false for a file that compiles to no JVM class, such as one with only expect declarations.
func (s *Sources) HasClasses(file string) bool { return len(s.classesOf(file).topLevel) > 0 }

// Declaring returns those of some files that compile to a JVM class, whose name has no package: Cart$Item or CartKt.
// An expect declaration compiles to nothing.
func (s *Sources) Declaring(files []string, class string) []string {
	outermost, rest, _ := strings.Cut(class, "$")
	if outermost == "ComposableSingletons" {
		outermost, _, _ = strings.Cut(rest, "$")
	}
	var atTopLevel, indented []string
	for _, file := range files {
		declared := s.classesOf(file)
		if slices.Contains(declared.topLevel, outermost) {
			atTopLevel = append(atTopLevel, file)
		} else if slices.Contains(declared.indented, outermost) {
			indented = append(indented, file)
		}
	}
	if len(atTopLevel) > 0 {
		return atTopLevel
	}
	return indented
}

// declaredClasses are the names in one file. Those on indented lines are most likely nested in another class.
type declaredClasses struct{ topLevel, indented []string }

func (s *Sources) classesOf(file string) declaredClasses {
	if known, found := s.classes.Load(file); found {
		return known.(declaredClasses)
	}
	var declared declaredClasses
	defaultFacade := facadeOf(file)
	facade := defaultFacade
	hasTopLevelCode := false
	for _, line := range s.Text(file) {
		trimmed := strings.TrimLeft(line, " \t")
		isTopLevel := len(trimmed) == len(line)
		if class := classDeclaration.FindStringSubmatch(trimmed); class != nil {
			switch {
			case isExpect(class[1]):
			case isTopLevel:
				declared.topLevel = append(declared.topLevel, class[2])
			default:
				declared.indented = append(declared.indented, class[2])
			}
		} else if member := memberDeclaration.FindStringSubmatch(line); member != nil {
			hasTopLevelCode = hasTopLevelCode || !isExpect(member[1])
		} else if renamed := jvmName.FindStringSubmatch(line); renamed != nil {
			facade = renamed[1]
		}
	}
	if hasTopLevelCode {
		// The second name is that of the file's part of a @JvmMultifileClass.
		declared.topLevel = append(declared.topLevel, facade, facade+"__"+defaultFacade)
	}
	s.classes.Store(file, declared)
	return declared
}

func isExpect(modifiers string) bool { return slices.Contains(strings.Fields(modifiers), "expect") }

// facadeOf names the class of a Kotlin file's top-level code: Clock_jvmKt for clock.jvm.kt.
func facadeOf(file string) string {
	name := notInClassName.ReplaceAllString(strings.TrimSuffix(path.Base(file), path.Ext(file)), "_") + "Kt"
	return strings.ToUpper(name[:1]) + name[1:]
}
