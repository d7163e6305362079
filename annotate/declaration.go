package annotate

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
)

// maxSupertypes bounds the search for an inherited test.
const maxSupertypes = 5

// parameters matches what runners append to a test's name, such as (String), [1] or [a, b].
var parameters = regexp.MustCompile(`(\([\w.,\[\] ]*\))?(\[.*\])?$`)

func functionName(test string) string {
	if name := parameters.ReplaceAllString(test, ""); name != "" {
		return name
	}
	return test
}

// findClass returns the class of that name directly within outer, or else the first one of that name, or nil.
// For a top-level class, outer is nil.
func findClass(declared *outline.File, outer *outline.Class, name string) *outline.Class {
	var first *outline.Class
	for _, class := range declared.Classes {
		if class.Name == name && class.Outer == outer {
			return class
		}
		if class.Name == name && first == nil {
			first = class
		}
	}
	return first
}

// declarationLine returns the line of the test's function, or else that of its class, or else 1.
func (s *Sources) declarationLine(file string, failure Failure) int {
	_, names := splitClass(failure.Class)
	var class *outline.Class
	for _, name := range names {
		if inner := findClass(s.outlineOf(file), class, name); inner != nil {
			class = inner
		}
	}
	if line := s.testLine(file, class, functionName(failure.Name)); line > 0 {
		return line
	}
	if class != nil {
		return class.Line
	}
	return 1
}

// testLine returns the line on which a file declares a test, or 0. It looks first in the class, which may be nil.
func (s *Sources) testLine(file string, class *outline.Class, name string) int {
	declared := s.outlineOf(file)
	if class != nil {
		if line := functionLine(class.Functions, name); line > 0 {
			return line
		}
		if line := s.searchText(file, class.Line, name); line > 0 {
			return line
		}
	}
	if line := functionLine(declared.Functions, name); line > 0 {
		return line
	}
	return s.searchText(file, 1, name)
}

func functionLine(functions []outline.Function, name string) int {
	for _, function := range functions {
		if function.Name == name {
			return function.Line
		}
	}
	return 0
}

// searchText finds a test that is not among the outline's functions, from the given line on, or returns 0.
// That is a test which a spec names with a string, as in test("adds") {, or one in a file that was understood in part.
func (s *Sources) searchText(file string, from int, name string) int {
	incomplete := s.outlineOf(file).Doubtful
	lines := s.Text(file)
	for number := from; number <= len(lines); number++ {
		line := strings.TrimSpace(lines[number-1])
		if !strings.Contains(line, name) || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "*") {
			continue
		}
		_, afterString, _ := strings.Cut(line, `"`+name+`"`)
		opensBlock := strings.HasPrefix(strings.TrimLeft(afterString, ") \t"), "{")
		if opensBlock || incomplete && strings.Contains(strings.ReplaceAll(line, "`", ""), " "+name+"(") {
			return number
		}
	}
	return 0
}

// declaringFile finds the file that declares a test. It looks in the test's class, and then in its supertypes.
// If none of them has the test, it returns the class's own file.
func (s *Sources) declaringFile(failure Failure, pkg, className, function string) string {
	own := s.classFile(failure, &pkg, className)
	for file, step := own, 0; file != "" && step < maxSupertypes; step++ {
		if s.testLine(file, nil, function) > 0 {
			return file
		}
		class := findClass(s.outlineOf(file), nil, className)
		if class == nil || len(class.Supertypes) == 0 {
			break
		}
		className = outline.SimpleName(class.Supertypes[0])
		file = s.classFile(failure, nil, className)
	}
	return own
}

// classFile finds the file that declares a class, in any package if pkg is nil. It looks at files
// named like the class, and only then at the rest of the module.
func (s *Sources) classFile(failure Failure, pkg *string, class string) string {
	if class == "" {
		return ""
	}
	declares := func(file string) bool {
		if !repopath.IsCode(file) || pkg != nil && s.Package(file) != *pkg {
			return false
		}
		// A search for the name is much faster than parsing, and rules out most files.
		return bytes.Contains(s.read(file), []byte(class)) && findClass(s.outlineOf(file), nil, class) != nil
	}
	var named []string
	for _, extension := range []string{".kt", ".java", ".groovy", ".scala"} {
		named = append(named, keep(s.byName[class+extension], declares)...)
	}
	file := s.choose(named, failure)
	inModule := file != "" && (failure.Module == "" || s.Module(file) == failure.Module)
	if inModule && fitForFailure(s.SourceSet(file), failure) >= 0 {
		return file
	}
	near := slices.Clone(s.Under(failure.Module))
	for _, dir := range failure.SourceDirs {
		near = append(near, s.Under(dir)...)
	}
	return s.choose(append(keep(near, declares), named...), failure)
}
