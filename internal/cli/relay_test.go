package cli_test

import (
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegithub"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const forkEnvelope = "results/kmp-test.default.result.test/envelope.json"

var otherCommit = strings.Repeat("3", 40)

// afterFork runs a fork's pull request, and returns the workflow_run job that has its artifact.
func afterFork(t *testing.T, failures int, conclusion string) job {
	fork := pullRequest(t)
	fork.github.ReadOnly = true
	if failures > 0 {
		fork.failTests(failures, "from a fork")
	}
	fork.JSON("merge")

	c := folder(t, map[string]string{forkEnvelope: fork.Read(".kmp-test-runner/envelope.json")})
	c.Commit()
	run := map[string]any{
		"id":              100,
		"run_attempt":     1,
		"name":            "Tests",
		"event":           "pull_request",
		"conclusion":      conclusion,
		"head_sha":        fork.head,
		"head_branch":     "topic",
		"head_repository": map[string]any{"full_name": "visitor/shop"},
	}
	c = c.With("KMP_TEST_RESULTS=results")
	j := inWorkflow(c, fakegithub.New(t), "workflow_run", map[string]any{"workflow_run": run})
	j.head = fork.head
	j.github.Pulls = []fakegithub.Pull{
		{Number: 3, Label: "other:topic", SHA: otherCommit},
		{Number: pullNumber, Label: "visitor:topic", SHA: fork.head},
	}
	return j
}

func TestPublishPostsOnThePullRequestOfTheRunsCommit(t *testing.T) {
	t.Parallel()
	j := afterFork(t, 2, "failure")
	j.JSON("publish").OK()
	check := j.github.Checks[0]
	Equal(t, "the check's commit", check.HeadSHA, j.head)
	Equal(t, "conclusion", check.Conclusion, "failure")
	Equal(t, "annotations", len(check.Output.Annotations), 2)
	Equal(t, "the comment's pull request", j.github.Comments[0].Pull, pullNumber)
	Contains(t, j.github.Comments[0].Body, "from a fork")

	j.github.ReadOnly = true
	j.JSON("publish").Want(3, result.EnvironmentError, result.GitHubError)
}

func TestPublishRefusesAnArtifactThatLies(t *testing.T) {
	t.Parallel()
	for name, edit := range map[string]func(job){
		"another pull request": func(j job) { j.Edit(forkEnvelope, `"pull_request":7`, `"pull_request":3`) },
		"another commit":       func(j job) { j.Edit(forkEnvelope, `"head_sha":"`+j.head, `"head_sha":"`+otherCommit) },
		"a better status":      func(j job) { j.Edit(forkEnvelope, `"status":"tests-failed"`, `"status":"ok"`) },
		"cut off":              func(j job) { j.Write(forkEnvelope, j.Read(forkEnvelope)[:100]) },
		"absent":               func(j job) { j.Remove(forkEnvelope) },
	} {
		t.Run(name, func(t *testing.T) {
			j := afterFork(t, 1, "failure")
			edit(j)
			j.JSON("publish").Want(3, result.EnvironmentError, result.ArtifactRefused)
			Equal(t, "checks", j.github.Checks, nil)
			Equal(t, "comments", j.github.Comments, nil)
		})
	}
}

func TestAGreenEnvelopeFromAFailedRunIsNotPostedAsGreen(t *testing.T) {
	t.Parallel()
	for conclusion, want := range map[string]struct{ check, comment string }{
		"success":   {"success", "✅"},
		"failure":   {"failure", "run_failed"},
		"cancelled": {"failure", "run_failed"},
	} {
		t.Run(conclusion, func(t *testing.T) {
			j := afterFork(t, 0, conclusion)
			j.JSON("publish").OK()
			Equal(t, "the check's conclusion", j.github.Checks[0].Conclusion, want.check)
			Contains(t, j.github.Comments[0].Body, want.comment)
		})
	}
}

func TestPublishAnnotatesNothingOutsideTheRepository(t *testing.T) {
	t.Parallel()
	j := afterFork(t, 1, "failure")
	j.Edit(forkEnvelope, `"file":"core/`, `"file":"../../../`)
	j.JSON("publish").OK()
	if len(j.github.Checks[0].Output.Annotations) > 0 || strings.Contains(j.github.Comments[0].Body, "/blob/") {
		t.Errorf("the path was used: %s", j.github.Comments[0].Body)
	}
}
