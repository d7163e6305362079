package replay

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
)

// standIn notes which warm files each command finds. It plans two shards, and needs Gradle when it has no model.
const standIn = `#!/bin/sh
cd "$REPLAY_RUNNER"
mkdir -p warm/model warm/tools warm/state plan result
echo "$1" $(cd warm && find . -type f | cut -c 3- | sort) >>../seen
case $1 in
plan)
	[ -e warm/model/m ] || mkdir -p "$GRADLE_USER_HOME/native"
	[ -e warm/model/m ] || touch warm/model/m warm/tools/t
	cp ../plan.json plan ;;
run) [ -n "$CI_MERGE_REQUEST_IID" ] || touch "warm/state/$5" ;;
merge) echo '{"schema_version": 2}' >result/envelope.json ;;
esac
`

func TestEachJobOfTheWorkflowGetsItsShareOfTheWarmCache(t *testing.T) {
	if _, err := exec.LookPath("zstd"); err != nil {
		t.Skip("zstd is not installed")
	}
	dir := testkit.NewDir(t, nil)
	commits, err := prepareCommits(t.Context(), threeCommits(t), dir.Path("source"))
	testkit.Must(t, err)
	testkit.Must(t, os.WriteFile(dir.Path("kmp-test"), []byte(standIn), 0o755))
	plan := &planfile.Plan{Shards: []planfile.Shard{{ID: "linux-1"}, {ID: "linux-2"}}}
	plan.Seal()
	testkit.Must(t, store.WriteJSON(dir.Path(planfile.Name), plan))
	host := map[string]string{"PATH": os.Getenv("PATH")}
	jobs := workflow{
		machine: runner{dir: dir.Path("runner"), source: dir.Path("source"), host: host},
		program: product{binary: dir.Path("kmp-test")},
	}
	merged, err := jobs.run(t.Context(), event{commit: commits[0], dir: t.TempDir()})
	testkit.Must(t, err)
	dir.Remove("seen")

	pull, err := jobs.run(
		t.Context(),
		event{commit: commits[1], pullRequest: true, caches: merged.Caches, dir: t.TempDir()},
	)
	testkit.Must(t, err)

	const everything = "model/m state/linux-1 state/linux-2 tools/t"
	want := []string{"plan model/m", "run " + everything, "run " + everything, "merge"}
	testkit.Equal(t, "what each job found", strings.Split(strings.TrimSpace(dir.Read("seen")), "\n"), want)
	testkit.Equal(t, "jobs side by side in the second stage", len(pull.Stages[1]), 2)
	testkit.Equal(t, "caches after a run that changed none", pull.Caches, merged.Caches)
}
