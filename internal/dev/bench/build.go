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

// language is how a build's files are written.
type language struct {
	name, folder, extension string
	rootScript, plugin      string
	// method takes a number and a divisor, class a module, a number and methods, and test a module, a number and milliseconds.
	method, class, test string
}

func java() language {
	return language{
		name:      "Java",
		folder:    "java",
		extension: "java",
		plugin:    "java-library",
		method:    "  public static long f%d(int n) { return java.util.stream.IntStream.range(0, n).filter(i -> i %% %d == 0).count(); }\n",
		class:     "package m%d;\npublic class C%d {\n%s}\n",
		test:      "package m%d;\npublic class C%[2]dTest {\n  @org.junit.Test public void counts() throws Exception {\n    Thread.sleep(%d);\n    org.junit.Assert.assertEquals(5, C%[2]d.f1(10));\n  }\n}\n",
	}
}

func kotlin() language {
	return language{
		name:       "Kotlin",
		folder:     "kotlin",
		extension:  "kt",
		plugin:     "org.jetbrains.kotlin.jvm",
		rootScript: "buildscript { repositories { mavenCentral() }; dependencies { classpath 'org.jetbrains.kotlin:kotlin-gradle-plugin:2.3.21' } }\n",
		method:     "  fun f%d(n: Int) = (0 until n).count { it %% %d == 0 }\n",
		class:      "package m%d\nobject C%d {\n%s}\n",
		test:       "package m%d\nclass C%[2]dTest {\n  @org.junit.Test fun counts() {\n    Thread.sleep(%d)\n    org.junit.Assert.assertEquals(5, C%[2]d.f1(10))\n  }\n}\n",
	}
}

// layeredBuild writes a build in which every module needs the first. With slow tests, their
// times are log-normal, as real suites' are: most take seconds, and a few take most of the time.
func (b bench) layeredBuild(name string, in language, slowTests bool) string {
	dir, random := b.path(name), rand.New(rand.NewPCG(36, 1))
	write(
		filepath.Join(dir, "gradlew"),
		fmt.Sprintf("#!/bin/sh\nexec '%s/gradle-9.3.1/bin/gradle' \"$@\"\n", os.Getenv("KMP_RIG")),
	)
	write(filepath.Join(dir, ".gitignore"), ".gradle/\nbuild/\n")
	write(
		filepath.Join(dir, "gradle.properties"),
		fmt.Sprintf(
			"org.gradle.jvmargs=-Xmx3g\norg.gradle.parallel=true\norg.gradle.configuration-cache=%t\nkotlin.compiler.execution.strategy=in-process\n",
			!slowTests,
		),
	)
	write(filepath.Join(dir, "build.gradle"), in.rootScript)
	settings := fmt.Sprintf("buildCache.local.directory = '%s'\n", b.path(name+"-cache"))
	for m := range buildModules {
		settings += fmt.Sprintf("include 'm%d'\n", m)
		script := "plugins { id '" + in.plugin + "'; id 'jacoco' }\nrepositories { mavenCentral() }\ndependencies { testImplementation 'junit:junit:4.13.2' }\n"
		for range min(m, 1+random.IntN(4)) {
			script += fmt.Sprintf("dependencies { api project(':m%d') }\n", random.IntN(m))
		}
		module := filepath.Join(dir, fmt.Sprint("m", m))
		write(filepath.Join(module, "build.gradle"), script)
		var methods strings.Builder
		for method := range 40 {
			fmt.Fprintf(&methods, in.method, method, method+1)
		}
		for class := range 3 + random.IntN(12) {
			write(
				filepath.Join(module, fmt.Sprintf("src/main/%s/m%d/C%d.%s", in.folder, m, class, in.extension)),
				fmt.Sprintf(in.class, m, class, &methods),
			)
		}
		millis := int(700 * math.Exp(1.2*random.NormFloat64()))
		if !slowTests {
			millis = 0
		}
		for class := range 3 {
			write(
				filepath.Join(module, fmt.Sprintf("src/test/%s/m%d/C%dTest.%s", in.folder, m, class, in.extension)),
				fmt.Sprintf(in.test, m, class, millis),
			)
		}
	}
	write(filepath.Join(dir, "settings.gradle"), settings)
	commit(dir)
	return dir
}
