package cli_test

import (
	"os"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegithub"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// upstream is a repository with a pull request from topic into main. The branch merge is its test merge.
type upstream struct {
	Dir
	base, head, merge string
}

func newUpstream(t *testing.T) upstream {
	u := upstream{Dir: project(t).Dir}
	u.Write("gradlew", "touch launched; exit 1")
	u.base = u.Commit()
	u.Git("checkout", "-q", "-b", "topic")
	u.Write("a", "")
	u.Commit()
	u.Write("b", "")
	u.head = u.Commit()
	u.merge = u.TestMerge("topic")
	u.Git("branch", "merge")
	return u
}

// withGreenReport returns a folder that holds only the report of a passed test.
func withGreenReport(t *testing.T) clitest.Call {
	return folder(t, map[string]string{junitFile: Suite(Pass("a.B", "c"))})
}

// shallowClone checks a branch out as actions/checkout does.
func (u upstream) shallowClone(t *testing.T, branch string) clitest.Call {
	c := folder(t, nil)
	c.Git("clone", "-q", "--depth=1", "--branch="+branch, "file://"+u.Root, ".")
	c.Write(junitFile, Suite(Pass("a.B", "c")))
	return c
}

// pullJob is a job of an event about the pull request, whatever the folder holds.
func (u upstream) pullJob(t *testing.T, c clitest.Call, event string) job {
	sha := u.merge
	if event == "pull_request_target" {
		sha = u.base
	}
	return inWorkflowAt(c, fakegithub.New(t), event, sha, pullRequestEvent(u.base, u.head))
}

func (j job) wantGreenCheckOn(commit string) {
	j.T.Helper()
	j.JSON("merge").OK()
	Equal(j.T, "the check's commit", j.github.Checks[0].HeadSHA, commit)
}

func (j job) wantRefusal(args ...string) clitest.Envelope {
	j.T.Helper()
	e := j.JSON(args...).Want(2, result.ConfigError, result.WrongCheckout)
	Equal(j.T, "requests to GitHub", j.github.Requests, nil)
	return e
}

func TestPullRequestTargetOnTheBaseIsRefusedBeforeGradleStarts(t *testing.T) {
	t.Parallel()
	u := newUpstream(t)
	for _, args := range [][]string{
		{"parallel"}, {"changed"}, {"plan"}, {"run", "--shard", "linux-1"}, {"merge"}, {"coverage"}, {"mutate"},
	} {
		t.Run(args[0], func(t *testing.T) {
			j := u.pullJob(t, u.shallowClone(t, "main"), "pull_request_target")
			Contains(t, j.wantRefusal(args...).Errors[0].Message, u.head[:12], "Use pull_request")
			_, err := os.Stat(j.Path("launched"))
			Equal(t, "Gradle was launched", err == nil, false)
		})
	}
}

func TestACommandWithoutAVerdictTakesAnyCheckout(t *testing.T) {
	t.Parallel()
	u := newUpstream(t)
	u.pullJob(t, u.shallowClone(t, "main"), "pull_request_target").JSON("clean").OK()
}

func TestACheckoutThatContainsTheHeadIsAccepted(t *testing.T) {
	t.Parallel()
	u := newUpstream(t)
	for name, checkout := range map[string]struct {
		event, branch string
		commitsOnTop  int
	}{
		"the test merge":             {"pull_request", "merge", 0},
		"the head":                   {"pull_request", "topic", 0},
		"the head, for target":       {"pull_request_target", "topic", 0},
		"the test merge, for target": {"pull_request_target", "merge", 0},
		"commits on the test merge":  {"pull_request", "merge", 2},
		"commits on the head":        {"pull_request", "topic", 2},
	} {
		t.Run(name, func(t *testing.T) {
			c := u.shallowClone(t, checkout.branch)
			for range checkout.commitsOnTop {
				c.Commit()
			}
			u.pullJob(t, c, checkout.event).wantGreenCheckOn(u.head)
		})
	}
}

func TestHavingFetchedTheHeadIsNotEnough(t *testing.T) {
	t.Parallel()
	u := newUpstream(t)
	u.Git("checkout", "-q", "topic~1")
	u.pullJob(t, clitest.Call{Dir: u.Dir}, "pull_request").wantRefusal("merge")
}

func TestASquashedPullRequestGetsTheVerdictOnItsSquash(t *testing.T) {
	t.Parallel()
	u := newUpstream(t)
	u.Git("checkout", "-q", "main")
	u.Git("merge", "--squash", "topic")
	squash := u.Commit()
	pull := map[string]any{
		"number": pullNumber, "head": map[string]any{"sha": u.head}, "merged": true, "merge_commit_sha": squash,
	}
	j := inWorkflow(u.shallowClone(t, "main"), fakegithub.New(t), "pull_request", map[string]any{"pull_request": pull})
	j.wantGreenCheckOn(squash)
}

func TestAnotherCheckoutThanTheEventsCommit(t *testing.T) {
	t.Parallel()
	u := newUpstream(t)
	start := func(t *testing.T, event, sha, branch string) job {
		return inWorkflowAt(u.shallowClone(t, branch), fakegithub.New(t), event, sha, map[string]any{})
	}
	t.Run("a push is posted on what was tested", func(t *testing.T) {
		start(t, "push", u.head, "main").wantGreenCheckOn(u.base)
	})
	t.Run("a push with a commit on top is posted on what was pushed", func(t *testing.T) {
		j := start(t, "push", u.head, "topic")
		j.Commit()
		j.wantGreenCheckOn(u.head)
	})
	t.Run("a comment's run is not posted on the default branch", func(t *testing.T) {
		start(t, "issue_comment", u.base, "merge").wantGreenCheckOn(u.merge)
	})
	t.Run("a merge group is refused", func(t *testing.T) {
		start(t, "merge_group", u.merge, "main").wantRefusal("merge")
	})
}

func TestAMergeWithoutACheckout(t *testing.T) {
	t.Parallel()
	u := newUpstream(t)
	// The plan has failed, so that it needs no shard.
	withPlanOf := func(t *testing.T, commit, event string) job {
		c := folder(t, nil)
		plan := planfile.Plan{
			Sources: planfile.Sources{Commit: commit},
			Errors:  []result.Problem{{Code: result.ProjectModelFailed}},
		}
		plan.Seal()
		Must(t, store.WriteJSON(c.Path("plan.json"), plan))
		return u.pullJob(t, c.With("KMP_TEST_PLAN=plan.json"), event)
	}
	t.Run("reports under pull_request", func(t *testing.T) {
		u.pullJob(t, withGreenReport(t), "pull_request").wantGreenCheckOn(u.head)
	})
	t.Run("reports under pull_request_target", func(t *testing.T) {
		u.pullJob(t, withGreenReport(t), "pull_request_target").wantRefusal("merge")
	})
	t.Run("a plan of the head under pull_request_target", func(t *testing.T) {
		j := withPlanOf(t, u.head, "pull_request_target")
		j.JSON("merge")
		Equal(t, "the check's commit", j.github.Checks[0].HeadSHA, u.head)
	})
	t.Run("a plan of the test merge", func(t *testing.T) {
		j := withPlanOf(t, u.merge, "pull_request")
		j.JSON("merge")
		Equal(t, "the check's commit", j.github.Checks[0].HeadSHA, u.head)
	})
	t.Run("a plan of the base", func(t *testing.T) {
		withPlanOf(t, u.base, "pull_request").wantRefusal("merge")
	})
}
