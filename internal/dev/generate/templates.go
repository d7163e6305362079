package main

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/action"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/parse"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

var (
	//go:embed action.yml.tmpl
	actionTemplate string
	//go:embed workflow.yml.tmpl
	workflowTemplate string
	//go:embed reference.md.tmpl
	referenceTemplate string
)

// facts is what the templates are filled with.
type facts struct {
	Options  []parse.Option
	Commands parse.Grammar
	Outputs  []session.Output

	CommandVar, ScratchVar, MatrixIndexVar, ModelSaved, HistorySaved string
	NeedsVar, PlanArtifact, NoPlanArtifact, HadSecrets               string
}

// WithoutToken keeps the token from the step that compiles.
func (f facts) WithoutToken() facts {
	isToken := func(o parse.Option) bool { return o.Flag == "github-token" }
	f.Options = slices.DeleteFunc(slices.Clone(f.Options), isToken)
	return f
}

// Forwarded lists the options that the reusable workflow passes to a command, or with "", to any.
// It leaves out those that name files of one job, and those that only a terminal has a use for.
func (f facts) Forwarded(command string) []parse.Option {
	commands := []string{command}
	if command == "" {
		commands = []string{"plan", "run", "merge"}
	}
	neverForwarded := sets.Of("shard", "github-token", "dry-run", "force", "isolated", "junit", "coverage")
	return slices.DeleteFunc(slices.Clone(f.Options), func(o parse.Option) bool {
		isPath := o.Placeholder == "FILE" || o.Placeholder == "DIR"
		namesAJobsFile := isPath && o.Flag != "project-root"
		return !sets.Of(o.Commands...).HasAny(commands) || namesAJobsFile || neverForwarded[o.Flag]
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

func fill(text string) (string, error) {
	functions := template.FuncMap{
		"describe": describe,
		"commands": commandsOf,
		"markdown": strings.NewReplacer("*", `\*`, `"`, "`").Replace,
	}
	parsed, err := template.New("").Delims("<<", ">>").Funcs(functions).Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = parsed.Execute(&out, facts{
		Options:        cli.Commands().Options(),
		Commands:       cli.Commands(),
		Outputs:        session.Outputs(),
		CommandVar:     action.CommandVar,
		ScratchVar:     action.ScratchVar,
		MatrixIndexVar: actions.MatrixIndexVar,
		ModelSaved:     session.ModelSavedOutput,
		HistorySaved:   session.HistorySavedOutput,
		NeedsVar:       action.NeedsVar,
		PlanArtifact:   session.PlanArtifactOutput,
		NoPlanArtifact: action.NoPlanArtifact,
		HadSecrets:     session.HadSecretsOutput,
	})
	return out.String(), err
}

// describe puts an option's default into its help. A real default in action.yml would always beat the config.
func describe(o parse.Option) string {
	if o.Default == "" {
		return o.Help
	}
	return fmt.Sprintf("%s Default: %q.", o.Help, o.Default)
}

func commandsOf(o parse.Option) string {
	if len(o.Commands) == len(cli.Commands()) {
		return "all"
	}
	return strings.Join(o.Commands, ", ")
}
