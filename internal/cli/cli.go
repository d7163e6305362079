// Package cli connects the commands to the outside world: arguments, signals, output and the exit code.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/cli/parse"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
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
	commands := Commands()
	args := commands.Split(host.Args)
	switch {
	case args.Command == "action": // so that one release serves the action too
		host.Args = args.Flags
		return actionStepOrCommandLine(ctx, host)
	case args.Command == "help":
		printHelp(host, commands.Split(args.Flags))
		return 0
	case args.Help:
		printHelp(host, args)
		return 0
	case args.Command == "completion":
		return printCompletion(host, args.Flags)
	case args.Version && args.JSON:
		const line = `{"tool":"kmp-test","version":%q,"schema_version":%d}` + "\n"
		fmt.Fprintf(host.Stdout, line, release.Version, envelope.SchemaVersion)
		return 0
	case args.Version:
		fmt.Fprintln(host.Stdout, "kmp-test", release.Version)
		return 0
	}
	return call{Host: host, command: args.Command, flags: args.Flags, env: proc.ParseEnv(host.Environ)}.run(ctx)
}

func printHelp(host Host, args parse.Arguments) {
	if command, found := Commands().Named(args.Command); found {
		command.Usage(host.Stdout, args.AllFlags)
		return
	}
	Commands().Usage(host.Stdout)
}

func printCompletion(host Host, args []string) int {
	if len(args) > 0 && args[0] == parse.CompleteWord {
		env := proc.ParseEnv(host.Environ)
		line := env["COMP_LINE"]
		if cursor, err := strconv.Atoi(env["COMP_POINT"]); err == nil && cursor >= 0 && cursor < len(line) {
			line = line[:cursor]
		}
		words, err := Commands().Complete(line)
		for _, word := range words {
			fmt.Fprintln(host.Stdout, word)
		}
		return reportOnStderr(host, &result.Result{Errors: result.Problems(err)})
	}
	script := parse.CompletionScript(strings.Join(args, " "))
	if script == "" {
		problem := result.Errorf(result.InvalidFlagValue, "Name the shell: kmp-test completion bash, zsh or fish.")
		return reportOnStderr(host, &result.Result{Errors: []result.Problem{*problem}})
	}
	fmt.Fprint(host.Stdout, script)
	return 0
}
