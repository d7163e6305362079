package released

import (
	"encoding/json"
	"os"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegradle"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const configName = ".kmp-test-runner.json"

// checkout is a copy of the build, beside a copy of all that the release stored.
type checkout struct {
	clitest.Call
	stored Dir
}

// newCheckout has no repository, since none would have the commit that the plan names.
func newCheckout(t *testing.T) checkout {
	stored := NewDir(t, nil)
	Must(t, os.CopyFS(stored.Root, os.DirFS("testdata/released")))
	build := Dir{T: t, Root: stored.Path("project")}
	build.Write("gradlew", "")
	build.Write(configName, `{"allowSkipped": [":app:dockerTest"]}`)
	call := clitest.Call{Dir: build, Env: []string{"HOME=" + t.TempDir()}, Gradle: describe(build)}
	return checkout{Call: call, stored: stored}
}

// describe is a Gradle that knows the build's two test tasks, and runs nothing.
func describe(build Dir) fakegradle.Stub {
	root := project.Module{Path: ":", Dir: build.Root, BuildDir: build.Path("build"), Build: &project.Build{}}
	answer := fakegradle.Answer{Modules: []project.Module{root}, Graph: project.Graph{}}
	for _, name := range []string{"app", "core"} {
		leg := project.Leg{Task: ":" + name + ":test", Kind: "jvm", Enabled: true, Compilations: []string{"test"}}
		tests := project.Compilation{
			Name: "test", Platform: project.JVM, Sources: []string{build.Path(name + "/src/test")},
		}
		answer.Graph[leg.Task] = project.Task{}
		answer.Modules = append(answer.Modules, project.Module{
			Path: ":" + name, Dir: build.Path(name), BuildDir: build.Path(name + "/build"),
			Legs: []project.Leg{leg}, Compilations: []project.Compilation{tests},
		})
	}
	return func([]string) fakegradle.Answer { return answer }
}

func (c checkout) read(name string, into any) {
	Must(c.T, json.Unmarshal([]byte(c.stored.Read(name)), into))
}

func (c checkout) said(name string) result.Result {
	var said result.Result
	c.read("said/"+name, &said)
	return said
}

func (c checkout) merge(args ...string) clitest.Envelope {
	c.T.Helper()
	files := []string{"merge", "--plan", c.stored.Path("plan.json"), "--results", c.stored.Path("results")}
	return c.JSON(append(files, args...)...)
}

func wantSameResult(t *testing.T, got clitest.Envelope, want result.Result) {
	t.Helper()
	Equal(t, "status", got.Status, want.Status)
	Equal(t, "errors", clitest.Codes(got.Errors), clitest.Codes(want.Errors))
	Equal(t, "warnings", clitest.Codes(got.Warnings), clitest.Codes(want.Warnings))
	Equal(t, "tests", got.Tests, want.Tests)
	Equal(t, "tasks", got.Tasks, want.Tasks)
	Equal(t, "modules", got.Modules, want.Modules)
	Equal(t, "flaky tests", got.Flaky, want.Flaky)
	Equal(t, "skips", got.Skipped, want.Skipped)
	Equal(t, "lines", got.Coverage.Lines(), want.Coverage.Lines())
}

func TestItsPlanAndShardMergeToTheSameResult(t *testing.T) {
	c := newCheckout(t)
	wantSameResult(t, c.merge(), c.said("merge.json"))
}
