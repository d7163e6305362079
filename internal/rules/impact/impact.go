package impact

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/buildscript"
)

// DefaultIgnore lists the files that no test is taken to read, unless they lie among a module's
// sources or some task declares them.
func DefaultIgnore() []string {
	return []string{
		"**/*.md", "**/{LICENSE,NOTICE,CODEOWNERS}*", "**/docs/**/*.{png,jpg,gif,svg}",
		"**/.gitignore", "**/.idea/**", "**/.DS_Store", ".github/ISSUE_TEMPLATE/**",
	}
}

// Checkout is the repository's files.
type Checkout interface {
	// Read returns a file's text, or "".
	Read(file string) string
	Exists(path string) bool
	// LinkTargets lists the other places that symbolic links make part of a path.
	LinkTargets(path string) []string
}

// Map places files in a model.
type Map struct {
	model    *project.Model
	ignore   []string
	checkout Checkout
	graph    *graph
	// unknown is the reason why nothing can be left out, or "".
	unknown string

	// readers holds, by path, the nodes that read all that is below it.
	readers map[string][]node
	// trees are the inputs that take only some of a folder's files.
	trees []tree
	// listers holds the nodes whose inputs may have come from a listing of files.
	listers map[project.Listing][]node
	// named holds, by path, the scripts that name it.
	named      map[string][]node
	sourceDirs sets.Set
	logicDirs  []string
	byDir      map[string]*project.Module
	byScript   map[string]*project.Module
	// owners holds the modules that are known to be built, and so to own the other files in their folders.
	owners sets.Set
}

type tree struct {
	project.Input
	reader node
}

// New indexes a model.
func New(model *project.Model, ignore []string, checkout Checkout) *Map {
	m := &Map{
		model:      model,
		ignore:     ignore,
		checkout:   checkout,
		graph:      newGraph(model),
		readers:    map[string][]node{},
		listers:    map[project.Listing][]node{},
		named:      map[string][]node{},
		sourceDirs: sets.Set{},
		logicDirs:  model.BuildLogicDirs(),
		byDir:      map[string]*project.Module{},
		byScript:   map[string]*project.Module{},
		owners:     sets.Set{},
	}
	if hidden := model.HiddenTasks(); len(hidden) > 0 {
		m.unknown = "Gradle runs " + hidden[0] + ", and what needs it is not known"
	}
	if len(model.Graph) == 0 {
		m.unknown = "the task graph is not known"
	}
	for _, task := range sets.Keys(model.Graph) {
		m.addInputs(model.Graph[task].Reads, m.graph.task(task))
	}
	for i := range model.Modules {
		m.addModule(&model.Modules[i])
	}
	m.followLinks()
	return m
}

func (m *Map) addInputs(inputs []project.Input, reader node) {
	for _, input := range inputs {
		if input.Pattern == "" {
			m.readers[input.Path] = append(m.readers[input.Path], reader)
		} else {
			m.trees = append(m.trees, tree{input, reader})
		}
		for _, listing := range input.Listings() {
			m.listers[listing] = append(m.listers[listing], reader)
		}
	}
}

func (m *Map) addModule(module *project.Module) {
	ties := m.model.Ties[module.Path]
	m.byDir[module.Dir] = module
	m.byScript[module.BuildFile] = module
	for _, dependency := range module.DependsOn {
		m.owners[dependency] = true
	}
	for _, compilation := range module.Compilations {
		m.owners[module.Path] = true
		for _, dir := range slices.Concat(compilation.Sources, compilation.Resources) {
			m.sourceDirs[dir] = true
			m.readers[dir] = append(m.readers[dir], m.graph.sources(module.Path, compilation.Name))
		}
		m.addInputs(ties.Files[compilation.Name], m.graph.compilation(module.Path, compilation.Name))
	}
	m.addInputs(ties.Files[""], m.graph.tools(module.Path))
	m.addInputs(ties.PublishedFiles, m.graph.published(module.Path))
	for _, path := range ties.Paths {
		m.named[path] = append(m.named[path], m.graph.script(module.Path))
	}
	script := m.checkout.Read(module.BuildFile)
	if module.Path != ":" && buildscript.ReachesOtherProjects(script) {
		// It may read what any other script has set.
		for _, other := range m.model.Modules {
			m.readers[other.BuildFile] = append(m.readers[other.BuildFile], m.graph.script(module.Path))
		}
	}
}

// followLinks has whatever reads a link read its target too, since that is the path that git says has changed.
func (m *Map) followLinks() {
	made := sets.Of(m.model.BuildDirs()...)
	for _, input := range sets.Keys(m.readers) {
		if made.HasAny(repopath.Lineage(input)) || !repopath.Within(input, "") {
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

// IsBuildLogic reports whether a file belongs to one of the build's own plugins.
func (m *Map) IsBuildLogic(file string) bool {
	return slices.ContainsFunc(m.logicDirs, func(dir string) bool { return repopath.Within(file, dir) })
}

// place returns the nodes that read a file first. The root's script stands for everything.
func (m *Map) place(file string) []node {
	lineage := repopath.Lineage(file)
	inSources := m.sourceDirs.HasAny(lineage[1:])
	ignored := !inSources && slices.ContainsFunc(m.ignore, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, file)
	})
	var nodes []node
	for _, path := range lineage {
		nodes = append(nodes, m.readers[path]...)
		// A script can read data while it is configured. A tree over a folder that is gone tells Gradle nothing.
		if m.named[path] != nil && (!ignored && !repopath.IsCode(file) || !m.checkout.Exists(path)) {
			nodes = append(nodes, m.named[path]...)
		}
	}
	for _, tree := range m.trees {
		if tree.Holds(file) {
			nodes = append(nodes, tree.reader)
		}
	}
	if owner := m.ownerOf(file, inSources, ignored); owner != "" {
		nodes = append(nodes, m.graph.script(owner))
	}
	return nodes
}

// ownerOf returns the module of which any task may read a file, or "" when all of its readers are known.
func (m *Map) ownerOf(file string, inSources, ignored bool) string {
	holder, below := m.holderOf(file)
	scripted := m.byScript[file]
	switch {
	case ignored && holder != nil && strings.HasPrefix(below, "src/"):
		return holder.Path // under src, even a Markdown file may be a test's data
	case ignored:
		return ""
	case m.IsBuildLogic(file):
		return ":"
	case scripted != nil && buildscript.ReachesOtherProjects(m.checkout.Read(file)):
		return ":"
	case scripted != nil:
		return scripted.Path
	case inSources && m.liesInAModuleThatIsASourceFolder(file):
		return ":" // such a folder holds its settings and properties too
	case inSources:
		return ""
	case holder == nil || !m.owners[holder.Path] || isConfiguration(file):
		return ":"
	}
	return holder.Path
}

// holderOf returns the innermost module whose folder holds a file, and the file's path within that folder.
func (m *Map) holderOf(file string) (*project.Module, string) {
	for _, dir := range repopath.Lineage(file)[1:] {
		if module := m.byDir[dir]; module != nil {
			return module, strings.TrimPrefix(file[len(dir):], "/")
		}
	}
	return nil, file
}

func (m *Map) liesInAModuleThatIsASourceFolder(file string) bool {
	return slices.ContainsFunc(repopath.Lineage(file)[1:], func(dir string) bool {
		return m.sourceDirs[dir] && (dir == "" || m.byDir[dir] != nil)
	})
}

// isConfiguration is true of the kinds of file that any script may load.
func isConfiguration(file string) bool {
	return buildscript.IsScript(file) || IsCatalog(file) || strings.HasSuffix(file, ".properties")
}
