// Package fakegradle plays back what the real Gradle did, so that whole runs are tested in milliseconds.
//
// It is strict: a launch with other arguments than the recorded ones fails the test, and so does a
// recorded launch that never comes. With KMP_TEST_GRADLE=live the real Gradle runs in its place, and
// with KMP_TEST_GRADLE=record it also writes the recording anew.
package fakegradle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// ModeVar is the variable that chooses the real Gradle.
const ModeVar = "KMP_TEST_GRADLE"

// IsReal reports whether the tests are to launch the real Gradle.
func IsReal() bool { return os.Getenv(ModeVar) != "" }

// launch is one run of Gradle. Its text has placeholders for this machine's paths.
type launch struct {
	args     []string
	exitCode int
	records  string
	log      string
	// written holds the reports that it wrote, by their paths in the repository, and removed those that it deleted.
	written map[string]string
	removed []string
}

// Tape is the launches of one test, in one repository.
type Tape struct {
	file     string
	paths    placeholders
	launches []launch
	played   int
	// mismatch is the first launch that was not the recorded one.
	mismatch error
	// During is called once, in the middle of the next launch that runs tasks.
	During func()
}

// Open reads a recording, unless the real Gradle is to run.
func Open(file, root string) (*Tape, error) {
	tape := &Tape{file: file, paths: placeholders{root: root}}
	if IsReal() {
		return tape, nil
	}
	var err error
	tape.launches, err = readLaunches(file)
	return tape, err
}

// Launch implements gradle.Launcher.
func (t *Tape) Launch(ctx context.Context, command proc.Command, log io.Writer) (int, error) {
	args := strings.Split(t.paths.hide(strings.Join(command.Args[1:], "\n")), "\n")
	if during := t.During; during != nil && !slices.Contains(args, "--dry-run") {
		t.During = nil
		during()
	}
	if IsReal() {
		return t.record(ctx, command, args, log)
	}
	var recorded launch
	if t.played < len(t.launches) {
		recorded = t.launches[t.played]
	}
	t.played++
	if !slices.Equal(args, recorded.args) {
		err := fmt.Errorf("launch %d is not the recorded one; if that is meant, run make record\n got: %q\nwant: %q",
			t.played, args, recorded.args)
		if t.mismatch == nil {
			t.mismatch = err
		}
		return 0, err
	}
	return recorded.exitCode, t.play(recorded, command.Env[gradle.RecordsVar], log)
}

// Mismatch returns the first launch so far that was not the recorded one, or nil.
func (t *Tape) Mismatch() error { return t.mismatch }

func (t *Tape) play(recorded launch, recordsFile string, log io.Writer) error {
	var problems []error
	for _, name := range recorded.removed {
		problems = append(problems, os.RemoveAll(filepath.Join(t.paths.root, name)))
	}
	for name, text := range recorded.written {
		problems = append(problems, writeAnew(filepath.Join(t.paths.root, name), t.paths.show(text)))
	}
	_, err := io.WriteString(log, t.paths.show(recorded.log))
	problems = append(problems, err)
	if recordsFile != "" {
		problems = append(problems, os.WriteFile(recordsFile, []byte(t.paths.show(recorded.records)), 0o600))
	}
	return errors.Join(problems...)
}

// Close fails when a recorded launch never came. After a test that passed on the real Gradle, it saves the recording.
func (t *Tape) Close(passed bool) error {
	switch {
	case os.Getenv(ModeVar) == "record" && passed:
		return writeLaunches(t.file, t.launches)
	case !IsReal() && passed && t.played < len(t.launches):
		return fmt.Errorf("launch %d never came: %q", t.played+1, t.launches[t.played].args)
	}
	return nil
}
