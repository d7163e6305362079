package journeys

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
	"gotest.tools/v3/golden"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegithub"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegradle"
)

// pullRequest makes the following commands steps of a workflow, for a pull request from the checked-out branch to main.
func pullRequest(ts *testscript.TestScript, _ bool, _ []string) {
	j, repo := of(ts), repository(ts)
	j.github = fakegithub.New(j.t)
	head := repo.Git("rev-parse", "HEAD")
	event, err := json.Marshal(map[string]any{
		"repository": map[string]any{"default_branch": "main"},
		"pull_request": map[string]any{
			"number": 7,
			"head":   map[string]any{"sha": head},
			"base":   map[string]any{"sha": repo.Git("rev-parse", "main")},
		},
	})
	ts.Check(err)
	runner := testkit.NewDir(j.t, map[string]string{"event.json": string(event), "output": "", "summary": ""})
	for name, value := range map[string]string{
		"GITHUB_ACTIONS":      "true",
		"GITHUB_EVENT_NAME":   "pull_request",
		"GITHUB_EVENT_PATH":   runner.Path("event.json"),
		"GITHUB_OUTPUT":       runner.Path("output"),
		"GITHUB_STEP_SUMMARY": runner.Path("summary"),
		"GITHUB_API_URL":      j.github.URL,
		"GITHUB_SERVER_URL":   "https://git.example.invalid",
		"GITHUB_REPOSITORY":   fakegithub.Repository,
		"GITHUB_TOKEN":        fakegithub.Token,
		"GITHUB_SHA":          strings.Repeat("1", 40),
		"GITHUB_REF":          "refs/pull/7/merge",
		"GITHUB_RUN_ID":       "100",
		"GITHUB_WORKFLOW":     "Tests",
		"GITHUB_JOB":          "test",
		// The build's own daemons serve, as they do in the rest of the script.
		"GRADLE_OPTS": "-Dorg.gradle.daemon.registry.base=" + filepath.Join(ts.Getenv("GRADLE_USER_HOME"), "daemon"),
	} {
		ts.Setenv(name, value)
	}
}

// compareView compares one view of the last command's result with its golden file.
func compareView(ts *testscript.TestScript, _ bool, args []string) {
	j := of(ts)
	view, name := args[0], args[1]
	var text string
	switch view {
	case "terminal":
		text = j.printed
	case "envelope":
		text = gjson.Get(j.printed, "@pretty").Raw
	case "comment":
		text = j.github.Comments[0].Body
	case "annotations":
		annotations, err := json.MarshalIndent(j.github.Checks[len(j.github.Checks)-1].Output.Annotations, "", "  ")
		ts.Check(err)
		text = string(annotations)
	case "summary":
		text = ts.ReadFile(ts.Getenv("GITHUB_STEP_SUMMARY"))
		testkit.Dir{T: j.t}.Write(ts.Getenv("GITHUB_STEP_SUMMARY"), "")
	default:
		ts.Fatalf("there is no view %q", view)
	}
	if fakegradle.IsReal() { // its timings order some lists
		return
	}
	text = strings.NewReplacer(j.root, "$ROOT", ts.Getenv("OUT"), "$OUT").Replace(text)
	for _, varying := range whatVaries {
		text = varying.pattern.ReplaceAllString(text, varying.replacement)
	}
	golden.Assert(j.t, strings.TrimSpace(text)+"\n", fmt.Sprintf("golden/%s.%s.txt", name, view))
}

var whatVaries = []struct {
	pattern     *regexp.Regexp
	replacement string
}{
	{regexp.MustCompile(`\b([0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{24}|[0-9a-f]{12})\b`), "HASH"},
	{regexp.MustCompile(`kmp-test · [0-9a-f]{7}`), "kmp-test · HASH"},
	{regexp.MustCompile(`\b\d+\.\ds\b`), "0.0s"},
	{regexp.MustCompile(`("(duration|gradle_actual)_ms": )\d+`), "${1}0"},
}
