// Package clitest runs the command line within a test, and holds every envelope to the published schema.
package clitest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/ci"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// Call is a way of calling the program.
type Call struct {
	testkit.Dir
	// Env is added to the tests' own environment, from which the variables of a CI system are removed.
	Env []string
	// OS and Arch default to the real ones.
	OS, Arch string
	// Executable is what update would replace.
	Executable string
	// Gradle defaults to the real one.
	Gradle gradle.Launcher
}

// Output is what a call printed.
type Output struct {
	ExitCode       int
	Stdout, Stderr string
}

// Environ is the tests' environment without a CI system's variables.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(ci.Markers(), name) {
			return true
		}
		return strings.HasPrefix(entry, "GITHUB_") || strings.HasPrefix(entry, "KMP_TEST_") ||
			strings.HasPrefix(entry, "RUNNER_")
	})
}

// With returns the call with more variables.
func (c Call) With(env ...string) Call {
	c.Env = slices.Concat(c.Env, env)
	return c
}

// Through calls an entry point.
func (c Call) Through(main func(cli.Host) int, args ...string) Output {
	var stdout, stderr bytes.Buffer
	host := cli.Host{
		Args:       args,
		Environ:    append(Environ(), c.Env...),
		Dir:        c.Root,
		Executable: c.Executable,
		Stdout:     &stdout,
		Stderr:     &stderr,
		Now:        time.Now,
		OS:         runtime.GOOS,
		Arch:       runtime.GOARCH,
	}
	host.Gradle = cmp.Or[gradle.Launcher](c.Gradle, gradle.Process{})
	if c.OS != "" {
		host.OS, host.Arch = c.OS, c.Arch
	}
	return Output{ExitCode: main(host), Stdout: stdout.String(), Stderr: stderr.String()}
}

// Text runs a command as a person would.
func (c Call) Text(args ...string) Output { return c.Through(cli.Main, args...) }

// JSON runs a command for its envelope, in full unless the arguments say otherwise.
func (c Call) JSON(args ...string) Envelope {
	c.T.Helper()
	return Parse(c.T, c.With("KMP_TEST_VERBOSITY=full").Text(append(args, "--json")...))
}

// Envelope is a command's result, with what it printed.
type Envelope struct {
	result.Result
	Output Output
	t      testing.TB
}

var schemas sync.Map

// Decode reads a line of JSON, which must fit one of the published schemas.
func Decode(t testing.TB, schema, line string, into any) {
	t.Helper()
	resolved, known := schemas.Load(schema)
	if !known {
		var parsed jsonschema.Schema
		text := testkit.Dir{T: t, Root: testkit.ProjectRoot()}.Read("docs/" + schema + ".schema.json")
		testkit.Must(t, json.Unmarshal([]byte(text), &parsed))
		var err error
		resolved, err = parsed.Resolve(nil)
		testkit.Must(t, err)
		schemas.Store(schema, resolved)
	}
	var plain any
	testkit.Must(t, json.Unmarshal([]byte(line), &plain))
	testkit.Must(t, json.Unmarshal([]byte(line), into))
	testkit.Must(t, resolved.(*jsonschema.Resolved).Validate(plain))
}

// Parse checks that the output is one line that fits the schema and agrees with the exit code.
func Parse(t testing.TB, out Output) Envelope {
	t.Helper()
	e := Envelope{Output: out, t: t}
	if strings.Count(out.Stdout, "\n") != 1 || !json.Valid([]byte(out.Stdout)) {
		t.Fatalf("standard output is not one line of JSON:\n%s\n%s", out.Stdout, out.Stderr)
	}
	Decode(t, "envelope", out.Stdout, &e.Result)
	if e.ExitCode != out.ExitCode {
		t.Fatalf("the envelope says exit %d, and the process %d", e.ExitCode, out.ExitCode)
	}
	return e
}

// Want fails the test unless the envelope has this exit code and status, and exactly these kinds of error.
func (e Envelope) Want(exit int, status result.Status, codes ...result.Code) Envelope {
	e.t.Helper()
	slices.Sort(codes)
	if got := Codes(e.Errors); e.ExitCode != exit || e.Status != status || !slices.Equal(got, codes) {
		e.t.Fatalf("got exit %d, %s, %v; want exit %d, %s, %v\n%+v\n%s",
			e.ExitCode, e.Status, got, exit, status, codes, e.Errors, e.Output.Stderr)
	}
	return e
}

// OK fails the test unless the envelope is green.
func (e Envelope) OK() Envelope {
	e.t.Helper()
	return e.Want(0, result.OK)
}

// Codes lists the kinds of problem, in order.
func Codes(problems []result.Problem) []result.Code {
	var codes []result.Code
	for _, problem := range problems {
		codes = append(codes, problem.Code)
	}
	slices.Sort(codes)
	return slices.Compact(codes)
}

// Failures lists every module's failures.
func (e Envelope) Failures() []result.Failure {
	var failures []result.Failure
	for _, module := range e.Modules {
		failures = append(failures, module.Failures...)
	}
	return failures
}

// Planned lists the tasks of every shard, in order, each once.
func (e Envelope) Planned() []string {
	tasks := []string{}
	for _, shard := range e.Plan.Shards {
		tasks = append(tasks, shard.Tasks...)
	}
	slices.Sort(tasks)
	return slices.Compact(tasks)
}

// SkippedFor lists the tasks, or whole modules, that were left out with a code.
func (e Envelope) SkippedFor(code result.Code) []string {
	var names []string
	for _, skip := range e.Skipped {
		if skip.Code == code {
			names = append(names, cmp.Or(skip.Task, skip.Module))
		}
	}
	slices.Sort(names)
	return names
}
