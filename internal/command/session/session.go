// Package session is what every command has while it runs, and hands its result to the sinks when it ends.
package session

import (
	"context"
	"io"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/publish"
	"github.com/kmp-test-action/kmp-test-action/internal/system/actions"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
	"github.com/kmp-test-action/kmp-test-action/internal/system/revision"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
	"github.com/kmp-test-action/kmp-test-action/internal/view/terminal"
)

// Command is one of the program's commands. Its fields are its options.
type Command interface {
	// Run fills in the session's result. A failing test is part of that result, and no error.
	Run(context.Context, *Session) error
}

// World is what a command may touch besides files.
type World struct {
	// Env is what Gradle and git get.
	Env    proc.Env
	Host   project.Host
	Gradle gradle.Launcher
	Now    func() time.Time

	Progress *terminal.Progress
	// OnEvent gets the events of the run, all but the verdict. EventsFile is where they go, or "".
	OnEvent    func(events.Event)
	EventsFile string
	// WorkflowCommands is the stream that the Actions runner reads.
	WorkflowCommands io.Writer
	EarlierJobs      EarlierJobs
	// TestsEveryType is set for the action without a command, which runs every leg that its runner can.
	TestsEveryType bool

	// Stdin and Stdout are for a command that speaks a protocol.
	Stdin  io.Reader
	Stdout io.Writer
	// Invoke runs another command, with this one's flags and some more.
	Invoke Invoker
	// Provenance says where the settings came from.
	Provenance Provenance
	Updater    release.Updater
}

// Invoker runs a command, and tells onEvent of its events.
type Invoker func(ctx context.Context, command string, flags []string, onEvent func(events.Event)) *result.Result

// Provenance is where the settings came from.
type Provenance struct {
	ConfigPath, UserConfigPath string
	// Settings lists what the environment and the configs set, for any command.
	Settings func() []result.Setting
}

// Session is one run of one command.
type Session struct {
	World
	Options options.Common
	Config  options.Config
	Result  *result.Result
	// Plan is the one that a whole run follows, once there is one.
	Plan *planfile.Plan
	// Sinks says where the result goes. A command that sets none only prints it.
	Sinks Sinks

	// Workspace and Workflow are set by Open. Workflow is nil outside GitHub Actions.
	Workspace *workspace.Workspace
	Workflow  *actions.Context
	History   *history.Store
	Redactor  redact.Redactor

	action  *actions.Action
	outputs map[string]string
	// origin says where the result may be posted. It is nil until Begin has accepted a workflow's checkout.
	origin  *result.Origin
	started time.Time
}

// New returns a session that is ready for Finish, whatever else fails.
func New(command string, common options.Common, config options.Config, world World) *Session {
	return &Session{
		World:    world,
		Options:  common,
		Config:   config,
		Result:   envelope.New(command, release.Version, common.ProjectRoot),
		History:  &history.Store{Dir: common.History},
		Redactor: redact.New(world.Env, common.Redact, common.GitHubToken),
		action:   actions.New(world.WorkflowCommands, world.Env),
		outputs:  map[string]string{},
		started:  world.Now(),
	}
}

// Open finds the workflow and the checkout.
func (s *Session) Open(ctx context.Context) error {
	var err error
	s.Workflow, err = s.action.Context()
	if err != nil {
		return err
	}
	// A cancelled run still lists the sources, to report what it has.
	s.Workspace, err = workspace.Open(context.WithoutCancel(ctx), s.Options.ProjectRoot, s.Env)
	if err != nil {
		return err
	}
	if s.Workspace.Git != nil && s.Workflow != nil {
		s.Workspace.Git.Server = s.Workflow.ServerURL
		s.Workspace.Git.Token = s.Options.GitHubToken
	}
	return nil
}

// Begin starts a command that tests, or is a step of a run that does. In a workflow, it settles which commit the
// result is about, or refuses the command. planFile is the plan that the command follows, or "".
func (s *Session) Begin(ctx context.Context, sinks Sinks, planFile string) error {
	s.Sinks = sinks
	if s.Workflow == nil {
		return nil
	}
	// A cancelled run is still about the same commits.
	origin, err := revision.Origin(context.WithoutCancel(ctx), s.Workspace.Git, s.Workflow, planFile)
	if err != nil {
		s.Sinks.Verdict = nil
	} else {
		s.origin = origin
		err = s.EarlierJobs.Unusable
	}
	if err != nil {
		s.Sinks.EnvelopeDir = s.Options.Out
	}
	return err
}

// Checkout returns the checkout, as measured against a base. With "", the base is the usual one.
func (s *Session) Checkout(base string) *revision.Checkout {
	return revision.NewCheckout(s.Workspace, s.Workflow, s.Env, base)
}

// Emit tells the user and the event stream of an event.
func (s *Session) Emit(event events.Event) {
	s.Progress.OnEvent(event)
	s.OnEvent(event)
}

// Publisher posts results on GitHub.
func (s *Session) Publisher() publish.Publisher {
	return publish.Publisher{Action: s.action, Context: s.Workflow, Token: s.Options.GitHubToken, Name: s.Options.Name}
}

// OutDir is the folder that --out names, or by default one within the state folder.
func (s *Session) OutDir(inState ...string) string {
	if s.Options.Out != "" {
		return s.Options.Out
	}
	return s.Workspace.StatePath(inState...)
}

// In returns a session for another copy of the build. It has no history, no workflow and no sinks.
func (s *Session) In(ctx context.Context, dir string) (*Session, error) {
	common := s.Options
	common.ProjectRoot = dir
	common.Out = ""
	common.History = ""
	other := New(s.Result.Subcommand, common, s.Config, s.World)
	var err error
	other.Workspace, err = workspace.Open(context.WithoutCancel(ctx), dir, s.Env)
	return other, err
}
