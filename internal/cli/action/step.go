// Package action is the part of action.yml that is written in Go. It names the artifacts and caches that the
// action's other steps move, and points the command's options at them.
package action

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/cli/parse"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// The variables that action.yml sets beside the options' inputs.
const (
	CommandVar = parse.InputPrefix + "COMMAND"
	ScratchVar = parse.InputPrefix + "SCRATCH"
	NeedsVar   = parse.InputPrefix + "NEEDS"
)

// NoPlanArtifact is what the reusable workflow's plan job names when it failed before the action ran.
const NoPlanArtifact = "none"

// The folders within the scratch folder that action.yml downloads into.
const (
	planDownloads   = "plan"
	resultDownloads = "results"
)

// Step is one use of the action.
type Step struct {
	env   proc.Env
	host  project.Host
	stage session.Stage
}

// NewStep takes the stage of the step's command.
func NewStep(env proc.Env, host project.Host, stage session.Stage) Step {
	return Step{env: env, host: host, stage: stage}
}

// scratch is the folder that Prepare made. It is "" where action.yml did not start the step.
func (s Step) scratch() string { return s.env[ScratchVar] }

// given returns what the user set for an option, as an input or in the environment.
func (s Step) given(flag string) string {
	return strings.TrimSpace(cmp.Or(s.env[parse.InputVar(flag)], s.env[parse.EnvVar(flag)]))
}

func (s Step) uploadDir(scratch string) string {
	return cmp.Or(s.given("out"), filepath.Join(scratch, "out"))
}

// statePath is relative when the project's root is, because a cache entry's identity includes its path.
func (s Step) statePath(names ...string) string {
	return path.Join(filepath.ToSlash(s.given("project-root")), workspace.StateDirName, path.Join(names...))
}

func (s Step) historyDir() string { return s.statePath("history", s.suite()) }

// suite has no dot, so that no suite's names start with another's.
func (s Step) suite() string { return store.SafeName(cmp.Or(s.given("name"), "default")) }

// Defaults points the options that the user left empty at what the other steps of the action move.
func (s Step) Defaults() proc.Env {
	scratch := s.scratch()
	if scratch == "" {
		return nil
	}
	values := map[string]string{
		"out":          filepath.Join(scratch, "out"),
		"history":      s.historyDir(),
		"device-cache": s.statePath(workspace.SnapshotsDirName),
	}
	plan := latestPlan(filepath.Join(scratch, planDownloads))
	results := filepath.Join(scratch, resultDownloads)
	if !s.mergesReportsOnDisk(plan, results) {
		values["plan"] = plan
		values["results"] = results
		if s.stage.Concludes() {
			// It lies apart from the result, which the publish workflow downloads.
			values["evidence"] = filepath.Join(scratch, evidence.FileName)
		}
	}
	env := proc.Env{}
	for flag, value := range values {
		if s.given(flag) == "" {
			env[parse.InputVar(flag)] = value
		}
	}
	return env
}

// mergesReportsOnDisk is true of a merge that has neither a plan nor a shard's results.
func (s Step) mergesReportsOnDisk(plan, results string) bool {
	if s.stage != session.Merging || s.given("plan") != "" || s.given("results") != "" {
		return false
	}
	_, err := os.Stat(plan)
	return err != nil && len(merge.FindShardFolders(results)) == 0
}

// EarlierJobs says how the jobs before this one ended, and whether what they left can be used.
func (s Step) EarlierJobs() session.EarlierJobs {
	needs, err := actions.ParseNeeds(s.env[NeedsVar])
	if err != nil {
		const unreadable = "The input needs cannot be read: %v. Set it to the expression toJSON(needs)."
		return session.EarlierJobs{Unusable: result.Errorf(result.InvalidFlagValue, unreadable, err)}
	}
	return session.EarlierJobs{
		Unusable: s.checkDownloads(needs.Output(session.PlanArtifactOutput)),
		Failed:   needs.Failed(),
	}
}

// checkDownloads takes the artifact that this suite's plan job names, or "".
func (s Step) checkDownloads(ownPlan string) error {
	if s.scratch() == "" || !s.stage.FollowsPlan() {
		return nil
	}
	if ownPlan == NoPlanArtifact {
		return result.Errorf(result.PlanMissing, "The plan job ended without a plan, so no test ran. See its log.")
	}
	plans := downloadedHandOffs(filepath.Join(s.scratch(), planDownloads))
	shards := downloadedHandOffs(filepath.Join(s.scratch(), resultDownloads))
	return checkOneSuite(plans, shards, ownPlan)
}

// AfterFailure leaves what later jobs need of a step that failed.
func (s Step) AfterFailure() error {
	if s.stage != session.Planning || s.scratch() == "" {
		return nil
	}
	return leaveFailedPlan(s.uploadDir(s.scratch()))
}
