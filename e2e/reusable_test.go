//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

// reusable is a repository that calls the reusable workflow, from a runner whose home has something for each cache.
func reusable(t *testing.T, with string) *ci {
	c := newCI(t, basic(t))
	c.home.Append("action/examples/workflows/reusable.yml", with)
	home := NewDir(
		t,
		map[string]string{
			".gradle/caches/modules-2/a":     "",
			".gradle/caches/build-cache-1/b": "",
			".konan/dependencies/c":          "",
		},
	)
	c.env = append(c.env, "HOME="+home.Root)
	return c
}

func (c *ci) onMain() workflowRun {
	return c.act("reusable.yml", "push", "refs/heads/main", map[string]any{"ref": "refs/heads/main"})
}

func TestActHistoryAndReuse(t *testing.T) {
	c := reusable(t, "    with: { scope: changed, reuse: true, min-line-coverage: 10 }\n")
	onMain := c.onMain().envelope.OK()
	Equal(
		t,
		"legs and caches on main",
		[]any{onMain.Planned(), len(c.stored("caches/*main/*/kmp-test.{gradle,konan,outputs}.*/**"))},
		[]any{everyLeg(), 3},
	)

	c.Git("checkout", "-q", "-b", "topic")
	c.Write("README.md", "")
	docs, _ := c.push("reusable.yml")
	Equal(
		t,
		"for a README",
		[]any{docs.envelope.OK().SkippedFor(result.NotAffected), docs.envelope.Coverage.Lines()},
		[]any{everyLeg(), onMain.Coverage.Lines()},
	)

	c.Edit(sumsTest, addsZero, "assertEquals(1, Sums.negate(-1));")
	first, _ := c.push("reusable.yml")
	Equal(t, "legs of the first push", first.envelope.OK().Planned(), []string{":lib:test"})
	Equal(t, "delta", *first.envelope.Coverage.Delta, result.Hundredths(100/float64(onMain.Coverage.Lines().Total())))
	if strings.Contains(first.log, "Asking Gradle") {
		t.Error("the model was not restored")
	}

	c.Append(upperTest, "\n")
	second, _ := c.push("reusable.yml")
	e := second.envelope.OK()
	Equal(
		t,
		"the second push",
		[]any{e.Planned(), e.Tasks.Reused, e.Coverage.Delta},
		[]any{[]string{":tools:test"}, 1, first.envelope.Coverage.Delta},
	)
	Contains(t, c.github.Comments[0].Body, "1 reused from an earlier run", "(+14.29)")

	c.Write("settings.gradle", "broken(")
	broken, _ := c.push("reusable.yml")
	broken.envelope.Want(3, result.EnvironmentError, result.ProjectModelFailed)
	Equal(
		t,
		"the script's annotation",
		c.github.Checks[len(c.github.Checks)-1].Output.Annotations[0].Path,
		"settings.gradle",
	)
	Equal(
		t,
		"a pull request's caches, other than its results for reuse",
		c.stored("caches/*merge/*/kmp-test.{gradle,konan,outputs,model,history}.*/**"),
		nil,
	)
}

func TestActSecretsALostShardAndAReRun(t *testing.T) {
	const secret = "sesame 100%25 open"
	c := reusable(t, `    with:
      shards: 1
      setup: |
        [ "$GITHUB_JOB-${LOSE:-}" != shard-yes ]
        echo "$SIGNING" >signing.txt
    secrets: { env: "${{ secrets.BUILD }}" }
`)
	c.Append("settings.gradle", "assert file('signing.txt').text.trim()\n")
	c.Append("lib/build.gradle", "test.testLogging.showStandardStreams = true")
	c.Edit(
		sumsTest,
		addsZero,
		`System.out.println(System.getenv()); assertEquals(System.getenv("SIGNING"), "2", System.getenv("GITHUB_RUN_ATTEMPT"));`,
	)
	c.Commit()
	c.onMain().envelope.Want(3, result.EnvironmentError, result.ProjectModelFailed)

	withSecret := []string{"--secret", "BUILD=# for the build\r\nSIGNING='" + secret + "'\r\n"}
	c.args = slices.Concat(withSecret, []string{"--env", "LOSE=yes"})
	c.onMain().envelope.Want(3, result.Incomplete, result.ShardMissing)
	withheld := c.stored("caches/**/kmp-test.{gradle,konan,outputs,model}.*/**")
	Equal(t, "caches that a job with the secret saved", withheld, nil)

	c.Git("checkout", "-q", "-b", "topic")
	c.args = withSecret
	red, _ := c.push("reusable.yml")
	Contains(t, red.envelope.Want(1, result.TestsFailed, result.ModuleFailed).Failures()[0].Cause, "***")
	posted, err := json.Marshal([]any{c.github.Checks, c.github.Comments})
	Must(t, err)
	kept := map[string]string{"posts": string(posted), "log": red.log}
	for _, file := range c.stored("**") {
		if kept[file] = (Dir{T: t, Root: "/"}).Read(file); strings.HasSuffix(file, ".zip") {
			maps.Copy(kept, clitest.Unzip(t, file))
		}
	}
	Contains(t, kept["shards/shard-linux-1-attempt-1/gradle.log"], "SIGNING=***")
	for name, text := range kept {
		Equal(
			t,
			name+" has the secret, or shows that a test got the token",
			strings.Contains(text, "sesame") || strings.Contains(text, "INPUT_GITHUB_TOKEN"),
			false,
		)
	}

	c.args = slices.Concat(withSecret, []string{"--env", "GITHUB_RUN_ATTEMPT=2", "--matrix", "id:linux-1"})
	again := c.again()
	Equal(t, "flaky after the re-run", again.envelope.OK().Tests.Flaky, 1)
}

// The plans are the same, and only the second suite's tests fail.
func TestActTwoSuitesWithoutAName(t *testing.T) {
	c := reusable(t, `    strategy: { fail-fast: false, matrix: { sum: [1, 2] } }
    with: { shards: 1, setup: 'echo SUM=${{ matrix.sum }} >>"$GITHUB_ENV"' }
`)
	c.Edit(sumsTest, addsZero, `assertEquals("1", System.getenv("SUM"));`)
	c.Commit()
	c.onMain().envelope.Want(2, result.ConfigError, result.SuitesClash)
	Equal(t, "check runs", len(c.github.Checks), 2)
	// The first is green if its suite ended before the other had a plan.
	Equal(t, "the last check run", c.github.Checks[1].Conclusion, "failure")
}

// With the call made local, actionlint checks its inputs and secrets too.
func TestTheWorkflowsInTheDocsPassActionlint(t *testing.T) {
	repo, b := build{clitest.Call{Dir: Dir{T: t, Root: ProjectRoot()}}}, build{clitest.Call{Dir: NewDir(t, nil)}}
	b.Write(".github/workflows/kmp-test.yml", repo.Read(".github/workflows/kmp-test.yml"))
	local := strings.NewReplacer(
		release.Repository()+"/.github/workflows/kmp-test.yml@v1",
		"./.github/workflows/kmp-test.yml",
	)
	for _, page := range repo.glob("{README.md,docs/*.md}") {
		for i, block := range regexp.MustCompile("(?s)```yaml\n(name: .*?)```").FindAllStringSubmatch(repo.Read(page), -1) {
			b.Write(fmt.Sprintf(".github/workflows/%s-%d.yml", filepath.Base(page), i), local.Replace(block[1]))
		}
	}
	b.Commit()
	Equal(t, "workflows", len(b.glob(".github/workflows/*")), 3)
	lint(t, b)
}
