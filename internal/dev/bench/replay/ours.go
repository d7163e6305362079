package replay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
)

// The folders that kmp-test is given, and their entries.
const (
	warmDir    = "warm"
	historyDir = "history"
	resultDir  = "result"

	modelEntry    entry = warmDir + "/model"
	toolsEntry    entry = warmDir + "/tools"
	stateEntry    entry = warmDir + "/state"
	sharedHistory entry = historyDir + "/" + history.SharedDir
	branchHistory entry = historyDir + "/" + history.BranchDir
)

const missedLinesFile = resultDir + "/missed.md"

func warmEntries() []entry { return []entry{modelEntry, toolsEntry, stateEntry} }

// ownHistory is the part of the history that a run may save.
func ownHistory(e event) entry {
	if e.pullRequest {
		return branchHistory
	}
	return sharedHistory
}

func skipping() []string { return []string{"--scope", "changed", "--reuse"} }

// parallel is kmp-test in one job.
func parallel(machine runner, program product, selection []string) way {
	return func(ctx context.Context, e event) (run, error) {
		j, err := machine.start(ctx, "parallel", e)
		if err != nil {
			return run{}, err
		}
		j.cost.Tests = true
		if err := j.restore(ctx, append(warmEntries(), sharedHistory)...); err != nil {
			return run{}, err
		}
		found, err := conclude(ctx, j, program, "parallel", slices.Concat([]string{"--test-type", "all"}, selection)...)
		if err != nil {
			return run{}, err
		}
		err = j.finish(ctx, append(warmEntries(), ownHistory(e))...)
		return run{Stages: [][]jobCost{{j.cost}}, Outcome: found, Caches: e.caches.with(j.saved)}, err
	}
}

// conclude runs a command that gives the verdict, and keeps its envelope beside the log.
func conclude(ctx context.Context, j *job, program product, command string, args ...string) (outcome, error) {
	outputs := []string{"--out", j.path(resultDir), "--output-file", j.path(missedLinesFile)}
	if err := kmpTest(ctx, j, program, command, slices.Concat(args, outputs)...); err != nil {
		return outcome{}, err
	}
	kept := filepath.Join(j.event.dir, envelope.FileName)
	if err := os.Rename(filepath.Join(j.path(resultDir), envelope.FileName), kept); err != nil {
		return outcome{}, err
	}
	merged, err := envelope.Read(kept)
	if err != nil {
		return outcome{}, err
	}
	missed, _ := os.ReadFile(j.path(missedLinesFile)) // a build without coverage has none
	return outcomeOf(merged, string(missed)), nil
}

// kmpTest fails only for a wrong command line. Any other failure is a verdict, to compare with plain Gradle's.
func kmpTest(ctx context.Context, j *job, program product, command string, args ...string) error {
	const configError = 2
	args = append(args, "--history", j.path(historyDir))
	if program.takes[command]["--warm-cache"] {
		args = append(args, "--warm-cache", j.path(warmDir))
	}
	exit, err := j.execute(ctx, program.commandLine(command, args...)...)
	if exit == configError {
		return fmt.Errorf("kmp-test %s refused to run: see %s", command, j.logFile())
	}
	return err
}
