package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
)

// Input is a file, a folder with all that is below it, or with a pattern, some of a folder's files.
type Input struct {
	Path string `json:"path"`
	// Pattern is an Ant pattern, as Gradle's file trees have them.
	Pattern string `json:"pattern,omitempty"`
}

// Ant has no character classes or alternatives, so these characters stand for themselves.
var antLiterals = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, `\`, "/")

// Holds reports whether a file is part of the input. Letter case does not count in a pattern, since a tree can say so.
func (in Input) Holds(file string) bool {
	if !repopath.Within(file, in.Path) {
		return false
	}
	if in.Pattern == "" {
		return true
	}
	pattern := antLiterals.Replace(in.Pattern)
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	below := strings.TrimPrefix(file[len(in.Path):], "/")
	return doublestar.MatchUnvalidated(strings.ToLower(strings.TrimPrefix(pattern, "/")), strings.ToLower(below))
}

// InputCleaner turns the inputs that Gradle reports into those that a change can touch.
type InputCleaner struct {
	relative func(string) string
	// generated holds the folders that the build and Gradle itself write to.
	generated sets.Set
	// wide holds the modules' folders and those above them, of which a tree takes only some files.
	wide sets.Set
}

// NewInputCleaner takes the function that turns a path of this machine into one of the model.
func NewInputCleaner(model *Model, relative func(string) string) InputCleaner {
	cleaner := InputCleaner{relative: relative, generated: sets.Of(model.BuildDirs()...), wide: sets.Set{}}
	for _, home := range model.Homes {
		cleaner.generated[relative(home)] = true
	}
	for _, module := range model.Modules {
		for _, dir := range repopath.Lineage(module.Dir) {
			cleaner.wide[dir] = true
		}
	}
	return cleaner
}

// Clean returns the inputs in order, each once, and without those that the build makes.
func (c InputCleaner) Clean(reported []Input) []Input {
	var inputs []Input
	for _, input := range reported {
		input = c.simplify(Input{Path: c.relative(input.Path), Pattern: input.Pattern})
		if !c.generated.HasAny(repopath.Lineage(input.Path)) {
			inputs = append(inputs, input)
		}
	}
	slices.SortFunc(inputs, func(a, b Input) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Pattern, b.Pattern))
	})
	return slices.Compact(inputs)
}

// simplify keeps a pattern only where the folder alone would take in far too much.
func (c InputCleaner) simplify(input Input) Input {
	switch {
	case input.Pattern == "":
		return input
	case !strings.ContainsAny(input.Pattern, "*?"):
		return Input{Path: strings.TrimPrefix(path.Join(input.Path, input.Pattern), "/")}
	case input.Pattern == "**" || !c.wide[input.Path]:
		return Input{Path: input.Path}
	}
	return input
}
