package impact

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// node is a task, or a part of a module that tasks depend on.
type node int

// graph says which nodes a change to each can affect. It may have cycles.
type graph struct {
	model  *project.Model
	offers *project.Offers
	ids    map[string]node
	names  []string
	// needs and neededBy are indexed by node.
	needs, neededBy [][]node
}

func (g *graph) node(name string) node {
	id, known := g.ids[name]
	if !known {
		id = node(len(g.names))
		g.ids[name] = id
		g.names = append(g.names, name)
		g.needs = append(g.needs, nil)
		g.neededBy = append(g.neededBy, nil)
	}
	return id
}

func (g *graph) task(path string) node { return g.node(path) }

// script is a module's script and the files in its folder that are in no source set.
func (g *graph) script(module string) node { return g.node("script of " + module) }

// tools is what a module depends on outside its compilations' classpaths, such as a processor.
func (g *graph) tools(module string) node { return g.node("tools of " + module) }

// published is what a module hands on besides its compiled code.
func (g *graph) published(module string) node { return g.node("published by " + module) }

// sources is a compilation's own files, and compilation is those with all that is on its classpath.
func (g *graph) sources(module, name string) node { return g.node("sources " + name + " of " + module) }

func (g *graph) compilation(module, name string) node {
	return g.node("compilation " + name + " of " + module)
}

func (g *graph) link(from, to node) {
	g.needs[from] = append(g.needs[from], to)
	g.neededBy[to] = append(g.neededBy[to], from)
}

func newGraph(model *project.Model) *graph {
	g := &graph{model: model, offers: project.NewOffers(model), ids: map[string]node{}}
	g.script(":")
	g.linkTasks()
	included := model.IncludedModules()
	for i := range model.Modules {
		module := &model.Modules[i]
		g.linkModule(module, included)
		for _, compilation := range module.Compilations {
			g.linkCompilation(module, compilation)
		}
		for _, leg := range module.Legs {
			g.linkLeg(module, leg)
		}
	}
	return g
}

func (g *graph) linkTasks() {
	reports := sets.Set{}
	for _, module := range g.model.Modules {
		for _, report := range module.CoverageReports {
			reports[report.Task] = true
		}
	}
	for _, path := range sets.Keys(g.model.Graph) {
		task := g.model.Graph[path]
		from := g.task(path)
		module := project.ModuleOf(path)
		for _, need := range task.Needs {
			g.link(from, g.task(need))
		}
		// A finalizer's failure fails the build. A merged report needs every module, and judges none.
		for _, finalizer := range task.Finalizers {
			if !reports[finalizer] || project.ModuleOf(finalizer) == module {
				g.link(from, g.task(finalizer))
			}
		}
		g.link(from, g.script(module))
		// Every JS leg needs the root's npm tasks, which have no use for the modules whose coverage the root merges.
		if !task.IsKotlins() && !task.Idle {
			g.link(from, g.tools(module))
		}
		if task.IsAndroids() {
			g.linkAndroidTask(from, module)
		}
	}
	for _, path := range g.model.AndroidLooseEnds() {
		g.link(g.published(project.ModuleOf(path)), g.task(path))
	}
}

// linkAndroidTask has a task of the Android plugin need its module's production code, since its inputs are not listed.
func (g *graph) linkAndroidTask(task node, path string) {
	module := g.model.Module(path)
	if module == nil {
		return
	}
	for _, compilation := range g.offers.To(project.Android, module).Compilations {
		g.link(task, g.compilation(path, compilation.Name))
	}
}

func (g *graph) linkModule(module *project.Module, included []string) {
	if module.Path != ":" {
		g.link(g.script(module.Path), g.script(project.ModuleOf(module.Path))) // a parent configures its subprojects
	}
	tools := g.tools(module.Path)
	g.link(tools, g.script(module.Path))
	g.link(g.published(module.Path), tools)
	for _, used := range g.model.UsedBy(module) {
		g.linkOffer(tools, used, project.AnyPlatform)
	}
	for _, other := range included {
		if g.model.BuildOf(other) != g.model.BuildOf(module.Path) {
			g.linkOffer(tools, other, project.AnyPlatform)
		}
	}
}

func (g *graph) linkCompilation(module *project.Module, compilation project.Compilation) {
	from := g.compilation(module.Path, compilation.Name)
	g.link(from, g.sources(module.Path, compilation.Name))
	g.link(from, g.tools(module.Path))
	for _, task := range compilation.Tasks {
		g.link(from, g.task(task))
		g.link(g.task(task), from)
	}
	for _, dependency := range compilation.DependsOn {
		g.linkOffer(from, dependency, compilation.Platform)
	}
}

// linkLeg has a leg need its own compilations, and the files of all others of its platform, which its tests can open.
func (g *graph) linkLeg(module *project.Module, leg project.Leg) {
	from := g.task(leg.Task)
	platform := module.PlatformFor(leg.Platform())
	g.link(from, g.tools(module.Path))
	for _, compilation := range module.Compilations {
		samePlatform := platform == project.AnyPlatform || compilation.Platform == platform
		mayRun := compilation.IsProduction() || len(leg.Compilations) == 0
		switch {
		case slices.Contains(leg.Compilations, compilation.Name), samePlatform && mayRun:
			g.link(from, g.compilation(module.Path, compilation.Name))
		case samePlatform && !leg.OnAndroidDevice():
			g.link(from, g.sources(module.Path, compilation.Name))
		}
	}
}

// linkOffer has a node need all that a module gives to a platform.
func (g *graph) linkOffer(from node, path string, platform project.Platform) {
	name := "offer to " + string(platform) + " of " + path
	_, known := g.ids[name]
	offer := g.node(name)
	g.link(from, offer)
	module := g.model.Module(path)
	if known || module == nil {
		return
	}
	g.link(offer, g.published(path))
	offered := g.offers.To(platform, module)
	for _, compilation := range offered.Compilations {
		g.link(offer, g.compilation(path, compilation.Name))
	}
	for _, task := range offered.Tasks {
		g.link(offer, g.task(task))
	}
}

// walk visits, once each, the nodes that can be reached over edges. It skips those that seen has, and adds to it.
func walk(edges [][]node, from []node, seen []bool, visit func(node)) {
	for stack := slices.Clone(from); len(stack) > 0; {
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if !seen[next] {
			seen[next] = true
			visit(next)
			stack = append(stack, edges[next]...)
		}
	}
}
