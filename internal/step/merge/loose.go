package merge

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Where Gradle and its plugins write reports, below a module's build folder.
func usualJUnitDirs() []string { return []string{"test-results", "outputs/androidTest-results"} }
func usualCoverageDirs() []string {
	return []string{"reports/kover", "reports/jacoco", "reports/coverage"}
}

// gatherLoose finds the reports that no shard brings.
func (m *merger) gatherLoose() {
	m.selectedJUnit = selectFiles(m.Workspace, m.JUnit, "--junit", result.NoTestReports)
	m.selectedCoverage = selectFiles(m.Workspace, m.Coverage, "--coverage", result.CoverageDataUnavailable)
	junit, coverage := m.selectedJUnit.files(), m.selectedCoverage.files()
	if m.Plan == nil && (len(m.JUnit) == 0 || len(m.Coverage) == 0) {
		buildDirs := buildDirs(m.Workspace)
		if len(m.JUnit) == 0 && !m.CoverageOnly {
			junit = m.xmlBelow(buildDirs, usualJUnitDirs())
		}
		if len(m.Coverage) == 0 {
			coverage = m.xmlBelow(buildDirs, usualCoverageDirs())
		}
	}
	for _, file := range coverage {
		m.reports = append(m.reports, &coverageFile{source: m.looseSource(file)})
	}
	for _, file := range junit {
		m.junit = append(m.junit, &junitFile{source: m.looseSource(file)})
	}
}

// groupLoose makes a leg of each folder of reports.
func (m *merger) groupLoose() {
	parts := map[string]*part{}
	for _, file := range m.junit {
		if file.task != "" {
			continue
		}
		dir := path.Dir(file.name)
		if parts[dir] == nil {
			parts[dir] = m.looseLeg(dir).parts[0]
		}
		parts[dir].files = append(parts[dir].files, file)
	}
}

func (m *merger) looseSource(file string) source {
	return source{name: file, open: func() (*os.File, error) { return openReady(m.Workspace.Abs(file)) }}
}

// openReady opens without blocking, which saves four system calls a file, and cannot hang on a pipe.
func openReady(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (m *merger) xmlBelow(buildDirs, subdirs []string) []string {
	var files []string
	for _, buildDir := range buildDirs {
		for _, subdir := range subdirs {
			m.Workspace.Walk(path.Join(buildDir, subdir), func(file string, entry fs.DirEntry) bool {
				if !entry.IsDir() && strings.EqualFold(path.Ext(file), ".xml") {
					files = append(files, file)
				}
				return entry.Name() != "binary" && entry.Name() != "html"
			})
		}
	}
	return files
}

// looseLeg finds or makes the leg for a folder of reports. Gradle names that folder after the task.
func (m *merger) looseLeg(dir string) *leg {
	name := path.Base(dir)
	if _, below, found := strings.Cut("/"+dir, "/test-results/"); found {
		name, _, _ = strings.Cut(below, "/")
	} else if _, below, found := strings.Cut(dir, "/androidTest-results/"); found {
		name = strings.ReplaceAll(below, "/", "-")
	} else if name == "." || name == ".." {
		name = "test"
	}
	owner := m.looseModule(dir+"/", "")
	if i := slices.IndexFunc(owner.legs, func(l *leg) bool { return l.name == name && l.planned == nil }); i >= 0 {
		return owner.legs[i]
	}
	owner.legs = append(owner.legs, &leg{name: name, parts: []*part{{}}})
	return owner.legs[len(owner.legs)-1]
}

// looseModule tells from a report's path which module wrote it. Reports that were downloaded from
// other jobs have more folders in front, so the longest tail that is a module wins.
func (m *merger) looseModule(report, titled string) *module {
	prefix := ""
	for _, marker := range []string{"/test-results/", "/outputs/", "/reports/", "/surefire-reports/"} {
		if i := strings.LastIndex("/"+report, marker); i >= 0 && prefix == "" {
			prefix = ("/" + report)[:i]
		}
	}
	inBuildDir := strings.HasSuffix(prefix, "/build") || strings.HasSuffix(prefix, "/target")
	if inBuildDir {
		prefix = path.Dir(prefix)
	}
	prefix = strings.Trim(prefix, "/")
	inCentralDir := !inBuildDir && strings.Contains("/"+prefix, "/build/")
	if inCentralDir {
		if dir, found := centralModule(m.Workspace, prefix); found {
			return m.moduleIn(dir)
		}
	}
	for tail := prefix; tail != ""; _, tail, _ = strings.Cut(tail, "/") {
		for _, dir := range []string{tail, path.Join(m.Workspace.Project, tail)} {
			if m.Workspace.Sources().IsModule(dir) {
				return m.moduleIn(dir)
			}
		}
	}
	switch {
	case strings.HasPrefix(titled, ":"):
		return m.moduleIn(strings.Trim(path.Join(m.Workspace.Project, strings.ReplaceAll(titled, ":", "/")), "/"))
	case inBuildDir && repopath.Within(prefix, m.Workspace.Project):
		return m.moduleIn(prefix)
	case inCentralDir && !isReportsDir(path.Base(prefix)): // such as a Flutter plugin, whose sources are elsewhere
		return m.moduleIn(path.Join(m.Workspace.Project, path.Base(prefix)))
	}
	return m.moduleIn(m.Workspace.Project)
}

// moduleIn returns the module in a folder. Without a model, its path is taken to follow the folder.
func (m *merger) moduleIn(dir string) *module {
	if m.Plan != nil {
		if i := slices.IndexFunc(m.Plan.Modules, func(known planfile.Module) bool { return known.Dir == dir }); i >= 0 {
			return m.modules[m.Plan.Modules[i].Path]
		}
	}
	below := dir
	if repopath.Within(dir, m.Workspace.Project) {
		below = strings.TrimPrefix(dir[len(m.Workspace.Project):], "/")
	}
	return m.moduleAt(":"+strings.ReplaceAll(below, "/", ":"), dir)
}
