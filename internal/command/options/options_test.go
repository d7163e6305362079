package options

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func parse(t *testing.T, command, config string, env map[string]string, flags ...string) (*Options, error) {
	dir := testkit.NewDir(t, map[string]string{ConfigName: config})
	o, err := Parse(command, flags, env, dir.Root)
	for _, path := range []*string{&o.ProjectRoot, &o.Out, &o.History, &o.Plan, &o.ResultsDir, &o.DeviceCache, &o.File, &o.JavaHome, &o.OutputFile, &o.Events, &o.Evidence, &o.HTML, &o.Badge, &o.MergedJUnit, &o.Manifest} {
		*path = strings.TrimPrefix(*path, dir.Root)
	}
	o.Defaults = nil
	o.NamesGates = false
	return o, err
}

// Renaming one of these breaks users' workflows.
func TestPublicNames(t *testing.T) {
	var flags []string
	for _, option := range All() {
		if flags = append(flags, option.Flag); option.Help == "" {
			t.Errorf("--%s has no help", option.Flag)
		}
	}
	slices.Sort(flags)
	testkit.Equal(
		t,
		"flags",
		flags,
		strings.Fields(
			`all android api-levels attach attempts auto-retry badge base benchmark-config clear-data color coverage coverage-modules coverage-tool
		device device-cache device-task dry-run events evidence exclude-coverage exclude-modules exclude-task extra-task fail-on-flaky file flavor
		force github-token gradle-args gradle-command history html ignore-changes ignore-jdk-mismatch ios isolated java-home json junit manifest
		match max-coverage-drop max-mutations max-shards max-workers merged-junit mermaid min-branch-coverage min-line-coverage min-missed-lines
		min-patch-coverage module-filter name no-adb no-cache no-jdk-autoselect on-failure out output-file plan platform project-root redact rerun
		results retries reuse runner scope seal shard shards simulator staged-only stall-timeout system-image tags test test-filter test-type
		timeout tolerance url variant verbosity`,
		),
	)
}

func TestEveryOptionReachesItsFieldFromEverySource(t *testing.T) {
	values := map[string]string{
		"verbosity":     "full",
		"scope":         "changed",
		"coverage-tool": "none",
		"test-type":     "js",
		"color":         "never",
		"runner":        "linux=x",
		"url":           "http://localhost",
		"on-failure":    "fail-fast",
		"platform":      "jvm",
	}
	for _, option := range All() {
		value, command := "7", option.Commands[0]
		if option.Placeholder == "" {
			value = "true"
		} else if special := values[option.Flag]; special != "" {
			value = special
		}
		base := map[string]string{"KMP_TEST_SHARD": "s", "KMP_TEST_HISTORY": "h"}
		if option.Flag != "url" && option.Flag != "ios" {
			base["KMP_TEST_ANDROID"] = "auto"
		}
		with := func(name string) map[string]string {
			env := maps.Clone(base)
			env[name] = value
			return env
		}
		var words []string
		if command == "evidence" {
			words = []string{"verify"}
		}
		unset, _ := parse(t, command, "", base, words...)
		byFlag, err := parse(t, command, "", base, append(words, "--"+option.Flag+"="+value)...)
		if err != nil || reflect.DeepEqual(byFlag, unset) {
			t.Errorf("--%s=%s changed nothing: %v", option.Flag, value, err)
		}
		for _, name := range []string{option.InputVar, option.EnvVar} {
			got, _ := parse(t, command, "", with(name), words...)
			testkit.Equal(t, name, got, byFlag)
		}
		got, err := parse(t, command, fmt.Sprintf(`{"defaults": {%q: %q}}`, option.Flag, value), base)
		if option.ConfigKey != "" {
			testkit.Equal(t, option.ConfigKey, got, byFlag)
		} else if err == nil {
			t.Errorf("the config may set %s", option.Flag)
		}
	}
}

func TestTheConfigCannotNameAProgramOrAPlace(t *testing.T) {
	for _, option := range All() {
		if slices.Contains([]string{"COMMAND", "ARGS", "DIR", "FILE", "TOKEN", "KIND=LABEL"}, option.Placeholder) &&
			option.ConfigKey != "" {
			t.Errorf("the config may set %s", option.Flag)
		}
	}
}

func TestPrecedence(t *testing.T) {
	const config = `{"defaults": {"maxShards": 4}}`
	for want, tc := range map[int]struct {
		config string
		env    map[string]string
		flags  []string
	}{
		1: {config, map[string]string{InputPrefix + "MAX_SHARDS": "2"}, []string{"--max-shards", "1"}},
		2: {config, map[string]string{InputPrefix + "MAX_SHARDS": "2", "KMP_TEST_MAX_SHARDS": "3"}, nil},
		3: {config, map[string]string{InputPrefix + "MAX_SHARDS": "", "KMP_TEST_MAX_SHARDS": "3"}, nil},
		4: {config, map[string]string{"KMP_TEST_MAX_SHARDS": " ", InputPrefix + "REUSE": ""}, nil},
		8: {},
	} {
		o, err := parse(t, "plan", tc.config, tc.env, tc.flags...)
		testkit.Must(t, err)
		testkit.Equal(t, "max-shards", o.MaxShards, want)
	}
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	o, err := parse(
		t,
		"parallel",
		"\uFEFF{ // ours\r\n\"$schema\": \"x\", \"allowSkipped\": \":a:t, b:t\", \"Defaults\": {\"min-line-coverage\": \"80,5 %\",},\r\n"+
			`"moduleGates": {"core": {"minLineCoverage": "90%", "maxCoverageDrop": 0}}}`,
		map[string]string{
			InputPrefix + "TEST_TYPE":    "Desktop, JS\r\nandroidunit ",
			InputPrefix + "EXCLUDE_TASK": "- '*{Browser,D8}Test'\n- :app:it\n",
			InputPrefix + "GRADLE_ARGS":  "-Pa='b c' -Dd=C:\\e\n--offline",
			InputPrefix + "NO_CACHE":     "True",
		},
		"--scope",
		"Changed",
		"--ignore-changes",
		"my docs/**, *.txt",
		"--ignore-changes",
		"x",
	)
	testkit.Must(t, err)
	testkit.Equal(
		t,
		"selection",
		o.Selection,
		Selection{TestType: List{"jvm", "js", "androidUnit"}, ExcludeTask: List{"*{Browser,D8}Test", ":app:it"},
			Scope: "changed", IgnoreChanges: Paths{"my docs/**", "*.txt", "x"}, CoverageTool: "auto"},
	)
	testkit.Equal(t, "no-cache", o.NoCache, true)
	testkit.Equal(t, "gradle-args", o.GradleArgs, Words{"-Pa=b c", `-Dd=C:\e`, "--offline"})
	testkit.Equal(t, "allowSkipped", o.Skippable(), []string{":a:t", "b:t"})
	testkit.Equal(
		t,
		"gates",
		[3]float64{
			*o.MinLineCoverage.Value,
			*o.ModuleGates["core"].MinLineCoverage.Value,
			*o.ModuleGates["core"].MaxCoverageDrop.Value,
		},
		[3]float64{80.5, 90, 0},
	)

	o, err = parse(
		t,
		"plan",
		"",
		nil,
		"--runner",
		"macos-arm64=macos-15, Linux=big",
		"--shards",
		"AUTO",
		"--gradle-args",
		"-Pa=b",
		"--gradle-args",
		"--offline -q",
	)
	testkit.Must(t, err)
	testkit.Equal(t, "gradle-args", o.GradleArgs, Words{"-Pa=b", "--offline", "-q"})
	testkit.Equal(t, "runners", o.Runners(), map[project.Host]string{project.MacOS: "macos-15", project.Linux: "big"})
}

func TestKmpTestRunnersNames(t *testing.T) {
	for theirs, ours := range map[string]string{
		"--fresh-daemon": "--isolated", "--isolated-no-lock": "--isolated --force", "--android-variant release": "--variant release", "--capture-dir /shots": "--out /shots",
	} {
		got, err := parse(t, "parallel", "", nil, strings.Fields(theirs)...)
		testkit.Must(t, err)
		want, _ := parse(t, "parallel", "", nil, strings.Fields(ours)...)
		got.Synonyms = Synonyms{}
		testkit.Equal(t, theirs, got, want)
	}
	o, err := parse(
		t,
		"parallel",
		`{"skip": {"iOS": ["a"], "macos": "b, c"}}`,
		map[string]string{"SKIP_MACOS_MODULES": "d"},
		"--coverage-only",
	)
	testkit.Must(t, err)
	testkit.Equal(
		t,
		"skips and command",
		[]any{o.SkipByType, o.Command},
		[]any{map[string][]string{"ios": {"a"}, "macos": {"d"}}, "coverage"},
	)
}

func TestBadInputNamesItsCause(t *testing.T) {
	for _, tc := range []struct {
		command, config string
		flags           []string
		code            result.Code
		says            string
	}{
		{"parallle", "", nil, result.UnknownFlag, "Did you mean parallel?"},
		{"plan", "", []string{"--shardz", "2"}, result.UnknownFlag, "--shards"},
		{"plan", "", []string{"--shard", "2"}, result.UnknownFlag, "--shard"},
		{"plan", "", []string{"--shards", "0"}, result.InvalidFlagValue, "1 to 256"},
		{"plan", "", []string{"--shards"}, result.InvalidFlagValue, "--shards"},
		{"plan", "", []string{"--runner", "mac=x"}, result.InvalidFlagValue, "Did you mean macos?"},
		{"plan", "", []string{"--reuse"}, result.InvalidFlagValue, "--history"},
		{"plan", "", []string{"--gradle-args", "a; b"}, result.InvalidFlagValue, "quote"},
		{"plan", "", []string{"--test-type", "ois", "--scope", "some"}, result.InvalidFlagValue, "--scope"},
		{"parallel", "", []string{"--test-filter", "A,B"}, result.InvalidFlagValue, "one pattern"},
		{"parallel", "", []string{"--format", "xml"}, result.InvalidFlagValue, "text, json"},
		{"parallel", `{"java_home": "/opt/x"}`, nil, result.InvalidConfig, "~/.kmp-test/config.json"},
		{"parallel", `{"skip": {"phone": ["a"]}}`, nil, result.InvalidConfig, "android, desktop, ios, macos"},
		{"parallel", "", []string{"--match", "a("}, result.InvalidFlagValue, "missing closing )"},
		{"evidence", "", []string{"verfy"}, result.InvalidFlagValue, "Did you mean verify?"},
		{"run", "", nil, result.InvalidFlagValue, "--shard"},
		{"merge", "", []string{"--min-line-coverage", "NaN"}, result.InvalidFlagValue, "0 to 100"},
		{"merge", "", []string{"--base=--upload-pack=x"}, result.InvalidFlagValue, "--base"},
		{"merge", `{"defaults": {"minLineCoverage": 120}}`, nil, result.InvalidFlagValue, "from defaults.minLineCoverage"},
		{"merge", `{"defaults": {"minLineCoverge": 1}}`, nil, result.InvalidConfig, "Did you mean minLineCoverage?"},
		{"merge", `{"moduleGates": {"a": {"min": 1}}}`, nil, result.InvalidConfig, `"min"`},
		{"merge", "{ // as in an editor's settings\n\"allowSkipped\": [],\n\"defaults\" {}}", nil, result.InvalidConfig, "line 3"},
	} {
		_, err := parse(t, tc.command, tc.config, nil, tc.flags...)
		problems := result.Problems(err)
		if len(problems) == 0 || problems[0].Code != tc.code || !strings.Contains(err.Error(), tc.says) {
			text, _ := json.Marshal(problems)
			t.Errorf("%s %v %s: got %s", tc.command, tc.flags, tc.config, text)
		}
	}
}

func TestEveryWrongOptionIsReportedAtOnce(t *testing.T) {
	o, err := parse(t, "parallel", `{"skip": {"phone": "a"}}`, map[string]string{"KMP_TEST_RETRIES": "often"},
		"--shardz", "2", "--timeout=soon", "stray", "--scope", "some", "--events", "/e")
	var flags []string
	for _, problem := range result.Problems(err) {
		flags = append(flags, problem.Flag)
	}
	slices.Sort(flags)
	testkit.Equal(
		t,
		"problems, and what is still known",
		[]any{flags, o.Events},
		[]any{[]string{"", "--retries", "--scope", "--shardz", "--timeout", "stray"}, "/e"},
	)
}

func TestNoLayerUnmasksAnother(t *testing.T) {
	o, err := parse(
		t,
		"merge",
		`{"defaults": {"redact": ["A"]}}`,
		map[string]string{InputPrefix + "REDACT": "B"},
		"--redact",
		"C",
	)
	testkit.Must(t, err)
	testkit.Equal(t, "names", o.Redact, List{"A", "B", "C"})
}

func FuzzParse(f *testing.F) {
	f.Add(
		`{"defaults": {"excludeTask": ["*{a,b}"], "minLineCoverage": "80%"}, /* c */ "skip": {"ios": "a"}, "quarantine": [{"test": "a"}],}`,
		"--gradle-args\x00-Pa='b c'\x00--api-levels=[1, 2]\x00--match\x00a.*",
	)
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, config, flags string) {
		testkit.Dir{T: t, Root: dir}.Write(ConfigName, config)
		o, err := Parse("parallel", strings.Split(flags, "\x00"), nil, dir)
		for _, problem := range result.Problems(err) {
			if problem.Code == result.IOError && o.ProjectRoot == dir {
				t.Fatalf("bad input has no code of its own: %v", err)
			}
		}
	})
}
