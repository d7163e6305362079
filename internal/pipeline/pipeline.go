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

	"github.com/kmp-test-action/kmp-test-action/internal/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/gate"
	"github.com/kmp-test-action/kmp-test-action/internal/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/history"
	"github.com/kmp-test-action/kmp-test-action/internal/plan"
	"github.com/kmp-test-action/kmp-test-action/internal/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/render"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/workspace"
)

// Settings is what the user asked for. Its paths are absolute, or empty for the default.
type Settings struct {
	ProjectRoot, Name, Out, History string
	Token                           string
	Redact                          []string

	GradleCommand, GradleArgs   []string
	Timeout                     time.Duration
	MaxWorkers                  int
	JDK                         JDKChoice
	FreshModel, Isolated, Force bool
	DeviceCache                 string

	// Selection holds the user's part of what to plan. The pipeline adds the rest.
	Selection               plan.Request
	OnlyChanged, StagedOnly bool
	Base                    string
	DryRun                  bool

	PlanFile, Shard, Results string
	JUnit, Coverage          []string
	Gates                    gate.Gates
	FailOnFlaky              bool
	Quarantine               []Quarantined
	OutputFile               string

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
	Now      func() time.Time
	Progress *render.Progress
	// Commands gets the workflow commands.
	Commands io.Writer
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
	// jdkProblem keeps Gradle from being launched.
	jdkProblem error
	base       *resolvedBase
	outputs    map[string]string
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
	// A cancelled run still lists the sources, to report what it has.
	if p.workspace, err = workspace.Open(context.WithoutCancel(ctx), p.ProjectRoot, p.Env); err != nil {
		return err
	}
	if p.workspace.Git != nil && p.workflow != nil {
		p.workspace.Git.Server, p.workspace.Git.Token = p.workflow.ServerURL, p.Token
	}
	if p.Force { // before any path in the state folder is settled
		if err := p.lockProject(); err != nil {
			return err
		}
	}
	p.build = p.newBuild()
	defer func() {
		if p.lock != nil {
			p.build.StopOwnDaemons()
			_ = p.lock.Close() // the lock ends with the process anyway
		}
	}()
	return p.dispatch(ctx)
}

func (p *Pipeline) dispatch(ctx context.Context) error {
	switch p.Result.Subcommand {
	case "merge", "coverage":
		return p.mergeResults(ctx)
	case "screenshot":
		return p.screenshot(ctx)
	case "publish":
		return p.publisher().Relay(ctx, cmp.Or(p.Results, p.workspace.StatePath()), p.Result)
	case "clean":
		return p.clean()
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
	case "init":
		return p.writeWorkflows(ctx)
	default:
		return p.parallel(ctx)
	}
}

func (p *Pipeline) newBuild() gradle.Build {
	build := gradle.Build{Workspace: p.workspace, Command: p.GradleCommand, Env: p.Env, Host: p.Host, Redactor: p.redactor}
	// The init script reads these, and as arguments they are part of the cached model's key.
	if extra := p.Selection.ExtraTasks; len(extra) > 0 {
		build.Args = append(build.Args, "-Dkmp.test.extra="+strings.Join(extra, ","))
	}
	if p.Selection.WantsDevices() {
		build.Args = append(build.Args, "-Dkmp.test.devices=true")
	}
	if p.MaxWorkers > 0 {
		build.Args = append(build.Args, fmt.Sprint("--max-workers=", p.MaxWorkers))
	}
	build.Args = append(build.Args, p.GradleArgs...)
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
	return context.WithTimeoutCause(ctx, p.Timeout,
		result.Errorf(result.GradleTimeout, "Gradle was stopped after %s. Look for a test that hangs, or raise --timeout.", p.Timeout))
}
