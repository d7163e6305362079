package plan

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// cachedSourceBytes returns a function that sums the files below a folder, and walks each folder once.
func cachedSourceBytes(w *workspace.Workspace) func(dir string) int64 {
	sizes := map[string]int64{}
	return func(dir string) int64 {
		if _, known := sizes[dir]; !known {
			sizes[dir] = w.SourceBytes(dir)
		}
		return sizes[dir]
	}
}

// describeModules keeps what the later steps need to know of each module, in the model's order.
func describeModules(model *project.Model, sourceBytes func(dir string) int64) []planfile.Module {
	var modules []planfile.Module
	for _, module := range model.Modules {
		described := planfile.Module{
			Path:           module.Path,
			Dir:            module.Dir,
			Type:           module.Type,
			CoveragePlugin: module.CoveragePlugin(),
		}
		described.TestBuildType, described.Flavors = module.Android()
		described.MainSources, described.OtherSources = productionSources(module, sourceBytes)
		modules = append(modules, described)
	}
	return modules
}

// productionSources lists the folders that hold written code for the JVM, and those that hold only other code.
func productionSources(module project.Module, sourceBytes func(dir string) int64) (forJVM, others []string) {
	jvm, other := sets.Set{}, sets.Set{}
	for _, compilation := range module.Compilations {
		if !compilation.Main && strings.Contains(strings.ToLower(compilation.Name), "test") {
			continue
		}
		for _, dir := range compilation.Sources {
			if sourceBytes(dir) == 0 || repopath.Within(dir, module.BuildDir) {
				continue
			}
			if compilation.Platform.OnJVM() {
				jvm.Add(dir)
			} else {
				other.Add(dir)
			}
		}
	}
	return jvm.Sorted(), slices.DeleteFunc(other.Sorted(), func(dir string) bool { return jvm[dir] })
}

// addShapes lets each shard confirm the dependencies and source folders on whose account legs were left out.
func addShapes(modules []planfile.Module, model *project.Model) {
	for i, module := range model.Modules {
		modules[i].Shape = planfile.ShapeOf(module)
	}
}

// graphFor keeps as much of the task graph as a shard needs. From it a shard tells which legs a failed
// task blocked or followed, and whether that task is a coverage gate.
func graphFor(model *project.Model, shards []planfile.Shard) project.Graph {
	var tasks []string
	for _, shard := range shards {
		tasks = append(tasks, shard.Tasks...)
	}
	graph := project.Graph{}
	for path := range model.Graph.Triggered(tasks...) {
		task := model.Graph[path]
		kept := project.Task{Needs: task.Needs, Finalizers: task.Finalizers}
		if task.OnlyReports() {
			kept.Type = task.Type
		}
		if len(kept.Needs) > 0 || len(kept.Finalizers) > 0 || kept.Type != "" {
			graph[path] = kept
		}
	}
	return graph
}
