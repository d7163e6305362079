package project

import (
	"maps"
	"regexp"
	"slices"
	"strings"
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
	// Reads lists the repository's folders and files that the task declares as inputs, less what the build makes.
	Reads []string `json:"reads,omitempty"`
}

var coverageCheck = regexp.MustCompile(`\.(JacocoCoverageVerification|Kover\w*VerifyTask)$`)

// Set is a set of paths.
type Set map[string]bool

// SetOf returns the set of some paths.
func SetOf(paths ...string) Set {
	set := make(Set, len(paths))
	for _, path := range paths {
		set[path] = true
	}
	return set
}

// Sorted lists the set.
func (s Set) Sorted() []string { return KeysOf(s) }

// KeysOf lists a map's keys in order.
func KeysOf[V any](byPath map[string]V) []string { return slices.Sorted(maps.Keys(byPath)) }

// HasAny reports whether any of the paths is in the set.
func (s Set) HasAny(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return s[path] })
}

// Closure returns the tasks and all that they need.
func (g Graph) Closure(tasks ...string) Set { return g.reach(tasks, false) }

// Triggered returns all that Gradle runs for the tasks, which takes in finalizers.
func (g Graph) Triggered(tasks ...string) Set { return g.reach(tasks, true) }

func (g Graph) reach(tasks []string, finalizers bool) Set {
	reached := Set{}
	for queue := slices.Clone(tasks); len(queue) > 0; {
		task := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		if reached[task] {
			continue
		}
		reached[task], queue = true, append(queue, g[task].Needs...)
		if finalizers {
			queue = append(queue, g[task].Finalizers...)
		}
	}
	return reached
}

// CoverageChecks returns the build's own coverage gates that the tasks set off.
func (g Graph) CoverageChecks(tasks ...string) (checks []string) {
	for _, task := range g.Triggered(tasks...).Sorted() {
		if coverageCheck.MatchString(g[task].Type) {
			checks = append(checks, task)
		}
	}
	return checks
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

// ReportInputs returns the tests and compilations that a coverage report draws on, looking through Kover's own helper tasks.
func (g Graph) ReportInputs(report string) []string {
	inputs, seen := Set{}, Set{}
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

// MapReads rewrites the paths that tasks read, and keeps those that a change to the repository can touch.
func (m *Model) MapReads(convert func(string) string) {
	made := SetOf(m.BuildDirs()...)
	for name, task := range m.Graph {
		reads := task.Reads
		task.Reads = nil
		for _, path := range reads {
			if path = convert(path); Within(path, "") && !made.HasAny(Lineage(path)) {
				task.Reads = append(task.Reads, path)
			}
		}
		m.Graph[name] = task
	}
}

// LinkNativeCompilations adds the edges that the Kotlin plugin leaves out on a host that cannot
// build a target. Seen from Linux, an iOS compilation needs none of its dependencies' compilations.
func (m *Model) LinkNativeCompilations() {
	for _, module := range m.Modules {
		for _, compilation := range module.Compilations {
			if compilation.KonanTarget != "" {
				m.link(module.Path, compilation, false)
			}
		}
	}
}

func (m *Model) link(module string, compilation Compilation, add bool) {
	for _, path := range compilation.Tasks {
		task, known := m.Graph[path]
		if known == add { // the first pass takes the tasks in the graph, and recursion adds the others once
			continue
		}
		m.Graph[path] = task
		dependencies := SetOf(compilation.DependsOn...)
		for _, need := range task.Needs {
			dependencies[ModuleOf(need)] = true
		}
		delete(dependencies, module)
		for _, dependency := range dependencies.Sorted() {
			other := m.Module(dependency)
			if other == nil {
				continue
			}
			for _, theirs := range other.Compilations {
				if theirs.Main && theirs.KonanTarget == compilation.KonanTarget {
					task.Needs = append(task.Needs, theirs.Tasks...)
					m.link(dependency, theirs, true)
				}
			}
		}
		task.Needs = SetOf(task.Needs...).Sorted()
		m.Graph[path] = task
	}
}
