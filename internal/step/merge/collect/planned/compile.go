package planned

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// compileErrors returns an error for each module that did not build. It has each diagnostic once,
// however many targets and shards met it.
func compileErrors(folders []*Folder) []result.Problem {
	var all []result.CompileFailure
	for _, folder := range folders {
		all = append(all, folder.CompileFailures...)
	}
	slices.SortStableFunc(all, func(a, b result.CompileFailure) int { return strings.Compare(a.Task, b.Task) })

	seen := map[diagnosticID]bool{}
	byModule := map[string][]result.CompileFailure{}
	for _, failure := range all {
		module := project.ModuleOf(failure.Task)
		var unseen []result.Diagnostic
		for _, diagnostic := range failure.Diagnostics {
			id := identify(diagnostic, module)
			if !seen[id] {
				unseen = append(unseen, diagnostic)
			}
			seen[id] = true
		}
		if len(unseen) > 0 {
			byModule[module] = append(byModule[module], result.CompileFailure{Task: failure.Task, Diagnostics: unseen})
		}
	}

	var problems []result.Problem
	for _, module := range sets.Keys(byModule) {
		problems = append(problems, compileError(module, byModule[module]))
	}
	return problems
}

// diagnosticID is the same for two reports of one mistake.
type diagnosticID struct {
	result.Diagnostic
	module string
}

func identify(diagnostic result.Diagnostic, module string) diagnosticID {
	id := diagnosticID{Diagnostic: diagnostic}
	id.Head = nil
	switch {
	case diagnostic.Column > 0:
		id.Message = "" // Each Kotlin backend can word one error in its own way.
	case diagnostic.File == "":
		id.module = module
	}
	return id
}

func compileError(module string, failures []result.CompileFailure) result.Problem {
	count := 0
	for _, failure := range failures {
		count += len(failure.Diagnostics)
	}
	return result.Problem{
		Code:            result.ModuleFailed,
		Module:          project.Name(module),
		Task:            failures[0].Task,
		CompileFailures: failures,
		Message:         fmt.Sprintf("%s failed with %s", failures[0].Task, result.Count(count, "error")),
	}
}
