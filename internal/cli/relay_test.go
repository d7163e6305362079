package cli_test

import (
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegithub"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const forkEnvelope = "results/kmp-test.default.result.test/envelope.json"

// afterFork runs a fork's pull request, and returns the workflow_run job that has its artifact.
func afterFork(t *testing.T, failures int, conclusion string) job {
	fork := pullRequest(t)
	fork.github.ReadOnly = true
	if failures > 0 {
		fork.failTests(failures, "from a fork")
	}
	fork.JSON("merge")

	c := clitest.Call{Dir: NewDir(t, map[string]string{forkEnvelope: fork.Read(".kmp-test-runner/envelope.json")})}
	c.Commit()
	j := inWorkflow(
		c.With("KMP_TEST_RESULTS=results"),
		fakegithub.New(t),
		"workflow_run",
		map[string]any{"workflow_run": map[string]any{
			"id":              100,
			"run_attempt":     1,
			"name":            "Tests",
			"event":           "pull_request",
			"conclusion":      conclusion,
			"head_sha":        fork.head,
			"head_branch":     "topic",
			"head_repository": map[string]any{"full_name": "visitor/shop"},
		}},
	)
	j.head = fork.head
	j.github.Pulls = []fakegithub.Pull{
		{Number: 3, Label: "other:topic", SHA: strings.Repeat("3", 40)},
		{Number: pullNumber, Label: "visitor:topic", SHA: fork.head},
	}
	return j
}

func TestPublishPostsOnThePullRequestOfTheRunsCommit(t *testing.T) {
	j := afterFork(t, 2, "failure")
	j.JSON("publish").OK()
	check := j.github.Checks[0]
	Equal(
		t,
		"posts",
		[]any{check.HeadSHA, check.Conclusion, len(check.Output.Annotations), j.github.Comments[0].Pull},
		[]any{j.head, "failure", 2, pullNumber},
	)
	Contains(t, j.github.Comments[0].Body, "from a fork")

	j.github.ReadOnly = true
	j.JSON("publish").Want(3, result.EnvironmentError, result.GitHubError)
}

func TestPublishRefusesAnArtifactThatLies(t *testing.T) {
	for name, edit := range map[string]func(job){
		"another pull request": func(j job) { j.Edit(forkEnvelope, `"pull_request":7`, `"pull_request":3`) },
		"another commit":       func(j job) { j.Edit(forkEnvelope, `"head_sha":"`+j.head, `"head_sha":"`+strings.Repeat("3", 40)) },
		"a better status":      func(j job) { j.Edit(forkEnvelope, `"status":"tests-failed"`, `"status":"ok"`) },
		"cut off":              func(j job) { j.Write(forkEnvelope, j.Read(forkEnvelope)[:100]) },
		"absent":               func(j job) { j.Remove(forkEnvelope) },
	} {
		j := afterFork(t, 1, "failure")
		edit(j)
		j.JSON("publish").Want(3, result.EnvironmentError, result.ArtifactRefused)
		Equal(t, name+": posts", len(j.github.Checks)+len(j.github.Comments), 0)
	}
}

func TestAGreenEnvelopeFromAFailedRunIsNotPostedAsGreen(t *testing.T) {
	for conclusion, want := range map[string][2]string{"success": {"success", "✅"}, "failure": {"failure", "run_failed"}, "cancelled": {"failure", "run_failed"}} {
		j := afterFork(t, 0, conclusion)
		j.JSON("publish").OK()
		Equal(t, conclusion, j.github.Checks[0].Conclusion, want[0])
		Contains(t, j.github.Comments[0].Body, want[1])
	}
}

func TestPublishAnnotatesNothingOutsideTheRepository(t *testing.T) {
	j := afterFork(t, 1, "failure")
	j.Edit(forkEnvelope, `"file":"core/`, `"file":"../../../`)
	j.JSON("publish").OK()
	if len(j.github.Checks[0].Output.Annotations) > 0 || strings.Contains(j.github.Comments[0].Body, "/blob/") {
		t.Errorf("the path was used: %s", j.github.Comments[0].Body)
	}
}
