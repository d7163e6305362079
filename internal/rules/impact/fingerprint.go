package impact

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/buildscript"
)

// Fingerprints digests everything that can affect a task.
type Fingerprints struct {
	m *Map
	// own holds the digest of what each node itself reads.
	own []sum
}

// sum is a digest of a set, to which members can be added in any order.
type sum [4]uint64

func digestOf(parts ...string) sum {
	var s sum
	digest := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	for i := range s {
		s[i] = binary.BigEndian.Uint64(digest[8*i:])
	}
	return s
}

func (s *sum) add(other sum) {
	for i := range s {
		s[i] += other[i]
	}
}

// Surroundings is what results depend on besides files.
type Surroundings struct {
	// Shared is a digest of what can affect any task.
	Shared string
	// Variables returns a digest of the environment variables with these names.
	Variables func(names []string) string
}

// Fingerprints takes the digest of every file that the build could read.
func (m *Map) Fingerprints(digests map[string]string, surroundings Surroundings) *Fingerprints {
	g := m.graph
	f := &Fingerprints{m: m, own: make([]sum, len(g.names))}
	for file, digest := range digests {
		for _, reader := range m.place(file) {
			f.own[reader].add(digestOf(g.names[reader], file, digest))
		}
	}
	// Without a known graph, any file can affect any task.
	if m.unknown != "" {
		f.own[g.script(":")].add(digestOf(store.Hash(digests)))
	}
	for path, task := range m.model.Graph {
		f.own[g.task(path)].add(digestOf(path, task.Settings))
	}
	f.own[g.script(":")].add(digestOf(surroundings.Shared))
	for _, module := range m.model.Modules {
		if names := m.model.Ties[module.Path].Variables; len(names) > 0 {
			f.own[g.script(module.Path)].add(digestOf(module.Path, surroundings.Variables(names)))
		}
		// A script that is applied can configure any module.
		for _, applied := range buildscript.AppliedScripts(m.checkout.Read(module.BuildFile)) {
			f.own[g.script(":")].add(digestOf(module.Path, applied))
		}
	}
	return f
}

// Of returns the fingerprint of some tasks with all that they need. It is "" when one of them is not in the graph.
func (f *Fingerprints) Of(tasks ...string) string {
	g := f.m.graph
	from := []node{g.script(":")}
	for _, task := range tasks {
		if _, inGraph := f.m.model.Graph[task]; !inGraph {
			return ""
		}
		from = append(from, g.task(task))
	}
	var total sum
	walk(g.needs, from, make([]bool, len(g.names)), func(n node) { total.add(f.own[n]) })
	return store.Hash(sets.Of(tasks...), total)
}
