package impact

import (
	"maps"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

// Fingerprints digests everything that can affect a task.
type Fingerprints struct {
	m *Map
	// shared stands for the files that can affect any task, and for the settings.
	shared string
	own    map[string][]string
	known  map[string]string
}

// Fingerprints takes the digest of every file that the build could read, and anything else that a result depends on.
func (m *Map) Fingerprints(digests map[string]string, settings string) *Fingerprints {
	shared, byInput := []string{settings}, map[string][]string{}
	for _, file := range slices.Sorted(maps.Keys(digests)) {
		inputs, everything := m.place(file)
		if everything {
			shared = append(shared, file, digests[file])
		}
		for _, input := range inputs {
			byInput[input] = append(byInput[input], file, digests[file])
		}
	}
	f := &Fingerprints{m: m, shared: store.Hash(shared), own: map[string][]string{}, known: map[string]string{}}
	for _, input := range slices.Sorted(maps.Keys(byInput)) {
		digest := store.Hash(byInput[input])
		for _, task := range project.SetOf(m.readers[input]...).Sorted() {
			f.own[task] = append(f.own[task], digest)
		}
	}
	return f
}

// Of returns the fingerprint of some tasks with all that they need. It is "" when one of them is not in the graph.
func (f *Fingerprints) Of(tasks ...string) string {
	parts := []string{f.shared}
	for _, task := range tasks {
		if _, inGraph := f.m.model.Graph[task]; !inGraph {
			return ""
		}
		parts = append(parts, f.digest(task))
	}
	return store.Hash(parts)
}

func (f *Fingerprints) digest(path string) string {
	if f.known[path] == "" {
		parts := append([]string{path}, f.own[path]...)
		for _, need := range f.m.model.Graph[path].Needs {
			parts = append(parts, f.digest(need))
		}
		f.known[path] = store.Hash(parts)
	}
	return f.known[path]
}
