package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/kmp-test-action/kmp-test-action/internal/result"
)

// cancelOnSignal lets the first signal end the run in good order. On a second it calls abort, and exits at once.
func cancelOnSignal(abort func()) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		if _, again := <-signals; again {
			abort()
			os.Exit(cancelled().ExitCode)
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
