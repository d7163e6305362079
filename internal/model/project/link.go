package project

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
)

// AddHiddenEdges adds to the graph the edges that Gradle follows and a dry run does not show.
// Estimates, and the tasks that a shard leaves out, rest on them.
func (m *Model) AddHiddenEdges() {
	for i := range m.Modules {
		module := &m.Modules[i]
		for _, compilation := range module.Compilations {
			for _, task := range compilation.Tasks {
				if _, inGraph := m.Graph[task]; inGraph && compilation.Platform.IsNative() {
					m.linkNative(task, compilation)
				}
			}
		}
	}
	offers := NewOffers(m)
	for i := range m.Modules {
		for _, leg := range m.Modules[i].Legs {
			m.linkLeg(&m.Modules[i], leg, offers)
		}
	}
}

// linkNative has a Native compilation need those of its dependencies, and adds them to the graph if need be.
// The Kotlin plugin leaves these edges out on a host that cannot build the target.
func (m *Model) linkNative(path string, compilation Compilation) {
	task := m.Graph[path]
	m.Graph[path] = task
	dependencies := sets.Of(compilation.DependsOn...)
	for _, need := range task.Needs {
		dependencies[ModuleOf(need)] = true
	}
	delete(dependencies, ModuleOf(path))
	for _, dependency := range dependencies.Sorted() {
		for _, theirs := range m.mainCompilations(dependency, compilation.Platform) {
			task.Needs = append(task.Needs, theirs.Tasks...)
			for _, theirTask := range theirs.Tasks {
				if _, inGraph := m.Graph[theirTask]; !inGraph {
					m.linkNative(theirTask, theirs)
				}
			}
		}
	}
	task.Needs = sets.Of(task.Needs...).Sorted()
	m.Graph[path] = task
}

func (m *Model) mainCompilations(path string, platform Platform) []Compilation {
	module := m.Module(path)
	if module == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(module.Compilations), func(c Compilation) bool {
		return !c.Main || c.Platform != platform
	})
}

// linkLeg has a leg need what its module's dependencies offer. The Android plugin, for one, takes a
// JVM module's jar through an artifact transform. The new edges end at no leg, so they close no cycle.
func (m *Model) linkLeg(module *Module, leg Leg, offers *Offers) {
	task, inGraph := m.Graph[leg.Task]
	if !inGraph || !leg.Platform().OnJVM() {
		return
	}
	queue := m.UsedBy(module)
	for _, compilation := range module.Compilations {
		if compilation.Platform == module.PlatformFor(leg.Platform()) {
			queue = append(queue, compilation.DependsOn...)
		}
	}
	known := m.Graph.Closure(leg.Task)
	seen := sets.Set{}
	for ; len(queue) > 0; queue = queue[1:] {
		dependency := m.Module(queue[0])
		if dependency == nil || seen[dependency.Path] {
			continue
		}
		seen[dependency.Path] = true
		offer := offers.To(leg.Platform(), dependency)
		queue = append(queue, m.UsedBy(dependency)...)
		for _, compilation := range offer.Compilations {
			queue = append(queue, compilation.DependsOn...)
		}
		// Between Android modules the graph has the edges, and only those of the right variant.
		if dependency.PlatformFor(leg.Platform()) == Android {
			continue
		}
		for _, offered := range offer.Tasks {
			if !known[offered] {
				task.Needs = append(task.Needs, offered)
			}
		}
	}
	m.Graph[leg.Task] = task
}
