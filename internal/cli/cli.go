// Package cli owns the wiring between the outside world and the pipeline: arguments, signals, output and the exit code.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/kmp-test-action/kmp-test-action/internal/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/options"
	"github.com/kmp-test-action/kmp-test-action/internal/pipeline"
	"github.com/kmp-test-action/kmp-test-action/internal/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/render"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
)

// Version is this release.
const Version = "0.1.0"

// Host is all that the program takes from its process.
type Host struct {
	Args, Environ  []string
	Dir            string
	Stdout, Stderr io.Writer
	Now            func() time.Time
	// OS and Arch are in Go's words.
	OS, Arch string
}

// Process returns the running process as a Host.
func Process() Host {
	dir, _ := os.Getwd() // without one, relative paths fail with their own message
	return Host{Args: os.Args[1:], Environ: os.Environ(), Dir: dir, Stdout: os.Stdout, Stderr: os.Stderr, Now: time.Now, OS: runtime.GOOS, Arch: runtime.GOARCH}
}

// Main runs the command line, and returns the exit code.
func Main(host Host) int {
	name, flags := options.SplitCommand(host.Args)
	switch {
	case name == "help" || slices.Contains(flags, "--help") || slices.Contains(flags, "-h"):
		if name == "help" && len(flags) > 0 {
			name = flags[0]
		}
		options.Usage(host.Stdout, name)
		return 0
	case name == "completion":
		script := options.Completion(strings.Join(flags, " "))
		if script == "" {
			fmt.Fprintln(host.Stderr, "error[invalid_flag_value]: Name the shell: kmp-test completion bash, zsh or fish.")
			return 2
		}
		fmt.Fprint(host.Stdout, script)
		return 0
	case slices.Contains(flags, "--version") && slices.Contains(flags, "--json"):
		fmt.Fprintf(host.Stdout, "{\"tool\":\"kmp-test\",\"version\":%q,\"schema_version\":%d}\n", Version, envelope.SchemaVersion)
		return 0
	case slices.Contains(flags, "--version"):
		fmt.Fprintln(host.Stdout, "kmp-test", Version)
		return 0
	}
	return invocation{Host: host, command: name, flags: flags, env: proc.ParseEnv(host.Environ), defaultTypes: []string{"jvm", "androidUnit"}}.run()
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
}

func (in invocation) run() int {
	started := in.Now()
	ctx, stop := cancelOnSignal()
	defer stop()

	o, err := options.Parse(in.command, in.flags, in.env, in.Dir)
	r := envelope.New(o.Command, Version, o.ProjectRoot)
	r.Warnings = slices.Concat(in.warnings, o.Warnings)
	settings := settingsFrom(o, in.defaultTypes)
	settings.Provenance = provenanceFrom(o, in.env)
	settings.Token = cmp.Or(settings.Token, in.env["GITHUB_TOKEN"])
	p := pipeline.New(settings, in.world(o), r)
	if err == nil {
		err = p.Do(ctx)
	}
	r.Fail(err)
	p.Finish(ctx, started)

	if o.JSON {
		_, _ = in.Stdout.Write(envelope.Encode(r, string(o.Verbosity))) // the exit code still tells a reader that left
	} else {
		fmt.Fprint(in.Stdout, render.Terminal(terminalView(r, string(o.Verbosity)), in.style(in.Stdout, o.Color)))
	}
	return r.ExitCode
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
	world := pipeline.World{Env: env, Host: project.HostOf(in.OS, in.Arch), Now: in.Now, Commands: in.Stdout}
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

// cancelOnSignal lets the first signal end the run in good order. A second one kills the process.
func cancelOnSignal() (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(signalled, func() {
		cancel(result.Errorf(result.RunCancelled, "The run was cancelled, so its results are partial. Run it again."))
		stop()
	})
	return ctx, stop
}
