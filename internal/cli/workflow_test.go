package cli_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegithub"
)

const pullNumber = 7

// job is a step of a workflow run.
type job struct {
	clitest.Call
	github *fakegithub.Server
	runner Dir
	head   string
}

// inWorkflow puts a call into a run that an event started. The checkout's HEAD is the run's commit.
func inWorkflow(c clitest.Call, github *fakegithub.Server, event string, payload map[string]any) job {
	return inWorkflowAt(c, github, event, c.Git("rev-parse", "HEAD"), payload)
}

// inWorkflowAt is inWorkflow for a run of any commit.
func inWorkflowAt(c clitest.Call, github *fakegithub.Server, event, sha string, payload map[string]any) job {
	payload["repository"] = map[string]any{"default_branch": "main"}
	text, err := json.Marshal(payload)
	Must(c.T, err)
	runner := NewDir(c.T, map[string]string{"event.json": string(text), "output": "", "summary": ""})
	j := job{github: github, runner: runner, head: sha}
	j.Call = c.With(
		"GITHUB_ACTIONS=true",
		"GITHUB_EVENT_NAME="+event,
		"GITHUB_EVENT_PATH="+j.runner.Path("event.json"),
		"GITHUB_OUTPUT="+j.runner.Path("output"),
		"GITHUB_STEP_SUMMARY="+j.runner.Path("summary"),
		"RUNNER_TEMP="+j.runner.Root,
		"GITHUB_API_URL="+github.URL,
		"GITHUB_SERVER_URL=https://git.example.invalid",
		"GITHUB_REPOSITORY="+fakegithub.Repository,
		"GITHUB_TOKEN="+fakegithub.Token,
		"GITHUB_SHA="+j.head,
		"GITHUB_REF=refs/heads/topic",
		"GITHUB_RUN_ID=100",
		"GITHUB_WORKFLOW=Tests",
		"GITHUB_JOB=test",
	)
	return j
}

func pullRequestEvent(base, head string) map[string]any {
	pull := map[string]any{
		"number": pullNumber,
		"head":   map[string]any{"sha": head},
		"base":   map[string]any{"sha": base},
	}
	return map[string]any{"pull_request": pull}
}

// onPullRequest puts a call into a run for a pull request, whose event names a base that no clone has.
func onPullRequest(c clitest.Call, github *fakegithub.Server, head string) job {
	j := inWorkflow(c, github, "pull_request", pullRequestEvent(strings.Repeat("0", 40), head))
	j.head = head
	return j
}

// pullRequest is the project with an empty pull request, checked out as its test merge.
func pullRequest(t *testing.T) job {
	c := project(t)
	c.Commit()
	c.Git("checkout", "-q", "-b", "topic")
	head := c.Commit()
	c.TestMerge("topic")
	return onPullRequest(c, fakegithub.New(t), head)
}

func (j job) failTests(n int, message string) {
	cases := make([]string, n)
	for i := range cases {
		cases[i] = failing(fmt.Sprint("case ", i), message, 2+i%30)
	}
	j.Write(junitFile, Suite(cases...))
}

func (j job) outputs() map[string]string {
	outputs := map[string]string{}
	for line := range strings.Lines(j.runner.Read("output")) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		outputs[name] = value
	}
	return outputs
}
