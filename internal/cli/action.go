package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/pipeline"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// The variables that action.yml sets beside the options' inputs.
const (
	CommandVar = options.InputPrefix + "COMMAND"
	ScratchVar = options.InputPrefix + "SCRATCH"
	NeedsVar   = options.InputPrefix + "NEEDS"
)

// NoPlanArtifact is what the reusable workflow's plan job names when it failed before the action ran.
const NoPlanArtifact = "none"

// ActionMain is what action.yml starts. A composite action moves artifacts and caches only through
// other actions, so it is started twice: with "prepare", to say what they should move, and then to work.
// With other arguments, as a container gets them, it is the command line.
func ActionMain(host Host) int { return withCheckedOutput(host, actionStepOrCommandLine) }

func actionStepOrCommandLine(ctx context.Context, host Host) int {
	if len(host.Args) > 0 && host.Args[0] != "prepare" {
		return commandLine(ctx, host)
	}
	env := proc.ParseEnv(host.Environ)
	name, words, _ := strings.Cut(strings.TrimSpace(env[CommandVar]), " ")
	needs, needsErr := actions.ParseNeeds(env[NeedsVar])
	step := actionStep{env: env, host: project.HostOf(host.OS, host.Arch), command: strings.ToLower(name), needs: needs}
	in := invocation{
		Host:         host,
		command:      cmp.Or(step.command, "parallel"),
		flags:        strings.Fields(words),
		env:          env,
		defaultTypes: []string{"jvm", "androidUnit"},
	}
	if step.command == "" {
		step.command, in.defaultTypes = "parallel", []string{"all"}
	}
	if options.RunsHere(step.command) { // they all move the same files
		step.command = "parallel"
	}
	if slices.Equal(host.Args, []string{"prepare"}) {
		if err := step.prepare(actions.New(host.Stdout, env)); err != nil {
			fmt.Fprintln(host.Stderr, "kmp-test:", err)
			return 3
		}
		return 0
	}
	for _, input := range options.UnusedInputs(in.command, env) {
		in.warnings = append(in.warnings, *result.Errorf(result.InputUnused,
			"The input %s does nothing for the command %s. docs/reference.md says which command takes it.", input, in.command))
	}
	in.env = env.With(step.defaults())
	in.earlierJobs = pipeline.EarlierJobs{Unusable: step.checkDownloads(), Failed: needs.Failed()}
	if needsErr != nil {
		in.earlierJobs.Unusable = result.Errorf(result.InvalidFlagValue,
			"The input needs cannot be read: %v. Set it to the expression toJSON(needs).", needsErr)
	}
	exitCode := in.run(ctx)
	if exitCode != 0 && step.command == "plan" && step.scratch() != "" {
		if err := leaveFailedPlan(step.uploadDir(step.scratch())); err != nil {
			fmt.Fprintln(host.Stderr, "kmp-test:", err)
		}
	}
	return exitCode
}

type actionStep struct {
	env     proc.Env
	host    project.Host
	command string
	needs   actions.Needs
}

// The folders within the scratch folder that action.yml downloads into.
const (
	planDownloads   = "plan"
	resultDownloads = "results"
)

// scratch is the folder that prepare made. It is "" where action.yml did not start the step.
func (s actionStep) scratch() string { return s.env[ScratchVar] }

func (s actionStep) uploadDir(scratch string) string {
	return cmp.Or(s.given("out"), filepath.Join(scratch, "out"))
}

// ownPlan is the artifact that this suite's plan job names, or "".
func (s actionStep) ownPlan() string { return s.needs.Output(pipeline.PlanArtifactOutput) }

func (s actionStep) checkDownloads() error {
	if s.scratch() == "" || s.command != "run" && s.command != "merge" {
		return nil
	}
	if s.ownPlan() == NoPlanArtifact {
		return result.Errorf(result.PlanMissing, "The plan job ended without a plan, so no test ran. See its log.")
	}
	plans := downloadedHandOffs(filepath.Join(s.scratch(), planDownloads))
	shards := downloadedHandOffs(filepath.Join(s.scratch(), resultDownloads))
	return checkOneSuite(plans, shards, s.ownPlan())
}

func inputVar(flag string) string {
	return options.InputPrefix + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// given returns what the user set for an option, as an input or in the environment.
func (s actionStep) given(flag string) string {
	return strings.TrimSpace(cmp.Or(s.env[inputVar(flag)], s.env[strings.Replace(inputVar(flag), "INPUT_", "", 1)]))
}

// statePath is relative when the project's root is, because a cache entry's identity includes its path.
func (s actionStep) statePath(names ...string) string {
	return path.Join(filepath.ToSlash(s.given("project-root")), workspace.StateDirName, path.Join(names...))
}

func (s actionStep) historyDir() string { return s.statePath("history", s.suite()) }

// suite has no dot, so that no suite's names start with another's.
func (s actionStep) suite() string { return store.SafeName(cmp.Or(s.given("name"), "default")) }

// defaults points the options that the user left empty at what the other steps of the action move.
func (s actionStep) defaults() proc.Env {
	scratch := s.scratch()
	if scratch == "" {
		return nil
	}
	values := map[string]string{
		"out":          filepath.Join(scratch, "out"),
		"history":      s.historyDir(),
		"device-cache": s.statePath(pipeline.SnapshotsDirName),
	}
	plan, results := latestPlan(filepath.Join(scratch, planDownloads)), filepath.Join(scratch, resultDownloads)
	_, noPlan := os.Stat(plan)
	// A merge with neither is one of reports on disk.
	if s.command != "merge" || noPlan == nil || s.given("plan")+s.given("results") != "" ||
		len(merge.FindShardFolders(results)) > 0 {
		values["plan"], values["results"] = plan, results
		if s.command != "coverage" { // apart from the result, which the publish workflow downloads
			values["evidence"] = filepath.Join(scratch, evidence.FileName)
		}
	}
	env := proc.Env{}
	for flag, value := range values {
		if s.given(flag) == "" {
			env[inputVar(flag)] = value
		}
	}
	return env
}

// prepare sets the outputs that action.yml's other steps read. An empty one switches its step off.
func (s actionStep) prepare(action *actions.Action) error {
	scratch, err := os.MkdirTemp(s.env["RUNNER_TEMP"], "kmp-test-")
	if err != nil {
		return err
	}
	workflow, _ := action.Context() // the working step reports a broken event
	workflow = cmp.Or(workflow, &actions.Context{})
	outputs := s.artifacts(workflow, strings.TrimPrefix(filepath.Base(scratch), "kmp-test-"))
	outputs["scratch"], outputs["upload-path"] = scratch, s.uploadDir(scratch)
	s.addCaches(outputs, workflow, filepath.Base(scratch))
	for _, name := range sets.Keys(outputs) {
		if err := action.SetOutput(name, outputs[name]); err != nil {
			return err
		}
	}
	return nil
}

func (s actionStep) artifacts(workflow *actions.Context, unique string) map[string]string {
	prefix, outputs := "kmp-test."+s.suite()+".", map[string]string{}
	if s.given("plan") == "" && (s.command == "run" || s.command == "merge") {
		outputs["download-plan"] = prefix + "plan.*"
	}
	upload := handOff{suite: s.suite(), attempt: workflow.Attempt, unique: unique}
	switch s.command {
	case "plan":
		upload.kind, upload.source = "plan", store.SafeName(workflow.Job)
		outputs["upload-hand-off"] = upload.name()
		outputs[pipeline.PlanArtifactOutput] = upload.name()
	case "run":
		upload.kind, upload.source = "shard", store.SafeName(s.given("shard"))
		outputs["upload-hand-off"] = upload.name()
	case "merge", "parallel":
		outputs["upload-result"] = prefix + "result." + store.SafeName(workflow.Job)
		outputs["upload-evidence"] = prefix + "evidence." + store.SafeName(workflow.Job)
	}
	if s.given("results") == "" && s.command == "merge" {
		outputs["download-shards"] = prefix + "shard.*"
	}
	if s.given("results") == "" && s.command == "publish" && workflow.Event.WorkflowRun != nil {
		outputs["download-results"] = prefix + "result.*"
	}
	return outputs
}

var emulatorShard = regexp.MustCompile(`^android-(\d+)-`)

// addCaches names the caches. An entry never changes, so each save gets a key of its own, and a restore takes the newest.
func (s actionStep) addCaches(outputs map[string]string, workflow *actions.Context, unique string) {
	plans, concludes := s.command == "plan" || s.command == "parallel", s.command == "merge" || s.command == "parallel"
	key := func(kind string) string {
		return fmt.Sprintf(
			"kmp-test.%s.%s.%s.%s.",
			kind,
			s.suite(),
			store.Hash(path.Clean(s.given("project-root")))[:8],
			s.host,
		)
	}
	outputs["cache-suffix"] = fmt.Sprintf("%d.%d.%s", workflow.RunID, workflow.Attempt, unique)
	if plans {
		outputs["model-key"], outputs["model-path"] = key("model"), s.statePath(gradle.CacheDirName)
	}
	// A snapshot takes gigabytes, so each API level has one entry, which only the default branch writes.
	if level := emulatorShard.FindStringSubmatch(
		s.given("shard"),
	); s.given("device-cache") == "" &&
		(level != nil || s.command == "parallel" && s.given("api-levels") != "") {
		outputs["snapshot-key"] = key(
			"emulator",
		) + store.Hash(
			level[min(1, len(level)):],
			s.given("api-levels"),
			s.given("system-image"),
			s.env["ImageVersion"],
		)
		outputs["snapshot-path"], outputs["snapshot-save"] = s.statePath(
			pipeline.SnapshotsDirName,
		), strconv.FormatBool(
			workflow.OnDefaultBranch(),
		)
	}
	if s.given("history") != "" || !plans && !concludes {
		return
	}
	outputs["shared-key"], outputs["shared-path"] = key("history"), path.Join(s.historyDir(), history.SharedDir)
	part := "shared"
	if !workflow.OnDefaultBranch() {
		// A branch keeps its own green results. Its ref is in the key, so that it never gets its base branch's.
		part = "branch"
		outputs["branch-key"], outputs["branch-path"] = key(
			"results",
		)+store.Hash(workflow.Ref)[:8]+".", path.Join(
			s.historyDir(),
			history.BranchDir,
		)
	}
	if concludes && workflow.EventName != "merge_group" {
		outputs["save-key"], outputs["save-path"] = outputs[part+"-key"], outputs[part+"-path"]
	}
}
