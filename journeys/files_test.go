package journeys

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func repository(ts *testscript.TestScript) testkit.Dir {
	return testkit.Dir{T: of(ts).t, Root: of(ts).root}
}

func lines(texts []string) string { return strings.Join(texts, "\n") + "\n" }

func commit(ts *testscript.TestScript, _ bool, _ []string) { repository(ts).Commit() }

func writeFile(ts *testscript.TestScript, _ bool, args []string) {
	repository(ts).Write(args[0], lines(args[1:]))
}

func appendToFile(ts *testscript.TestScript, _ bool, args []string) {
	repository(ts).Append(args[0], lines(args[1:]))
}

func replaceInFile(ts *testscript.TestScript, _ bool, args []string) {
	repository(ts).Edit(args[0], args[1], args[2])
}

const wrapper = "#!/bin/sh\nexec \"$KMP_RIG/gradle-${GRADLE_VERSION:-9.3.1}/bin/gradle\" \"$@\"\n"

// javaModules is for every module that does not say that it is something else.
const javaModules = `configure(subprojects.findAll { !it.file('not-java').exists() }) {
    apply plugin: 'java-library'
    repositories { mavenCentral() }
    dependencies {
        testImplementation 'org.junit.jupiter:junit-jupiter:5.14.5'
        testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.14.5'
    }
    tasks.withType(Test).configureEach { useJUnitPlatform() }
}
`

func javaBuild(ts *testscript.TestScript, _ bool, modules []string) {
	repo := repository(ts)
	files := map[string]string{
		".gitignore":        "build/\n.gradle/\n",
		"gradle.properties": "org.gradle.jvmargs=-Xmx2g\n",
		"settings.gradle":   fmt.Sprintf("rootProject.name = 'demo'\ninclude '%s'\n", strings.Join(modules, "', '")),
		"build.gradle":      javaModules,
	}
	for _, module := range modules {
		files[strings.ReplaceAll(module, ":", "/")+"/build.gradle"] = ""
	}
	for name, text := range files {
		own, _ := os.ReadFile(repo.Path(name)) // the script's own text comes last
		repo.Write(name, text+string(own))
	}
	addWrapper(ts)
}

func sampleBuild(ts *testscript.TestScript, _ bool, args []string) {
	testkit.CopyFromProject(repository(ts), args[0], "")
	addWrapper(ts)
}

func addWrapper(ts *testscript.TestScript) {
	repo := repository(ts)
	repo.Write("gradlew", wrapper)
	ts.Check(os.Chmod(repo.Path("gradlew"), 0o755))
	repo.Commit()
}

func testClass(ts *testscript.TestScript, _ bool, args []string) {
	const source = `import static org.junit.jupiter.api.Assertions.*;

import java.nio.file.*;
import org.junit.jupiter.api.*;

class %s {
    @Test void works() throws Exception { %s }
}
`
	class := strings.TrimSuffix(filepath.Base(args[0]), ".java")
	repository(ts).Write(args[0], fmt.Sprintf(source, class, strings.Join(args[1:], " ")))
}
