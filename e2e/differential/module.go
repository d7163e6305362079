package differential

import (
	"fmt"
	"path"
	"strings"
)

// module is a Gradle project's folder. Its last part is unique in a build.
type module string

func (m module) name() string            { return path.Base(string(m)) }
func (m module) path() string            { return ":" + strings.ReplaceAll(string(m), "/", ":") }
func (m module) project() string         { return "project('" + m.path() + "')" }
func (m module) file(name string) string { return string(m) + "/" + name }
func (m module) script() string          { return m.file("build.gradle") }

// toRoot leads from the module's folder, in which its tests run, to the build's.
func (m module) toRoot() string { return strings.Repeat("../", strings.Count(string(m), "/")+1) }

// class returns a full name. Each module has a package of its own, which tells its lines in a coverage report.
func (m module) class(name string) string { return "demo." + m.name() + "." + name }

func (m module) source(sourceSet, class string) string {
	return m.file("src/" + sourceSet + "/java/demo/" + m.name() + "/" + class + ".java")
}

func (m module) classText(name string, members ...string) string {
	const text = "package demo.%s;\n\npublic class %s {\n    %s\n}\n"
	return fmt.Sprintf(text, m.name(), name, strings.Join(members, "\n    "))
}

const testImports = `

import static org.junit.jupiter.api.Assertions.*;

import java.io.File;
import java.nio.file.*;
import org.junit.jupiter.api.*;

`

func (m module) testText(name string, members ...string) string {
	return strings.Replace(m.classText(name, members...), "\n\n", testImports, 1)
}

func testMethod(name, body string) string {
	return "@Test void " + name + "() throws Exception { " + body + " }"
}

// The rest of this file writes Java expressions, which the tests expect to be "right".

func isRight(expression string) string { return `assertEquals("right", ` + expression + ");" }

func valueMethod(expression string) string {
	return "public static String value() { return " + expression + "; }"
}

func reflectedValue(class string) string {
	return `Class.forName("` + class + `").getMethod("value").invoke(null)`
}

func resourceText(name string) string {
	return `new String(getClass().getResourceAsStream("/` + name + `").readAllBytes()).trim()`
}

func fileText(name string) string { return `Files.readString(Path.of("` + name + `")).trim()` }

func systemProperty(name string) string { return `System.getProperty("` + name + `", "right")` }

func rightIf(condition string) string { return condition + ` ? "right" : "wrong"` }
