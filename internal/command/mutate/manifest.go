package mutate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// mostLinesShown limits the lines that a message lists.
const mostLinesShown = 10

// Mutation is one deliberate fault, as a manifest has it.
type Mutation struct {
	Label   string `json:"label"`
	File    string `json:"file"`
	Find    string `json:"find"`
	Replace string `json:"replace"`
	// Line says which occurrence is meant, where there are several.
	Line int `json:"line"`
	// Test is TASK::CLASS.METHOD. Without it, every leg that the file affects runs.
	Test string `json:"test"`

	// at is where Find starts in the file.
	at int
}

// ReadManifest checks every entry against the sources, and reports all that are wrong.
func ReadManifest(path string, w *workspace.Workspace) ([]Mutation, error) {
	var mutations []Mutation
	err := store.ReadTyped(path, result.InvalidManifest, &mutations)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, result.BadFlag("--manifest", "there is no %s.", path)
	case err != nil:
		return nil, err
	case len(mutations) == 0:
		const message = "%s lists no mutation. Each needs file, find and replace."
		return nil, result.Errorf(result.InvalidManifest, message, path)
	}
	var problems []error
	for i := range mutations {
		m := &mutations[i]
		m.Label = cmp.Or(m.Label, fmt.Sprint("entry ", i+1))
		if wrong := m.locate(w); wrong != "" {
			problems = append(problems, result.Errorf(result.InvalidManifest, "%s: %s: %s.", path, m.Label, wrong))
		}
	}
	return mutations, errors.Join(problems...)
}

// locate finds the mutation's place, or says what is wrong with it.
func (m *Mutation) locate(w *workspace.Workspace) (wrong string) {
	task, test, _ := strings.Cut(m.Test, "::")
	if m.Test != "" && (task == "" || !strings.Contains(test, ".")) {
		return "write its test as TASK::CLASS.METHOD, such as :shared:jvmTest::trip.ClampTest.inside"
	}
	file, found := findSource(w, m.File)
	if !found {
		const noFile = "the repository has no file %q. Give its path from the repository's or the build's folder"
		return fmt.Sprintf(noFile, m.File)
	}
	raw, _ := os.ReadFile(w.Abs(file)) // what cannot be read holds no match
	text := string(raw)
	m.File = file
	m.Find = withLineEndsOf(text, m.Find)
	m.Replace = withLineEndsOf(text, m.Replace)
	if m.Find == "" || m.Find == m.Replace {
		return "give it a find, and a replace that differs"
	}
	offsets, lines := m.occurrences(text)
	switch {
	case len(lines) == 0:
		return fmt.Sprintf("%q is not in %s, or not on that line", m.Find, m.File)
	case len(lines) > 1:
		shown := lines[:min(len(lines), mostLinesShown)]
		return fmt.Sprintf("%q is on lines %v of %s. Make it longer, or add a line", m.Find, shown, m.File)
	}
	m.at = offsets[0]
	m.Line = lines[0]
	return ""
}

// findSource takes a path from the repository's or the build's folder, and returns it from the repository's.
func findSource(w *workspace.Workspace, typed string) (file string, found bool) {
	typed = strings.ReplaceAll(typed, `\`, "/")
	files := w.Sources().Named(path.Base(typed))
	i := max(slices.Index(files, path.Join(w.Project, typed)), slices.Index(files, path.Clean(typed)))
	if i < 0 {
		return "", false
	}
	return files[i], true
}

// occurrences lists where Find starts in a text. If the mutation names a line, only that line counts.
func (m *Mutation) occurrences(text string) (offsets, lines []int) {
	from, line := 0, 1
	for {
		before, _, found := strings.Cut(text[from:], m.Find)
		if !found {
			return offsets, lines
		}
		line += strings.Count(before, "\n")
		if m.Line == 0 || m.Line == line {
			offsets = append(offsets, from+len(before))
			lines = append(lines, line)
		}
		from += len(before) + len(m.Find)
		line += strings.Count(m.Find, "\n")
	}
}

func withLineEndsOf(file, text string) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strings.Contains(file, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
