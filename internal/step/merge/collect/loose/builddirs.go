package loose

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// buildDirs finds the modules' build folders without entering any module's sources.
func buildDirs(w *workspace.Workspace) []string {
	isModule := func(dir string) bool { return hasScript(w, dir, "build") }
	top := path.Join(w.Project, ".")
	var dirs []string
	w.Walk(w.Project, func(dir string, entry fs.DirEntry) bool {
		switch name := entry.Name(); {
		case !entry.IsDir() || strings.HasPrefix(name, "."):
			return false
		case name == "build" && !isModule(dir):
			dirs = append(dirs, dir)
			if owner := path.Dir(dir); owner == top || hasScript(w, owner, "settings") || !isModule(owner) {
				dirs = append(dirs, centralBuildDirs(w, dir)...)
			}
			return false
		case name == "src": // The root's src folder may hold modules.
			return path.Dir(dir) == top || !isModule(path.Dir(dir))
		}
		return true
	})
	// Flutter keeps its Gradle build in android/, and has it write to the build folder beside that.
	if above := path.Dir(top); w.Project != "" && !isModule(above) && !hasScript(w, above, "settings") {
		for _, dir := range centralBuildDirs(w, path.Join(above, "build")) {
			if _, found := moduleNamed(w, w.Project, path.Base(dir)); found {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

func hasScript(w *workspace.Workspace, dir, name string) bool {
	return slices.ContainsFunc([]string{".gradle.kts", ".gradle"}, func(extension string) bool {
		_, err := os.Stat(w.Abs(path.Join(dir, name+extension)))
		return err == nil
	})
}

// centralBuildDirs lists what may be the build folders of other modules within one: build/app or build/core/data.
func centralBuildDirs(w *workspace.Workspace, buildDir string) (dirs []string) {
	w.Walk(buildDir, func(dir string, entry fs.DirEntry) bool {
		name := entry.Name()
		if !entry.IsDir() || name == "test-results" || name == "tmp" {
			return false
		}
		dirs = append(dirs, dir)
		below := dir[len(buildDir):]
		return !isReportsDir(name) && slices.ContainsFunc(w.Sources().Modules(), func(module string) bool {
			return strings.Contains("/"+module, below+"/")
		})
	})
	return dirs
}

func isReportsDir(name string) bool { return name == "reports" || name == "outputs" }

// centralModule returns the folder of the module that builds into build/NAME, if the repository has that module.
func centralModule(w *workspace.Workspace, dir string) (string, bool) {
	i := strings.LastIndex("/"+dir, "/build/")
	owner := dir[:max(0, i-1)]
	name := dir[i+len("build/"):]
	if module, found := moduleNamed(w, owner, name); found {
		return module, true
	}
	// In a module with sources, any other folder of the build folder is that module's own.
	if len(w.Sources().Under(path.Join(owner, "src"))) > 0 {
		return owner, true
	}
	return moduleNamed(w, w.Project, name)
}

// moduleNamed finds the module below a folder whose own folder ends with a name: data, core/data or core-data.
// Of several it takes the one nearest to the top, and the build's own before any other.
func moduleNamed(w *workspace.Workspace, within, name string) (string, bool) {
	var found []string
	for _, module := range w.Sources().Modules() {
		folders := strings.Split(module, "/")
		for i := range folders {
			isNamed := strings.Join(folders[i:], "/") == name || strings.Join(folders[i:], "-") == name
			if isNamed && repopath.Within(module, within) {
				found = append(found, module)
			}
		}
	}
	if len(found) == 0 {
		return "", false
	}
	distance := func(module string) int {
		const elsewhere = 1000
		if !repopath.Within(module, w.Project) {
			return elsewhere + strings.Count(module, "/")
		}
		return strings.Count(module, "/")
	}
	return slices.MinFunc(found, func(a, b string) int { return distance(a) - distance(b) }), true
}

// xmlBelow lists the XML files in some subfolders of each build folder.
func xmlBelow(w *workspace.Workspace, buildDirs []string, subdirs ...string) []string {
	var files []string
	for _, buildDir := range buildDirs {
		for _, subdir := range subdirs {
			w.Walk(path.Join(buildDir, subdir), func(file string, entry fs.DirEntry) bool {
				if !entry.IsDir() && strings.EqualFold(path.Ext(file), ".xml") {
					files = append(files, file)
				}
				return entry.Name() != "binary" && entry.Name() != "html"
			})
		}
	}
	return files
}
