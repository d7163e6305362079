package project

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
)

// Ties is what ties a module to others, and to files, without an edge in the task graph.
// An artifact transform has no edge, and neither has a platform or a file that is published as it is.
type Ties struct {
	Module string `json:"module"`
	// Substitutes lists the modules that it depends on by their coordinates.
	Substitutes []string `json:"substitutes,omitempty"`
	// Files holds the plain files among its dependencies, by compilation. Those of no compilation are under "".
	Files map[string][]Input `json:"files,omitempty"`
	// PublishedTasks make its artifacts, and PublishedFiles are the artifacts that no task makes.
	PublishedTasks []string `json:"published_tasks,omitempty"`
	PublishedFiles []Input  `json:"published_files,omitempty"`
	// PublishesUnknown is set when some artifact could not be looked at.
	PublishesUnknown bool `json:"publishes_unknown,omitempty"`
	// UsesAny is set when its script may take any module's artifact, and no configuration would show it.
	UsesAny bool `json:"uses_any,omitempty"`
	// Checks are the tasks, other than tests, that its check task runs.
	Checks []string `json:"checks,omitempty"`
	// Variables and Paths are the environment variables and the files that its script names.
	Variables []string `json:"variables,omitempty"`
	Paths     []string `json:"paths,omitempty"`
}

// Offer is what a module gives to those that depend on it.
type Offer struct {
	Compilations []Compilation
	// Tasks are those of the graph that compile or package it.
	Tasks []string
}

// Offers answers what each module gives to each platform, and remembers the answers.
type Offers struct {
	model *Model
	legs  sets.Set
	known map[offerKey]Offer
}

type offerKey struct {
	module   string
	platform Platform
}

// NewOffers indexes a model.
func NewOffers(model *Model) *Offers {
	return &Offers{model: model, legs: sets.Of(model.LegTasks()...), known: map[offerKey]Offer{}}
}

// To returns what code of one platform gets from a module.
func (o *Offers) To(platform Platform, module *Module) Offer {
	key := offerKey{module.Path, platform}
	if offer, known := o.known[key]; known {
		return offer
	}
	var offer Offer
	served := module.PlatformFor(platform)
	ties := o.model.Ties[module.Path]
	candidates := slices.Clone(ties.PublishedTasks)
	for _, compilation := range module.Compilations {
		offered := compilation.IsProduction() || ties.PublishesUnknown
		if offered && (served == AnyPlatform || compilation.Platform == served) {
			offer.Compilations = append(offer.Compilations, compilation)
			candidates = append(candidates, compilation.Tasks...)
		}
	}
	for _, task := range sets.Of(candidates...).Sorted() {
		if o.serves(task, served, module) {
			offer.Tasks = append(offer.Tasks, task)
		}
	}
	o.known[key] = offer
	return offer
}

// serves is false for a task that packages another platform's code, or the results of tests.
func (o *Offers) serves(task string, platform Platform, module *Module) bool {
	if _, inGraph := o.model.Graph[task]; !inGraph {
		return false
	}
	needs := o.model.Graph.Closure(task)
	for need := range needs {
		if o.legs[need] {
			return false
		}
	}
	var packaged []Platform
	for _, compilation := range module.Compilations {
		if needs.HasAny(compilation.Tasks) {
			packaged = append(packaged, compilation.Platform)
		}
	}
	return platform == AnyPlatform || len(packaged) == 0 || slices.Contains(packaged, platform)
}

// PlatformFor returns the module's platform that serves code of another. It is AnyPlatform when none is known to.
func (m *Module) PlatformFor(wanted Platform) Platform {
	has := func(platform Platform) bool {
		return slices.ContainsFunc(m.Compilations, func(c Compilation) bool { return c.Platform == platform })
	}
	switch {
	case has(wanted):
		return wanted
	case wanted == Android && has(JVM):
		return JVM
	}
	return AnyPlatform
}

// LegTasks lists the tasks of all legs.
func (m *Model) LegTasks() []string {
	var tasks []string
	for _, module := range m.Modules {
		for _, leg := range module.Legs {
			tasks = append(tasks, leg.Task)
		}
	}
	return tasks
}

// AllVariables lists the names of the environment variables that any script may read.
func (m *Model) AllVariables() []string {
	names := sets.Of(m.Variables...)
	for _, ties := range m.Ties {
		for _, name := range ties.Variables {
			names[name] = true
		}
	}
	return names.Sorted()
}

// ChecksBesides lists what the build's check tasks run, other than tests and what the given tasks set off.
func (m *Model) ChecksBesides(tasks []string) []string {
	running := m.Graph.Triggered(tasks...)
	checks := sets.Set{}
	for path, ties := range m.Ties {
		for _, check := range ties.Checks {
			// Gradle does not check an included build either.
			if !running[check] && m.BuildOf(path) == ":" {
				checks[check] = true
			}
		}
	}
	return checks.Sorted()
}

// UsedBy lists the modules of which any platform's code can reach any task of a module.
func (m *Model) UsedBy(module *Module) []string {
	ties := m.Ties[module.Path]
	used := slices.Concat(module.Uses, ties.Substitutes)
	if !ties.UsesAny {
		return used
	}
	for _, other := range m.Modules {
		if other.Path != module.Path {
			used = append(used, other.Path)
		}
	}
	return used
}

// IncludedModules lists the modules of included builds, other than build logic. A rule that no
// model shows can put them in place of any library.
func (m *Model) IncludedModules() []string {
	var paths []string
	for _, module := range m.Modules {
		if m.BuildOf(module.Path) != ":" && !slices.Contains(m.BuildLogic, module.Path) {
			paths = append(paths, module.Path)
		}
	}
	return paths
}

// BuildOf returns the path of the root project of a module's build, which is ":" outside included builds.
func (m *Model) BuildOf(path string) string {
	for path != ":" {
		if module := m.Module(path); module != nil && module.IsRoot {
			return path
		}
		path = ModuleOf(path)
	}
	return path
}

// HiddenTasks lists the tasks that Gradle would run, and that no leg or report is known to need.
// Each proves an edge that the model lacks.
func (m *Model) HiddenTasks() []string {
	roots := m.LegTasks()
	needed := sets.Of(m.IncludedModules()...)
	for _, module := range m.Modules {
		for _, report := range module.CoverageReports {
			roots = append(roots, report.Task)
		}
		for _, path := range slices.Concat(module.DependsOn, m.Ties[module.Path].Substitutes) {
			needed[path] = true
		}
	}
	for path := range needed {
		roots = append(roots, m.Ties[path].PublishedTasks...)
	}
	roots = append(roots, m.AndroidLooseEnds()...)
	explained := m.Graph.Triggered(roots...)
	return slices.DeleteFunc(sets.Keys(m.Graph), func(task string) bool { return explained[task] })
}

// AndroidLooseEnds lists the Android plugin's tasks that no other task is seen to need. The plugin
// hands their outputs on through transforms, within their module and to its dependents.
func (m *Model) AndroidLooseEnds() []string {
	needed := sets.Of(m.LegTasks()...)
	for _, task := range m.Graph {
		for _, need := range slices.Concat(task.Needs, task.Finalizers) {
			needed[need] = true
		}
	}
	return slices.DeleteFunc(sets.Keys(m.Graph), func(path string) bool {
		task := m.Graph[path]
		return needed[path] || !task.IsAndroids() || strings.HasSuffix(task.Type, "JacocoReportTask")
	})
}
