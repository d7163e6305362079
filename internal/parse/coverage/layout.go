package coverage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/parse/outline"
)

// likelihood is how likely a source line is to have instructions.
type likelihood uint8

const (
	impossible likelihood = iota
	unlikely
	possible
	likely
)

var (
	noCode = regexp.MustCompile(`^\s*($|//|/?\*|import |package |(\w+ )*expect )`)
	// scaffolding matches a line with only brackets, an annotation, or the head of a block.
	scaffolding = regexp.MustCompile(
		`^([\s(){},;]|else|finally|init|companion|object)*$|^@\S+$|^([@\w]+ )*fun [^=]*[({]$|^\)[^=]*\{$`)
	// fragment matches an argument, a parameter, or a declaration that goes on in the next line.
	fragment = regexp.MustCompile(`[,=]$|^[\w."]+$|^(\w+ )*(va[lr] [^=]*|class .*\(|interface .*)$`)
)

// MayHoldCode is false for a source line that cannot have instructions.
func MayHoldCode(line string) bool { return !noCode.MatchString(line) }

func likelihoodOf(line string) likelihood {
	line = strings.TrimSpace(line)
	switch {
	case !MayHoldCode(line):
		return impossible
	case scaffolding.MatchString(line):
		return unlikely
	case fragment.MatchString(line):
		return possible
	}
	return likely
}

// layout says where in a source file the code of each of its JVM classes can be.
type layout struct {
	outline.File
	lines []string
}

func layoutOf(path, text string) layout {
	return layout{File: outline.Parse(path, text), lines: strings.Split(text, "\n")}
}

func (l layout) likelihoodAt(number int) likelihood {
	if number < 1 || number > len(l.lines) {
		return impossible
	}
	return likelihoodOf(l.lines[number-1])
}

// scope is the methods of one JVM class that come from the functions of one name, which includes their overloads
// and lambdas. The class's other methods, such as constructors and getters, form a scope without a name.
type scope struct {
	Counters
	function string
	// owner is the class in the source, and nil for top-level code.
	owner *outline.Class
	// isExact is false when methods of the class share lines, so that their counters are only upper bounds.
	isExact     bool
	endsOnBrace bool
}

// scopesOf groups the methods of a class.
func (l layout) scopesOf(class Class) []*scope {
	owner, rest := l.ownerOf(class.Name)
	var scopes []*scope
	var sum Counters
	for _, method := range class.Methods {
		// A lambda of Cart.add is either the class Cart$add$1 or the method add$lambda$0.
		function := l.functionAmong(owner, slices.Concat(rest, strings.FieldsFunc(method.Name, isNameSeparator)))
		if len(rest) == 0 && l.functionAmong(owner, []string{method.Name}) != "" {
			function = method.Name
		}
		i := slices.IndexFunc(scopes, func(s *scope) bool { return s.function == function })
		if i < 0 {
			i = len(scopes)
			scopes = append(scopes, &scope{function: function, owner: owner})
		}
		scopes[i].add(method.Counters)
		scopes[i].endsOnBrace = scopes[i].endsOnBrace || method.EndsOnBrace && method.Name == function
		sum.add(method.Counters)
	}
	if len(scopes) == 0 {
		return []*scope{{Counters: class.Counters, owner: owner, isExact: true}}
	}
	for _, s := range scopes {
		s.isExact = sum.lines() == class.lines()
	}
	return scopes
}

// isNameSeparator matches what Kotlin puts before the module's name or the hash that it appends to some methods.
func isNameSeparator(r rune) bool { return r == '$' || r == '-' }

// ownerOf finds the innermost class of the source that a JVM name starts with, and returns the rest of the name.
func (l layout) ownerOf(name string) (owner *outline.Class, rest []string) {
	parts := strings.Split(name, "$")
	for n := len(parts); n > 0; n-- {
		path := strings.Join(parts[:n], "$")
		if i := slices.IndexFunc(l.Classes, func(c *outline.Class) bool { return c.Path("$") == path }); i >= 0 {
			return l.Classes[i], parts[n:]
		}
	}
	return nil, parts[1:]
}

// functionAmong returns the first of some names that is a function of a class, or "".
func (l layout) functionAmong(owner *outline.Class, names []string) string {
	for _, name := range names {
		isNamed := func(f outline.Function) bool { return f.Class == owner && f.Name == name }
		if slices.ContainsFunc(l.Functions, isNamed) {
			return name
		}
	}
	return ""
}

// endsScope reports whether a line is a function's closing brace that one of the scopes counts as code.
func (l layout) endsScope(number int, scopes []*scope) bool {
	return slices.ContainsFunc(scopes, func(s *scope) bool { return s.endsOnBrace }) &&
		slices.ContainsFunc(l.Functions, func(f outline.Function) bool { return f.EndLine == number })
}

// scopesAt returns those of the file's scopes that can have code on a line.
func (l layout) scopesAt(number int, scopes []*scope) []*scope {
	keep := func(wanted func(*scope) bool) []*scope {
		return slices.DeleteFunc(slices.Clone(scopes), func(s *scope) bool { return !wanted(s) })
	}
	for _, f := range l.Functions {
		if f.Line > number || number > f.EndLine {
			continue
		}
		if found := keep(func(s *scope) bool { return s.owner == f.Class && s.function == f.Name }); len(found) > 0 {
			return found
		}
	}
	var innermost *outline.Class
	for _, class := range l.Classes { // An outer class comes before its inner ones.
		if class.Line <= number && number <= class.EndLine {
			innermost = class
		}
	}
	// A companion's properties are set up by the class around it.
	inCompanion := innermost != nil && innermost.Outer != nil &&
		strings.Contains(l.lines[innermost.Line-1], "companion")
	return keep(func(s *scope) bool {
		return s.function == "" && (s.owner == innermost || inCompanion && s.owner == innermost.Outer)
	})
}
