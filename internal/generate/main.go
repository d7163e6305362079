// Command generate writes the files that are derived from the Go sources.
package main

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/events"
	"github.com/kmp-test-action/kmp-test-action/internal/options"
	"github.com/kmp-test-action/kmp-test-action/internal/pipeline"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
)

//go:generate go run . ../..

var (
	//go:embed action.yml.tmpl
	actionTemplate string
	//go:embed reference.md.tmpl
	referenceTemplate string
)

func main() {
	if err := write(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func write(root string) error {
	files, err := generate(os.DirFS(root))
	for name, content := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(root, name), []byte(content), 0o644)
		}
	}
	return err
}

// generate returns what each derived file should hold.
func generate(repo fs.FS) (map[string]string, error) {
	files, err := withOwner(repo)
	if err != nil {
		return nil, err
	}
	for name, text := range map[string]string{"action.yml": actionTemplate, "docs/reference.md": referenceTemplate} {
		if files[name], err = fill(text); err != nil {
			return nil, err
		}
	}
	if files["docs/config.schema.json"], err = configSchema(); err != nil {
		return nil, err
	}
	if files["docs/events.schema.json"], err = schemaOf[events.Event]("kmp-test event"); err != nil {
		return nil, err
	}
	files["docs/envelope.schema.json"], err = schemaOf[result.Result]("kmp-test envelope")
	return files, err
}

type facts struct {
	Options  []options.Option
	Commands []options.Command
	Outputs  []pipeline.Output

	CommandVar, ScratchVar, MatrixIndexVar, ModelSaved, HistorySaved string
}

// WithoutToken keeps the token from the step that compiles.
func (f facts) WithoutToken() facts {
	f.Options = slices.DeleteFunc(slices.Clone(f.Options), func(o options.Option) bool { return o.Flag == "github-token" })
	return f
}

func fill(text string) (string, error) {
	parsed, err := template.New("").Delims("<<", ">>").Funcs(template.FuncMap{
		// A default in action.yml would always beat the config, so it is only described.
		"describe": func(o options.Option) string {
			if o.Default == "" {
				return o.Help
			}
			return fmt.Sprintf("%s Default: %q.", o.Help, o.Default)
		},
		"commands": func(o options.Option) string {
			if len(o.Commands) == len(options.Commands()) {
				return "all"
			}
			return strings.Join(o.Commands, ", ")
		},
		"markdown": strings.NewReplacer("*", `\*`, `"`, "`").Replace,
	}).Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, facts{
		Options: options.All(), Commands: options.Commands(), Outputs: pipeline.Outputs(),
		CommandVar: cli.CommandVar, ScratchVar: cli.ScratchVar, MatrixIndexVar: actions.MatrixIndexVar,
		ModelSaved: pipeline.ModelSavedOutput, HistorySaved: pipeline.HistorySavedOutput,
	})
	return out.String(), err
}

// withOwner puts go.mod's owner into every mention of the action.
func withOwner(repo fs.FS) (map[string]string, error) {
	mod, err := fs.ReadFile(repo, "go.mod")
	if err != nil {
		return nil, err
	}
	action := strings.TrimPrefix(strings.Fields(string(mod))[1], "github.com/")
	names, err := doublestar.Glob(repo, "{README.md,docs/*.md,examples/workflows/*.yml}")
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(repo, name)
		if err != nil {
			return nil, err
		}
		files[name] = regexp.MustCompile(`[\w-]+/kmp-test-action@`).ReplaceAllString(string(text), action+"@")
	}
	return files, nil
}
