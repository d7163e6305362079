package parse_test

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/parse"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/command/testrun"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

type variables = map[string]string

// line is a call, with the config and the environment that it has.
type line struct {
	command, config string
	env             variables
	flags           []string
}

// parseLine starts relative paths from /desk, wherever the config lies.
func parseLine(t *testing.T, l line) (parse.Invocation, error) {
	env := variables{"KMP_TEST_PROJECT_ROOT": "/no/build"}
	if l.config != "" {
		env["KMP_TEST_PROJECT_ROOT"] = NewDir(t, variables{parse.ConfigName: l.config}).Root
	}
	maps.Copy(env, l.env)
	return cli.Commands().Parse(l.command, l.flags, env, "/desk")
}

func mustParse(t *testing.T, l line) parse.Invocation {
	t.Helper()
	in, err := parseLine(t, l)
	Must(t, err)
	return in
}

func planOf(in parse.Invocation) *testrun.Plan { return in.Command.(*testrun.Plan) }

// Renaming one of these breaks users' workflows.
func TestPublicNames(t *testing.T) {
	const names = `
		all android api-levels attach attempts auto-retry badge base benchmark-config clear-data color coverage
		coverage-modules coverage-tool device device-cache device-task dry-run events evidence exclude-coverage
		exclude-modules exclude-task extra-task fail-on-flaky file flavor force github-token gradle-args
		gradle-command history html ignore-changes ignore-jdk-mismatch ios isolated java-home json junit manifest
		match max-coverage-drop max-mutations max-shards max-workers merged-junit mermaid min-branch-coverage
		min-line-coverage min-missed-lines min-patch-coverage module-filter name no-adb no-cache no-jdk-autoselect
		on-failure out output-file plan platform project-root redact rerun results retries reuse runner scope seal
		shard shards simulator staged-only stall-timeout system-image tags test test-filter test-type timeout
		tolerance url variant verbosity`
	var flags []string
	for _, option := range cli.Commands().Options() {
		flags = append(flags, option.Flag)
		if option.Help == "" {
			t.Errorf("--%s has no help", option.Flag)
		}
	}
	slices.Sort(flags)
	Equal(t, "flags", flags, strings.Fields(names))
}

// values is what a command is given.
type values struct {
	Command session.Command
	Common  options.Common
}

func TestEveryOptionReachesItsFieldFromEverySource(t *testing.T) {
	special := variables{
		"verbosity": "full", "scope": "changed", "coverage-tool": "none", "test-type": "js", "color": "never",
		"runner": "linux=x", "url": "http://localhost", "on-failure": "fail-fast", "platform": "jvm",
	}
	for _, option := range cli.Commands().Options() {
		t.Run(option.Flag, func(t *testing.T) {
			t.Parallel()
			value := cmp.Or(special[option.Flag], "7")
			if option.Placeholder == "" {
				value = "true"
			}
			valid := line{command: option.Commands[0], env: variables{"KMP_TEST_SHARD": "s", "KMP_TEST_HISTORY": "h"}}
			if option.Flag != "url" && option.Flag != "ios" {
				valid.env["KMP_TEST_ANDROID"] = "auto"
			}
			if valid.command == "evidence" {
				valid.flags = []string{"verify"}
			}
			with := func(change func(*line)) (values, error) {
				l := valid
				l.env = maps.Clone(valid.env)
				change(&l)
				in, err := parseLine(t, l)
				if l.config != "" {
					in.Common.ProjectRoot = "/no/build"
				}
				return values{in.Command, in.Common}, err
			}

			unset, _ := with(func(*line) {})
			byFlag, err := with(func(l *line) { l.flags = append(l.flags, "--"+option.Flag+"="+value) })
			if err != nil || reflect.DeepEqual(byFlag, unset) {
				t.Errorf("the value %s changed nothing: %v", value, err)
			}
			for _, name := range []string{option.InputVar, option.EnvVar} {
				got, _ := with(func(l *line) { l.env[name] = value })
				Equal(t, name, got, byFlag)
			}
			got, err := with(func(l *line) { l.config = fmt.Sprintf(`{"defaults": {%q: %q}}`, option.Flag, value) })
			if option.ConfigKey != "" {
				Equal(t, option.ConfigKey, got, byFlag)
			} else if err == nil {
				t.Error("the config may set it")
			}
		})
	}
}

func TestEveryFileAndFolderIsMadeAbsolute(t *testing.T) {
	for _, option := range cli.Commands().Options() {
		if option.Placeholder == "DIR" || option.Placeholder == "FILE" {
			in, _ := parseLine(t, line{command: option.Commands[0], flags: []string{"--" + option.Flag, "here"}})
			Contains(t, fmt.Sprintf("%+v %+v", in.Command, in.Common), "/desk/here")
		}
	}
}

func TestTheConfigCannotNameAProgramOrAPlace(t *testing.T) {
	dangerous := []string{"COMMAND", "ARGS", "DIR", "FILE", "TOKEN", "KIND=LABEL"}
	for _, option := range cli.Commands().Options() {
		if slices.Contains(dangerous, option.Placeholder) && option.ConfigKey != "" {
			t.Errorf("the config may set %s", option.Flag)
		}
	}
}

func TestPrecedence(t *testing.T) {
	const config = `{"defaults": {"maxShards": 4}}`
	input, variable := parse.InputVar("max-shards"), parse.EnvVar("max-shards")
	for want, l := range map[int]line{
		1: {config: config, env: variables{input: "2"}, flags: []string{"--max-shards", "1"}},
		2: {config: config, env: variables{input: "2", variable: "3"}},
		3: {config: config, env: variables{input: "", variable: "3"}},
		4: {config: config, env: variables{variable: " ", parse.InputVar("reuse"): ""}},
		8: {},
	} {
		l.command = "plan"
		Equal(t, "max-shards", planOf(mustParse(t, l)).MaxShards, want)
	}
}

func TestAConfigAsAnEditorSavesIt(t *testing.T) {
	const config = "\uFEFF{ // ours\r\n" + `"$schema": "x", "allowSkipped": ":a:t, b:t",` + "\r\n" +
		`"Defaults": {"min-line-coverage": "80,5 %",},` +
		`"moduleGates": {"core": {"minLineCoverage": "90%", "maxCoverageDrop": 0}}}`
	in := mustParse(t, line{command: "plan", config: config})
	gates := in.Config.Gates(planOf(in).Gates)
	Equal(t, "allowSkipped", in.Config.AllowSkipped, []string{":a:t", "b:t"})
	Equal(t, "the line gate", *gates.Overall.MinLine, 80.5)
	Equal(t, "the module's line gate", *gates.Modules["core"].MinLine, 90)
	Equal(t, "the module's drop", *gates.Modules["core"].MaxDrop, 0)
	Equal(t, "only the config has gates", in.Config.GatesAreDefaults, true)
}

func TestInputsAsPeopleTypeThem(t *testing.T) {
	planning := planOf(mustParse(t, line{command: "plan", env: variables{
		parse.InputVar("test-type"):    "Desktop, JS\r\nandroidunit ",
		parse.InputVar("exclude-task"): "- '*{Browser,D8}Test'\n- :app:it\n",
		parse.InputVar("gradle-args"):  "-Pa='b c' -Dd=C:\\e\n--offline",
		parse.InputVar("no-cache"):     "True",
	}})).Planning
	Equal(t, "test-type", planning.Selection.TestType, options.List{"jvm", "js", "androidUnit"})
	Equal(t, "exclude-task", planning.Selection.ExcludeTask, options.List{"*{Browser,D8}Test", ":app:it"})
	Equal(t, "gradle-args", planning.Launching.Gradle.Args, options.Words{"-Pa=b c", `-Dd=C:\e`, "--offline"})
	Equal(t, "no-cache", planning.Probe.NoCache, true)
}

func TestFlagsAsPeopleTypeThem(t *testing.T) {
	plan := planOf(mustParse(t, line{command: "Plan", flags: []string{
		"--scope", "Changed", "--shards", "AUTO", "--runner", "macos-arm64=macos-15, Linux=big",
		"--ignore-changes", "my docs/**, *.txt", "--ignore-changes", "x",
		"--gradle-args", "-Pa=b", "--gradle-args", "--offline -q",
	}}))
	Equal(t, "scope", plan.Planning.Selection.Scope, "changed")
	Equal(t, "ignore-changes", plan.Planning.Selection.IgnoreChanges, options.Paths{"my docs/**", "*.txt", "x"})
	Equal(t, "gradle-args", plan.Planning.Launching.Gradle.Args, options.Words{"-Pa=b", "--offline", "-q"})
	Equal(t, "runners", plan.Runners(), map[project.Host]string{project.MacOS: "macos-15", project.Linux: "big"})
}

func TestKmpTestRunnersSkips(t *testing.T) {
	in := mustParse(t, line{
		command: "plan",
		config:  `{"skip": {"iOS": ["a"], "macos": "b, c"}}`,
		env:     variables{"SKIP_MACOS_MODULES": "d"},
	})
	Equal(t, "skips", in.Config.SkipByType, map[string][]string{"ios": {"a"}, "macos": {"d"}})
}

func wantProblem(t *testing.T, l line, code result.Code, says string) {
	t.Helper()
	_, err := parseLine(t, l)
	problems := result.Problems(err)
	if len(problems) == 0 || problems[0].Code != code || !strings.Contains(err.Error(), says) {
		t.Errorf("%+v: got %+v", l, problems)
	}
}

func lineOf(text string) line {
	words := strings.Fields(text)
	return line{command: words[0], flags: words[1:]}
}

func TestAnUnknownWordIsNamed(t *testing.T) {
	for text, says := range map[string]string{
		"parallle":        "Did you mean parallel?",
		"plan --shardz 2": "--shards",
		"plan --shard 2":  "--shard",
	} {
		wantProblem(t, lineOf(text), result.UnknownFlag, says)
	}
}

func TestAWrongValueNamesItsCause(t *testing.T) {
	for text, says := range map[string]string{
		"plan --shards 0":                     "1 to 256",
		"plan --shards":                       "--shards",
		"plan --runner mac=x":                 "Did you mean macos?",
		"plan --reuse":                        "--history",
		"plan --gradle-args a;b":              "quote",
		"plan --test-type ois --scope some":   "--scope",
		"plan --api-levels 34 --device first": "Give one of them",
		"parallel --test-filter A,B":          "one pattern",
		"parallel --format xml":               "text, json",
		"parallel --match a(":                 "missing closing )",
		"evidence verfy":                      "Did you mean verify?",
		"run":                                 "--shard",
		"merge --min-line-coverage NaN":       "0 to 100",
		"merge --base=--upload-pack=x":        "--base",
	} {
		wantProblem(t, lineOf(text), result.InvalidFlagValue, says)
	}
	fromConfig := line{command: "merge", config: `{"defaults": {"minLineCoverage": 120}}`}
	wantProblem(t, fromConfig, result.InvalidFlagValue, "from defaults.minLineCoverage")
}

func TestAWrongConfigNamesItsCause(t *testing.T) {
	for config, says := range map[string]string{
		`{"java_home": "/opt/x"}`:                            "~/.kmp-test/config.json",
		`{"skip": {"phone": ["a"]}}`:                         "android, desktop, ios, macos",
		`{"defaults": {"minLineCoverge": 1}}`:                "Did you mean minLineCoverage?",
		`{"moduleGates": {"a": {"min": 1}}}`:                 `"min"`,
		"{ // ours\n\"allowSkipped\": [],\n\"defaults\" {}}": "line 3",
	} {
		wantProblem(t, line{command: "merge", config: config}, result.InvalidConfig, says)
	}
}

func TestEveryWrongOptionIsReportedAtOnce(t *testing.T) {
	l := lineOf("parallel --shardz 2 --timeout=soon stray --scope some --events /e")
	l.config = `{"skip": {"phone": "a"}}`
	l.env = variables{"KMP_TEST_RETRIES": "often"}
	in, err := parseLine(t, l)
	var flags []string
	for _, problem := range result.Problems(err) {
		flags = append(flags, problem.Flag)
	}
	slices.Sort(flags)
	Equal(t, "wrong flags", flags, []string{"", "--retries", "--scope", "--shardz", "--timeout", "stray"})
	Equal(t, "the file that gets the verdict", in.EventsFile, "/e")
}

func TestNoLayerUnmasksAnother(t *testing.T) {
	l := lineOf("merge --redact C")
	l.config = `{"defaults": {"redact": ["A"]}}`
	l.env = variables{parse.InputVar("redact"): "B"}
	Equal(t, "names", mustParse(t, l).Common.Redact, options.List{"A", "B", "C"})
}

func FuzzParse(f *testing.F) {
	const config = `{"defaults": {"excludeTask": ["*{a,b}"], "minLineCoverage": "80%"}, /* c */ ` +
		`"skip": {"ios": "a"}, "quarantine": [{"test": "a"}],}`
	f.Add(config, "--gradle-args\x00-Pa='b c'\x00--api-levels=[1, 2]\x00--match\x00a.*")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, config, flags string) {
		Dir{T: t, Root: dir}.Write(parse.ConfigName, config)
		in, err := cli.Commands().Parse("parallel", strings.Split(flags, "\x00"), nil, dir)
		for _, problem := range result.Problems(err) {
			if problem.Code == result.IOError && in.Common.ProjectRoot == dir {
				t.Fatalf("bad input has no code of its own: %v", err)
			}
		}
	})
}
