package annotate

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
)

// maxSupertypes bounds the search for an inherited test.
const maxSupertypes = 5

// parameters matches what runners append to a test's name: (String), [1], [a, b], or the hash of a value class.
var parameters = regexp.MustCompile(`(\([\w.,\[\] ]*\))?(\[.*\])?$`)

func functionName(test string) string {
	if name := parameters.ReplaceAllString(test, ""); name != "" {
		return name
	}
	return test
}

func classPattern(name string) *regexp.Regexp {
	return regexp.MustCompile(
		"^[\\w@(). \\t]*\\b(?:class|object|interface)\\s+`?" + regexp.QuoteMeta(name) + "(?:[^\\w]|$)",
	)
}

// functionPattern matches a Kotlin, Java or Groovy function, or the string that names a test in a spec.
func functionPattern(name string) *regexp.Regexp {
	quoted := regexp.QuoteMeta(name)
	return regexp.MustCompile(
		"\\b(?:fun|void|def)\\s+[`\"']?" + quoted + "[`\"']?\\s*\\(|\"" + quoted + "\"\\)?\\s*\\{",
	)
}

// firstMatch returns the number of the first line after from that has name and matches, or 0.
func firstMatch(lines []string, from int, name string, pattern func(string) *regexp.Regexp) int {
	var compiled *regexp.Regexp
	for i := from; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		if !strings.Contains(line, name) || strings.HasPrefix(line, "//") || strings.HasPrefix(line, "*") {
			continue
		}
		if compiled == nil {
			compiled = pattern(name)
		}
		if compiled.MatchString(line) {
			return i + 1
		}
	}
	return 0
}

// declarationLine is the line of the test's function, else of its class, else the first.
func (s *Sources) declarationLine(file string, failure Failure) int {
	lines := s.Text(file)
	_, names := splitClass(failure.Class)
	class := 0
	for _, name := range names {
		class = max(class, firstMatch(lines, class, name, classPattern))
	}
	function := functionName(failure.Name)
	for _, from := range []int{max(0, class-1), 0} {
		if line := firstMatch(lines, from, function, functionPattern); line > 0 {
			return line
		}
	}
	return max(class, 1)
}

// declaringFile finds the file that declares a test, by its class and then that class's supertypes.
func (s *Sources) declaringFile(failure Failure, pkg, class, function string) string {
	own := s.classFile(failure, &pkg, class)
	for file, step := own, 0; file != "" && step < maxSupertypes; step++ {
		lines := s.Text(file)
		if firstMatch(lines, 0, function, functionPattern) > 0 {
			return file
		}
		class = supertypeOf(lines, class)
		file = s.classFile(failure, nil, class)
	}
	return own
}

var supertype = regexp.MustCompile(`^[^{(:]*(?:\([^)]*\))?\s*(?::|\bextends\b)\s*(?:\w+\.)*(\w+)`)

func supertypeOf(lines []string, class string) string {
	at := firstMatch(lines, 0, class, classPattern)
	if at == 0 {
		return ""
	}
	_, header, _ := strings.Cut(strings.Join(lines[at-1:min(len(lines), at+5)], " "), " "+class)
	if found := supertype.FindStringSubmatch(header); found != nil {
		return found[1]
	}
	return ""
}

// classFile finds the file that declares a class, in any package if pkg is nil. It looks at files
// named like the class, and only then at the rest of the module.
func (s *Sources) classFile(failure Failure, pkg *string, class string) string {
	if class == "" {
		return ""
	}
	declaring := func(files []string) []string {
		return slices.DeleteFunc(slices.Clone(files), func(file string) bool {
			return !repopath.IsCode(file) || pkg != nil && s.Package(file) != *pkg ||
				!bytes.Contains(s.read(file), []byte(class)) || firstMatch(s.Text(file), 0, class, classPattern) == 0
		})
	}
	named := declaring(
		slices.Concat(
			s.byName[class+".kt"],
			s.byName[class+".java"],
			s.byName[class+".groovy"],
			s.byName[class+".scala"],
		),
	)
	file := s.choose(named, failure)
	inModule := file != "" && (failure.Module == "" || s.Module(file) == failure.Module)
	if inModule && fitForFailure(s.SourceSet(file), failure) >= 0 {
		return file
	}
	near := slices.Clone(s.Under(failure.Module))
	for _, dir := range failure.SourceDirs {
		near = append(near, s.Under(dir)...)
	}
	return s.choose(append(declaring(near), named...), failure)
}
