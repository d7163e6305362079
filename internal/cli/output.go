package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// withCheckedOutput runs an entry point, and fails it if its standard output could not be written.
// A pipe that closes on either stream cancels the context.
func withCheckedOutput(host Host, entry func(context.Context, Host) int) int {
	// Left alone, SIGPIPE would kill this process and leave Gradle behind. Ignoring it would pass on to Gradle.
	brokenPipes := make(chan os.Signal, 1)
	signal.Notify(brokenPipes, syscall.SIGPIPE)
	defer signal.Stop(brokenPipes)

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stdout := &checkedWriter{to: host.Stdout, onClosedPipe: cancel}
	host.Stdout = stdout
	host.Stderr = &checkedWriter{to: host.Stderr, onClosedPipe: cancel}

	exitCode := entry(ctx, host)
	err := stdout.firstError()
	if err == nil {
		return exitCode
	}
	var failed result.Result
	failed.Fail(result.Errorf(result.IOError,
		"Standard output could not be written: %v. Send it to a file or a pipe that takes all of it.", err))
	return reportOnStderr(host, &failed)
}

// reportOnStderr prints the errors of a result that has no other way out, and returns its exit code.
func reportOnStderr(host Host, r *result.Result) int {
	for _, problem := range r.Errors {
		fmt.Fprintf(host.Stderr, "error[%s]: %s\n", problem.Code, problem.Message)
	}
	r.Decide()
	return r.ExitCode
}

// checkedWriter keeps the first error, so that those who print need not each look for one.
type checkedWriter struct {
	to           io.Writer
	onClosedPipe func()

	mu  sync.Mutex
	err error
}

func (w *checkedWriter) Write(p []byte) (int, error) {
	n, err := w.to.Write(p)
	if errors.Is(err, syscall.EPIPE) {
		w.onClosedPipe()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		w.err = err
	}
	return n, err
}

func (w *checkedWriter) firstError() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}
