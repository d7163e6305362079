package parse_test

import (
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/parse"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestSplit(t *testing.T) {
	words := strings.Fields
	for line, want := range map[string]parse.Arguments{
		"":                               {},
		"merge --out plan":               {Command: "merge", Flags: words("--out plan")},
		"--out plan parallel":            {Command: "parallel", Flags: words("--out plan")},
		"--out=x plan":                   {Command: "plan", Flags: words("--out=x")},
		"--dry-run clean":                {Command: "clean", Flags: words("--dry-run")},
		"--project-root android":         {Flags: words("--project-root android")},
		"--android-variant run parallel": {Command: "parallel", Flags: words("--android-variant run")},
		"--capture-dir clean android":    {Command: "android", Flags: words("--capture-dir clean")},
		"--name help merge":              {Command: "merge", Flags: words("--name help")},
		"--shardz 2 plan":                {Command: "plan", Flags: words("--shardz 2")},
		"--rerun mergers":                {Command: "mergers", Flags: words("--rerun")},
		"mergers plan -h":                {Command: "mergers", Flags: words("plan -h"), Help: true},
		"run --gradle-args --help":       {Command: "run", Flags: words("--gradle-args --help")},
		"run --gradle-args --version":    {Command: "run", Flags: words("--gradle-args --version")},
		"run --gradle-args --out -h":     {Command: "run", Flags: words("--gradle-args --out -h"), Help: true},
		"merge --name -h":                {Command: "merge", Flags: words("--name -h")},
		"--help plan":                    {Command: "plan", Flags: words("--help"), Help: true},
		"plan --help-all":                {Command: "plan", Flags: words("--help-all"), Help: true, AllFlags: true},
		"--json --version":               {Flags: words("--json --version"), Version: true, JSON: true},
	} {
		Equal(t, line, cli.Commands().Split(words(line)), want)
	}
}

// Split decides before it knows the command.
func TestAFlagTakesAValueInEveryCommandOrInNone(t *testing.T) {
	takesValue := map[string]bool{}
	for _, command := range cli.Commands() {
		for _, option := range (parse.Grammar{command}).Options() {
			if before, seen := takesValue[option.Flag]; seen {
				Equal(t, command.Name+" --"+option.Flag+" takes a value", option.Placeholder != "", before)
			}
			takesValue[option.Flag] = option.Placeholder != ""
		}
	}
}

func TestGradlesArgumentsDoNotAskForJSON(t *testing.T) {
	for _, value := range []string{"--json", "--format=json"} {
		in := mustParse(t, line{command: "plan", flags: []string{"--gradle-args", value}})
		Equal(t, "Gradle's arguments", planOf(in).Planning.Launching.Gradle.Args, options.Words{value})
		Equal(t, "JSON after "+value, in.Common.JSON, false)
	}
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"kmp-test co":             "coverage",
		"kmp-test describe --m":   "--max-workers --mermaid --module-filter",
		"kmp-test describe --js":  "--json",
		"kmp-test parallel --str": "",
		"kmp-test plan --out ":    "",
	} {
		words, err := cli.Commands().Complete(line)
		Must(t, err)
		Equal(t, line, strings.Join(words, " "), want)
	}
}
