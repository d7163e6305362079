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

// DefaultIgnore lists the files that no test is taken to read, unless they lie among a module's sources or some task declares them.
func DefaultIgnore() []string {
	return []string{
		"**/*.md", "**/{LICENSE,NOTICE,CODEOWNERS}*", "**/docs/**/*.{png,jpg,gif,svg}",
		"**/.gitignore", "**/.idea/**", "**/.DS_Store", ".github/ISSUE_TEMPLATE/**",
	}
}

// A module's script that reaches into other projects is build logic.
var configuresOthers = regexp.MustCompile(`\b(allprojects|rootProject\.(subprojects|tasks|ext|extra|extensions)|gradle\.\w+\s*[{(.]|evaluationDependsOn)|(?m:^\s*project\([^)]*\)\s*[{.])`)

// Checkout is the repository's files.
type Checkout interface {
	// Read returns a file's text, or "".
	Read(file string) string
	// LinkTargets lists the other places that symbolic links make part of a path.
	LinkTargets(path string) []string
}

// Map places files in a model.
type Map struct {
	model    *project.Model
	ignore   []string
	checkout Checkout
	// readers maps an input to the tasks that read it. An input is a folder, a file, or the path of a module as a whole.
	readers map[string][]string
	// sourceDirs are the inputs of which every reader is taken to be known.
	sourceDirs project.Set
	moduleDirs map[string]string
	byModule   map[string][]string
	logicDirs  []string
	dependents project.Graph
}

// New indexes a model.
func New(model *project.Model, ignore []string, checkout Checkout) *Map {
	m := &Map{
		model: model, ignore: ignore, checkout: checkout, readers: map[string][]string{}, sourceDirs: project.Set{}, moduleDirs: map[string]string{},
		byModule: map[string][]string{}, logicDirs: model.BuildLogicDirs(), dependents: model.Graph.Dependents(),
	}
	for _, task := range project.KeysOf(model.Graph) {
		m.byModule[project.ModuleOf(task)] = append(m.byModule[project.ModuleOf(task)], task)
		for _, path := range model.Graph[task].Reads {
			m.readers[path] = append(m.readers[path], task)
		}
	}
	for _, module := range model.Modules {
		m.moduleDirs[module.Dir] = module.Path
		for _, compilation := range module.Compilations {
			for _, dir := range slices.Concat(compilation.Sources, compilation.Resources) {
				m.readers[dir], m.sourceDirs[dir] = append(m.readers[dir], m.compilers(module, compilation)...), true
			}
		}
	}
	m.followLinks()
	return m
}

// followLinks has whatever reads a link read its target too, since that is the path that git says has changed.
func (m *Map) followLinks() {
	made := project.SetOf(m.model.BuildDirs()...)
	for _, input := range project.KeysOf(m.readers) {
		if made.HasAny(project.Lineage(input)) {
			continue
		}
		for _, target := range m.checkout.LinkTargets(input) {
			m.readers[target] = append(m.readers[target], m.readers[input]...)
			if m.IsBuildLogic(input) {
				m.logicDirs = append(m.logicDirs, target)
			}
		}
	}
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

// place returns the inputs that a file is part of. A file in no source folder affects everything, unless it is ignored.
func (m *Map) place(file string) (inputs []string, everything bool) {
	lineage := project.Lineage(file)
	inputs = slices.DeleteFunc(slices.Clone(lineage), func(path string) bool { return m.readers[path] == nil })
	if strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".gradle.kts") {
		if i := slices.IndexFunc(m.model.Modules, func(module project.Module) bool { return module.BuildFile == file }); i >= 0 {
			module := m.model.Modules[i].Path
			return append(inputs, m.whole(module)), module == ":" || m.IsBuildLogic(file) || configuresOthers.MatchString(m.checkout.Read(file))
		}
	}
	if folders := lineage[1:]; m.sourceDirs.HasAny(folders) {
		// A source folder that is a module's own folder holds its settings and properties too.
		return inputs, m.IsBuildLogic(file) || slices.ContainsFunc(folders, func(dir string) bool { return m.sourceDirs[dir] && (dir == "" || m.moduleDirs[dir] != "") })
	}
	if !slices.ContainsFunc(m.ignore, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) }) {
		return inputs, true
	}
	// Under src, even a Markdown file may be a test's data.
	for i, dir := range lineage[1:] {
		if module := m.moduleDirs[dir]; module != "" && path.Base(lineage[i]) == "src" {
			inputs = append(inputs, m.whole(module))
		}
	}
	return inputs, false
}

// whole returns the input that every task of a module reads.
func (m *Map) whole(module string) string {
	if m.readers[module] == nil {
		m.readers[module] = m.tasksBelow(module)
	}
	return module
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
