// Package project owns the model of a Gradle build, as the init script reports it, and the
// questions that can be answered from the model alone.
package project

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
)

// Model is a build with its included builds. Paths have forward slashes and are relative to the
// repository root, which is "".
type Model struct {
	Build
	// Host is the machine on which Gradle was asked.
	Host    Host     `json:"host"`
	Modules []Module `json:"modules"`
	// Graph holds every task that some leg or coverage report needs. It is empty when Gradle could not work it out.
	Graph Graph `json:"graph"`
	// Obstacles says why Gradle could not work out what a leg needs. The graph lacks these legs, and has the others.
	Obstacles map[string]string `json:"obstacles,omitempty"`
	// Ties holds, by module, what ties it to other modules and to files without an edge in the graph.
	Ties map[string]Ties `json:"ties,omitempty"`
	// Variables are the names of environment variables that the scripts shared by all modules may read.
	Variables []string `json:"variables,omitempty"`
	// BuildLogic lists the modules that the build's own plugins are made from.
	BuildLogic []string `json:"build_logic"`
	// Classpaths is nil unless it was asked for, since it costs a look at every dependency's metadata.
	Classpaths []Classpath `json:"classpaths"`
}

// Build is what holds for the whole build.
type Build struct {
	Gradle string `json:"gradle"`
	Java   string `json:"java"`
	// Workers is how many tasks Gradle may run at once.
	Workers int `json:"workers"`
	// Parallel is the build's org.gradle.parallel property, or "".
	Parallel string `json:"parallel"`
	// Homes are Gradle's user home and its installation, both of which can hold init scripts.
	Homes []string `json:"homes,omitempty"`
	// InitScripts are those that the command line names, other than ours.
	InitScripts []string `json:"init_scripts,omitempty"`
}

// Serial reports whether the build has switched parallel execution off.
func (b Build) Serial() bool { return strings.EqualFold(strings.TrimSpace(b.Parallel), "false") }

// Module is one Gradle project.
type Module struct {
	Path            string           `json:"path"`
	Dir             string           `json:"dir"`
	BuildDir        string           `json:"build_dir"`
	BuildFile       string           `json:"build_file"`
	Type            string           `json:"type"`
	DependsOn       []string         `json:"depends_on"`
	Legs            []Leg            `json:"legs"`
	CoverageReports []CoverageReport `json:"coverage_reports"`
	Compilations    []Compilation    `json:"compilations"`
	// Uses lists those of DependsOn that are more than a compilation's library, such as a processor.
	// Any platform's code of theirs can reach any task of this module.
	Uses []string `json:"uses,omitempty"`
	// ScreenshotPlugin is the id of a plugin whose tests verify nothing unless a task of its own runs.
	ScreenshotPlugin string `json:"screenshot_plugin,omitempty"`
	// IsRoot is set on the root project of the build, and of each included one.
	IsRoot bool `json:"is_root,omitempty"`
	// Build is set on the root project only.
	Build *Build `json:"build,omitempty"`
}

// Compilation is a set of source folders that are compiled together for one target.
type Compilation struct {
	Name      string   `json:"name"`
	Main      bool     `json:"main"`
	Platform  Platform `json:"platform"`
	Sources   []string `json:"sources"`
	Resources []string `json:"resources"`
	// Tasks compile it. Android's source sets have none, since each variant compiles several of them.
	Tasks     []string `json:"tasks"`
	DependsOn []string `json:"depends_on"`
}

// IsProduction reports whether modules that depend on this one get the compilation's code.
func (c Compilation) IsProduction() bool {
	if c.Platform != Android {
		return c.Main
	}
	return !androidTests.MatchString(c.Name)
}

// A flavor can be named latest, so the word must start a name or be capitalised.
var androidTests = regexp.MustCompile(`^(android/)?test([A-Z]|$)|Test([A-Z]|$)`)

// Platform is what code is compiled for: one of the constants, js, wasm, or a Native target such as ios_arm64.
type Platform string

// The platforms that run on a JVM. AnyPlatform stands for all platforms, or for one that is not known.
const (
	AnyPlatform Platform = ""
	JVM         Platform = "jvm"
	Android     Platform = "android"
)

// OnJVM reports whether the platform's code is JVM bytecode.
func (p Platform) OnJVM() bool { return p == JVM || p == Android }

// IsNative reports whether the platform is a target of Kotlin/Native.
func (p Platform) IsNative() bool { return strings.Contains(string(p), "_") }

// CoverageReport is a task that writes coverage XML.
type CoverageReport struct {
	Task string `json:"task"`
	Tool string `json:"tool"`
	File string `json:"file"`
}

// Classpath lists libraries, each as group:name.
type Classpath struct {
	Module string `json:"module"`
	// Scope is compilation, module (any of its tasks) or script (its build script).
	Scope       string   `json:"scope"`
	Compilation string   `json:"compilation"`
	Libraries   []string `json:"libraries"`
	// Changing lists those that can change with no change to the build: snapshots and dynamic versions.
	Changing []string `json:"changing"`
}

// Name is a module's path as people write it.
func Name(path string) string {
	if path == ":" {
		return path
	}
	return strings.TrimPrefix(path, ":")
}

// SplitTask parts a task's path into its module's path and its own name.
func SplitTask(task string) (module, name string) {
	cut := strings.LastIndexByte(task, ':')
	if cut <= 0 {
		return ":", task[cut+1:]
	}
	return task[:cut], task[cut+1:]
}

// TaskNames lists the names of tasks without their modules, in order, each once.
func TaskNames(tasks []string) []string {
	names := sets.Set{}
	for _, task := range tasks {
		_, name := SplitTask(task)
		names[name] = true
	}
	return names.Sorted()
}

// ModuleOf returns the path of a task's module.
func ModuleOf(task string) string {
	module, _ := SplitTask(task)
	return module
}

// Module finds a module by its path, or returns nil.
func (m *Model) Module(path string) *Module {
	i, found := slices.BinarySearchFunc(
		m.Modules,
		path,
		func(module Module, path string) int { return strings.Compare(module.Path, path) },
	)
	if !found {
		return nil
	}
	return &m.Modules[i]
}

// TestSources returns the folders that a leg's tests are compiled from, or nil when they are not known.
func (m Module) TestSources(leg Leg) []string {
	var dirs []string
	for _, compilation := range m.Compilations {
		if slices.Contains(leg.Compilations, compilation.Name) {
			dirs = append(dirs, compilation.Sources...)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// CoveragePlugin names the tool that measures the module, or is "". Kover wins over JaCoCo.
func (m Module) CoveragePlugin() string {
	if len(m.CoverageReports) == 0 {
		return ""
	}
	return m.CoverageReports[len(m.CoverageReports)-1].Tool
}

// Android returns a module's tested build type and its flavors.
func (m Module) Android() (testBuildType string, flavors []string) {
	for _, leg := range m.Legs {
		flavors = append(flavors, leg.Flavors...)
		if leg.TestedByDefault {
			testBuildType = leg.BuildType
		}
	}
	return testBuildType, sets.Of(flavors...).Sorted()
}

// Dependents counts, for each module's name, the modules that need it, directly or not.
func (m *Model) Dependents() map[string]int {
	graph, counts := Graph{}, map[string]int{}
	for _, module := range m.Modules {
		// A project without sources, such as a root that merges coverage, cannot break.
		if len(module.Compilations) > 0 {
			graph[module.Path] = Task{Needs: module.DependsOn}
		}
	}
	graph = graph.Dependents()
	for path := range graph {
		counts[Name(path)] = len(graph.Closure(path)) - 1
	}
	return counts
}

// BuildLogicDirs lists the folders that the build's own plugins are made from, with the sources that they borrow.
func (m *Model) BuildLogicDirs() (dirs []string) {
	for _, module := range m.Modules {
		if !slices.Contains(m.BuildLogic, module.Path) {
			continue
		}
		dirs = append(dirs, module.Dir)
		own := func(dir string) bool {
			return repopath.Within(dir, module.Dir) || repopath.Within(dir, module.BuildDir)
		}
		for _, compilation := range module.Compilations {
			if compilation.Main {
				borrowed := slices.DeleteFunc(slices.Concat(compilation.Sources, compilation.Resources), own)
				dirs = append(dirs, borrowed...)
			}
		}
	}
	return dirs
}

// BuildDirs lists the folders that the modules write to.
func (m *Model) BuildDirs() (dirs []string) {
	for _, module := range m.Modules {
		dirs = append(dirs, module.BuildDir)
	}
	return dirs
}

// MapPaths rewrites every path of the module.
func (m *Module) MapPaths(convert func(string) string) {
	all := func(paths []string) {
		for i := range paths {
			paths[i] = convert(paths[i])
		}
	}
	m.Dir = convert(m.Dir)
	m.BuildDir = convert(m.BuildDir)
	m.BuildFile = convert(m.BuildFile)
	for i := range m.Legs {
		m.Legs[i].Reports = convert(m.Legs[i].Reports)
		m.Legs[i].TempDir = convert(m.Legs[i].TempDir)
		m.Legs[i].Scores = convert(m.Legs[i].Scores)
		all(m.Legs[i].CoverageData)
	}
	for i := range m.CoverageReports {
		m.CoverageReports[i].File = convert(m.CoverageReports[i].File)
	}
	for _, compilation := range m.Compilations {
		all(compilation.Sources)
		all(compilation.Resources)
	}
}
