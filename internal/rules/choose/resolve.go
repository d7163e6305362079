package choose

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
)

// reference is the name of a type as it is written somewhere.
type reference struct {
	name string
	from scope
}

// resolution is all that a type's name can mean.
type resolution struct {
	// names are its simple names: as it is written, and behind each alias.
	names []string
	// classes are its declarations in the repository.
	classes []scope
	// foreign are the simple names of those that the repository lacks.
	foreign []string
	// unknown is set when it may be a class of which nothing is known, and which could bring any test or tag.
	unknown bool
}

func (r *resolution) add(other resolution) {
	r.names = append(r.names, other.names...)
	r.classes = append(r.classes, other.classes...)
	r.foreign = append(r.foreign, other.foreign...)
	r.unknown = r.unknown || other.unknown
}

// resolve follows imports and aliases as the compiler would.
func (s *sources) resolve(name string, from scope) resolution {
	key := reference{name, from}
	if found, known := s.resolved[key]; known {
		return found
	}
	s.resolved[key] = resolution{unknown: true} // This ends a cycle of aliases.
	candidates, imported := candidatesFor(name, from)
	found := resolution{names: []string{outline.SimpleName(name), outline.SimpleName(imported)}}
	declared := s.lookUp(candidates)
	for _, d := range declared {
		if d.class == nil {
			found.add(s.resolve(d.aliasFor, d.scope))
		} else {
			found.add(resolution{classes: []scope{d.scope}, unknown: d.file.Doubtful})
		}
	}
	if len(declared) == 0 {
		found.foreign = []string{outline.SimpleName(imported)}
		found.unknown = !isWellKnown(imported)
	}
	s.resolved[key] = found
	return found
}

// candidatesFor lists the qualified names that a name could have, the nearest first.
// It also returns the name with its import put in, or as it is.
func candidatesFor(name string, from scope) (candidates []string, imported string) {
	for ; from.class != nil; from = from.outer() {
		candidates = append(candidates, from.name(".")+"."+name)
	}
	head, _, _ := strings.Cut(name, ".")
	for _, i := range from.file.Imports {
		if i.Name == head {
			imported = i.Path + name[len(head):]
			return append(candidates, imported), imported
		}
	}
	candidates = append(candidates, qualify(from.file.Package, name))
	for _, i := range from.file.Imports {
		if i.Name == "*" {
			candidates = append(candidates, i.Path+"."+name)
		}
	}
	if head != name {
		candidates = append(candidates, name)
	}
	return candidates, name
}

// lookUp stops at the first candidate that the leg itself declares. One from elsewhere in the repository
// may not be on the leg's classpath, so it hides none.
func (s *sources) lookUp(candidates []string) (found []declaration) {
	for _, qualified := range candidates {
		if own := s.own[qualified]; len(own) > 0 {
			return append(found, own...)
		}
		found = append(found, s.repo.find(qualified)...)
	}
	return found
}

// ancestry is a class with all that is above it.
type ancestry struct {
	resolution
	// ambiguous is set when several declarations have the name, of which only one can be meant.
	ambiguous bool
}

// ancestryOf lists the nearest classes first.
func (s *sources) ancestryOf(start resolution) ancestry {
	all := ancestry{resolution: resolution{names: slices.Clone(start.names), unknown: start.unknown}}
	for queue := slices.Clone(start.classes); len(queue) > 0; queue = queue[1:] {
		class := queue[0]
		if slices.Contains(all.classes, class) {
			continue
		}
		all.classes = append(all.classes, class)
		for _, name := range class.class.Supertypes {
			above := s.resolve(name, class.outer())
			all.add(resolution{names: above.names, foreign: above.foreign, unknown: above.unknown})
			all.ambiguous = all.ambiguous || len(above.classes) > 1
			queue = append(queue, above.classes...)
		}
	}
	return all
}

// ancestryOfClass also takes in the class's expect declaration.
func (s *sources) ancestryOfClass(class scope) ancestry {
	start := resolution{classes: []scope{class}}
	for _, d := range s.own[class.name(".")] {
		if d.class != nil {
			start.classes = append(start.classes, d.scope)
		}
	}
	all := s.ancestryOf(start)
	all.unknown = all.unknown || slices.ContainsFunc(all.classes, func(c scope) bool { return s.mayHideTests(c.file) })
	return all
}
