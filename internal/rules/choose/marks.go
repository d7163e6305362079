package choose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
)

// marks is what annotations say of a test or a class.
type marks struct {
	// annotations are simple names, with those of the annotations on the repository's own annotations.
	annotations []string
	// tags are JUnit's tags and categories, and TestNG's groups.
	tags []string
	// runners are the simple names of the classes given to @RunWith.
	runners []string
	// unknown is set for an annotation of which nothing is known, and anyTag for a tag that could not be worked out.
	unknown, anyTag bool
}

func (m marks) with(other marks) marks {
	return marks{
		annotations: slices.Concat(m.annotations, other.annotations),
		tags:        slices.Concat(m.tags, other.tags),
		runners:     slices.Concat(m.runners, other.runners),
		unknown:     m.unknown || other.unknown,
		anyTag:      m.anyTag || other.anyTag,
	}
}

func (m marks) hasAny(annotations ...string) bool {
	return slices.ContainsFunc(annotations, func(name string) bool { return slices.Contains(m.annotations, name) })
}

func (m marks) isTest() bool { return slices.ContainsFunc(m.annotations, marksTest.MatchString) }

// marksOf follows composed annotations to any depth.
func (s *sources) marksOf(annotations []outline.Annotation, from scope) (all marks) {
	seen := map[scope]bool{}
	var read func([]outline.Annotation, scope)
	read = func(annotations []outline.Annotation, from scope) {
		for _, annotation := range annotations {
			found := s.resolve(annotation.Name, from)
			own := marks{annotations: found.names, unknown: found.unknown}
			all = all.with(own).with(s.argumentsOf(own, annotation.Arguments, from))
			for _, declared := range found.classes {
				if !seen[declared] {
					seen[declared] = true
					read(declared.class.Annotations, declared.outer())
				}
			}
		}
	}
	read(annotations, from)
	return all
}

// Groovy needs nothing after the name.
var classLiteral = regexp.MustCompile(`([\w.]+?)(?:\.class|::class)?\s*$`)

// The groups end where the next named argument starts.
var groupsArgument = regexp.MustCompile(`(?s)\bgroups\s*=(.*?)(,\s*\w+\s*=|$)`)

func (s *sources) argumentsOf(annotation marks, arguments string, from scope) marks {
	if annotation.hasAny("Tag", "Tags", "Category") {
		return s.tagsIn(arguments, from)
	}
	if annotation.hasAny("RunWith") {
		runner := classLiteral.FindStringSubmatch(arguments)
		if runner == nil {
			return marks{runners: []string{arguments}}
		}
		return marks{runners: s.resolve(runner[1], from).names}
	}
	if groups := groupsArgument.FindStringSubmatch(arguments); groups != nil {
		return s.tagsIn(groups[1], from)
	}
	return marks{}
}

// argumentPart matches a comment, a plain string, a name with what follows it, or a character that does not separate.
var argumentPart = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|("[^"\\$]*"|'[^'\\]*')|` +
	`([\pL_][\pL\pN_]*(?:\.[\pL_][\pL\pN_]*)*)\s*(::\s*class|[(=])?|([^\s,@()\[\]{}])`)

func (s *sources) tagsIn(arguments string, from scope) (found marks) {
	for _, part := range argumentPart.FindAllStringSubmatch(arguments, -1) {
		literal, name := part[1], part[2]
		after, other := part[3], part[4]
		switch {
		case literal != "":
			found.tags = append(found.tags, strings.TrimSpace(literal[1:len(literal)-1]))
		case other != "": // It is an expression, or a string with an escape or a template.
			found.anyTag = true
		case name == "" || after == "(" || after == "=":
		case after != "" || strings.HasSuffix(name, ".class"):
			found = found.with(s.category(strings.TrimSuffix(name, ".class"), from))
		default:
			found = found.with(s.constant(name, from))
		}
	}
	return found
}

// category also stands for the categories that it extends.
func (s *sources) category(name string, from scope) marks {
	above := s.ancestryOf(s.resolve(name, from))
	return marks{tags: above.names, anyTag: above.unknown}
}

// constant returns the values that a constant has in the files where it could be declared.
func (s *sources) constant(name string, from scope) (found marks) {
	candidates, imported := candidatesFor(name, from)
	simple := outline.SimpleName(imported)
	definition := regexp.MustCompile(`\b(?:val|String|def|final)\s+` + regexp.QuoteMeta(simple) +
		`\s*(?::\s*String\s*)?=\s*(?:"([^"\\$\n]+)"\s*(\+?))?`)
	for _, f := range s.filesThatMayHold(candidates) {
		for _, defined := range definition.FindAllStringSubmatch(f.text, -1) {
			value, isExpression := defined[1], defined[1] == "" || defined[2] != ""
			found = found.with(marks{tags: []string{strings.TrimSpace(value)}, anyTag: isExpression})
		}
	}
	found.anyTag = found.anyTag || len(found.tags) == 0
	return found
}

// filesThatMayHold returns the files of each member's class and the classes above it, or of its package.
func (s *sources) filesThatMayHold(members []string) (files []*file) {
	for _, member := range members {
		owner := member[:max(0, strings.LastIndexByte(member, '.'))]
		var classes resolution
		for _, d := range s.lookUp([]string{owner}) {
			if d.class != nil {
				classes.classes = append(classes.classes, d.scope)
			}
		}
		for _, class := range s.ancestryOf(classes).classes {
			files = append(files, class.file)
		}
		files = append(files, s.repo.filesIn(owner)...)
	}
	return files
}
