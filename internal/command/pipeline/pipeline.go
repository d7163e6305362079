// Package pipeline strings the steps together, once, for every command.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/command/mutate"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
	"github.com/kmp-test-action/kmp-test-action/internal/view/render"
)

// Settings is what the user asked for. Its paths are absolute, or empty for the default.
type Settings struct {
	ProjectRoot, Name, Out, History string
	Token                           string
	Redact                          []string

	GradleCommand, GradleArgs    []string
	Timeout                      time.Duration
	MaxWorkers                   int
	JDK                          JDKChoice
	FreshModel, Isolated, Force  bool
	DeviceCache, ProjectCacheDir string

	// Selection holds the user's part of what to plan. The pipeline adds the rest.
	Selection               plan.Request
	OnlyChanged, StagedOnly bool
	Base                    string
	DryRun                  bool

	PlanFile, Shard, Results string
	JUnit, Coverage          []string
	Gates                    gate.Gates
	// GatesFromConfig is set when only a config sets gates, and this command names none.
	GatesFromConfig bool
	FailOnFlaky     bool
	Quarantine      []Quarantined
	OutputFile      string

	Views Views
	// AdviseOnAll asks what to test next in every file. EventsFile is written by the caller.
	AdviseOnAll bool
	EventsFile  string

	Pack                     Pack
	Mutations                Mutations
	Screen                   Screen
	Provenance               Provenance
	Mermaid, CleanAll, NoADB bool
}

// Quarantined is a test whose failure does not gate until after a day, given as YYYY-MM-DD.
type Quarantined struct{ Test, Reason, Expires string }

// World is what a pipeline may touch besides files.
type World struct {
	// Env is what Gradle and git get.
	Env      proc.Env
	Host     project.Host
	Gradle   gradle.Launcher
	Now      func() time.Time
	Progress *render.Progress
	// Hear gets the events of the run, all but the verdict.
	Hear    func(events.Event)
	Updater release.Updater
	// Commands gets the workflow commands.
	Commands    io.Writer
	EarlierJobs EarlierJobs
}

// Pipeline carries out one command, and fills in its result.
type Pipeline struct {
	Settings
	World
	Result *result.Result

	action *actions.Action
	// workflow is nil outside GitHub Actions.
	workflow  *actions.Context
	workspace *workspace.Workspace
	build     gradle.Build
	history   *history.Store
	redactor  redact.Redactor
	lock      *flock.Flock
	// origin says where the result may be posted. It is nil until admit has accepted a workflow's checkout.
	origin *result.Origin
	// jdkProblem keeps Gradle from being launched.
	jdkProblem error
	base       *resolvedBase
	outputs    map[string]string
	// made and merged are what the result was made from.
	made   *planfile.Plan
	merged merge.Merged
	// trial is set in a run that mutate started.
	trial *mutate.Trial
	// envelopeDir is where the full envelope goes.
	envelopeDir string
	// final is set by the commands whose result is a whole run's, and so is published.
	final bool
}

// New returns a pipeline that is ready for Finish, whatever else fails.
func New(settings Settings, world World, into *result.Result) *Pipeline {
	return &Pipeline{
		Settings: settings, World: world, Result: into, outputs: map[string]string{},
		action:   actions.New(world.Commands, world.Env),
		history:  &history.Store{Dir: settings.History},
		redactor: redact.New(world.Env, settings.Redact, settings.Token),
	}
}

// Do carries out the result's subcommand.
func (p *Pipeline) Do(ctx context.Context) error {
	var err error
	if p.workflow, err = p.action.Context(); err != nil {
		return err
	}
	defer func() {
		if p.lock != nil {
			p.build.StopOwnDaemons()
		}
		p.unlock()
	}()
	if err := p.open(ctx); err != nil {
		return err
	}
	if err := p.admit(ctx); err != nil {
		return err
	}
	return p.dispatch(ctx)
}

func (p *Pipeline) open(ctx context.Context) (err error) {
	// A cancelled run still lists the sources, to report what it has.
	if p.workspace, err = workspace.Open(context.WithoutCancel(ctx), p.ProjectRoot, p.Env); err != nil {
		return err
	}
	if p.workspace.Git != nil && p.workflow != nil {
		p.workspace.Git.Server, p.workspace.Git.Token = p.workflow.ServerURL, p.Token
	}
	if p.Force { // before any path in the state folder is settled
		err = p.lockProject()
	}
	p.build = p.newBuild()
	return err
}

func (p *Pipeline) emit(event events.Event) {
	p.Progress.Hear(event)
	p.Hear(event)
}

func (p *Pipeline) dispatch(ctx context.Context) (err error) {
	switch p.Result.Subcommand {
	case "merge", "coverage":
		return p.mergeResults(ctx)
	case "screenshot":
		return p.screenshot(ctx)
	case "publish":
		return p.publisher().Relay(ctx, cmp.Or(p.Results, p.workspace.StatePath()), p.Result)
	case "clean":
		return p.clean()
	case "update":
		p.Result.Update, err = p.Updater.Update(ctx, p.DryRun)
		return err
	}
	p.jdkProblem = p.chooseJDK()
	switch p.Result.Subcommand {
	case "plan":
		return p.plan(ctx)
	case "run":
		return p.runShard(ctx)
	case "describe":
		return p.describe(ctx)
	case "doctor":
		return p.doctor(ctx)
	case "info":
		p.Result.Info = p.info(ctx)
		return nil
	case "evidence":
		return p.evidence(ctx)
	case "mutate":
		return p.mutate(ctx)
	case "init":
		return p.writeWorkflows(ctx)
	default:
		return p.parallel(ctx)
	}
}

func (p *Pipeline) newBuild() gradle.Build {
	build := gradle.Build{
		Workspace: p.workspace, Launcher: p.Gradle, Command: p.GradleCommand, Args: p.GradleArgs,
		Env: p.Env, Host: p.Host, Redactor: p.redactor,
		Extent: gradle.Extent{
			ExtraTasks: p.Selection.ExtraTasks,
			Devices:    p.Selection.WantsDevices(),
			Benchmarks: p.Selection.Benchmarks != nil,
		},
	}
	if p.Selection.Benchmarks != nil {
		p.MaxWorkers = cmp.Or(p.MaxWorkers, 1) // one at a time, or they would measure each other
	}
	if p.ProjectCacheDir != "" {
		build.MachineArgs = append(build.MachineArgs, "--project-cache-dir="+p.ProjectCacheDir)
	}
	if p.MaxWorkers > 0 {
		build.MachineArgs = append(build.MachineArgs, fmt.Sprint("--max-workers=", p.MaxWorkers))
	}
	// A runner can be shared, and Gradle stops a daemon whose cancelled build does not end.
	usersOwn := strings.Contains(p.Env["GRADLE_OPTS"]+strings.Join(p.GradleArgs, " "), gradle.RegistryProperty)
	if p.Isolated || p.workflow != nil && !usersOwn {
		build.Registry = p.workspace.StatePath("daemons")
	}
	return build
}

func (p *Pipeline) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if p.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(
		ctx,
		p.Timeout,
		result.Errorf(
			result.GradleTimeout,
			"Gradle was stopped after %s. Look for a test that hangs, or raise --timeout.",
			p.Timeout,
		),
	)
}
