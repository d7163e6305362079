package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const buildModules = 36

// javaBuild writes a layered build in which every module needs the first. With slow tests, their
// times are log-normal, as real suites' are: most take seconds, and a few take most of the time.
func (b bench) javaBuild(name string, slowTests bool) string {
	dir, random := b.path(name), rand.New(rand.NewPCG(36, 1))
	write(filepath.Join(dir, "gradlew"), fmt.Sprintf("#!/bin/sh\nexec '%s/gradle-9.3.1/bin/gradle' \"$@\"\n", os.Getenv("KMP_RIG")))
	write(filepath.Join(dir, ".gitignore"), ".gradle/\nbuild/\n")
	write(filepath.Join(dir, "gradle.properties"), fmt.Sprintf("org.gradle.jvmargs=-Xmx3g\norg.gradle.parallel=true\norg.gradle.configuration-cache=%t\n", !slowTests))
	settings := fmt.Sprintf("buildCache.local.directory = '%s'\n", b.path(name+"-cache"))
	for m := range buildModules {
		settings += fmt.Sprintf("include 'm%d'\n", m)
		script := "plugins { id 'java-library'; id 'jacoco' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }\n"
		for range min(m, 1+random.IntN(4)) {
			script += fmt.Sprintf("dependencies { api project(':m%d') }\n", random.IntN(m))
		}
		module := filepath.Join(dir, fmt.Sprint("m", m))
		write(filepath.Join(module, "build.gradle"), script)
		var methods strings.Builder
		for method := range 40 {
			fmt.Fprintf(&methods, "  public static long f%d(int n) { return java.util.stream.IntStream.range(0, n).filter(i -> i %% %d == 0).count(); }\n", method, method+1)
		}
		for class := range 3 + random.IntN(12) {
			write(filepath.Join(module, fmt.Sprintf("src/main/java/m%d/C%d.java", m, class)), fmt.Sprintf("package m%d;\npublic class C%d {\n%s}\n", m, class, &methods))
		}
		millis := int(700 * math.Exp(1.2*random.NormFloat64()))
		if !slowTests {
			millis = 0
		}
		for class := range 3 {
			write(filepath.Join(module, fmt.Sprintf("src/test/java/m%d/C%dTest.java", m, class)), fmt.Sprintf(
				"package m%d;\npublic class C%[2]dTest {\n  @org.junit.Test public void counts() throws Exception {\n    Thread.sleep(%d);\n    org.junit.Assert.assertEquals(5, C%[2]d.f1(10));\n  }\n}\n", m, class, millis))
		}
	}
	write(filepath.Join(dir, "settings.gradle"), settings)
	commit(dir)
	return dir
}
