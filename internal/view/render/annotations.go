package render

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// The lines of a trace that an annotation shows.
const traceLines = 12

// record is an annotation's raw_details, for bots. Its fields are only ever added to.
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

// Annotations lists what has a line in the head commit: compiler errors, failed tests, surviving mutations, then uncovered changed lines.
func Annotations(r *result.Result) []annotate.Annotation {
	var all []annotate.Annotation
	for _, problem := range r.Errors {
		for _, failure := range problem.CompileFailures {
			for _, d := range failure.Diagnostics {
				title, tasks := "The build cannot be configured", []string(nil)
				if failure.Task != "" {
					title, tasks = failure.Task+" failed", []string{failure.Task}
				}
				a := annotation(
					annotate.LevelFailure,
					title,
					d.Message,
					record{
						Kind:   "compile_error",
						Module: problem.Module,
						Lines:  d.AtHead(),
						Cause:  d.Message,
						Tasks:  tasks,
					},
				)
				a.Column = max(0, d.Column)
				all = append(all, a)
			}
		}
	}
	for _, f := range failuresOf(r) {
		all = append(all, failureAnnotation(f))
	}
	for _, mutant := range mutantsOf(r) {
		if mutant.Verdict == result.Survived {
			message := fmt.Sprintf("No test fails when %q becomes %q.", mutant.Find, mutant.Replace)
			all = append(
				all,
				annotation(
					annotate.LevelFailure,
					"A mutation survived",
					message,
					record{Kind: "mutation_survived", Lines: mutant.AtHead()},
				),
			)
		}
	}
	if patch := r.Coverage.Patch; patch != nil {
		for _, place := range patch.Uncovered {
			at := place.AtHead()
			message := fmt.Sprintf("No test covers changed line %d.", at.Line)
			if at.EndLine > at.Line {
				message = fmt.Sprintf("No test covers changed lines %d to %d.", at.Line, at.EndLine)
			}
			all = append(
				all,
				annotation(annotate.LevelWarning, "Not covered", message, record{Kind: "uncovered", Lines: at}),
			)
		}
	}
	return slices.DeleteFunc(all, func(a annotate.Annotation) bool { return !validPath(a.Path) })
}

func failureAnnotation(f moduleFailure) annotate.Annotation {
	rec := record{
		Kind:     "test_failure",
		Module:   f.module,
		Lines:    f.AtHead(),
		Test:     f.Test,
		Type:     f.Type,
		Cause:    f.Cause,
		Tasks:    f.Tasks,
		PassedOn: f.PassedOn,
		New:      f.New,
	}
	message := f.Cause + "\n\n" + f.targets(oneLine)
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
	return annotation(level, shortName(f.Test)+" failed on "+strings.Join(f.Tasks, ", "), message, rec)
}

func annotation(level annotate.Level, title, message string, rec record) annotate.Annotation {
	const fieldBytes = 4000 // small enough that the record is never cut, even if every byte is escaped
	rec.Version, rec.Test, rec.Cause = 1, phrase.Truncate(rec.Test, fieldBytes), phrase.Truncate(rec.Cause, fieldBytes)
	details, _ := json.Marshal(rec) // strings and numbers always have a JSON form
	return annotate.Annotation{
		Path: rec.File, StartLine: rec.Line, EndLine: rec.EndLine, Level: level,
		Title: oneLine(title), Message: clean(message), RawDetails: string(details),
	}.Bounded()
}
