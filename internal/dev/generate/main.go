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

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/action"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/parse"
	"github.com/kmp-test-action/kmp-test-action/internal/command/scaffold"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

//go:generate go run . ../../..

var (
	//go:embed action.yml.tmpl
	actionTemplate string
	//go:embed workflow.yml.tmpl
	workflowTemplate string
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
	for name, text := range map[string]string{"action.yml": actionTemplate, ".github/workflows/kmp-test.yml": workflowTemplate, "docs/reference.md": referenceTemplate} {
		if files[name], err = fill(text); err != nil {
			return nil, err
		}
	}
	if files["examples/workflows/publish-forks.yml"], err = scaffold.ForksWorkflow("Tests"); err != nil {
		return nil, err
	}
	if files["docs/testing.md"], err = withVersions(repo, files["docs/testing.md"]); err != nil {
		return nil, err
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
	Options  []parse.Option
	Commands parse.Grammar
	Outputs  []session.Output

	CommandVar, ScratchVar, MatrixIndexVar, ModelSaved, HistorySaved string
	NeedsVar, PlanArtifact, NoPlanArtifact, HadSecrets               string
}

// WithoutToken keeps the token from the step that compiles.
func (f facts) WithoutToken() facts {
	f.Options = slices.DeleteFunc(
		slices.Clone(f.Options),
		func(o parse.Option) bool { return o.Flag == "github-token" },
	)
	return f
}

// Forwarded lists the options that the reusable workflow passes to a command, or with "", to any.
// It leaves out those that name files of one job, and those that only a terminal has a use for.
func (f facts) Forwarded(command string) []parse.Option {
	commands := []string{command}
	if command == "" {
		commands = []string{"plan", "run", "merge"}
	}
	return slices.DeleteFunc(slices.Clone(f.Options), func(o parse.Option) bool {
		return !sets.Of(o.Commands...).HasAny(commands) ||
			o.Flag != "project-root" && (o.Placeholder == "FILE" || o.Placeholder == "DIR") ||
			slices.Contains(
				[]string{"shard", "github-token", "dry-run", "force", "isolated", "junit", "coverage"},
				o.Flag,
			)
	})
}

// ResultOutputs leaves out those of the plan, and the paths on one runner.
func (f facts) ResultOutputs() []session.Output {
	return slices.DeleteFunc(slices.Clone(f.Outputs), func(o session.Output) bool {
		return !o.OfWorkflow
	})
}

// Release names the action in full, since a reusable workflow cannot refer to its own commit.
func (facts) Release() string { return release.Repository() + "@v" + release.Version }

// withVersions fills the table of tested versions from the list that the tests read.
func withVersions(repo fs.FS, page string) (string, error) {
	list, err := fs.ReadFile(repo, "e2e/testdata/versions.txt")
	table := "| Gradle | Kotlin |\n|---|---|\n"
	for line := range strings.Lines(string(list)) {
		table += "| " + strings.Join(strings.Fields(line), " | ") + " |\n"
	}
	return regexp.MustCompile(`\| Gradle \| Kotlin \|\n(\|.*\n)*`).ReplaceAllString(page, table), err
}

func fill(text string) (string, error) {
	parsed, err := template.New("").Delims("<<", ">>").Funcs(template.FuncMap{
		// A default in action.yml would always beat the config, so it is only described.
		"describe": func(o parse.Option) string {
			if o.Default == "" {
				return o.Help
			}
			return fmt.Sprintf("%s Default: %q.", o.Help, o.Default)
		},
		"commands": func(o parse.Option) string {
			if len(o.Commands) == len(cli.Commands()) {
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
		Options: cli.Commands().Options(), Commands: cli.Commands(), Outputs: session.Outputs(),
		CommandVar: action.CommandVar, ScratchVar: action.ScratchVar, MatrixIndexVar: actions.MatrixIndexVar,
		ModelSaved: session.ModelSavedOutput, HistorySaved: session.HistorySavedOutput,
		HadSecrets: session.HadSecretsOutput,
		NeedsVar:   action.NeedsVar, PlanArtifact: session.PlanArtifactOutput, NoPlanArtifact: action.NoPlanArtifact,
	})
	return out.String(), err
}

// withOwner puts go.mod's owner into every mention of the action.
func withOwner(repo fs.FS) (map[string]string, error) {
	names, err := doublestar.Glob(
		repo,
		"{README.md,docs/*.md,examples/*.yml,examples/workflows/*.yml,scripts/install.*,.github/zizmor.yml}",
	)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, name := range names {
		text, err := fs.ReadFile(repo, name)
		if err != nil {
			return nil, err
		}
		files[name] = regexp.MustCompile(`(\w+\.com/)?[\w-]+/kmp-test-action\b`).
			ReplaceAllString(string(text), "${1}"+release.Repository())
	}
	return files, nil
}
