package loose

import (
	"path"
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Without a model of the build, the names of source sets say what their code is for.
var (
	testSources   = regexp.MustCompile(`^(src/)?([^/]*/)?(test[^/]*|[^/]*Tests?|[^/]*Test[A-Z][^/]*)/`)
	nonJVMSources = regexp.MustCompile(`^(src/)?(ios|macos|tvos|watchos|apple|darwin|native|androidNative|` +
		`linux|mingw|windows|posix|js|wasm|web|nonJvm)([A-Z][^/]*)?/`)
)

// folderLayout is a collect.Layout that goes by the repository's folders. A module's key is its folder.
type folderLayout struct{ workspace *workspace.Workspace }

func (l folderLayout) Owner(file string) string { return l.workspace.Sources().Module(file) }

func (l folderLayout) Role(file string) collect.Role {
	below := strings.TrimPrefix(file[len(l.Owner(file)):], "/")
	segments := strings.SplitN(below, "/", 3)
	switch {
	case strings.HasPrefix(below, "src/main/") || strings.HasPrefix(below, "src/commonMain/"):
		return collect.OnJVM
	case len(segments) == 3 && testSources.MatchString(segments[0]+"/"+segments[1]+"/"):
		return collect.NotProduction
	case nonJVMSources.MatchString(below):
		return collect.OffJVM
	}
	return collect.OnJVM
}

func (l folderLayout) Key(module planfile.Module) string { return module.Dir }

func (l folderLayout) Module(key string) planfile.Module { return l.InFolder(key) }

func (l folderLayout) InFolder(dir string) planfile.Module {
	return collect.GuessModule(l.workspace.Project, dir)
}

// moduleDir tells from a report's path which module wrote it. titled is the module that the report names, or "".
func moduleDir(w *workspace.Workspace, report, titled string) string {
	prefix, inOwnBuildDir := beforeReports(report)
	inCentralDir := !inOwnBuildDir && strings.Contains("/"+prefix, "/build/")
	if inCentralDir {
		if dir, found := centralModule(w, prefix); found {
			return dir
		}
	}
	if dir, found := longestModuleTail(w, prefix); found {
		return dir
	}
	switch {
	case strings.HasPrefix(titled, ":"):
		return strings.Trim(path.Join(w.Project, strings.ReplaceAll(titled, ":", "/")), "/")
	case inOwnBuildDir && repopath.Within(prefix, w.Project):
		return prefix
	case inCentralDir && !isReportsDir(path.Base(prefix)): // A Flutter plugin, for one, has its sources elsewhere.
		return path.Join(w.Project, path.Base(prefix))
	}
	return w.Project
}

// beforeReports returns what comes before the folder of reports in a path, less a module's own build folder.
func beforeReports(report string) (prefix string, inOwnBuildDir bool) {
	rooted := "/" + report
	for _, marker := range []string{"/test-results/", "/outputs/", "/reports/", "/surefire-reports/"} {
		if i := strings.LastIndex(rooted, marker); i > 0 {
			prefix = rooted[:i]
			break
		}
	}
	inOwnBuildDir = strings.HasSuffix(prefix, "/build") || strings.HasSuffix(prefix, "/target")
	if inOwnBuildDir {
		prefix = path.Dir(prefix)
	}
	return strings.Trim(prefix, "/"), inOwnBuildDir
}

// longestModuleTail looks past the folders that reports have in front when they were downloaded from other jobs.
func longestModuleTail(w *workspace.Workspace, dir string) (string, bool) {
	for tail := dir; tail != ""; _, tail, _ = strings.Cut(tail, "/") {
		for _, module := range []string{tail, path.Join(w.Project, tail)} {
			if w.Sources().IsModule(module) {
				return module, true
			}
		}
	}
	return "", false
}
