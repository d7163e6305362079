package choose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// candidate is a leg with the folders in which to look for its tests.
type candidate struct {
	project.Leg
	written []string
	// generated folders are filled by the build, so what they hold now says nothing.
	generated []string
	// guessed is set when Gradle did not say which folders the tests come from.
	guessed bool
}

var generatedName = regexp.MustCompile(`(?i)(^|[/_-])gen(erated)?($|[/_-])`)

func newCandidate(model *project.Model, leg planfile.Leg) candidate {
	module := model.Module(project.ModuleOf(leg.Task))
	found := candidate{Leg: leg.Leg, guessed: len(leg.Sources) == 0}
	dirs := leg.Sources
	if found.guessed {
		for _, compilation := range module.Compilations {
			dirs = slices.Concat(dirs, compilation.Sources)
		}
	}
	buildDirs := model.BuildDirs()
	for _, dir := range sets.Of(dirs...).Sorted() {
		inBuildDir := slices.ContainsFunc(buildDirs, func(build string) bool { return repopath.Within(dir, build) })
		if inBuildDir || generatedName.MatchString(strings.TrimPrefix(dir, module.Dir)) {
			found.generated = append(found.generated, dir)
		} else {
			found.written = append(found.written, dir)
		}
	}
	return found
}
