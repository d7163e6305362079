package gradle

import (
	"path"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/buildscript"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
)

// searchScripts adds to the model the variables and the files that its scripts name. Gradle has no
// public way to say what a build reads while it is configured.
func (b Build) searchScripts(model *project.Model) {
	ownScripts := project.Set{}
	for _, module := range model.Modules {
		script := b.Workspace.Read(module.BuildFile)
		isShared := module.Path == ":" || slices.Contains(model.BuildLogic, module.Path) ||
			buildscript.ReachesOtherProjects(script)
		if isShared {
			continue
		}
		ownScripts[module.BuildFile] = true
		ties := model.Ties[module.Path]
		ties.Variables = buildscript.Variables(script)
		ties.Paths = b.namedPaths(model, script, module.Dir)
		model.Ties[module.Path] = ties
	}
	root := model.Ties[":"]
	logicDirs := model.BuildLogicDirs()
	var shared strings.Builder
	for _, file := range slices.Concat(b.Workspace.Sources().Under(""), b.initScripts(model.Build)) {
		isLogic := slices.ContainsFunc(logicDirs, func(dir string) bool { return project.Within(file, dir) })
		if ownScripts[file] || !buildscript.IsScript(file) && (!isLogic || !annotate.IsCode(file)) {
			continue
		}
		text := b.Workspace.Read(file)
		shared.WriteString(text + "\n")
		root.Paths = append(root.Paths, b.namedPaths(model, text, path.Dir(file))...)
	}
	root.Paths = project.SetOf(root.Paths...).Sorted()
	model.Ties[":"] = root
	model.Variables = buildscript.Variables(shared.String())
}

// namedPaths resolves a script's paths from its own folder and from the build's.
func (b Build) namedPaths(model *project.Model, script, dir string) []string {
	paths := project.Set{}
	for _, named := range buildscript.Paths(script) {
		for _, from := range []string{dir, b.Workspace.Project} {
			resolved := strings.TrimPrefix(path.Join(from, named), "/")
			// A folder that holds the script, such as .., is a starting point and no input.
			if resolved != "." && project.Within(resolved, "") && !project.Within(dir, resolved) {
				paths[resolved] = true
			}
		}
	}
	for _, named := range buildscript.Projects(script) {
		if module := model.Module(":" + strings.TrimPrefix(named, ":")); module != nil && module.Path != ":" {
			paths[module.Dir] = true
		}
	}
	return paths.Sorted()
}
