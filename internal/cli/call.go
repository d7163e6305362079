package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/kmp-test-action/kmp-test-action/internal/cli/parse"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
	"github.com/kmp-test-action/kmp-test-action/internal/view/terminal"
)

// call is one call of a command, from the command line, the action or the MCP server.
type call struct {
	Host
	command string
	flags   []string
	env     proc.Env

	// Only the action sets these.
	warnings       []result.Problem
	earlierJobs    session.EarlierJobs
	testsEveryType bool
}

// run carries out the call, prints its result, and returns the exit code.
func (c call) run(ctx context.Context) int {
	in, parseErr := Commands().Parse(c.command, c.flags, c.env, c.Dir)
	var stream *events.File
	var streamErr error
	if in.EventsFile != "" {
		stream, streamErr = events.Create(in.EventsFile, c.Now)
	}
	// The stream keeps its first error for the last write.
	write := func(event events.Event) { _ = stream.Write(event) }
	ctx, stop := cancelOnSignal(ctx, func() { write(events.VerdictOn(cancelled())) })
	defer stop()
	if in.Stage == session.Serving {
		return c.serve(ctx, in, parseErr)
	}

	r := c.execute(ctx, in, parseErr, write)
	verdictErr := stream.Write(events.VerdictOn(r))
	if err := cmp.Or(streamErr, verdictErr); err != nil {
		r.Warn(result.PublishFailed, "The events were not written whole: %v. Name a writable file with --events.", err)
	}
	verbosity := string(in.Common.Verbosity)
	if in.Common.JSON {
		_, _ = c.Stdout.Write(envelope.Encode(r, verbosity)) // withCheckedOutput reports a failure
	} else {
		fmt.Fprint(c.Stdout, terminal.Render(terminalView(r, verbosity), c.style(c.Stdout, in.Common.Color)))
	}
	return r.ExitCode
}

// execute carries out a command, or with an error in its options, only reports that.
func (c call) execute(ctx context.Context, in parse.Invocation, err error, onEvent func(events.Event)) *result.Result {
	s := c.newSession(in, onEvent)
	// What keeps a command from starting goes into the job summary, whatever the command.
	s.Sinks.Summary = err != nil
	s.Result.Fail(runCommand(ctx, s, in, err))
	s.Finish(ctx)
	return s.Result
}

// serve runs a command that has standard output for its protocol, and ends well when it is told to.
func (c call) serve(ctx context.Context, in parse.Invocation, err error) int {
	err = runCommand(ctx, c.newSession(in, nil), in, err)
	if ctx.Err() != nil {
		return 0
	}
	return reportOnStderr(c.Host, &result.Result{Errors: result.Problems(err)})
}

func runCommand(ctx context.Context, s *session.Session, in parse.Invocation, parseErr error) error {
	if parseErr != nil {
		return parseErr
	}
	if err := s.Open(ctx); err != nil {
		return err
	}
	return in.Command.Run(ctx, s)
}

// invoke implements session.Invoker.
func (c call) invoke(ctx context.Context, command string, flags []string, onEvent func(events.Event)) *result.Result {
	c.Stdout = c.Stderr
	c.env = c.env.With(proc.Env{"GITHUB_ACTIONS": ""}) // an agent's trial runs are not for the pull request
	in, err := Commands().Parse(command, slices.Concat(c.flags, flags), c.env, c.Dir)
	return c.execute(ctx, in, err, onEvent)
}

func (c call) newSession(in parse.Invocation, onEvent func(events.Event)) *session.Session {
	// Our inputs, the token above all, are not for Gradle or the tests. The user's own variables are.
	env := maps.Clone(c.env)
	maps.DeleteFunc(env, func(name, _ string) bool {
		return strings.HasPrefix(name, parse.InputPrefix) || name == parse.EnvVar("github-token")
	})
	talk := c.Stderr
	if in.Common.Verbosity == envelope.None {
		talk = io.Discard
	}
	world := session.World{
		Env:              env,
		Host:             project.HostOf(c.OS, c.Arch),
		Gradle:           c.Gradle,
		Now:              c.Now,
		Progress:         terminal.NewProgress(talk, c.style(talk, in.Common.Color), c.width(talk)),
		OnEvent:          onEvent,
		EventsFile:       in.EventsFile,
		WorkflowCommands: c.Stdout,
		EarlierJobs:      c.earlierJobs,
		TestsEveryType:   c.testsEveryType,
		Stdin:            c.Stdin,
		Stdout:           c.Stdout,
		Invoke:           c.invoke,
		Provenance:       in.Provenance,
		Updater: release.Updater{
			URL:        env[release.URLVar],
			Executable: c.Executable,
			Platform:   c.OS + "_" + c.Arch,
		},
	}
	if in.Common.JSON {
		world.WorkflowCommands = c.Stderr // the runner reads both streams
	}
	in.Common.GitHubToken = cmp.Or(in.Common.GitHubToken, c.env["GITHUB_TOKEN"])
	s := session.New(in.Name, in.Common, in.Config, world)
	s.Result.Warnings = slices.Concat(c.warnings, in.Warnings)
	return s
}

// terminalView keeps the plan wherever there are shards to compare, or reasons to give.
func terminalView(r *result.Result, verbosity string) *result.Result {
	view := envelope.View(r, verbosity)
	if verbosity == envelope.Summary {
		view.Skipped = r.Skipped // the terminal groups them
		if r.Plan != nil && (len(r.Plan.Shards) != 1 || len(r.Plan.Selected) > 1) {
			view.Plan = r.Plan
		}
	}
	return view
}

// width is 0 for anything but a terminal that can redraw a line.
func (c call) width(out io.Writer) int {
	if checked, isChecked := out.(*checkedWriter); isChecked {
		out = checked.to
	}
	file, isFile := out.(*os.File)
	if !isFile || c.env["TERM"] == "dumb" {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd())) // 0 for a pipe
	return width
}

func (c call) style(out io.Writer, when options.Word) terminal.Style {
	suitsTerminal := c.width(out) > 0 && c.env["NO_COLOR"] == ""
	return terminal.Style{Colour: when == "always" || when != "never" && suitsTerminal}
}
