package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// cancelOnSignal lets the first signal end the run in good order. On a second it calls abort, and exits at once.
func cancelOnSignal(parent context.Context, abort func()) (context.Context, func()) {
	ctx, cancel := context.WithCancel(parent)
	signals := make(chan os.Signal, 3)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// Under nohup the run is meant to outlive its terminal, and listening would undo that.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	go func() {
		<-signals
		cancel()
		for again := range signals {
			// A terminal that closes can send SIGHUP twice, through the shell and through the kernel.
			if again != syscall.SIGHUP {
				abort()
				os.Exit(cancelled().ExitCode)
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
	}
}

func cancelled() *result.Result {
	r := &result.Result{Errors: []result.Problem{{Code: result.RunCancelled}}}
	r.Decide()
	return r
}
