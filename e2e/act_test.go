//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/bmatcuk/doublestar/v4"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegithub"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

const pullNumber = 7

// standIns lists the inputs of each official action that the stand-in knows.
func standIns() map[string][]string {
	return map[string][]string{
		"actions/upload-artifact@v7":   {"name", "path", "overwrite"},
		"actions/download-artifact@v8": {"pattern", "path", "merge-multiple", "run-id", "github-token"},
		"actions/cache/restore@v5":     {"path", "key", "restore-keys"},
		"actions/cache/save@v5":        {"path", "key"},
	}
}

func TestTheActionUsesOnlyWhatTheStandInsKnow(t *testing.T) {
	var action struct {
		Runs struct {
			Steps []struct {
				Uses string
				With map[string]any
			}
		}
	}
	Must(t, yaml.Unmarshal([]byte(Dir{T: t, Root: ProjectRoot()}.Read("action.yml")), &action))
	for _, step := range action.Runs.Steps {
		for input := range step.With {
			if !slices.Contains(standIns()[step.Uses], input) {
				t.Errorf("%s has no input %s", step.Uses, input)
			}
		}
	}
}

// ci is a repository on the stand-in for GitHub, whose workflows act runs.
type ci struct {
	build
	github *fakegithub.Server
	home   Dir
	// runID counts the workflow runs.
	runID int
	env   []string
	// args are more of act's.
	args []string
	// again repeats the last pull request's run, under the same id.
	again func() workflowRun
}

func newCI(t *testing.T, b build) *ci {
	c := &ci{
		build:  b,
		github: fakegithub.New(t),
		home:   NewDir(t, nil),
		env:    []string{"KMP_TEST_ACTION_BINARY=" + binary(t, "action")},
	}
	CopyFromProject(c.home, ".", "action")
	// One shard at a time, so that they share a daemon.
	c.home.Edit("action/examples/workflows/sharded.yml", "fail-fast: false", "fail-fast: false\n      max-parallel: 1")
	c.home.Edit("action/.github/workflows/kmp-test.yml", "fail-fast: false", "fail-fast: false\n      max-parallel: 1")
	script := Dir{T: t, Root: ProjectRoot()}.Read("e2e/testdata/actions/stand-in.js")
	for uses := range standIns() {
		dir, _, _ := strings.Cut(uses, "@")
		c.home.Write(
			dir+"/action.yml",
			"name: stand-in\ndescription: stand-in\nruns: { using: node20, main: stand-in.js }\n",
		)
		c.home.Write(dir+"/stand-in.js", script)
		c.home.Write(dir+"/kind", dir[strings.LastIndexByte(dir, '/')+1:])
	}
	// The rig's JDK and Gradle home are already there.
	c.home.Write(
		"actions/set-up/action.yml",
		"name: stand-in\ndescription: stand-in\nruns: { using: composite, steps: [{ run: java -version, shell: bash }] }\n",
	)
	c.home.Write("actions/set-up/setup-gradle/action.yml", c.home.Read("actions/set-up/action.yml"))
	return c
}

// stored lists the files that the stand-ins keep.
func (c *ci) stored(pattern string) []string {
	files, err := doublestar.FilepathGlob(c.home.Path("store/"+pattern), doublestar.WithFilesOnly())
	Must(c.T, err)
	return files
}

// workflowRun is what act said of a run.
type workflowRun struct {
	succeeded bool
	log       string
	// envelope is the result artifact's.
	envelope clitest.Envelope
}

// act runs an example workflow at the checkout's HEAD.
func (c *ci) act(workflow, event, ref string, payload map[string]any) workflowRun {
	c.T.Helper()
	c.runID++
	payload["repository"] = map[string]any{"default_branch": "main", "full_name": fakegithub.Repository}
	text, err := json.Marshal(payload)
	Must(c.T, err)
	c.home.Write("event.json", string(text))
	file := c.home.Path("action/examples/workflows/" + workflow)
	args := []string{
		event,
		"--directory",
		c.Root,
		"--workflows",
		file,
		"--eventpath",
		c.home.Path("event.json"),
		"--platform",
		"ubuntu-latest=-self-hosted",
		"--platform",
		"macos-latest=-self-hosted",
		"--container-daemon-socket",
		"-",
		"--secret",
		"GITHUB_TOKEN=" + fakegithub.Token,
		"--action-offline-mode",
		"--action-cache-path",
		c.home.Path("act"),
		"--no-cache-server",
		"--local-repository",
		release.Repository() + "@v1=" + c.home.Path("action"),
		"--local-repository",
		release.Repository() + "@v" + release.Version + "=" + c.home.Path("action"),
		"--local-repository",
		"actions/setup-java@v5=" + c.home.Path("actions/set-up"),
		"--local-repository",
		"gradle/actions@v6=" + c.home.Path("actions/set-up"),
		"--local-repository",
		"actions/cache@v5=" + c.home.Path("actions/cache"),
		"--local-repository",
		"actions/upload-artifact@v7=" + c.home.Path("actions/upload-artifact"),
		"--local-repository",
		"actions/download-artifact@v8=" + c.home.Path("actions/download-artifact"),
	}
	for _, variable := range append([]string{"GITHUB_API_URL=" + c.github.URL, "GITHUB_SERVER_URL=http://gh.localhost", "GITHUB_REPOSITORY=" + fakegithub.Repository,
		"GITHUB_REF=" + ref, "SHA_REF=" + c.Git("rev-parse", "HEAD"), fmt.Sprint("GITHUB_RUN_ID=", c.runID), "STAND_IN_STORE=" + c.home.Path("store")}, c.env...) {
		args = append(args, "--env", variable)
	}
	cmd := exec.Command("act", append(args, c.args...)...)
	// act hands its whole environment to the steps.
	cmd.Env = []string{
		"ACT_DISABLE_VERSION_CHECK=1",
		"DOCKER_HOST=unix://" + c.home.Path("none.sock"),
		"XDG_CONFIG_HOME=" + c.home.Path("config"),
	}
	for _, name := range strings.Fields("PATH HOME LANG JAVA_TOOL_OPTIONS GRADLE_OPTS JAVA_HOME XDG_CACHE_HOME GRADLE_USER_HOME KONAN_DATA_DIR KMP_RIG_OFFLINE GOPROXY GOMODCACHE GOCACHE npm_config_offline") {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	out, err := cmd.CombinedOutput()
	run := workflowRun{succeeded: err == nil, log: string(out)}
	found := build{
		clitest.Call{Dir: c.home},
	}.glob(
		fmt.Sprintf("store/artifacts/%d/*.result.*/%s", c.runID, envelope.FileName),
	)
	if len(found) == 1 {
		text := c.home.Read(found[0])
		var header result.Result
		Must(c.T, json.Unmarshal([]byte(text), &header))
		run.envelope = clitest.Parse(c.T, clitest.Output{ExitCode: header.ExitCode, Stdout: text, Stderr: run.log})
	} else if event != "workflow_run" {
		c.T.Fatalf("the run left %d results:\n%s", len(found), run.log)
	}
	if len(found) == 1 && run.succeeded != (run.envelope.ExitCode == 0) && workflow != "reports-only.yml" {
		c.T.Errorf("the run's verdict is not its envelope's:\n%s", run.log)
	}
	return run
}

// push commits the work tree to the pull request's branch, and runs a workflow on its test merge.
func (c *ci) push(workflow string) (run workflowRun, head string) {
	c.T.Helper()
	head = c.Commit()
	merge := c.TestMerge("topic")
	c.again = func() workflowRun {
		c.runID--
		c.Git("checkout", "-q", merge)
		defer c.Git("checkout", "-q", "topic")
		return c.act(
			workflow,
			"pull_request",
			fmt.Sprintf("refs/pull/%d/merge", pullNumber),
			map[string]any{"number": pullNumber, "pull_request": map[string]any{
				"number": pullNumber,
				"head":   map[string]any{"sha": head, "ref": "topic"},
				"base":   map[string]any{"sha": c.Git("rev-parse", "main"), "ref": "main"},
			}},
		)
	}
	c.runID++
	return c.again(), head
}

func TestActShardedShop(t *testing.T) {
	c := newCI(t, shop(t))
	c.Write(".kmp-test-runner.json", `{"defaults": {"excludeTask": ["ios*"], "shards": 2}}`)
	c.Commit()
	c.Git("checkout", "-q", "-b", "topic")
	c.Edit(cartTest, "assertEquals(2, cart.count())", "assertEquals(3, cart.count())")
	red, head := c.push("sharded.yml")
	red.envelope.Want(1, result.TestsFailed, result.ModuleFailed)
	Equal(
		t,
		"shards, checks and comments",
		[]int{len(red.envelope.Plan.Shards), len(c.github.Checks), len(c.github.Comments)},
		[]int{2, 1, 1},
	)
	check := c.github.Checks[0]
	Equal(t, "check", []any{check.HeadSHA, check.Conclusion, len(check.Output.Annotations)}, []any{head, "failure", 1})
	annotation := check.Output.Annotations[0]
	Equal(t, "place", fmt.Sprintf("%s:%d", annotation.Path, annotation.StartLine), c.at(cartTest, "assertEquals(3"))
	Contains(t, annotation.Title, "jvmTest", "jsNodeTest", "linuxX64Test")
	Contains(t, c.github.Comments[0].Body, "❌ 3 of 31 tests failed", "[evidence pack](")
	c.JSON("evidence", "verify", c.stored("artifacts/1/*.evidence.*/*")[0], "--seal", red.envelope.Evidence.Seal).OK()

	c.Edit(cartTest, "assertEquals(3, cart.count())", "assertEquals(2, cart.count())")
	green, _ := c.push("sharded.yml")
	green.envelope.OK()
	Equal(t, "after the fix", []any{len(c.github.Comments), c.github.Checks[1].Conclusion}, []any{1, "success"})
	Contains(t, c.github.Comments[0].Body, "✅ 29 tests passed", "87.8%")
}

func TestActFork(t *testing.T) {
	c := newCI(t, basic(t))
	c.env, c.github.ReadOnly = []string{
		"GRADLE_OPTS=",
	}, true // also builds the action from source, and lets it have daemons of its own
	c.Git("checkout", "-q", "-b", "topic")
	c.Edit(sumsTest, addsZero, "assertEquals(2, Sums.add(1, 0));")
	run, head := c.push("single-job.yml")
	run.envelope.Want(1, result.TestsFailed, result.ModuleFailed)
	Contains(
		t,
		run.log,
		fmt.Sprintf("file=%s,line=%d", sumsTest, c.LineOf(sumsTest, "assertEquals(2")),
		"Summary - ### ❌ 1 of 5 tests failed",
	)
	Equal(t, "posts", len(c.github.Checks)+len(c.github.Comments), 0)
	Contains(
		t,
		c.home.Read(build{clitest.Call{Dir: c.home}}.glob("store/artifacts/1/*/*/gradle.log")[0]),
		"BUILD FAILED",
	)
	Equal(t, "daemons left", len(proc.Find(func(p proc.Process) bool { return p.Carries(c.home.Root) })), 0)

	c.github.ReadOnly, c.github.Pulls = false, []fakegithub.Pull{
		{Number: pullNumber, Label: "visitor:topic", SHA: head},
	}
	c.env = []string{"KMP_TEST_ACTION_BINARY=" + binary(t, "action")}
	publish := func(sha string) workflowRun {
		return c.act(
			"publish-forks.yml",
			"workflow_run",
			"refs/heads/main",
			map[string]any{"workflow_run": map[string]any{
				"id":              1,
				"run_attempt":     1,
				"name":            "Tests",
				"event":           "pull_request",
				"conclusion":      "failure",
				"head_sha":        sha,
				"head_branch":     "topic",
				"head_repository": map[string]any{"full_name": "visitor/shop"},
				"actor":           map[string]any{"login": "visitor"},
			}},
		)
	}
	refused := publish(strings.Repeat("1", 40))
	Contains(t, refused.log, "artifact_refused")
	Equal(t, "for another commit", []any{refused.succeeded, len(c.github.Checks)}, []any{false, 0})
	if posted := publish(head); !posted.succeeded {
		t.Fatal(posted.log)
	}
	Equal(
		t,
		"posts",
		[]any{c.github.Checks[0].HeadSHA, len(c.github.Checks[0].Output.Annotations), c.github.Comments[0].Pull},
		[]any{head, 1, pullNumber},
	)
}

func TestActReportsOnly(t *testing.T) {
	c := newCI(t, basic(t))
	c.Git("checkout", "-q", "-b", "topic")
	c.Edit(sumsTest, addsZero, "assertEquals(2, Sums.add(1, 0));")
	run, _ := c.push("reports-only.yml")
	Equal(t, "counts", counts(run.envelope.Want(1, result.TestsFailed, result.ModuleFailed)), [3]int{5, 1, 1})
	Equal(t, "annotations", len(c.github.Checks[0].Output.Annotations), 1)
}
