// Package buildscript searches the text of Gradle scripts for reasons to run more tests.
// A match never causes a test to be skipped, so a false match only costs time.
package buildscript

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// IsScript reports whether a file is a Gradle script.
func IsScript(file string) bool {
	return strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".gradle.kts")
}

var (
	// noCode matches imports and whole lines of comment. It stops where code could follow on the same line.
	noCode = regexp.MustCompile(`(?m)^[\s\x{FEFF}]*(import\s[^;\n]*|//.*|\* ([^*\n]|\*+[^*/\n])*$)`)
	// setsProperty matches an assignment to a property of another project.
	setsProperty = regexp.MustCompile(
		`\b(rootProject|parent|project\([^()]*\))\s*[?!]*\.[\w.]+(\s*\+?=[^=~]|\.set\()`)
	// lookUp matches code that only reads another project's location, name or properties.
	lookUp = regexp.MustCompile(`\b(rootProject|parent|project\([^()]*\))\s*[?!]*\.\s*` +
		`(files?|fileTree|projectDir|rootDir|buildDir|layout|name|path|group|version|libs|` +
		`property|findProperty|hasProperty|properties|isolated)\b|` +
		`\bgradle\.(startParameter|gradleVersion|gradleUserHomeDir|properties)\b`)
	// getsProject matches any other way to get hold of another project. Declaring a dependency on one does not match.
	getsProject = regexp.MustCompile(
		`\b(allprojects|rootProject|findProject|evaluationDependsOn\w*|getRootProject|getParent)\b|` +
			`(^|[^\w.'"/-]|project\.)(gradle|parent)\s*[?!]*\.\s*[a-z]|` +
			`\bproject\(([^()]|\([^()]*\))*\)\s*[?!]*[{.]|\bproject\([^()]*,\s*\{|` +
			`(=|\b(configure|with|listOf|setOf)\s*\()\s*\[?\s*project\(`,
	)
	// passesProject matches a project that is the value of a closure or an item of a list, or whose name is computed.
	passesProject = regexp.MustCompile(`([{\[]|->|\breturn)\s*project\s*\(|::project\b|\bproject\(\s*\w+\s*\)`)
	// waitsForProjects matches code that waits for other projects' scripts, so that it can read what they have set.
	waitsForProjects = regexp.MustCompile(`\b(projectsEvaluated|evaluationDependsOn\w*)\b`)
	// viewsArtifacts matches code that asks for the result of an artifact transform.
	viewsArtifacts = regexp.MustCompile(`artifactView|artifactType|ARTIFACT_TYPE`)
	applyFrom      = regexp.MustCompile(`\bapply\s*[({]?\s*from\b.*`)
)

// ReachesOtherProjects reports whether a module's script may configure another module, or read its configuration.
func ReachesOtherProjects(script string) bool {
	code := noCode.ReplaceAllString(script, "")
	rest := lookUp.ReplaceAllString(code, "")
	return setsProperty.MatchString(code) || getsProject.MatchString(rest) || passesProject.MatchString(rest)
}

// ReadsOtherScripts reports whether shared build code may read what one module's script has set, and pass it on.
func ReadsOtherScripts(script string) bool {
	return waitsForProjects.MatchString(noCode.ReplaceAllString(script, ""))
}

// HidesDependencies reports whether a script may take a project's artifact in a way that neither the
// project's configurations nor the task graph show: through a transform, from a detached configuration.
func HidesDependencies(script string) bool {
	code := noCode.ReplaceAllString(script, "")
	return strings.Contains(code, "detachedConfiguration") && viewsArtifacts.MatchString(code)
}

// AppliedScripts lists the lines that apply another script, which can configure any module.
func AppliedScripts(script string) []string {
	lines := applyFrom.FindAllString(noCode.ReplaceAllString(script, ""), -1)
	for i, line := range lines {
		lines[i] = strings.TrimSpace(line)
	}
	return lines
}

var (
	upperCaseWord = regexp.MustCompile(`\b[A-Z][A-Z0-9_]+\b`)
	namedVariable = regexp.MustCompile(`(?:[eE]nv\w*(?:\(\))?)\s*(?:\.get\w*|\.containsKey)?` +
		`[(\[.]\s*["']?([A-Za-z_]\w*)`)
)

// Variables lists the words of some scripts that may name an environment variable. A name can be
// kept in a constant, so every word in upper case counts. One that ends in _ is the start of a name.
func Variables(scripts string) []string {
	code := noCode.ReplaceAllString(scripts, "")
	names := upperCaseWord.FindAllString(code, -1)
	for _, found := range namedVariable.FindAllStringSubmatch(code, -1) {
		names = append(names, found[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

var (
	pathLiteral     = regexp.MustCompile(`"([^"\n]*/[^"\n]*)"|'([^'\n]*/[^'\n]*)'`)
	treeLiteral     = regexp.MustCompile(`\b(?:fileTree|dir)\s*\(?\s*(?:dir\s*:\s*)?["']([^"'\n/]+)["']`)
	projectLiteral  = regexp.MustCompile(`\bproject\(\s*["']([^"'\n]+)["']\s*\)\s*[?!]*\.`)
	leadingVariable = regexp.MustCompile(`^\$(\{[^}]*\}|[\w.]+)/`)
)

// Paths lists the text of a script that may name a file or a folder, each up to its first wildcard or variable.
func Paths(script string) []string {
	code := noCode.ReplaceAllString(script, "")
	var literals []string
	for _, found := range pathLiteral.FindAllStringSubmatch(code, -1) {
		literals = append(literals, found[1]+found[2])
	}
	for _, found := range treeLiteral.FindAllStringSubmatch(code, -1) {
		literals = append(literals, found[1])
	}
	var paths []string
	for _, literal := range literals {
		literal = leadingVariable.ReplaceAllString(literal, "")
		if cut := strings.IndexAny(literal, "*?$"); cut >= 0 {
			literal = path.Dir(literal[:cut] + "x")
		}
		if literal != "." && !strings.Contains(literal, ":") {
			paths = append(paths, literal)
		}
	}
	return paths
}

// Projects lists the paths of the projects that a script asks for something, such as a file or their version.
func Projects(script string) []string {
	var projects []string
	for _, found := range projectLiteral.FindAllStringSubmatch(script, -1) {
		projects = append(projects, found[1])
	}
	return projects
}
