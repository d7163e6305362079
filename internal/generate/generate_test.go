package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/kmp-test-action/kmp-test-action/internal/options"
	"github.com/kmp-test-action/kmp-test-action/internal/testkit"
)

func repo(t *testing.T) testkit.Dir { return testkit.Dir{T: t, Root: testkit.ProjectRoot()} }

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(os.DirFS(repo(t).Root))
	testkit.Must(t, err)
	for name, want := range files {
		if repo(t).Read(name) != want {
			t.Errorf("%s is stale: run make generate", name)
		}
	}
}

// examples returns the example workflows, and the fenced blocks of a language in the docs.
func examples(t *testing.T, language string) (found []string) {
	names, err := doublestar.Glob(os.DirFS(repo(t).Root), "{README.md,docs/*.md,examples/workflows/*.yml}")
	testkit.Must(t, err)
	for _, name := range names {
		text := repo(t).Read(name)
		if strings.HasSuffix(name, ".yml") && language == "yaml" {
			found = append(found, text)
		}
		for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(text, -1) {
			found = append(found, block[1])
		}
	}
	return found
}

func TestEveryUseOfTheActionIsValid(t *testing.T) {
	uses := 0
	var visit func(node any)
	visit = func(node any) {
		children, _ := node.([]any)
		fields, _ := node.(map[string]any)
		for _, child := range fields {
			children = append(children, child)
		}
		for _, child := range children {
			visit(child)
		}
		if action, _ := fields["uses"].(string); !strings.Contains(action, "/kmp-test-action@") {
			return
		}
		uses++
		with, _ := fields["with"].(map[string]any)
		command, flags := "parallel", []string{"--history=h"}
		for input, value := range with {
			text, _ := yaml.Marshal(value)
			if value, isText := value.(string); isText {
				text = []byte(value)
			}
			if input == "command" {
				command = string(text)
			} else {
				flags = append(flags, "--"+input+"="+strings.TrimSpace(string(text)))
			}
		}
		if _, err := options.Parse(command, flags, nil, t.TempDir()); err != nil {
			t.Errorf("%v: %v", with, err)
		}
	}
	for _, text := range examples(t, "yaml") {
		var document any
		testkit.Must(t, yaml.Unmarshal([]byte(text), &document))
		visit(document)
	}
	if uses < 6 {
		t.Errorf("only %d uses were found", uses)
	}
}

func TestEveryConfigInTheDocsIsValid(t *testing.T) {
	var parsed jsonschema.Schema
	testkit.Must(t, json.Unmarshal([]byte(repo(t).Read("docs/config.schema.json")), &parsed))
	schema, err := parsed.Resolve(nil)
	testkit.Must(t, err)
	if schema.Validate(map[string]any{"defaults": map[string]any{"gradleArgs": "x"}}) == nil {
		t.Error("the schema allows a key that the config refuses")
	}
	configs := 0
	for _, text := range examples(t, "json") {
		if strings.Contains(text, `"defaults"`) || strings.Contains(text, `"moduleGates"`) {
			configs++
			var plain any
			testkit.Must(t, json.Unmarshal([]byte(text), &plain))
			testkit.Must(t, schema.Validate(plain))
			_, err := options.Parse("parallel", nil, nil, testkit.NewDir(t, map[string]string{options.ConfigName: text}).Root)
			testkit.Must(t, err)
		}
	}
	if configs == 0 {
		t.Error("no config was found")
	}
}

func TestTheShardedWorkflowStaysShort(t *testing.T) {
	if lines := strings.Count(repo(t).Read("examples/workflows/sharded.yml"), "\n"); lines > 40 {
		t.Errorf("it has %d lines", lines)
	}
}

func TestEveryCodeIsDocumented(t *testing.T) {
	source, err := fs.ReadFile(os.DirFS(repo(t).Root), "internal/result/codes.go")
	testkit.Must(t, err)
	for _, code := range regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(string(source), -1) {
		testkit.Equal(t, code[1]+" is in docs/errors.md", strings.Contains(repo(t).Read("docs/errors.md"), "| `"+code[1]+"` |"), true)
	}
}
