package impact

import (
	"cmp"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/buildscript"
)

// Affected is the tasks that a change can reach.
type Affected struct {
	m *Map
	// everything is the reason why no task is spared, or "".
	everything string
	// reached and reasons are indexed by node.
	reached []bool
	reasons []string
}

// NewAffected starts an empty change.
func (m *Map) NewAffected() *Affected {
	nodes := len(m.graph.names)
	return &Affected{m: m, everything: m.unknown, reached: make([]bool, nodes), reasons: make([]string, nodes)}
}

// AddFile adds a changed, new or deleted file.
func (a *Affected) AddFile(file string) {
	nodes := a.m.place(file)
	// The model was made without a deleted file, so no task is seen to read it.
	if !a.m.checkout.Exists(file) {
		for _, listing := range project.ListingsWith(file) {
			nodes = append(nodes, a.m.listers[listing]...)
		}
	}
	if slices.Contains(nodes, a.m.graph.script(":")) {
		a.addEverything(file + " changed, which can affect any leg")
	}
	a.add(nodes, file+" changed")
}

// AddScript adds an edit to a script. What it did to other projects before counts as much as what it does now.
func (a *Affected) AddScript(file, before string) {
	now := a.m.checkout.Read(file)
	appliesOthers := !slices.Equal(buildscript.AppliedScripts(before), buildscript.AppliedScripts(now))
	if buildscript.ReachesOtherProjects(before) || appliesOthers {
		a.addEverything(file + " changed, which can affect any leg")
	}
	a.AddFile(file)
}

func (a *Affected) addEverything(reason string) {
	a.everything = cmp.Or(a.everything, reason)
}

func (a *Affected) add(nodes []node, reason string) {
	walk(a.m.graph.neededBy, nodes, a.reached, func(n node) { a.reasons[n] = reason })
}

// Why returns a change that reaches a task, or "" when none does.
func (a *Affected) Why(task string) string {
	id, known := a.m.graph.ids[task]
	if !known {
		return a.everything
	}
	return cmp.Or(a.everything, a.reasons[id])
}

// Changing returns the tasks that can change with no change to any file, because a dependency is a
// snapshot or has a dynamic version, or because they read something outside the repository.
func (m *Map) Changing() *Affected {
	a := m.NewAffected()
	if m.model.Classpaths == nil {
		a.addEverything("its dependencies are not known")
	}
	for _, classpath := range m.model.Classpaths {
		if len(classpath.Changing) > 0 {
			a.addClasspath(classpath, "its dependency "+classpath.Changing[0]+" can change")
		}
	}
	for _, path := range sets.Keys(m.readers) {
		if !repopath.Within(path, "") {
			a.add(m.readers[path], path+" lies outside the repository")
		}
	}
	return a
}

func (a *Affected) addClasspath(classpath project.Classpath, reason string) {
	g := a.m.graph
	switch {
	case a.m.model.Module(classpath.Module) == nil:
	case classpath.Scope == "script" || slices.Contains(a.m.model.BuildLogic, classpath.Module):
		a.addEverything(reason + ", and build logic uses it")
	case classpath.Compilation != "":
		a.add([]node{g.compilation(classpath.Module, classpath.Compilation)}, reason)
	default:
		a.add([]node{g.tools(classpath.Module)}, reason)
	}
}
