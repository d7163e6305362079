package main

import (
	"encoding/json"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/mattn/go-shellwords"
	"go.yaml.in/yaml/v3"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/parse"
	"github.com/kmp-test-action/kmp-test-action/internal/command/mutate"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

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

// usesOfTheAction returns the inputs of each step in a YAML document that uses the action.
func usesOfTheAction(node any) []map[string]any {
	var uses []map[string]any
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			uses = append(uses, usesOfTheAction(child)...)
		}
	case map[string]any:
		if action, _ := node["uses"].(string); strings.Contains(action, "/kmp-test-action@") {
			inputs, _ := node["with"].(map[string]any)
			uses = append(uses, inputs)
		}
		for _, child := range node {
			uses = append(uses, usesOfTheAction(child)...)
		}
	}
	return uses
}

// asCommandLine turns the action's inputs into the command and flags that they stand for.
func asCommandLine(t *testing.T, inputs map[string]any) (command string, flags []string) {
	command = "parallel"
	flags = []string{"--history=h"} // the action always has one
	for input, value := range inputs {
		text, isText := value.(string)
		if !isText {
			encoded, err := yaml.Marshal(value)
			testkit.Must(t, err)
			text = string(encoded)
		}
		switch input {
		case "command":
			command = text
		case "needs": // no flag stands for it
		default:
			flags = append(flags, "--"+input+"="+strings.TrimSpace(text))
		}
	}
	return command, flags
}

func TestEveryUseOfTheActionIsValid(t *testing.T) {
	var uses []map[string]any
	for _, text := range examples(t, "yaml") {
		var document any
		testkit.Must(t, yaml.Unmarshal([]byte(text), &document))
		uses = append(uses, usesOfTheAction(document)...)
	}
	if len(uses) < 6 {
		t.Errorf("only %d uses were found", len(uses))
	}
	for _, inputs := range uses {
		command, flags := asCommandLine(t, inputs)
		if _, err := cli.Commands().Parse(command, flags, nil, t.TempDir()); err != nil {
			t.Errorf("%v: %v", inputs, err)
		}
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
		if regexp.MustCompile(`"(defaults|moduleGates|quarantine|allowUnchecked)"`).MatchString(text) {
			configs++
			var plain any
			testkit.Must(t, json.Unmarshal([]byte(text), &plain))
			testkit.Must(t, schema.Validate(plain))
			build := testkit.NewDir(t, map[string]string{parse.ConfigName: text})
			_, err := cli.Commands().Parse("parallel", nil, nil, build.Root)
			testkit.Must(t, err)
		}
	}
	if configs == 0 {
		t.Error("no config was found")
	}
}

func pages(t *testing.T) map[string]string {
	names, err := doublestar.Glob(os.DirFS(repo(t).Root), "{*.md,docs/*.md,skills/*/*.md}")
	testkit.Must(t, err)
	all := map[string]string{}
	for _, name := range names {
		all[name] = repo(t).Read(name)
	}
	return all
}

var (
	inlineCommand   = regexp.MustCompile("`((?:make|kmp-test [a-z]|go (?:run|test) ).*?)`")
	scriptOrProgram = regexp.MustCompile(`\b(scripts/[\w.-]+\w|cmd/[\w-]+)`)
)

func TestEveryCommandInTheDocsIsValid(t *testing.T) {
	var gitlab struct{ Test struct{ Script []string } }
	testkit.Must(t, yaml.Unmarshal([]byte(repo(t).Read("examples/gitlab-ci.yml")), &gitlab))
	lines := slices.Concat(gitlab.Test.Script, strings.Split(strings.Join(examples(t, "sh"), ""), "\n"))
	for _, page := range pages(t) {
		for _, span := range inlineCommand.FindAllStringSubmatch(page, -1) {
			lines = append(lines, span[1])
		}
		for _, named := range scriptOrProgram.FindAllString(page, -1) {
			_, err := os.Stat(repo(t).Path(named))
			testkit.Must(t, err)
		}
	}
	for _, line := range lines {
		line = strings.Replace(line, "go run ./cmd/kmp-test", "kmp-test", 1)
		line, _, _ = strings.Cut(line, " #")
		words, err := shellwords.Parse(line)
		switch {
		case err != nil || len(words) == 0:
		case words[0] == "kmp-test":
			_, err = cli.Commands().Parse(words[1], words[2:], nil, t.TempDir())
		case words[0] == "make":
			testkit.Contains(t, "\n"+repo(t).Read("Makefile"), "\n"+words[1]+":")
		case words[0] == "go":
			_, err = os.Stat(repo(t).Path(words[2]))
		case slices.Contains([]string{"curl", "git", "gradle"}, words[0]): // other tools' commands
		default:
			t.Errorf("no test knows what to make of %s", line)
		}
		if err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

var localLink = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	all := pages(t)
	for name, page := range all {
		for _, link := range localLink.FindAllStringSubmatch(page, -1) {
			file, anchor := link[1], link[2]
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := os.Stat(repo(t).Path(target)); err != nil {
				t.Errorf("%s: %s leads to no file", name, link[0])
			}
			heading := "# " + strings.ReplaceAll(anchor, "-", " ") + "\n"
			if anchor != "" && !strings.Contains(strings.ToLower(all[target]), heading) {
				t.Errorf("%s: %s leads to no heading", name, link[0])
			}
		}
	}
}

func TestTheReadmeShowsTheWorkflowThatIsTested(t *testing.T) {
	workflow := repo(t).Read("examples/workflows/reusable.yml")
	testkit.Contains(t, repo(t).Read("README.md"), "```yaml\n"+workflow+"```")
}

func TestTheManifestInTheDocsFitsTheShop(t *testing.T) {
	blocks := examples(t, "json")
	i := slices.IndexFunc(blocks, func(text string) bool { return strings.Contains(text, `"find"`) })
	dir := testkit.NewDir(t, map[string]string{"manifest.json": blocks[i]})
	shop, err := workspace.Open(t.Context(), repo(t).Path("examples/shop"), proc.ParseEnv(os.Environ()))
	testkit.Must(t, err)
	_, err = mutate.ReadManifest(dir.Path("manifest.json"), shop)
	testkit.Must(t, err)
}
