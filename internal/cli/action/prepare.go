package action

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// outputs are those of the step prepare. One that is absent switches its step of action.yml off.
type outputs = map[string]string

// Prepare makes a scratch folder, and sets the outputs that action.yml's other steps read.
func (s Step) Prepare(action *actions.Action) error {
	const prefix = "kmp-test-"
	scratch, err := os.MkdirTemp(s.env["RUNNER_TEMP"], prefix)
	if err != nil {
		return err
	}
	workflow, _ := action.Context() // the working step reports a broken event
	workflow = cmp.Or(workflow, &actions.Context{})
	all := outputs{
		"scratch":     scratch,
		"upload-path": s.uploadDir(scratch),
		// A cache entry never changes, so each save gets a key of its own, and a restore takes the newest.
		"cache-suffix": fmt.Sprintf("%d.%d.%s", workflow.RunID, workflow.Attempt, filepath.Base(scratch)),
	}
	maps.Copy(all, s.downloads(workflow))
	maps.Copy(all, s.uploads(workflow, strings.TrimPrefix(filepath.Base(scratch), prefix)))
	maps.Copy(all, s.modelCache())
	maps.Copy(all, s.snapshotCache(workflow))
	maps.Copy(all, s.historyCaches(workflow))
	for _, name := range sets.Keys(all) {
		if err := action.SetOutput(name, all[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s Step) artifactPrefix() string { return "kmp-test." + s.suite() + "." }

func (s Step) downloads(workflow *actions.Context) outputs {
	patterns := outputs{}
	if s.given("plan") == "" && s.stage.FollowsPlan() {
		patterns["download-plan"] = s.artifactPrefix() + "plan.*"
	}
	if s.given("results") == "" && s.stage == session.Merging {
		patterns["download-shards"] = s.artifactPrefix() + "shard.*"
	}
	if s.given("results") == "" && s.stage == session.Relaying && workflow.Event.WorkflowRun != nil {
		patterns["download-results"] = s.artifactPrefix() + "result.*"
	}
	return patterns
}

func (s Step) uploads(workflow *actions.Context, unique string) outputs {
	job := store.SafeName(workflow.Job)
	upload := handOff{suite: s.suite(), attempt: workflow.Attempt, unique: unique}
	switch {
	case s.stage == session.Planning:
		upload.kind = "plan"
		upload.source = job
		return outputs{"upload-hand-off": upload.name(), session.PlanArtifactOutput: upload.name()}
	case s.stage == session.Running:
		upload.kind = "shard"
		upload.source = store.SafeName(s.given("shard"))
		return outputs{"upload-hand-off": upload.name()}
	case s.stage.Concludes():
		return outputs{
			"upload-result":   s.artifactPrefix() + "result." + job,
			"upload-evidence": s.artifactPrefix() + "evidence." + job,
		}
	}
	return nil
}

func (s Step) cacheKey(kind string) string {
	build := store.Hash(path.Clean(s.given("project-root")))[:8]
	return fmt.Sprintf("kmp-test.%s.%s.%s.%s.", kind, s.suite(), build, s.host)
}

func (s Step) modelCache() outputs {
	if !s.stage.Plans() {
		return nil
	}
	return outputs{"model-key": s.cacheKey("model"), "model-path": s.statePath(gradle.CacheDirName)}
}

// snapshotCache has one entry for each API level, which only the default branch writes. A snapshot takes gigabytes.
func (s Step) snapshotCache(workflow *actions.Context) outputs {
	level := project.APILevelOfShard(s.given("shard"))
	bootsEmulator := level != "" || s.stage == session.AllSteps && s.given("api-levels") != ""
	if s.given("device-cache") != "" || !bootsEmulator {
		return nil
	}
	image := store.Hash(level, s.given("api-levels"), s.given("system-image"), s.env["ImageVersion"])
	return outputs{
		"snapshot-key":  s.cacheKey("emulator") + image,
		"snapshot-path": s.statePath(workspace.SnapshotsDirName),
		"snapshot-save": strconv.FormatBool(workflow.OnDefaultBranch()),
	}
}

func (s Step) historyCaches(workflow *actions.Context) outputs {
	if s.given("history") != "" || !s.stage.Plans() && !s.stage.Concludes() {
		return nil
	}
	caches := outputs{
		"shared-key":  s.cacheKey("history"),
		"shared-path": path.Join(s.historyDir(), history.SharedDir),
	}
	own := "shared"
	if !workflow.OnDefaultBranch() {
		// A branch keeps its own green results. Its ref is in the key, so that it never gets its base branch's.
		own = "branch"
		caches["branch-key"] = s.cacheKey("results") + store.Hash(workflow.Ref)[:8] + "."
		caches["branch-path"] = path.Join(s.historyDir(), history.BranchDir)
	}
	if s.stage.Concludes() && workflow.EventName != "merge_group" {
		caches["save-key"] = caches[own+"-key"]
		caches["save-path"] = caches[own+"-path"]
	}
	return caches
}
