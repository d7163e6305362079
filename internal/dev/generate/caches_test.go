package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

// chooseCachesScript is the step of the reusable workflow that says which caches are saved.
func chooseCachesScript(t *testing.T) string {
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ ID, Run string } }
	}
	testkit.Must(t, yaml.Unmarshal([]byte(repo(t).Read(".github/workflows/kmp-test.yml")), &workflow))
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if step.ID == "save" {
				return step.Run
			}
		}
	}
	t.Fatal("no step has the id save")
	return ""
}

func TestNoCacheThatSecretsFilledIsSaved(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("the step needs bash")
	}
	for name, s := range map[string]struct{ env, saved string }{
		"without secrets":        {"", "dependencies=true konan=true outputs=true"},
		"with secrets":           {"HAS_SECRETS=true", ""},
		"if the user accepts it": {"HAS_SECRETS=true CACHE_WITH_SECRETS=true", "dependencies=true konan=true"},
	} {
		t.Run(name, func(t *testing.T) {
			home := testkit.NewDir(t, map[string]string{
				".gradle/caches/modules-2/a": "", ".gradle/caches/build-cache-1/a": "", ".konan/dependencies/a": "",
				"output": "",
			})
			step := exec.Command("bash", "-e", "-c", chooseCachesScript(t))
			step.Env = slices.Concat(strings.Fields(s.env), []string{
				"PATH=" + os.Getenv("PATH"), "HOME=" + home.Root,
				"GITHUB_OUTPUT=" + home.Path("output"), "SHARD=linux-1",
			})
			testkit.Must(t, step.Run())
			testkit.Equal(t, "saved", strings.Fields(home.Read("output")), strings.Fields(s.saved))
		})
	}
}
