package project

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
)

// Graph maps a task's path to the task.
type Graph map[string]Task

// Task is a node of Gradle's task graph.
type Task struct {
	Type string `json:"type,omitempty"`
	// Idle is set for a task without actions.
	Idle  bool     `json:"idle,omitempty"`
	Needs []string `json:"needs,omitempty"`
	// Finalizers run whenever this task does.
	Finalizers []string `json:"finalizers,omitempty"`
	// Reads lists the files that the task declares as inputs, less what the build makes.
	Reads []Input `json:"reads,omitempty"`
	// Settings is a digest of its other inputs, such as system properties, where those could be listed.
	Settings string `json:"settings,omitempty"`
}

// IsCoverageCheck reports whether the task is one of the build's own coverage gates.
func (t Task) IsCoverageCheck() bool { return coverageCheck.MatchString(t.Type) }

// OnlyReports reports whether the task is known to do nothing but report on tests, or judge their coverage.
func (t Task) OnlyReports() bool { return reporting.MatchString(t.Type) }

// IsAndroids reports whether the task's type is one of the Android plugin's.
func (t Task) IsAndroids() bool { return strings.HasPrefix(t.Type, "com.android.") }

// IsKotlins reports whether the task's type is one of the Kotlin plugin's or Kover's.
func (t Task) IsKotlins() bool {
	return strings.HasPrefix(t.Type, "org.jetbrains.kotlin.") || strings.HasPrefix(t.Type, "kotlinx.kover.")
}

var coverageCheck = regexp.MustCompile(`\.(JacocoCoverageVerification|Kover\w*VerifyTask)$`)

var reporting = regexp.MustCompile(`^(org\.gradle\.testing\.jacoco|kotlinx\.kover)\.|TestReport$|JacocoReportTask$`)

// Closure returns the tasks and all that they need.
func (g Graph) Closure(tasks ...string) sets.Set { return g.reach(tasks, false) }

// Triggered returns all that Gradle runs for the tasks, which takes in finalizers.
func (g Graph) Triggered(tasks ...string) sets.Set { return g.reach(tasks, true) }

func (g Graph) reach(tasks []string, finalizers bool) sets.Set {
	reached := sets.Set{}
	for queue := slices.Clone(tasks); len(queue) > 0; {
		task := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if reached[task] {
			continue
		}
		reached.Add(task)
		queue = append(queue, g[task].Needs...)
		if finalizers {
			queue = append(queue, g[task].Finalizers...)
		}
	}
	return reached
}

// Finalizers returns the tasks that follow one, and those that follow them in turn.
func (g Graph) Finalizers(task string) []string {
	found := sets.Set{}
	for queue := slices.Clone(g[task].Finalizers); len(queue) > 0; queue = queue[1:] {
		if !found[queue[0]] {
			found[queue[0]] = true
			queue = append(queue, g[queue[0]].Finalizers...)
		}
	}
	return found.Sorted()
}

// CoverageChecks returns the build's own coverage gates that the tasks set off.
func (g Graph) CoverageChecks(tasks ...string) (checks []string) {
	for _, task := range g.Triggered(tasks...).Sorted() {
		if g[task].IsCoverageCheck() {
			checks = append(checks, task)
		}
	}
	return checks
}

// builds matches the types of task that compile or package code, and write no source.
var builds = regexp.MustCompile(`^(org\.jetbrains|com\.android|kotlinx)\.|(Compile|Jar|ProcessResources)$`)

// GeneratesTests reports whether compiling a leg's tests needs a task that may write some, wherever it puts them.
func (g Graph) GeneratesTests(module Module, leg Leg) bool {
	var tests, production []string
	for _, compilation := range module.Compilations {
		switch {
		case slices.Contains(leg.Compilations, compilation.Name):
			tests = append(tests, compilation.Tasks...)
		case compilation.IsProduction():
			production = append(production, compilation.Tasks...)
		}
	}
	forProduction := g.Closure(production...)
	seen := sets.Set{}
	for queue := tests; len(queue) > 0; queue = queue[1:] {
		for _, path := range g[queue[0]].Needs {
			switch need := g[path]; {
			case forProduction[path] || seen[path]:
			case need.Idle:
				seen[path] = true
				queue = append(queue, path)
			case need.Type != "" && !builds.MatchString(need.Type):
				return true
			}
		}
	}
	return false
}

// Dependents returns the graph with every edge turned round.
func (g Graph) Dependents() Graph {
	reversed := make(Graph, len(g))
	for path, task := range g {
		for _, need := range task.Needs {
			reversed[need] = Task{Needs: append(reversed[need].Needs, path)}
		}
	}
	return reversed
}

// ReportInputs returns the tests and compilations that a coverage report draws on,
// looking through Kover's own helper tasks.
func (g Graph) ReportInputs(report string) []string {
	inputs, seen := sets.Set{}, sets.Set{}
	for queue := slices.Clone(g[report].Needs); len(queue) > 0; queue = queue[1:] {
		switch task := queue[0]; {
		case seen[task]:
		case strings.HasPrefix(g[task].Type, "kotlinx.kover."):
			seen[task] = true
			queue = append(queue, g[task].Needs...)
		default:
			inputs[task] = true
		}
	}
	return inputs.Sorted()
}
