// Package annotations turns a result into the notes that GitHub shows beside lines of code.
package annotations

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

// traceLines is how many lines of a stack trace an annotation shows.
const traceLines = 12

// record is an annotation's raw_details, which bots read. Fields may be added, but never changed or removed.
type record struct {
	Version int    `json:"kmp_test"`
	Kind    string `json:"kind"`
	Module  string `json:"module,omitempty"`
	result.Lines
	Test     string        `json:"test,omitempty"`
	Type     *string       `json:"type,omitempty"`
	Cause    string        `json:"cause,omitempty"`
	Tasks    []string      `json:"tasks,omitempty"`
	PassedOn []string      `json:"passed_on,omitempty"`
	New      *bool         `json:"new,omitempty"`
	ThrownAt *result.Lines `json:"thrown_at,omitempty"`
}

// List returns an annotation for everything that has a line in the head commit. The order is compiler errors,
// failed tests, surviving mutations, and then uncovered changed lines.
func List(r *result.Result) []annotate.Annotation {
	var all []annotate.Annotation
	for _, problem := range r.Errors {
		for _, failure := range problem.CompileFailures {
			for _, diagnostic := range failure.Diagnostics {
				all = append(all, forDiagnostic(problem.Module, failure.Task, diagnostic))
			}
		}
	}
	for _, failure := range wording.Failures(r) {
		all = append(all, forFailure(failure))
	}
	for _, mutant := range wording.Mutants(r) {
		if mutant.Verdict == result.Survived {
			all = append(all, forSurvivor(mutant))
		}
	}
	if patch := r.Coverage.Patch; patch != nil {
		for _, place := range patch.Uncovered {
			all = append(all, forUncovered(place.AtHead()))
		}
	}
	return slices.DeleteFunc(all, func(a annotate.Annotation) bool { return !wording.ValidPath(a.Path) })
}

// forDiagnostic annotates a compiler's error. The task is "" for an error in a build script.
func forDiagnostic(module, task string, diagnostic result.Diagnostic) annotate.Annotation {
	title := "The build cannot be configured"
	rec := record{Kind: "compile_error", Module: module, Lines: diagnostic.AtHead(), Cause: diagnostic.Message}
	if task != "" {
		title = task + " failed"
		rec.Tasks = []string{task}
	}
	a := annotation(annotate.LevelFailure, title, diagnostic.Message, rec)
	a.Column = max(0, diagnostic.Column)
	return a
}

func forSurvivor(mutant result.Mutant) annotate.Annotation {
	message := fmt.Sprintf("No test fails when %q becomes %q.", mutant.Find, mutant.Replace)
	rec := record{Kind: "mutation_survived", Lines: mutant.AtHead()}
	return annotation(annotate.LevelFailure, "A mutation survived", message, rec)
}

func forUncovered(at result.Lines) annotate.Annotation {
	message := fmt.Sprintf("No test covers changed line %d.", at.Line)
	if at.EndLine > at.Line {
		message = fmt.Sprintf("No test covers changed lines %d to %d.", at.Line, at.EndLine)
	}
	return annotation(annotate.LevelWarning, "Not covered", message, record{Kind: "uncovered", Lines: at})
}

func forFailure(f wording.ModuleFailure) annotate.Annotation {
	rec := record{
		Kind:     "test_failure",
		Module:   f.Module,
		Lines:    f.AtHead(),
		Test:     f.Test,
		Type:     f.Type,
		Cause:    f.Cause,
		Tasks:    f.Tasks,
		PassedOn: f.PassedOn,
		New:      f.New,
	}
	message := f.Cause + "\n\n" + f.Targets(wording.OneLine)
	if f.ThrownAt != nil && f.ThrownAt.AtHead().File != "" {
		rec.ThrownAt = result.Ptr(f.ThrownAt.AtHead())
		message += fmt.Sprintf("\nThrown at %s:%d.", rec.ThrownAt.File, rec.ThrownAt.Line)
	}
	if lines := strings.Split(f.Trace, "\n"); len(lines) > 1 {
		message += "\n\n" + strings.Join(lines[:min(len(lines), traceLines)], "\n")
	}
	level := annotate.LevelFailure
	if f.Quarantined != "" {
		level = annotate.LevelWarning
	}
	return annotation(level, wording.ShortName(f.Test)+" failed on "+strings.Join(f.Tasks, ", "), message, rec)
}

func annotation(level annotate.Level, title, message string, rec record) annotate.Annotation {
	// This is small enough that the record is never cut, even if every byte is escaped.
	const fieldBytes = 4000
	rec.Version = 1
	rec.Test = phrase.Truncate(rec.Test, fieldBytes)
	rec.Cause = phrase.Truncate(rec.Cause, fieldBytes)
	details, _ := json.Marshal(rec) // Strings and numbers always have a JSON form.
	return annotate.Annotation{
		Path: rec.File, StartLine: rec.Line, EndLine: rec.EndLine, Level: level,
		Title: wording.OneLine(title), Message: wording.Clean(message), RawDetails: string(details),
	}.Bounded()
}
