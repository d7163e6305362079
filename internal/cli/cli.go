// Package cli owns the wiring between the outside world and the pipeline: arguments, signals, output and the exit code.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/pipeline"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/events"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
	"github.com/kmp-test-action/kmp-test-action/internal/view/render"
)

// Host is all that the program takes from its process.
type Host struct {
	Args, Environ   []string
	Dir, Executable string
	Stdin           io.Reader
	Stdout, Stderr  io.Writer
	Now             func() time.Time
	// OS and Arch are in Go's words.
	OS, Arch string
	Gradle   gradle.Launcher
}

// Process returns the running process as a Host.
func Process() Host {
	dir, _ := os.Getwd()             // without one, relative paths fail with their own message
	executable, _ := os.Executable() // only update needs it
	return Host{
		Args:       os.Args[1:],
		Environ:    os.Environ(),
		Dir:        dir,
		Executable: executable,
		Stdin:      os.Stdin,
		Stdout:     os.Stdout,
		Stderr:     os.Stderr,
		Now:        time.Now,
		OS:         runtime.GOOS,
		Arch:       runtime.GOARCH,
		Gradle:     gradle.Process{},
	}
}

// Main runs the command line, and returns the exit code.
func Main(host Host) int { return withCheckedOutput(host, commandLine) }

func commandLine(ctx context.Context, host Host) int {
	args := options.Split(host.Args)
	switch {
	case args.Command == "action": // so that one release serves the action too
		host.Args = args.Flags
		return actionStepOrCommandLine(ctx, host)
	case args.Command == "help":
		options.Usage(host.Stdout, options.Split(args.Flags).Command)
		return 0
	case args.Help:
		options.Usage(host.Stdout, args.Command)
		return 0
	case args.Command == "completion":
		script := options.Completion(strings.Join(args.Flags, " "))
		if script == "" {
			fmt.Fprintln(
				host.Stderr,
				"error[invalid_flag_value]: Name the shell: kmp-test completion bash, zsh or fish.",
			)
			return 2
		}
		fmt.Fprint(host.Stdout, script)
		return 0
	case args.Version && args.JSON:
		const line = `{"tool":"kmp-test","version":%q,"schema_version":%d}` + "\n"
		fmt.Fprintf(host.Stdout, line, release.Version, envelope.SchemaVersion)
		return 0
	case args.Version:
		fmt.Fprintln(host.Stdout, "kmp-test", release.Version)
		return 0
	}
	return invocation{
		Host: host, command: args.Command, flags: args.Flags, env: proc.ParseEnv(host.Environ),
		defaultTypes: []string{"jvm", "androidUnit"},
	}.run(ctx)
}

// invocation is one command, from the command line or the action.
type invocation struct {
	Host
	command string
	flags   []string
	env     proc.Env
	// defaultTypes are the kinds of leg that parallel takes without --test-type.
	defaultTypes []string
	warnings     []result.Problem
	earlierJobs  pipeline.EarlierJobs
}

func (in invocation) run(ctx context.Context) int {
	o, err := options.Parse(in.command, in.flags, in.env, in.Dir)
	var stream *events.File
	var streamErr error
	if o.Events != "" {
		stream, streamErr = events.Create(o.Events, in.Now)
	}
	// The stream keeps its first error for the last write.
	ctx, stop := cancelOnSignal(ctx, func() { _ = stream.Write(events.VerdictOn(cancelled())) })
	defer stop()
	if o.Command == "mcp" {
		return in.serve(ctx, o, err)
	}
	r := in.execute(ctx, o, err, func(event events.Event) { _ = stream.Write(event) })
	verdictErr := stream.Write(events.VerdictOn(r))
	if err := cmp.Or(streamErr, verdictErr); err != nil {
		r.Warn(result.PublishFailed, "The events were not written whole: %v. Name a writable file with --events.", err)
	}
	if o.JSON {
		_, _ = in.Stdout.Write(envelope.Encode(r, string(o.Verbosity))) // withCheckedOutput reports a failure
	} else {
		fmt.Fprint(in.Stdout, render.Terminal(terminalView(r, string(o.Verbosity)), in.style(in.Stdout, o.Color)))
	}
	return r.ExitCode
}

// execute carries out the command, or with an error in its options, only reports that.
func (in invocation) execute(
	ctx context.Context,
	o *options.Options,
	err error,
	hear func(events.Event),
) *result.Result {
	started, r := in.Now(), envelope.New(o.Command, release.Version, o.ProjectRoot)
	r.Warnings = slices.Concat(in.warnings, o.Warnings)
	settings, world := settingsFrom(o, in.defaultTypes), in.world(o)
	settings.Provenance, settings.Token, world.Hear = provenanceFrom(
		o,
		in.env,
	), cmp.Or(
		settings.Token,
		in.env["GITHUB_TOKEN"],
	), hear
	p := pipeline.New(settings, world, r)
	if err == nil {
		err = p.Do(ctx)
	}
	r.Fail(err)
	p.Finish(ctx, started)
	return r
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

func (in invocation) world(o *options.Options) pipeline.World {
	// Our inputs, the token above all, are not for Gradle or the tests. The user's own variables are.
	env := maps.Clone(in.env)
	maps.DeleteFunc(env, func(name, _ string) bool {
		return strings.HasPrefix(name, options.InputPrefix) || name == "KMP_TEST_GITHUB_TOKEN"
	})
	world := pipeline.World{
		Env:      env,
		Host:     project.HostOf(in.OS, in.Arch),
		Gradle:   in.Gradle,
		Now:      in.Now,
		Commands: in.Stdout,
	}
	world.EarlierJobs = in.earlierJobs
	world.Updater = release.Updater{
		URL:        env[release.URLVar],
		Executable: in.Executable,
		Platform:   in.OS + "_" + in.Arch,
	}
	if o.JSON {
		world.Commands = in.Stderr // the runner reads both streams
	}
	talk := in.Stderr
	if o.Verbosity == envelope.None {
		talk = io.Discard
	}
	world.Progress = render.NewProgress(talk, in.style(talk, o.Color), in.width(talk))
	return world
}

// width is 0 for anything but a terminal that can redraw a line.
func (in invocation) width(out io.Writer) int {
	if checked, isChecked := out.(*checkedWriter); isChecked {
		out = checked.to
	}
	file, isFile := out.(*os.File)
	if !isFile || in.env["TERM"] == "dumb" {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd())) // 0 for a pipe
	return width
}

func (in invocation) style(out io.Writer, when options.Word) render.Style {
	return render.Style{Colour: when == "always" || when != "never" && in.width(out) > 0 && in.env["NO_COLOR"] == ""}
}
