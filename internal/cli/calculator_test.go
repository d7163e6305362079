package cli_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegradle"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	model "github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

const (
	calcFile     = "calc/src/main/java/demo/Calc.java"
	calcTestFile = "calc/src/test/java/demo/CalcTest.java"
	appTestFile  = "app/src/test/java/demo/AppTest.java"
)

// calcSource has one method whose result a test checks, one that a test only calls, and one that no test calls.
const calcSource = `package demo;

class Calc {
    int add(int a, int b) {
        return a + b;
    }

    int twice(int a) {
        return a * 2;
    }

    int negate(int a) {
        return 0 - a;
    }
}
`

const calcTestSource = `package demo;

class CalcTest {
    @Test void adds() {
        assertEquals(3, new Calc().add(1, 2));
    }

    @Test void doubles() {
        new Calc().twice(1);
    }
}
`

// assertionLine is where the test adds fails.
const assertionLine = 5

// calculator is a committed build of two modules, of which app depends on calc.
type calculator struct {
	clitest.Call
	gradle *calculatorGradle
}

func newCalculator(t *testing.T) calculator {
	c := folder(t, map[string]string{
		".gitignore":        "build/\n",
		"gradlew":           "",
		"settings.gradle":   "",
		"calc/build.gradle": "",
		"app/build.gradle":  "",
		calcFile:            calcSource,
		calcTestFile:        calcTestSource,
		appTestFile:         "package demo;\n\nclass AppTest {\n    @Test void starts() {}\n}\n",
	})
	c.Commit()
	gradle := &calculatorGradle{t: t}
	c.Gradle = gradle
	home := t.TempDir()
	return calculator{Call: c.With("HOME="+home, "XDG_CACHE_HOME="+home), gradle: gradle}
}

// breakAdd makes the test CalcTest.adds fail.
func (c calculator) breakAdd() { c.Edit(calcFile, "a + b", "a - b") }

// calculatorGradle stands in for Gradle in the calculator, or in a copy of it. It reads Calc's source:
// without "a + b" the test adds fails, and with "???" nothing compiles.
type calculatorGradle struct {
	t *testing.T
	// runs lists the launches that ran tasks.
	runs []proc.Command
	// adjust changes the modules, which are the root, app and calc, before they are reported.
	adjust func(modules []model.Module)
}

// lastArgs returns the arguments of the last launch that ran tasks.
func (g *calculatorGradle) lastArgs() string {
	g.t.Helper()
	if len(g.runs) == 0 {
		g.t.Fatal("Gradle ran no task")
	}
	return strings.Join(g.runs[len(g.runs)-1].Args, " ")
}

// Launch implements gradle.Launcher.
func (g *calculatorGradle) Launch(ctx context.Context, command proc.Command, log io.Writer) (int, error) {
	build := Dir{T: g.t, Root: command.Dir}
	answer := describeCalculator(build)
	if g.adjust != nil {
		g.adjust(answer.Modules)
	}
	if !slices.Contains(command.Args, "--dry-run") {
		g.runs = append(g.runs, command)
		answer.Tasks = runCalculator(build, command.Args, log)
	}
	return fakegradle.Stub(func([]string) fakegradle.Answer { return answer }).Launch(ctx, command, log)
}

func describeCalculator(build Dir) fakegradle.Answer {
	root := model.Module{
		Path:     ":",
		Dir:      build.Root,
		BuildDir: build.Path("build"),
		Build:    &model.Build{Gradle: "9.3.1", Java: "17", Workers: 1},
	}
	calc := javaModule(build, "calc")
	calc.CoverageReports = []model.CoverageReport{
		{Task: ":calc:report", Tool: "jacoco", File: build.Path(calcCoverage)},
	}
	return fakegradle.Answer{
		Modules: []model.Module{root, javaModule(build, "app", ":calc"), calc},
		Graph: model.Graph{
			":calc:compileJava": {},
			":calc:test":        {Needs: []string{":calc:compileJava"}},
			":calc:report":      {Needs: []string{":calc:test"}},
			":app:test":         {Needs: []string{":calc:compileJava"}},
		},
	}
}

func javaModule(build Dir, name string, dependsOn ...string) model.Module {
	dir := build.Path(name)
	leg := model.Leg{
		Task:         ":" + name + ":test",
		Kind:         "jvm",
		Enabled:      true,
		Reports:      dir + "/build/test-results/test",
		Compilations: []string{"test"},
	}
	return model.Module{
		Path:      ":" + name,
		Dir:       dir,
		BuildDir:  dir + "/build",
		BuildFile: dir + "/build.gradle",
		DependsOn: dependsOn,
		Legs:      []model.Leg{leg},
		Compilations: []model.Compilation{
			{Name: "main", Main: true, Platform: model.JVM, Sources: []string{dir + "/src/main/java"}},
			{Name: "test", Platform: model.JVM, Sources: []string{dir + "/src/test/java"}, DependsOn: dependsOn},
		},
	}
}

const calcCoverage = "calc/build/reports/jacoco/report.xml"

// runCalculator writes the reports of the tasks that the arguments name, and returns their outcomes.
func runCalculator(build Dir, args []string, log io.Writer) []shardfile.Task {
	source := build.Read(calcFile)
	if strings.Contains(source, "???") {
		fmt.Fprintln(log, "> Task :calc:compileJava FAILED")
		line := build.LineOf(calcFile, "???")
		fmt.Fprintf(log, "%s:%d: error: illegal start of expression\n", build.Path(calcFile), line)
		return []shardfile.Task{{Path: ":calc:compileJava", Outcome: shardfile.Failed, Failure: "Compilation failed"}}
	}
	adds := Pass("demo.CalcTest", "adds")
	if !strings.Contains(source, "a + b") {
		frame := fmt.Sprintf("demo.CalcTest.adds(CalcTest.java:%d)", assertionLine)
		adds = Fail("demo.CalcTest", "adds", "expected 3", frame)
	}
	var tasks []shardfile.Task
	if slices.Contains(args, ":calc:test") {
		cases := map[string]string{"adds": adds, "doubles": Pass("demo.CalcTest", "doubles")}
		tasks = append(tasks, runTests(build, "calc", cases, args))
	}
	if slices.Contains(args, ":app:test") {
		tasks = append(tasks, runTests(build, "app", map[string]string{"starts": Pass("demo.AppTest", "starts")}, args))
	}
	if slices.Contains(args, ":calc:report") {
		build.Write(calcCoverage, Kover(Covered("demo", "Calc.java", "    +   +   -")))
		tasks = append(tasks, shardfile.Task{Path: ":calc:report", Outcome: shardfile.Executed})
	}
	return tasks
}

// runTests reports a module's cases, which are given by method. With --tests, only the methods that it names run.
func runTests(build Dir, module string, cases map[string]string, args []string) shardfile.Task {
	var ran []string
	for _, method := range sets.Keys(cases) {
		namesIt := func(arg string) bool { return strings.HasSuffix(arg, "."+method) }
		if !slices.Contains(args, "--tests") || slices.ContainsFunc(args, namesIt) {
			ran = append(ran, cases[method])
		}
	}
	report := Suite(ran...)
	build.Write(module+"/build/test-results/test/TEST-all.xml", report)
	task := shardfile.Task{Path: ":" + module + ":test", Outcome: shardfile.Executed}
	if strings.Contains(report, "<failure") {
		task.Outcome = shardfile.Failed
		task.Failure = "There were failing tests."
	}
	return task
}
