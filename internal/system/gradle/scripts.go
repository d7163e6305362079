package gradle

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/buildscript"
)

// searchScripts adds to the model the variables and the files that its scripts name. Gradle has no
// public way to say what a build reads while it is configured.
func (b Build) searchScripts(model *project.Model) {
	ownScripts := sets.Set{}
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
		ties.UsesAny = buildscript.HidesDependencies(script)
		ties.Paths = b.namedPaths(model, script, module.Dir)
		model.Ties[module.Path] = ties
	}
	shared := b.sharedCode(model, ownScripts)
	root := model.Ties[":"]
	root.Paths = b.scriptsThatSharedCodeReads(model, shared)
	for file, text := range shared {
		root.Paths = append(root.Paths, b.namedPaths(model, text, path.Dir(file))...)
	}
	root.Paths = sets.Of(root.Paths...).Sorted()
	model.Ties[":"] = root
	texts := slices.Collect(maps.Values(shared))
	model.Variables = buildscript.Variables(strings.Join(texts, "\n"))
	if slices.ContainsFunc(texts, buildscript.HidesDependencies) {
		for _, module := range model.Modules {
			ties := model.Ties[module.Path]
			ties.UsesAny = true
			model.Ties[module.Path] = ties
		}
	}
}

// sharedCode returns, by file, the text of the scripts and plugins that can configure any module.
func (b Build) sharedCode(model *project.Model, ownScripts sets.Set) map[string]string {
	logicDirs := model.BuildLogicDirs()
	shared := map[string]string{}
	for _, file := range slices.Concat(b.Workspace.Sources().Under(""), b.initScripts(model.Build)) {
		isLogic := slices.ContainsFunc(logicDirs, func(dir string) bool { return repopath.Within(file, dir) })
		if !ownScripts[file] && (buildscript.IsScript(file) || isLogic && repopath.IsCode(file)) {
			shared[file] = b.Workspace.Read(file)
		}
	}
	return shared
}

// scriptsThatSharedCodeReads lists the modules' scripts whose values other code can carry to any module.
func (b Build) scriptsThatSharedCodeReads(model *project.Model, shared map[string]string) []string {
	buildFiles := sets.Set{}
	for _, module := range model.Modules {
		buildFiles[module.BuildFile] = true
	}
	var readsAll, appliedReaches bool
	for file, text := range shared {
		// A module's script that reads others is tied to them already, and need not tie all modules to them.
		onlyForItself := buildFiles[file] && path.Dir(file) != path.Clean(b.Workspace.Project)
		readsAll = readsAll || !onlyForItself && buildscript.ReadsOtherScripts(text)
		canBeApplied := buildscript.IsScript(file) && !buildFiles[file] && !isSettings(file)
		appliedReaches = appliedReaches || canBeApplied && buildscript.ReachesOtherProjects(text)
	}
	return slices.DeleteFunc(buildFiles.Sorted(), func(file string) bool {
		applies := appliedReaches && len(buildscript.AppliedScripts(b.Workspace.Read(file))) > 0
		return !readsAll && !applies
	})
}

func isSettings(file string) bool { return strings.HasPrefix(path.Base(file), "settings.gradle") }

// namedPaths resolves a script's paths from its own folder and from the build's.
func (b Build) namedPaths(model *project.Model, script, dir string) []string {
	paths := sets.Set{}
	for _, named := range buildscript.Paths(script) {
		for _, from := range []string{dir, b.Workspace.Project} {
			resolved := strings.TrimPrefix(path.Join(from, named), "/")
			// A folder that holds the script, such as .., is a starting point and no input.
			if resolved != "." && repopath.Within(resolved, "") && !repopath.Within(dir, resolved) {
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
