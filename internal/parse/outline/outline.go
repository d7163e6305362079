// Package outline finds the classes and functions of a Kotlin, Java or Groovy file, with their lines and annotations.
// It does not look into a function, so lambdas and local classes belong to the function around them.
package outline

import (
	"slices"
	"strings"
	"sync"
)

const maxNesting = 32

// File is what a source file declares.
type File struct {
	Package   string
	Imports   []Import
	Classes   []*Class
	Functions []Function
	// Annotations are those on the file itself, which Kotlin writes as @file:Name.
	Annotations []Annotation
	// HasTopLevelValues is set if there is a property outside any class, and it is not an expect declaration.
	HasTopLevelValues bool
	// TypeAliases maps the name of each alias to the type that it stands for.
	TypeAliases map[string]string
	// Unplaced are the annotations that are on no class or function, such as those on a field or in a function's body.
	Unplaced []Annotation
	// Doubtful is set when some of the file was not understood, so that it may declare more than this.
	Doubtful bool
}

// Import makes the declaration at Path known as Name. For a wildcard import, Name is *.
type Import struct{ Path, Name string }

// Class is a class, an interface, an object or an annotation.
type Class struct {
	Name  string
	Outer *Class
	// Line is the line of the keyword, such as class.
	Line, EndLine int
	// Abstract is set for anything that cannot be instantiated.
	Abstract bool
	// Modifiers are the words before its name, with the keyword.
	Modifiers []string
	// Supertypes are as they are written, without type arguments.
	Supertypes  []string
	Annotations []Annotation
	// Functions includes the annotated functions that have no body, which File.Functions leaves out.
	Functions []Function
}

// Function is a function, a constructor, an init block, or a property with an accessor.
type Function struct {
	Name string
	// Class is nil at the top level.
	Class         *Class
	Line, EndLine int
	Modifiers     []string
	Annotations   []Annotation
	// Parameters are as they are written.
	Parameters string
}

// Annotation has its name and its arguments as they are written.
type Annotation struct{ Name, Arguments string }

// Path joins the names of a class and those around it.
func (c *Class) Path(separator string) string {
	if c.Outer == nil {
		return c.Name
	}
	return c.Outer.Path(separator) + separator + c.Name
}

// Is reports whether the class has any of these modifiers or keywords.
func (c *Class) Is(modifiers ...string) bool {
	return slices.ContainsFunc(modifiers, func(modifier string) bool { return slices.Contains(c.Modifiers, modifier) })
}

// Title is the function's name with its classes.
func (f Function) Title() string {
	if f.Class == nil {
		return f.Name
	}
	return f.Class.Path(".") + "." + f.Name
}

func isKotlin(file string) bool { return strings.HasSuffix(file, ".kt") }
func isGroovy(file string) bool { return strings.HasSuffix(file, ".groovy") }

type parser struct {
	File
	text                        string
	tokens                      []token
	kotlin, java, groovy, scala bool
	// read holds the index of each @ that was read as part of a declaration.
	read map[int]bool
}

// parsers lets the memory for tokens be used again, since a file's tokens take ten times its size.
var parsers = sync.Pool{New: func() any { return &parser{} }}

// Parse finds what it can, also in a file that does not compile.
func Parse(file, text string) File {
	text = strings.TrimPrefix(text, "\uFEFF")
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	code, ended := blank(file, text)
	tokens, regular := tokenise(p.tokens[:0], code)
	*p = parser{
		text:   text,
		tokens: tokens,
		read:   map[int]bool{},
		kotlin: isKotlin(file),
		java:   strings.HasSuffix(file, ".java"),
		groovy: isGroovy(file),
		scala:  strings.HasSuffix(file, ".scala"),
	}
	// Scala is read by Java's rules, which find only some of it. A bare CR is not recognised as the end of a line.
	known := (p.kotlin || p.java || p.groovy) && strings.Count(text, "\r") == strings.Count(text, "\r\n")
	p.Doubtful = !ended || !regular || !known
	p.members(0, len(p.tokens), nil, 0)
	p.findUnplaced()
	return p.File
}

func (p *parser) get(i int) token {
	if i < 0 || i >= len(p.tokens) {
		return token{partner: i}
	}
	return p.tokens[i]
}

func (p *parser) is(i int, texts ...string) bool { return slices.Contains(texts, p.get(i).text) }

func (p *parser) name(i int) string { return strings.Trim(p.get(i).text, "`") }

// after returns the index that follows a token, or the group that it opens.
func (p *parser) after(i int) int { return max(i, p.get(i).partner) + 1 }

// dotted reads a qualified name, and returns it and the index after it.
func (p *parser) dotted(i int) (name string, next int) {
	parts := []string{p.name(i)}
	for ; p.is(i+1, ".") && p.get(i+2).isName(); i += 2 {
		parts = append(parts, p.name(i+2))
	}
	return strings.Join(parts, "."), i + 1
}

// inParentheses returns the text within the parentheses that open at an index, if any do, and the index after them.
func (p *parser) inParentheses(i int) (text string, next int) {
	open := p.get(i)
	if open.text != "(" || open.partner <= i {
		return "", i
	}
	return p.text[open.at+1 : p.get(open.partner).at], open.partner + 1
}

var modifierWords = []string{
	"abstract", "annotation", "sealed", "private", "internal", "static", "inner", "companion", "enum", "data", "value",
	"expect", "actual",
}

func (p *parser) members(i, end int, class *Class, depth int) {
	var annotations []Annotation
	var modifiers []string
	for i < end {
		switch {
		case p.is(i, "@") && !p.is(i+1, "interface"):
			isOnFile := p.is(i+1, "file") && p.is(i+2, ":")
			var more []Annotation
			more, i = p.annotations(i)
			annotations = append(annotations, more...)
			if isOnFile {
				p.Annotations = append(p.Annotations, more...)
			}
			continue
		case p.is(i, "package"):
			p.Package, i = p.dotted(i + 1)
		case p.is(i, "import") && class == nil:
			i = p.importAt(i + 1)
		case p.is(i, "typealias") && p.kotlin:
			i = p.typeAlias(i + 1)
		case p.startsClass(i):
			declared := &Class{Outer: class, Annotations: annotations, Modifiers: append(modifiers, p.name(i))}
			declared.Abstract = declared.Is("abstract", "interface", "trait") ||
				p.kotlin && declared.Is("annotation", "sealed")
			declared.Line = p.get(i).line
			i = p.class(i, end, declared, depth)
			declared.EndLine = p.get(i - 1).line
		case p.startsMember(i):
			if class == nil && p.is(i, "val", "var") && !slices.Contains(modifiers, "expect") {
				p.HasTopLevelValues = true
			}
			i = p.member(i, end, Function{Class: class, Annotations: annotations, Modifiers: modifiers})
		default:
			if p.is(i, modifierWords...) {
				modifiers = append(modifiers, p.name(i))
			}
			i = p.after(i)
			continue
		}
		annotations, modifiers = nil, nil
	}
	p.Unplaced = append(p.Unplaced, annotations...)
}

func (p *parser) startsClass(i int) bool {
	if p.kotlin {
		return p.is(i, "class", "interface", "object") && !p.is(i-1, ".", ":")
	}
	isKeyword := p.is(i, "class", "interface", "enum", "record") ||
		p.groovy && p.is(i, "trait") ||
		p.scala && p.is(i, "object")
	return isKeyword && !p.is(i-1, ".") && p.get(i+1).isName()
}

// class reads a class from its keyword on, and returns the index after it.
func (p *parser) class(i, end int, class *Class, depth int) int {
	class.Name = p.name(i + 1)
	isNamed := p.get(i+1).isName() && p.get(i+1).line == p.get(i).line
	if p.is(i-1, "companion") && !isNamed {
		class.Name = "Companion"
	}
	p.Classes = append(p.Classes, class)
	angles, headerEnd := 0, p.primaryConstructor(i)
	for i++; i < end && !p.is(i, ";") && (!p.kotlin || i <= headerEnd || p.continues(i)); i = p.after(i) {
		switch {
		case p.is(i, "{"):
			p.Doubtful = p.Doubtful || depth == maxNesting
			if depth < maxNesting {
				p.members(i+1, p.after(i)-1, class, depth+1)
			}
			return p.after(i)
		case p.is(i, "<"):
			angles++
		case p.is(i, ">"):
			angles = max(0, angles-1)
		case angles == 0 && p.is(i, ":", ",", "extends", "implements"):
			supertype, _ := p.dotted(i + 1)
			class.Supertypes = append(class.Supertypes, supertype)
		}
	}
	return i
}

// primaryConstructor returns the index of the keyword in class A constructor(…), or 0 if there is none.
// The keyword may be on a later line than the class's.
func (p *parser) primaryConstructor(keyword int) int {
	const longestTypeParameters = 64
	i := keyword + 2
	for angles := 0; (angles > 0 || p.is(i, "<")) && i < keyword+longestTypeParameters; i++ {
		angles += strings.Count(p.get(i).text, "<") - strings.Count(p.get(i).text, ">")
	}
	for p.is(i, "@", "private", "internal", "protected", "public", "actual") {
		if p.is(i, "@") {
			_, i = p.annotation(i + 1)
		} else {
			i++
		}
	}
	if p.is(i, "constructor") {
		return i
	}
	return 0
}

func (p *parser) startsMember(i int) bool {
	if p.kotlin {
		return p.is(i, "fun", "val", "var", "init", "constructor") && !p.is(i+1, "interface") && !p.is(i-1, ".")
	}
	return p.is(i, "=", ";") || (p.get(i).isName() || p.endsQuotedName(i)) && p.is(i+1, "(")
}

// endsQuotedName reports the closing quote of a name such as Spock's def "adds two numbers"().
func (p *parser) endsQuotedName(i int) bool {
	return p.groovy && p.is(i, `"`, "'") && p.is(i-1, p.get(i).text)
}

// member reads a function, or passes over a field, and returns the index after it.
func (p *parser) member(i, end int, function Function) int {
	var named, next int
	hasBody := true
	if p.kotlin {
		next = p.statementEnd(i, end)
		named = p.kotlinName(i, next)
	} else {
		named, next = p.javaMember(i, end)
		hasBody = p.is(next-1, "}")
	}
	if named < 0 || !hasBody && len(function.Annotations) == 0 {
		p.Unplaced = append(p.Unplaced, function.Annotations...)
		return next
	}
	function.Name = p.name(named)
	if p.endsQuotedName(named) {
		function.Name = p.text[p.get(named-1).at+1 : p.get(named).at]
	}
	function.Line, function.EndLine = p.get(named).line, p.get(next-1).line
	function.Parameters, _ = p.inParentheses(named + 1)
	if hasBody {
		p.Functions = append(p.Functions, function)
	}
	if function.Class != nil {
		function.Class.Functions = append(function.Class.Functions, function)
	}
	return next
}

// kotlinName returns the index of a declaration's name, or -1 for a property that only holds a value.
func (p *parser) kotlinName(start, end int) int {
	if p.is(start, "init", "constructor") {
		return start
	}
	named := -1
	for i := start + 1; i < end; i = p.after(i) {
		switch {
		case p.is(start, "fun"):
			if p.get(i).isName() && p.is(i+1, "(") {
				return i
			}
		case p.is(i, "get", "set") && p.is(i+1, "(") && p.is(p.after(i+1), "=", "{", ":") && !p.is(i-1, "."):
			return named
		case named < 0 && p.get(i).isName() && p.is(i+1, ":", "=", "get"):
			named = i
		}
	}
	return -1
}

func (p *parser) javaMember(i, end int) (named, next int) {
	if p.is(i, "=", ";") {
		for i < end && !p.is(i, ";") && (p.java || p.continues(i)) {
			i = p.after(i)
		}
		if p.is(i, ";") {
			i++
		}
		return -1, i
	}
	next = p.after(i + 1)
	for throws := p.is(next, "throws"); throws && next < end && !p.is(next, "{", ";"); {
		next++
	}
	if p.is(next, "{") {
		return i, p.after(next)
	}
	return i, next
}

func (p *parser) statementEnd(i, end int) int {
	for i++; i < end && !p.is(i, ";") && p.continues(i); {
		i = p.after(i)
	}
	return i
}

var (
	// A statement goes on in the next line if this line ends in one of these.
	unfinishedAfter = strings.Fields("= , . : + - * / % & | < else by to and or")
	// A line that starts with one of these goes on with the statement before it.
	continuesWith = strings.Fields("= , . : ? & | { > else catch finally where by as get set")
)

// continues reports whether a token belongs to the statement before it, in a language without semicolons.
func (p *parser) continues(i int) bool {
	before := p.get(i - 1)
	if before.line == p.get(i).line && (before.text != "}" || !p.is(i, "fun")) {
		return true
	}
	afterCondition := before.text == ")" && p.is(before.partner-1, "if")
	return afterCondition || p.is(i-1, unfinishedAfter...) || p.is(i, continuesWith...)
}
