package outline

import "strings"

// importAt reads an import, from the token after the keyword, and returns the index after it.
func (p *parser) importAt(i int) int {
	if p.is(i, "static") && !p.is(i+1, ".") {
		i++
	}
	path, next := p.dotted(i)
	name := SimpleName(path)
	if p.is(next, "as") || p.is(next, ".") && p.is(next+1, "*") {
		name = p.name(next + 1)
		next += 2
	}
	p.Imports = append(p.Imports, Import{Path: path, Name: name})
	return next
}

// typeAlias reads a type alias, from its own name to that of its type, and returns the index after that.
func (p *parser) typeAlias(named int) int {
	i := named
	for i < len(p.tokens) && !p.is(i, "=") {
		i++
	}
	if p.TypeAliases == nil {
		p.TypeAliases = map[string]string{}
	}
	if !p.get(i + 1).isName() { // It is a function type.
		return i + 1
	}
	target, next := p.dotted(i + 1)
	p.TypeAliases[p.name(named)] = target
	return next
}

// SimpleName is the last part of a qualified name.
func SimpleName(qualified string) string { return qualified[strings.LastIndexByte(qualified, '.')+1:] }

// annotations reads the annotation at an @, which in Kotlin can be a list, and returns the index after it.
func (p *parser) annotations(at int) (found []Annotation, next int) {
	i := at + 1
	if p.is(i+1, ":") { // This is a use-site target, such as get.
		i += 2
	}
	if p.is(i, "[") {
		next = p.after(i)
		for i++; i < next-1; {
			var annotation Annotation
			annotation, i = p.annotation(i)
			found = append(found, annotation)
		}
	} else {
		found = make([]Annotation, 1)
		found[0], next = p.annotation(i)
	}
	for i := at; i < next; i++ {
		if p.is(i, "@") {
			p.read[i] = true
		}
	}
	return found, next
}

func (p *parser) annotation(i int) (Annotation, int) {
	name, next := p.dotted(i)
	arguments, next := p.inParentheses(next)
	return Annotation{Name: name, Arguments: arguments}, next
}

// findUnplaced collects the annotations that the parser did not read. If it misjudged where a declaration ends,
// then the annotations of the next declaration are among them.
func (p *parser) findUnplaced() {
	for i, t := range p.tokens {
		if t.text != "@" || p.read[i] || p.is(i+1, "interface") {
			continue
		}
		before := p.get(i - 1)
		if isLabel := before.isName() && before.at+len(before.text) == t.at; !isLabel {
			found, _ := p.annotations(i)
			p.Unplaced = append(p.Unplaced, found...)
		}
	}
}
