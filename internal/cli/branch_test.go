package cli_test

import (
	"os"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
)

// describesTwoModules stands in for a dry run of a build whose modules a and b have one test task each.
const describesTwoModules = `
say() { echo "{\"version\":1,\"since_ms\":99999999999999,$1}" >>"$KMP_TEST_GRADLE_RECORDS"; }
say "\"module\":{\"path\":\":\",\"dir\":\"$PWD\",\"build_dir\":\"$PWD/build\",\"build_file\":\"$PWD/build.gradle\",\
\"build\":{\"gradle\":\"9.3.1\",\"java\":\"17\",\"workers\":1}}"
for m in a b; do
	say "\"module\":{\"path\":\":$m\",\"dir\":\"$PWD/$m\",\"build_dir\":\"$PWD/$m/build\",\
\"build_file\":\"$PWD/$m/build.gradle\",\"legs\":[{\"task\":\":$m:test\",\"kind\":\"jvm\",\"enabled\":true,\
\"reports\":\"$PWD/$m/build/test-results/test\",\"compilations\":[\"test\"]}],\
\"compilations\":[{\"name\":\"test\",\"on_jvm\":true,\"sources\":[\"$PWD/$m/src/test\"],\"tasks\":[\":$m:test\"]}]}"
	say "\"graph\":{\":$m:test\":{}}"
done
`

const testOfA, testOfB = "a/src/test/ATest.java", "b/src/test/BTest.java"

// twoModules is a repository whose default branch last changed a. Its branch topic changes b.
func twoModules(t *testing.T, defaultBranch string) Dir {
	origin := NewDir(t, map[string]string{
		".gitignore": "build/\n", "gradlew": describesTwoModules, "settings.gradle": "",
		"a/build.gradle": "", "b/build.gradle": "", testOfA: "", testOfB: "",
	})
	origin.Git("init", "-q", "-b", defaultBranch)
	for range 3 {
		origin.Append(testOfA, "\n")
		origin.Commit()
	}
	origin.Git("checkout", "-q", "-b", "topic")
	origin.Append(testOfB, "\n")
	origin.Commit()
	origin.Git("checkout", "-q", defaultBranch)
	return origin
}

// cloneAt has every branch, and a detached HEAD.
func cloneAt(t *testing.T, origin Dir, ref string) clitest.Call {
	c := folder(t, nil)
	c.Git("clone", "-q", "file://"+origin.Root, ".")
	c.Git("checkout", "-q", "--detach", ref)
	return c
}

// fetchOnly has one commit, and no branch.
func fetchOnly(t *testing.T, origin Dir, ref string) clitest.Call {
	c := folder(t, nil)
	c.Git("init", "-q")
	c.Git("remote", "add", "origin", "file://"+origin.Root)
	c.Git("fetch", "-q", "--depth=1", "origin", origin.Git("rev-parse", ref))
	c.Git("checkout", "-q", "--detach", "FETCH_HEAD")
	return c
}

// wantSelection plans only what changed, with reuse, and checks the legs and whether they may be reused.
func wantSelection(c clitest.Call, legs string, reuses bool, flags ...string) {
	c.T.Helper()
	state := NewDir(c.T, nil)
	args := []string{"plan", "--scope", "changed", "--reuse", "--history", state.Path("history"), "--out", state.Root}
	Equal(c.T, "legs", c.JSON(append(args, flags...)...).OK().Planned(), strings.Fields(legs))
	plan, err := planfile.Read(state.Path(planfile.Name))
	Must(c.T, err)
	Equal(c.T, "reuse", plan.Reuse, reuses)
}

func savesBaseline(c clitest.Call) bool {
	state := NewDir(c.T, nil)
	c.Write("a/build/test-results/test/TEST-a.xml", Suite(Pass("a.B", "c")))
	c.JSON("merge", "--history", state.Root).OK()
	_, err := os.Stat(state.Path(history.SharedDir + "/baseline.json"))
	return err == nil
}

const bothLegs = ":a:test :b:test"

func TestEveryCISystemTellsTheDefaultBranchFromAnother(t *testing.T) {
	t.Parallel()
	origin := twoModules(t, "main")
	for name, variables := range map[string]string{
		"GitLab":            "GITLAB_CI=true CI_DEFAULT_BRANCH=main CI_COMMIT_BRANCH=@",
		"Jenkins":           "JENKINS_URL=x BRANCH_NAME=@",
		"Jenkins freestyle": "JENKINS_URL=x GIT_BRANCH=origin/@",
		"Buildkite":         "BUILDKITE=true BUILDKITE_PULL_REQUEST=false BUILDKITE_BRANCH=@",
		"CircleCI":          "CIRCLECI=true CIRCLE_BRANCH=@",
		"Azure":             "TF_BUILD=True BUILD_SOURCEBRANCH=refs/heads/@",
		"Bitbucket":         "BITBUCKET_BUILD_NUMBER=4 BITBUCKET_BRANCH=@",
		"Bitrise":           "BITRISE_IO=true BITRISE_GIT_BRANCH=@",
		"TeamCity":          "TEAMCITY_VERSION=2026.1",
		"unknown":           "CI=1",
	} {
		on := func(t *testing.T, branch string) clitest.Call {
			env := strings.Fields(strings.ReplaceAll(variables, "@", branch))
			return cloneAt(t, origin, "origin/"+branch).With(env...)
		}
		t.Run(name+" on main", func(t *testing.T) {
			t.Parallel()
			c := on(t, "main")
			wantSelection(c, bothLegs, false)
			Equal(t, "saves the baseline", savesBaseline(c), true)
		})
		t.Run(name+" on topic", func(t *testing.T) {
			t.Parallel()
			c := on(t, "topic")
			wantSelection(c, ":b:test", true)
			Equal(t, "saves the baseline", savesBaseline(c), false)
		})
	}
}

func TestTheDefaultBranchInCIRunsEverything(t *testing.T) {
	t.Parallel()
	origin := twoModules(t, "main")
	trunk := twoModules(t, "trunk")
	t.Run("behind its tip", func(t *testing.T) {
		wantSelection(cloneAt(t, origin, "origin/main~1").With("CI=true"), bothLegs, false)
	})
	t.Run("behind its tip, in a clone of one commit", func(t *testing.T) {
		wantSelection(fetchOnly(t, origin, "main~1").With("CI=true"), bothLegs, false)
	})
	t.Run("under a name that only the remote knows", func(t *testing.T) {
		c := fetchOnly(t, trunk, "trunk").With("TF_BUILD=True", "BUILD_SOURCEBRANCH=refs/heads/trunk")
		wantSelection(c, bothLegs, false)
	})
	t.Run("under a name that only the system knows", func(t *testing.T) {
		c := cloneAt(t, origin, "origin/topic").With("JENKINS_URL=x", "BRANCH_NAME=topic", "BRANCH_IS_PRIMARY=true")
		wantSelection(c, bothLegs, false)
	})
	t.Run("for a tag on it", func(t *testing.T) {
		c := cloneAt(t, origin, "origin/main").With("BUILDKITE=true", "BUILDKITE_BRANCH=v1", "BUILDKITE_TAG=v1")
		wantSelection(c, bothLegs, false)
	})
	t.Run("with a base that is meant for pull requests", func(t *testing.T) {
		wantSelection(cloneAt(t, origin, "origin/main").With("CI=true"), bothLegs, false, "--base", "origin/main")
	})
	t.Run("after a step has edited a file", func(t *testing.T) {
		c := cloneAt(t, origin, "origin/main").With("CI=true")
		c.Append(testOfB, "\n")
		wantSelection(c, bothLegs, false)
		Equal(t, "legs of changed", c.JSON("changed", "--dry-run").OK().Planned(), strings.Fields(bothLegs))
	})
}

func TestWhatStillSelects(t *testing.T) {
	t.Parallel()
	origin := twoModules(t, "main")
	t.Run("a fork's branch that is named main", func(t *testing.T) {
		c := cloneAt(t, origin, "origin/topic")
		c = c.With("BITBUCKET_BUILD_NUMBER=4", "BITBUCKET_BRANCH=main", "BITBUCKET_PR_ID=9")
		wantSelection(c, ":b:test", true)
	})
	t.Run("an earlier base on the default branch", func(t *testing.T) {
		wantSelection(cloneAt(t, origin, "origin/main").With("CI=true"), ":a:test", false, "--base", "HEAD~1")
	})
	t.Run("an edit on the default branch on a developer's machine", func(t *testing.T) {
		c := cloneAt(t, origin, "origin/main").With("CI=false")
		c.Git("checkout", "-q", "main")
		c.Append(testOfB, "\n")
		wantSelection(c, ":b:test", true)
	})
	for _, variable := range []string{"CI=", "CI=true"} {
		t.Run("changed takes the last commit with "+variable, func(t *testing.T) {
			c := cloneAt(t, origin, "origin/main").With(variable)
			Equal(t, "legs", c.JSON("changed", "--dry-run").OK().Planned(), []string{":a:test"})
		})
	}
}
