package options

import (
	"io"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func TestSplit(t *testing.T) {
	for line, want := range map[string]Arguments{
		"":                               {},
		"merge --out plan":               {Command: "merge", Flags: []string{"--out", "plan"}},
		"--out plan parallel":            {Command: "parallel", Flags: []string{"--out", "plan"}},
		"--out=x plan":                   {Command: "plan", Flags: []string{"--out=x"}},
		"--dry-run clean":                {Command: "clean", Flags: []string{"--dry-run"}},
		"--project-root android":         {Flags: []string{"--project-root", "android"}},
		"--android-variant run parallel": {Command: "parallel", Flags: []string{"--android-variant", "run"}},
		"--capture-dir clean android":    {Command: "android", Flags: []string{"--capture-dir", "clean"}},
		"--name help merge":              {Command: "merge", Flags: []string{"--name", "help"}},
		"--shardz 2 plan":                {Command: "plan", Flags: []string{"--shardz", "2"}},
		"--rerun mergers":                {Command: "mergers", Flags: []string{"--rerun"}},
		"mergers plan -h":                {Command: "mergers", Flags: []string{"plan", "-h"}, Help: true},
		"run --gradle-args --help":       {Command: "run", Flags: []string{"--gradle-args", "--help"}},
		"run --gradle-args --version":    {Command: "run", Flags: []string{"--gradle-args", "--version"}},
		"run --gradle-args --out -h":     {Command: "run", Flags: []string{"--gradle-args", "--out", "-h"}, Help: true},
		"merge --name -h":                {Command: "merge", Flags: []string{"--name", "-h"}},
		"--help plan":                    {Command: "plan", Flags: []string{"--help"}, Help: true},
		"--json --version":               {Flags: []string{"--json", "--version"}, Version: true, JSON: true},
	} {
		testkit.Equal(t, line, Split(strings.Fields(line)), want)
	}
}

// Split decides before it knows the command.
func TestAFlagTakesAValueInEveryCommandOrInNone(t *testing.T) {
	takesValue := flagsWithValue()
	for _, command := range Commands() {
		for _, flag := range command.parser(&Options{}, io.Discard).Model.Flags {
			testkit.Equal(t, command.Name+" --"+flag.Name+" takes a value", !flag.IsBool(), takesValue["--"+flag.Name])
		}
	}
}

func TestGradlesArgumentsDoNotAskForJSON(t *testing.T) {
	for _, value := range []string{"--json", "--format=json"} {
		o, err := parse(t, "parallel", "", nil, "--gradle-args", value)
		testkit.Must(t, err)
		testkit.Equal(t, "Gradle's arguments", o.GradleArgs, Words{value})
		testkit.Equal(t, "JSON after "+value, o.JSON, false)
	}
}
