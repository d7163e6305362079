// Package envelope owns the result's JSON form: its verbosities, and reading and writing it.
package envelope

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// SchemaVersion rises when a field is removed, renamed or retyped. Additions are free.
const SchemaVersion = 2

// FileName is the name of the file that holds the full envelope.
const FileName = "envelope.json"

// The verbosities.
const (
	None    = "none"
	Summary = "summary"
	Full    = "full"
)

// New starts the result of a command.
func New(subcommand, version, projectRoot string) *result.Result {
	return &result.Result{
		Tool:          "kmp-test",
		SchemaVersion: SchemaVersion,
		Subcommand:    subcommand,
		Version:       version,
		ProjectRoot:   projectRoot,
		Coverage:      result.Coverage{Tool: "none"},
	}
}

// Encode returns one line of JSON.
func Encode(r *result.Result, verbosity string) []byte {
	view := View(r, verbosity)
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(view); err != nil {
		panic(err) // A result holds nothing without a JSON form.
	}
	// The Actions runner obeys this sequence anywhere in a line of output.
	return bytes.ReplaceAll(line.Bytes(), []byte("##["), []byte(`#\u0023[`))
}

// Read reads a full envelope.
func Read(path string) (*result.Result, error) {
	var r result.Result
	err := store.ReadJSON(path, SchemaVersion, &r)
	return &r, err
}

// View returns as much of a result as a verbosity shows. It leaves r as it is.
func View(r *result.Result, verbosity string) *result.Result {
	view := *r
	left := omitted{}
	switch verbosity {
	case None:
		keepCounts(&view)
	case Summary:
		summarise(&view, left)
	}
	view.Modules = nonNil(view.Modules)
	view.Skipped = nonNil(view.Skipped)
	view.Errors = nonNil(view.Errors)
	view.Warnings = nonNil(view.Warnings)
	if len(left) > 0 {
		view.Omitted = left
	}
	return &view
}

func nonNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// omitted counts what each list has lost, by the list's name.
type omitted map[string]int

// keepFirst returns a copy of a list's first entries.
func keepFirst[T any](list []T, most int, name string, left omitted) []T {
	if len(list) > most {
		left[name] += len(list) - most
	}
	return slices.Clone(list[:min(len(list), most)])
}

// keepEachCode keeps the first problems of each code however many there are, so that no kind goes unseen.
func keepEachCode(problems []result.Problem, most int, name string, left omitted) []result.Problem {
	seen := map[result.Code]int{}
	var kept []result.Problem
	for _, problem := range problems {
		seen[problem.Code]++
		if seen[problem.Code] > most {
			left[name]++
		} else {
			kept = append(kept, problem)
		}
	}
	return kept
}
