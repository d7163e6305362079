// Command generate writes the files that are derived from the Go sources.
package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/command/scaffold"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

//go:generate go run . ../../..

func main() {
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func write(root string) error {
	files, err := generate(os.DirFS(root))
	if err != nil {
		return err
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// generate returns what each derived file should hold.
func generate(repo fs.FS) (map[string]string, error) {
	files, err := withOwner(repo)
	if err != nil {
		return nil, err
	}
	makers := map[string]func() (string, error){
		"action.yml":                           func() (string, error) { return fill(actionTemplate) },
		".github/workflows/kmp-test.yml":       func() (string, error) { return fill(workflowTemplate) },
		"examples/workflows/publish-forks.yml": func() (string, error) { return scaffold.ForksWorkflow("Tests") },

		"docs/reference.md":         func() (string, error) { return fill(referenceTemplate) },
		"docs/testing.md":           func() (string, error) { return withVersions(repo, files["docs/testing.md"]) },
		"docs/config.schema.json":   configSchema,
		"docs/events.schema.json":   func() (string, error) { return schemaOf[events.Event]("kmp-test event") },
		"docs/envelope.schema.json": func() (string, error) { return schemaOf[result.Result]("kmp-test envelope") },
	}
	for name, maker := range makers {
		files[name], err = maker()
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// withVersions fills the table of tested versions from the list that the tests read.
func withVersions(repo fs.FS, page string) (string, error) {
	list, err := fs.ReadFile(repo, "e2e/testdata/versions.txt")
	table := "| Gradle | Kotlin |\n|---|---|\n"
	for line := range strings.Lines(string(list)) {
		table += "| " + strings.Join(strings.Fields(line), " | ") + " |\n"
	}
	return regexp.MustCompile(`\| Gradle \| Kotlin \|\n(\|.*\n)*`).ReplaceAllString(page, table), err
}

var mention = regexp.MustCompile(`(\w+\.com/)?[\w-]+/kmp-test-action\b`)

// withOwner puts go.mod's owner into every mention of the action.
func withOwner(repo fs.FS) (map[string]string, error) {
	const pages = "{README.md,docs/*.md,examples/*.yml,examples/workflows/*.yml,scripts/install.*,.github/zizmor.yml}"
	names, err := doublestar.Glob(repo, pages)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(repo, name)
		if err != nil {
			return nil, err
		}
		files[name] = mention.ReplaceAllString(string(text), "${1}"+release.Repository())
	}
	return files, nil
}
