package annotate

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
)

var (
	quotedName     = regexp.MustCompile(`"([^"]+)"`)
	notInClassName = regexp.MustCompile(`[^\pL\pN_]`)
)

// outlineOf returns what a file declares. Each file is parsed once.
func (s *Sources) outlineOf(file string) *outline.File {
	if known, found := s.outlines.Load(file); found {
		return known.(*outline.File)
	}
	parsed := outline.Parse(file, s.Read(file))
	s.outlines.Store(file, &parsed)
	return &parsed
}

// HasClasses is false for a file that compiles to no JVM class, such as one with only expect declarations.
func (s *Sources) HasClasses(file string) bool { return len(s.topLevelClasses(file)) > 0 }

// Declaring returns those of the files that compile to the given JVM class. The class's name has no package,
// as in Cart$Item or CartKt. An expect declaration compiles to nothing.
func (s *Sources) Declaring(files []string, class string) []string {
	outermost, rest, _ := strings.Cut(class, "$")
	if outermost == "ComposableSingletons" {
		outermost, _, _ = strings.Cut(rest, "$")
	}
	return keep(files, func(file string) bool { return slices.Contains(s.topLevelClasses(file), outermost) })
}

// topLevelClasses lists the JVM classes that a file compiles to, without the nested ones.
func (s *Sources) topLevelClasses(file string) []string {
	declared := s.outlineOf(file)
	var names []string
	for _, class := range declared.Classes {
		if class.Outer == nil && !class.Is("expect") {
			names = append(names, class.Name)
		}
	}
	if path.Ext(file) == ".kt" && hasTopLevelCode(declared) {
		facade := cmp.Or(jvmName(declared), facadeOf(file))
		// The second name is that of the file's part of a @JvmMultifileClass.
		names = append(names, facade, facade+"__"+facadeOf(file))
	}
	return names
}

func hasTopLevelCode(declared *outline.File) bool {
	return declared.HasTopLevelValues || slices.ContainsFunc(declared.Functions, func(f outline.Function) bool {
		return f.Class == nil && !slices.Contains(f.Modifiers, "expect")
	})
}

// jvmName returns the name that @file:JvmName gives to a file's top-level code, or "".
func jvmName(declared *outline.File) string {
	for _, annotation := range declared.Annotations {
		name := quotedName.FindStringSubmatch(annotation.Arguments)
		if outline.SimpleName(annotation.Name) == "JvmName" && name != nil {
			return name[1]
		}
	}
	return ""
}

// facadeOf names the class of a Kotlin file's top-level code: Clock_jvmKt for clock.jvm.kt.
func facadeOf(file string) string {
	name := notInClassName.ReplaceAllString(strings.TrimSuffix(path.Base(file), path.Ext(file)), "_") + "Kt"
	return strings.ToUpper(name[:1]) + name[1:]
}
