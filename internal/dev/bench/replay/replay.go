// Package replay runs a repository's last commits as pull requests, with kmp-test and with plain Gradle,
// and compares what they cost and what they find. The constant method says how.
package replay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// Main replays with a kmp-test binary. Its settings are make's variables, which reach it in the environment.
func Main(binary string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	env := proc.ParseEnv(os.Environ())
	s, err := readSettings(env)
	if err != nil {
		return err
	}
	s.results, err = makeResultsFolder(s.results)
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.results, "lock"))
	if held, err := lock.TryLock(); !held {
		return errors.Join(fmt.Errorf("another replay may be using %s", s.results), err)
	}
	defer lock.Close()
	log.Printf("To resume after an interruption, add RESULTS=%s", s.results)
	return replay(ctx, s, env, binary, os.Stdout)
}

func makeResultsFolder(named string) (string, error) {
	if named == "" {
		return os.MkdirTemp("", "kmp-test-replay")
	}
	if err := os.MkdirAll(named, 0o755); err != nil {
		return "", err
	}
	return filepath.Abs(named)
}

func replay(ctx context.Context, s settings, env proc.Env, binary string, out io.Writer) error {
	program, err := openProduct(ctx, binary, s.flags)
	if err != nil {
		return err
	}
	source := filepath.Join(s.results, "source")
	commits, err := prepareCommits(ctx, s, source)
	if err != nil {
		return err
	}
	machine := runner{dir: filepath.Join(s.results, "runner"), source: source, root: s.root, host: env}
	defer machine.endProcesses()

	rows := make([]row, len(commits))
	tracks := tracksOf(s, machine, program, commits)
	for i, commit := range commits {
		rows[i] = row{commit: commit, pulls: map[string]run{}}
		// The ways take turns, so that a slow spell of the machine hits them all.
		for _, track := range tracks {
			if err := track.advance(ctx, &rows[i]); err != nil {
				return err
			}
		}
	}
	printReport(out, s, rows[1:])
	return allDifferences(rows)
}

func allDifferences(rows []row) error {
	var all []error
	for _, row := range rows {
		for _, difference := range row.differences {
			all = append(all, fmt.Errorf("%s: %s", row.commit.name(), difference))
		}
	}
	return errors.Join(all...)
}
