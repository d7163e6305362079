// Package impact owns the question of which tasks a file can affect. Choosing the legs for a change
// and fingerprinting a leg's inputs both rest on its one answer.
package impact

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/project"
)

// DefaultIgnore lists the files that no test is taken to read, unless they lie in a source or resource folder.
func DefaultIgnore() []string {
	return []string{
		"**/*.md", "**/{LICENSE,NOTICE,CODEOWNERS}*", "**/docs/**/*.{png,jpg,gif,svg}",
		"**/.gitignore", "**/.idea/**", "**/.DS_Store", ".github/ISSUE_TEMPLATE/**",
	}
}

// A module's script that reaches into other projects is build logic.
var configuresOthers = regexp.MustCompile(`\b(allprojects|rootProject\.(subprojects|tasks|ext|extra|extensions)|gradle\.\w+\s*[{(.]|evaluationDependsOn)|(?m:^\s*project\([^)]*\)\s*[{.])`)

// Map places files in a model.
type Map struct {
	model  *project.Model
	ignore []string
	read   func(file string) string
	// readers maps an input, which is a folder or a module's script, to the tasks that read it.
	readers    map[string][]string
	byModule   map[string][]string
	logicDirs  []string
	dependents project.Graph
}

// New indexes a model. read returns a file's text, or "".
func New(model *project.Model, ignore []string, read func(file string) string) *Map {
	m := &Map{model: model, ignore: ignore, read: read, readers: map[string][]string{}, byModule: map[string][]string{}, dependents: model.Graph.Dependents()}
	for task := range model.Graph {
		m.byModule[project.ModuleOf(task)] = append(m.byModule[project.ModuleOf(task)], task)
	}
	for _, module := range model.Modules {
		if slices.Contains(model.BuildLogic, module.Path) {
			m.logicDirs = append(m.logicDirs, module.Dir)
		}
		for _, compilation := range module.Compilations {
			for _, dir := range slices.Concat(compilation.Sources, compilation.Resources) {
				m.readers[dir] = append(m.readers[dir], m.compilers(module, compilation)...)
			}
		}
	}
	return m
}

// compilers returns the tasks through which a compilation reaches a leg.
func (m *Map) compilers(module project.Module, compilation project.Compilation) []string {
	tasks := slices.Clone(compilation.Tasks)
	for _, leg := range module.Legs {
		if slices.Contains(leg.Compilations, compilation.Name) {
			tasks = append(tasks, leg.Task)
		}
	}
	if len(tasks) == 0 {
		return m.byModule[module.Path]
	}
	return tasks
}

// place returns the inputs that a file is part of. A file in none affects everything, unless it is ignored.
func (m *Map) place(file string) (inputs []string, everything bool) {
	if strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".gradle.kts") {
		if i := slices.IndexFunc(m.model.Modules, func(module project.Module) bool { return module.BuildFile == file }); i >= 0 {
			return m.placeScript(m.model.Modules[i])
		}
	}
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if _, isInput := m.readers[dir]; isInput {
			inputs = append(inputs, dir)
		}
	}
	if len(inputs) > 0 {
		// A source folder that is a module's own folder holds its settings and properties too.
		return inputs, m.IsBuildLogic(file) || slices.ContainsFunc(m.model.Modules, func(module project.Module) bool { return slices.Contains(inputs, module.Dir) })
	}
	return nil, !slices.ContainsFunc(m.ignore, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
}

func (m *Map) placeScript(module project.Module) (inputs []string, everything bool) {
	if module.Path == ":" || m.IsBuildLogic(module.BuildFile) || configuresOthers.MatchString(m.read(module.BuildFile)) {
		return nil, true
	}
	if _, known := m.readers[module.BuildFile]; !known {
		m.readers[module.BuildFile] = m.tasksBelow(module.Path)
	}
	return []string{module.BuildFile}, false
}

// tasksBelow returns the tasks of a module and of the modules that its script can configure as subprojects.
func (m *Map) tasksBelow(path string) []string {
	tasks := []string{}
	for module, own := range m.byModule {
		if module == path || strings.HasPrefix(module, path+":") {
			tasks = append(tasks, own...)
		}
	}
	return tasks
}

// IsBuildLogic reports whether a file belongs to one of the build's own plugins.
func (m *Map) IsBuildLogic(file string) bool {
	return slices.ContainsFunc(m.logicDirs, func(dir string) bool { return project.Within(file, dir) })
}

// Affected is the tasks that a change can reach.
type Affected struct {
	m *Map
	// everything is the reason why no task is spared, or "".
	everything string
	reasons    map[string]string
}

// NothingYet starts an empty change.
func (m *Map) NothingYet() *Affected {
	a := &Affected{m: m, reasons: map[string]string{}}
	if len(m.model.Graph) == 0 {
		a.everything = "the task graph is not known"
	}
	return a
}

// AddFile adds a changed, new or deleted file.
func (a *Affected) AddFile(file string) {
	inputs, everything := a.m.place(file)
	if everything {
		a.addEverything(file + " changed, which can affect any leg")
	}
	for _, input := range inputs {
		a.add(a.m.readers[input], file+" changed")
	}
}

func (a *Affected) addEverything(reason string) {
	a.everything = cmp.Or(a.everything, reason)
}

func (a *Affected) add(tasks []string, reason string) {
	for _, task := range tasks {
		if a.reasons[task] == "" {
			a.reasons[task] = reason
			a.add(a.m.dependents[task].Needs, reason)
		}
	}
}

// Why returns a change that reaches a task, or "" when none does.
func (a *Affected) Why(task string) string { return cmp.Or(a.everything, a.reasons[task]) }
