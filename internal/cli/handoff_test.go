package cli_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/action"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegithub"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// workflowRun does for each job what action.yml would: it prepares, downloads, works and uploads.
// Its pull request changes nothing, so a plan has no shard and its merge is green.
type workflowRun struct {
	job
	artifacts Dir
}

func newWorkflowRun(t *testing.T) workflowRun {
	c := clitest.Call{Dir: twoModules(t, "main")}.With("KMP_TEST_JSON=true", "KMP_TEST_SCOPE=changed")
	c.Git("checkout", "-q", "-b", "empty")
	head := c.Commit()
	c.TestMerge("empty")
	return workflowRun{onPullRequest(c, fakegithub.New(t), head), NewDir(t, nil)}
}

// step returns the envelope and the outputs.
func (w workflowRun) step(command string, env ...string) (clitest.Envelope, map[string]string) {
	w.T.Helper()
	w.runner.Write("output", "")
	c := w.With(action.CommandVar+"="+command, "GITHUB_JOB="+command).With(env...)
	Equal(w.T, "exit code of prepare", c.Through(cli.ActionMain, "prepare").ExitCode, 0)
	prepared := w.outputs()
	w.download(prepared["download-plan"], prepared["scratch"]+"/plan")
	w.download(prepared["download-shards"], prepared["scratch"]+"/results")
	e := clitest.Parse(w.T, c.With(action.ScratchVar+"="+prepared["scratch"]).Through(cli.ActionMain))
	if _, err := os.Stat(prepared["upload-path"]); err == nil && prepared["upload-hand-off"] != "" {
		Must(w.T, os.Rename(prepared["upload-path"], w.artifacts.Path(prepared["upload-hand-off"])))
	}
	return e, w.outputs()
}

func (w workflowRun) download(pattern, to string) {
	if pattern == "" {
		return
	}
	found, err := filepath.Glob(w.artifacts.Path(pattern))
	Must(w.T, err)
	for _, artifact := range found {
		dir := to
		if len(found) > 1 {
			dir = path.Join(to, filepath.Base(artifact))
		}
		Must(w.T, os.CopyFS(dir, os.DirFS(artifact)))
	}
}

func (w workflowRun) merge(env ...string) clitest.Envelope {
	w.T.Helper()
	e, _ := w.step("merge", env...)
	return e
}

func (w workflowRun) wantRedPosts(code result.Code) {
	w.T.Helper()
	Equal(w.T, "the last check", w.github.Checks[len(w.github.Checks)-1].Conclusion, "failure")
	Contains(w.T, w.github.Comments[0].Body, string(code))
}

const secondAttempt = "GITHUB_RUN_ATTEMPT=2"

// planJobNames is the variable that tells a merge which artifact its plan job has uploaded.
func planJobNames(artifact string) string {
	const needs = `{"plan": {"result": "success", "outputs": {"plan-artifact": %q}}}`
	return action.NeedsVar + "=" + fmt.Sprintf(needs, artifact)
}

func TestTwoPlansUnderOneNameAreRefused(t *testing.T) {
	t.Parallel()
	for name, second := range map[string][]string{
		"a second call of one workflow":   nil,
		"another job":                     {"GITHUB_JOB=other"},
		"another entry of a matrix":       {"KMP_TEST_MATRIX_INDEX=1"},
		"another job that was re-run":     {"GITHUB_JOB=other", secondAttempt},
		"another job with a wrong option": {"GITHUB_JOB=other", "KMP_TEST_SHARDS=none"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkflowRun(t)
			w.step("plan")
			w.merge().OK()
			w.step("plan", second...)
			shard, _ := w.step("run", "KMP_TEST_SHARD=none")
			shard.Want(2, result.ConfigError, result.SuitesClash)
			w.merge().Want(2, result.ConfigError, result.SuitesClash)
			w.wantRedPosts(result.SuitesClash)
		})
	}
}

func TestASecondCallsRerunIsNotTakenForTheFirstCalls(t *testing.T) {
	t.Parallel()
	w := newWorkflowRun(t)
	_, first := w.step("plan")
	w.step("plan", secondAttempt)
	w.merge(secondAttempt, planJobNames(first["plan-artifact"])).Want(2, result.ConfigError, result.SuitesClash)
}

func TestAPlanJobThatNeverPlannedTakesNoOthersPlan(t *testing.T) {
	t.Parallel()
	w := newWorkflowRun(t)
	w.step("plan")
	w.merge(planJobNames(action.NoPlanArtifact)).Want(3, result.Incomplete, result.PlanMissing)
	w.wantRedPosts(result.PlanMissing)
}

func TestNamedSuitesKeepApart(t *testing.T) {
	t.Parallel()
	w := newWorkflowRun(t)
	w.step("plan")
	w.step("plan", "KMP_TEST_NAME=default.plan", "KMP_TEST_SHARDS=none")
	w.merge().OK()
	w.merge("KMP_TEST_NAME=default.plan").Want(3, result.Incomplete, result.PlanMissing)
}

func TestARerunFollowsTheLatestPlan(t *testing.T) {
	t.Parallel()
	w := newWorkflowRun(t)
	w.step("plan", "GITHUB_RUN_ATTEMPT=9", "KMP_TEST_SHARDS=none")
	_, outputs := w.step("plan", "GITHUB_RUN_ATTEMPT=10")
	w.merge("GITHUB_RUN_ATTEMPT=10").OK()
	w.merge("GITHUB_RUN_ATTEMPT=11", planJobNames(outputs["plan-artifact"])).OK()
}

func TestTwoResultsOfOneShard(t *testing.T) {
	t.Parallel()
	// No test runs here, so each shard uploads a folder that holds some other file.
	runShard := func(w workflowRun, env ...string) {
		out := NewDir(w.T, map[string]string{"out/note": ""})
		w.step("run", slices.Concat(env, []string{"KMP_TEST_SHARD=none", "KMP_TEST_OUT=" + out.Path("out")})...)
	}
	t.Run("in one attempt are refused", func(t *testing.T) {
		w := newWorkflowRun(t)
		w.step("plan")
		runShard(w)
		runShard(w, "KMP_TEST_MATRIX_INDEX=1")
		w.merge().Want(2, result.ConfigError, result.SuitesClash)
	})
	t.Run("in two attempts are a re-run", func(t *testing.T) {
		w := newWorkflowRun(t)
		w.step("plan")
		runShard(w)
		runShard(w, secondAttempt)
		w.merge(secondAttempt).OK()
	})
}

func shardJobEnded(as string) string {
	return fmt.Sprintf(`%s={"plan": {"result": "success"}, "shard": {"result": %q}}`, action.NeedsVar, as)
}

func TestAJobThatDidNotSucceedFailsAGreenMerge(t *testing.T) {
	t.Parallel()
	for _, ending := range []string{"failure", "cancelled"} {
		t.Run(ending, func(t *testing.T) {
			w := newWorkflowRun(t)
			w.step("plan")
			e := w.merge(shardJobEnded(ending)).Want(3, result.Incomplete, result.JobFailed)
			Contains(t, e.Errors[0].Message, ": shard.")
			w.wantRedPosts(result.JobFailed)
		})
	}
}

func TestASkippedJobFailsNothing(t *testing.T) {
	t.Parallel()
	w := newWorkflowRun(t)
	w.step("plan")
	w.merge(shardJobEnded("skipped")).OK()
}

func TestAFailedTestExplainsItsFailedJob(t *testing.T) {
	t.Parallel()
	j := pullRequest(t)
	j.failTests(1, "expected 2")
	w := workflowRun{j, NewDir(t, nil)}
	w.merge("KMP_TEST_JSON=true", shardJobEnded("failure")).Want(1, result.TestsFailed, result.ModuleFailed)
}

func TestNeedsThatIsNotJSON(t *testing.T) {
	t.Parallel()
	newWorkflowRun(t).merge(action.NeedsVar+"=Object").Want(2, result.ConfigError, result.InvalidFlagValue)
}

func TestAStepSaysWhetherItHadSecrets(t *testing.T) {
	t.Parallel()
	w := newWorkflowRun(t)
	for variables, want := range map[string]string{
		"ACTIONS_RUNTIME_TOKEN=the-runners-own GH_TOKEN=" + fakegithub.Token: "",
		"KMP_TEST_REDACT=LICENCE LICENCE=":                                   "",
		"KMP_TEST_REDACT=LICENCE LICENCE=paid-for":                           "true",
		"REGISTRY_PASSWORD=open-sesame":                                      "true",
	} {
		// Only these variables count, whatever the machine that runs the tests has.
		w.runner.Write("output", "")
		w.Through(func(host cli.Host) int {
			host.Environ = slices.Concat([]string{"PATH=" + os.Getenv("PATH")}, w.Env, strings.Fields(variables))
			return cli.Main(host)
		}, "plan")
		Equal(t, "had-secrets with "+variables, w.outputs()["had-secrets"], want)
	}
}
