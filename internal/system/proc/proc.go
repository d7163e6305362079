// Package proc starts other programs, and ends only those that it started.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// grace is how long a cancelled program gets to end. GitHub kills a cancelled step after 7.5 seconds,
// and the shard's folder must be written by then.
const grace = 2 * time.Second

// Env is a set of environment variables.
type Env map[string]string

// ParseEnv reads NAME=value entries.
func ParseEnv(entries []string) Env {
	env := make(Env, len(entries))
	for _, entry := range entries {
		if name, value, _ := strings.Cut(entry, "="); name != "" {
			env[name] = value
		}
	}
	return env
}

// With returns a copy that has the given variables too.
func (e Env) With(more Env) Env {
	env := make(Env, len(e)+len(more))
	maps.Copy(env, e)
	maps.Copy(env, more)
	return env
}

// CacheDir is the folder for what this tool keeps outside any project.
func (e Env) CacheDir() string {
	home := cmp.Or(e["HOME"], e["USERPROFILE"])
	cache := cmp.Or(e["XDG_CACHE_HOME"], filepath.Join(home, ".cache"))
	return filepath.Join(cache, "kmp-test")
}

// List returns NAME=value entries.
func (e Env) List() []string {
	entries := make([]string, 0, len(e))
	for _, name := range slices.Sorted(maps.Keys(e)) {
		entries = append(entries, name+"="+e[name])
	}
	return entries
}

// Command is a program and its arguments. No shell reads them.
type Command struct {
	Args []string
	Dir  string
	Env  Env
	// Input is its standard input.
	Input string
}

func (c Command) prepare(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = c.Env.List()
	if c.Input != "" {
		cmd.Stdin = strings.NewReader(c.Input)
	}
	// This also bounds the wait for a child that outlives the program and keeps its output open.
	cmd.WaitDelay = grace
	throughShell(cmd)
	return cmd
}

// Run runs the command in a process group of its own, which is ended when ctx is. It returns the
// exit code, and an error only when the program could not be run.
func (c Command) Run(ctx context.Context, output io.Writer) (int, error) {
	cmd := c.prepare(ctx)
	cmd.Stdout, cmd.Stderr = output, output
	killGroup := ownGroup(cmd)
	err := cmd.Run()
	if ctx.Err() != nil && cmd.Process != nil {
		killGroup()
	}
	var exit *exec.ExitError
	if ctx.Err() != nil || errors.As(err, &exit) || errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return cmd.ProcessState.ExitCode(), err
}

// Detach starts the command, and does not wait for it.
func (c Command) Detach() error { return c.prepare(context.Background()).Start() }

// Output runs the command and returns its standard output. An error carries its standard error.
func (c Command) Output(ctx context.Context) ([]byte, error) {
	out, err := c.prepare(ctx).Output()
	var exit *exec.ExitError
	// The program succeeded but left a child running, as adb does with its server.
	if errors.Is(err, exec.ErrWaitDelay) {
		return out, nil
	}
	if errors.As(err, &exit) && len(exit.Stderr) > 0 {
		err = fmt.Errorf("%s (%w)", bytes.TrimSpace(exit.Stderr), err)
	}
	return out, err
}
