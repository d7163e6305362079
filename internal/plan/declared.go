package plan

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/outline"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
)

// Supertypes and composed annotations are followed this far, which also ends a cycle.
const maxAncestry = 8

// declaredTest is a test as the sources show it. It has no method where only its class can be named, as with a spec.
type declaredTest struct {
	planfile.Test
	file string
	// annotations are its own, and those of the classes around and above it.
	annotations []outline.Annotation
}

func (t declaredTest) className() string { return strings.ReplaceAll(t.Class, "$", ".") }
func (t declaredTest) name() string      { return strings.TrimSuffix(t.className()+"."+t.Method, ".") }

// legSources is the code that a leg's tests are compiled from. No test framework but the JVM's can list its tests.
type legSources struct {
	*planner
	module  string
	files   []string
	classes map[string]*outline.Class
}

func (p *planner) outline(file string) outline.File {
	if _, known := p.outlines[file]; !known {
		p.outlines[file] = outline.Parse(file, p.Workspace.Read(file))
	}
	return p.outlines[file]
}

func (p *planner) sourcesOf(leg planfile.Leg) legSources {
	s, dirs := legSources{planner: p, module: project.ModuleOf(leg.Task), classes: map[string]*outline.Class{}}, leg.Sources
	if len(dirs) == 0 {
		for _, compilation := range p.Model.Module(s.module).Compilations {
			dirs = append(dirs, compilation.Sources...)
		}
	}
	for _, dir := range project.SetOf(dirs...).Sorted() {
		p.Workspace.Walk(dir, func(file string, entry fs.DirEntry) bool {
			if !entry.IsDir() && annotate.IsCode(file) {
				s.files = append(s.files, file)
				for _, class := range p.outline(file).Classes {
					s.classes[class.Name] = class
				}
			}
			return true
		})
	}
	return s
}

// class finds a class by its simple name: among the leg's own, or else in a file of that name anywhere.
func (s legSources) class(name string) *outline.Class {
	if own := s.classes[name]; own != nil {
		return own
	}
	for _, file := range slices.Concat(s.Workspace.Sources().Named(name+".kt"), s.Workspace.Sources().Named(name+".java")) {
		if i := slices.IndexFunc(s.outline(file).Classes, func(class *outline.Class) bool { return class.Name == name }); i >= 0 {
			return s.outline(file).Classes[i]
		}
	}
	return nil
}

// ancestry returns a class and those of its supertypes that the repository has.
func (s legSources) ancestry(class *outline.Class) []*outline.Class {
	all := []*outline.Class{class}
	for i := 0; i < min(len(all), maxAncestry); i++ {
		for _, name := range all[i].Supertypes {
			if above := s.class(name); above != nil && !slices.Contains(all, above) {
				all = append(all, above)
			}
		}
	}
	return all
}

// composed adds the annotations of the repository's own annotations.
func (s legSources) composed(annotations []outline.Annotation) []outline.Annotation {
	all := slices.Clone(annotations)
	for i := 0; i < min(len(all), len(annotations)+maxAncestry); i++ {
		if declared := s.class(all[i].Name); declared != nil {
			all = append(all, declared.Annotations...)
		}
	}
	return all
}

var marksTest = regexp.MustCompile(`^((Parameterized|Repeated|Retrying)?Test(Factory|Template)?|Theory|Property)$`)

func hasAnnotation(annotations []outline.Annotation, matches func(string) bool) bool {
	return slices.ContainsFunc(annotations, func(a outline.Annotation) bool { return matches(a.Name) })
}

func (s legSources) tests() (tests []declaredTest) {
	for _, file := range s.files {
		for _, class := range s.outline(file).Classes {
			if !class.Abstract {
				name := strings.TrimPrefix(s.outline(file).Package+"."+class.Path("$"), ".")
				tests = append(tests, s.testsOf(class, declaredTest{Test: planfile.Test{Class: name}, file: file})...)
			}
		}
	}
	return tests
}

func (s legSources) testsOf(class *outline.Class, whole declaredTest) (tests []declaredTest) {
	for around := class; around != nil; around = around.Outer {
		for _, above := range s.ancestry(around) {
			whole.annotations = append(whole.annotations, s.composed(above.Annotations)...)
		}
	}
	seen, foreignBase := project.Set{}, false
	for _, above := range s.ancestry(class) {
		foreignBase = foreignBase || slices.ContainsFunc(above.Supertypes, func(name string) bool { return s.class(name) == nil })
		for _, function := range above.Functions {
			own := s.composed(function.Annotations)
			if !seen[function.Name] && hasAnnotation(own, marksTest.MatchString) {
				seen[function.Name] = true
				tests = append(tests, declaredTest{planfile.Test{Class: whole.Class, Method: function.Name}, whole.file, slices.Concat(own, whole.annotations)})
			}
		}
	}
	for _, function := range class.Functions { // JUnit 3 goes by the name
		if len(seen) == 0 && len(class.Supertypes) > 0 && strings.HasPrefix(function.Name, "test") {
			tests = append(tests, declaredTest{planfile.Test{Class: whole.Class, Method: function.Name}, whole.file, slices.Concat(function.Annotations, whole.annotations)})
		}
	}
	if len(tests) == 0 && (foreignBase || hasAnnotation(whole.annotations, func(name string) bool { return name == "RunWith" || name == "Suite" || name == "Test" })) {
		return []declaredTest{whole}
	}
	return tests
}

var tagArgument = regexp.MustCompile(`"([^"]*)"|([\pL_][\pL\pN_]*)(::class|\.class)?`)

// tagsOf lists a test's annotations, JUnit tags and categories, and TestNG groups.
func (s legSources) tagsOf(test declaredTest) (tags []string) {
	for _, annotation := range test.annotations {
		tags = append(tags, annotation.Name)
		if !slices.Contains([]string{"Tag", "Tags", "Category"}, annotation.Name) && !strings.Contains(annotation.Arguments, "groups") {
			continue
		}
		for _, argument := range tagArgument.FindAllStringSubmatch(annotation.Arguments, -1) {
			switch name := argument[2]; {
			case name == "":
				tags = append(tags, argument[1])
			case argument[3] == "":
				tags = append(tags, s.constants()[name]...)
			default:
				for _, category := range s.ancestry(cmp.Or(s.class(name), &outline.Class{Name: name})) {
					tags = append(tags, category.Name)
				}
			}
		}
	}
	return tags
}

var stringConstant = regexp.MustCompile(`(?:const\s+val|String)\s+(\w+)\s*(?::\s*String\s*)?=\s*"([^"]*)"`)

// constants holds the values of the repository's string constants, by name. It reads all code, but only for a tag that names one.
func (p *planner) constants() map[string][]string {
	if p.values == nil {
		p.values = map[string][]string{}
		for _, file := range slices.DeleteFunc(slices.Clone(p.Workspace.Sources().Under("")), func(file string) bool { return !annotate.IsCode(file) }) {
			for _, found := range stringConstant.FindAllStringSubmatch(p.Workspace.Read(file), -1) {
				p.values[found[1]] = append(p.values[found[1]], found[2])
			}
		}
	}
	return p.values
}
