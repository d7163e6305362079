package merge

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// match is where a report's file may be: at one path, at several in different modules, or nowhere.
type match []candidate

type candidate struct {
	// module is the Gradle path under a plan, and otherwise the folder.
	module, file string
	// sameName lists the module's files of that package and name that the report can speak for, file first.
	// It is empty when there is no other.
	sameName []string
}

// Without a model, the names of source sets say what their code is for.
var (
	testSources  = regexp.MustCompile(`^(src/)?([^/]*/)?(test[^/]*|[^/]*Tests?|[^/]*Test[A-Z][^/]*)/`)
	otherSources = regexp.MustCompile(
		`^(src/)?(ios|macos|tvos|watchos|apple|darwin|native|androidNative|linux|mingw|windows|posix|js|wasm|web|nonJvm)([A-Z][^/]*)?/`,
	)
)

// role is what a source file is to coverage.
type role int

const (
	notProduction role = iota
	onJVM
	offJVM
)

// owner returns a source file's module, as candidate.module names it, and its role there.
func (m *merger) owner(file string) (string, role) {
	if m.Plan != nil {
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			if known, found := m.sourceDirs[dir]; found {
				return known.module, known.role
			}
		}
		return cmp.Or(m.Plan.ModuleHolding(file), ":"), notProduction
	}
	dir := m.Workspace.Sources().Module(file)
	below := strings.TrimPrefix(file[len(dir):], "/")
	switch segments := strings.SplitN(below, "/", 3); {
	case strings.HasPrefix(below, "src/main/") || strings.HasPrefix(below, "src/commonMain/"):
		return dir, onJVM
	case len(segments) == 3 && testSources.MatchString(segments[0]+"/"+segments[1]+"/"):
		return dir, notProduction
	case otherSources.MatchString(below):
		return dir, offJVM
	}
	return dir, onJVM
}

type sourceDir struct {
	module string
	role   role
}

func (m *merger) indexSourceDirs() {
	m.sourceDirs = map[string]sourceDir{}
	for _, module := range m.Plan.Modules {
		for _, dir := range module.OtherSources {
			if _, taken := m.sourceDirs[dir]; !taken {
				m.sourceDirs[dir] = sourceDir{module.Path, offJVM}
			}
		}
		for _, dir := range module.MainSources {
			// Of two modules that compile one folder, it belongs to the one that it lies in.
			if m.sourceDirs[dir].role != onJVM || repopath.Within(dir, module.Dir) {
				m.sourceDirs[dir] = sourceDir{module.Path, onJVM}
			}
		}
	}
}

// findAll matches each of a report's files. Without a plan, only its other files show that a report is a merged one,
// in which its author's files are joined with their namesakes.
func (m *merger) findAll(report *coverageFile) []match {
	matches, reached := make([]match, len(report.Files)), sets.Set{}
	for i, file := range report.Files {
		if matches[i] = m.find(file, report); len(matches[i]) == 1 {
			reached[matches[i][0].module] = true
		}
	}
	if report.planned != nil || len(reached) < 2 {
		return matches
	}
	author := m.keyOf(report.author)
	for i, file := range report.Files {
		if file.Group == "" && len(matches[i]) == 1 && matches[i][0].module == author {
			matches[i] = m.search(
				file,
				"",
				func(module string) bool { return reached[module] || report.author.Dir == m.Workspace.Project },
			)
		}
	}
	return matches
}

// find looks for a report's file among the sources: in the report's own module, and failing that in any that it may speak for.
func (m *merger) find(f coverage.File, report *coverageFile) match {
	own := report.author
	if merged := report.planned != nil && len(report.planned.Modules) > 1; !merged && f.Group == "" {
		if found := m.search(f, own.Dir, func(module string) bool { return module == m.keyOf(own) }); len(found) > 0 {
			return found
		}
	}
	found := m.search(f, "", func(module string) bool {
		return report.planned == nil || slices.Contains(report.planned.Modules, module)
	})
	grouped := slices.DeleteFunc(
		slices.Clone(found),
		func(c candidate) bool { return f.Group == "" || lastName(c.module) != lastName(f.Group) },
	)
	if len(grouped) == 1 {
		return grouped
	}
	return found
}

// search returns the files below a folder that have the name and package, one for each wanted module.
func (m *merger) search(f coverage.File, dir string, wanted func(module string) bool) match {
	sources := m.Workspace.Sources()
	var found match
	for _, file := range sources.Named(f.Name) {
		if !repopath.Within(file, dir) {
			continue
		}
		if module := m.ownerKey(file); wanted(module) {
			found = append(found, candidate{module: module, file: file})
		}
	}
	// Reading a file for its package is the slow part, so a folder that spells it out is believed where no other is in the running.
	if len(found) == 1 && strings.HasSuffix(found[0].file, "/"+strings.ReplaceAll(f.Package, ".", "/")+"/"+f.Name) {
		return found
	}
	return m.onePerModule(
		slices.DeleteFunc(found, func(c candidate) bool { return sources.Package(c.file) != f.Package }),
		f,
	)
}

// ownerKey is owner without the cost of the role.
func (m *merger) ownerKey(file string) string {
	if m.Plan == nil {
		return m.Workspace.Sources().Module(file)
	}
	module, _ := m.owner(file)
	return module
}

func lastName(module string) string { return module[strings.LastIndexAny(module, ":/")+1:] }

func (m *merger) keyOf(mod *module) string {
	if m.Plan != nil {
		return mod.Path
	}
	return mod.Dir
}

func (m *merger) moduleOf(c candidate) *module {
	if m.Plan != nil {
		return m.moduleAt(c.module, "")
	}
	return m.moduleIn(c.module)
}

// onePerModule joins the candidates of each module, such as an expect and its actuals, into one.
func (m *merger) onePerModule(found match, f coverage.File) match {
	if len(found) < 2 {
		return found
	}
	byModule := map[string][]string{}
	for _, c := range found {
		byModule[c.module] = append(byModule[c.module], c.file)
	}
	var joined match
	for _, module := range sets.Keys(byModule) {
		files := m.measurable(byModule[module], f.Lines)
		joined = append(joined, candidate{module: module, file: files[0]})
		if len(files) > 1 {
			joined[len(joined)-1].sameName = files
		}
	}
	return joined
}

// measurable keeps those of a module's files that a report can speak for, the best fit for its lines first.
func (m *merger) measurable(files []string, lines coverage.Lines) []string {
	sources := m.Workspace.Sources()
	files = prefer(files, func(file string) bool {
		_, role := m.owner(file)
		return role == onJVM
	})
	files = prefer(files, sources.HasClasses)
	if len(files) == 1 {
		return files
	}
	fit := map[string]int{}
	for _, file := range files {
		fit[file] = coverage.Fit(lines, sources.Read(file))
	}
	slices.SortStableFunc(files, func(a, b string) int { return fit[b] - fit[a] })
	return files
}

// prefer keeps the files that pass a test, or all if none does.
func prefer(files []string, test func(file string) bool) []string {
	if len(files) == 1 {
		return files
	}
	passed := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !test(file) })
	if len(passed) == 0 {
		return files
	}
	return passed
}
