package run

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/events"
	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

// A JVM that is told to exit takes about 300 ms to do so, and an ignored test takes next to none.
const exitSeconds = 0.1

// Gradle, Kotlin and the Android plugin all fail a task with these words. Without them a leg can only stay red.
const failingTests = "There were failing tests"

// folderState maps the name of each XML file in a folder to when it was written.
type folderState map[string]int64

func readFolder(dir string) folderState {
	state := folderState{}
	entries, _ := os.ReadDir(dir) // no folder is no report, which the merge judges
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !entry.IsDir() && strings.HasSuffix(entry.Name(), ".xml") {
			state[entry.Name()] = info.ModTime().UnixNano()
		}
	}
	return state
}

// onLeg copies a leg's reports as soon as it ends, so that a cancelled shard keeps them.
func (r *runner) onLeg(task shardfile.Task) error {
	leg, planned := r.legs[task.Path], r.planned[task.Path]
	if task.Outcome == shardfile.Skipped && r.devices.failedFor(planned) {
		return nil // the device's own error says why
	}
	leg.Outcome, leg.DurationMS, leg.Detail, leg.Reports = task.Outcome, task.EndMS-task.StartMS, task.Failure, nil
	leg.OnlyTestsFailed = r.onlyTestsFailed(task)
	var tests result.Tests
	var err error
	if task.Outcome.Ran() && planned.Kind != "benchmark" {
		var copied copiedReports
		copied, err = r.copyReports(task, planned.Reports, "")
		leg.Reports, tests = copied.names, copied.tests
		if len(copied.endOnSlowSkip) > 0 && planned.OnJVM() {
			err = errors.Join(err, r.checkEnding(leg, copied.endOnSlowSkip))
		}
	}
	if tests.Total == 0 {
		leg.NoTestsDeclared = r.declaresNoTests(task)
	}
	ended := events.Event{Kind: events.LegEnded, Task: task.Path, Outcome: string(task.Outcome), DurationMS: result.Ptr(leg.DurationMS), Tests: &tests}
	if !planned.IsTestTask() && tests.Total == 0 {
		ended.Tests = nil
	}
	r.Emit(ended)
	return errors.Join(err, r.copyScores(leg))
}

// onlyTestsFailed is false after a crash, and under failFast, either of which leaves tests unrun.
func (r *runner) onlyTestsFailed(task shardfile.Task) bool {
	return strings.Contains(task.Failure, failingTests) && !r.planned[task.Path].FailFast && r.legs[task.Path].Interrupted == nil
}

type copiedReports struct {
	names         []string
	tests         result.Tests
	endOnSlowSkip []string
}

// copyReports copies the XML that a task wrote into a folder of the leg's, or with a suffix, one beside it.
func (r *runner) copyReports(task shardfile.Task, from, suffix string) (copied copiedReports, err error) {
	source, target := r.Build.Workspace.Abs(from), path.Join("junit", store.SafeName(strings.TrimPrefix(task.Path, ":"))+suffix)
	state := readFolder(source)
	var failed []shardfile.Test
	for i, name := range project.KeysOf(state) {
		// A task that failed before it reported leaves the last run's files where they were. Only test tasks are sure to clear them otherwise.
		if r.before[task.Path][name] == state[name] && (task.Outcome == shardfile.Failed || task.Outcome == shardfile.Executed && r.planned[task.Path].Kind == "extra") {
			continue
		}
		// Numbered, since artifacts refuse some characters that Gradle's file names have.
		file := path.Join(target, strconv.Itoa(i)+".xml")
		if err := r.copyFile(filepath.Join(source, name), file, true); err != nil {
			return copied, err
		}
		cases := r.readCases(file)
		copied.names = append(copied.names, file)
		copied.tests.Add(junit.Count(cases))
		failed = append(failed, r.failuresIn(task.Path, cases)...)
		if n := len(cases); n > 0 && cases[n-1].Status == junit.Skipped && !cases[n-1].Explained && cases[n-1].Seconds >= exitSeconds {
			copied.endOnSlowSkip = append(copied.endOnSlowSkip, filepath.Join(source, name))
		}
	}
	// Events know a JVM test by its method where the report has its display name, so they come first.
	if len(r.failedTests[task.Path]) == 0 || !r.planned[task.Path].OnJVM() {
		r.failedTests[task.Path] = failed
	}
	return copied, nil
}

// failuresIn lists a report's failed tests that a retry could excuse, and notes the classes in which another test has the name of one.
func (r *runner) failuresIn(task string, cases []junit.Case) (failed []shardfile.Test) {
	uses := map[shardfile.Test]int{}
	for _, c := range cases {
		test := shardfile.Test{Class: c.Class, Name: c.Name}
		if uses[test]++; c.Status == junit.Failed && !c.Fatal {
			failed = append(failed, test)
		}
	}
	for _, test := range failed {
		if uses[test] > 1 {
			r.namesakes[legClass{task, test.Class}] = true
		}
	}
	return failed
}

func (r *runner) readCases(copied string) []junit.Case {
	file, err := os.Open(filepath.Join(r.dir, copied))
	if err != nil {
		return nil
	}
	defer file.Close()
	report, _ := junit.Parse(&r.scanner, file) // the merge reports a file that cannot be read
	return report.Cases
}

// checkEnding deals with reports that look like those of a JVM that exited with 0. Plain Gradle
// caches such a run as a success, so one that we did not watch being made is run again.
func (r *runner) checkEnding(leg *shardfile.Leg, files []string) error {
	marker := r.Build.Workspace.StatePath("watched", store.SafeName(leg.Task))
	digest := store.Hash(r.Build.Workspace.Digest(files))
	if leg.Outcome == shardfile.Executed && leg.Interrupted == nil {
		return store.Write(marker, []byte(digest))
	}
	if watched, _ := os.ReadFile(marker); leg.Outcome.Succeeded() && leg.Interrupted == nil && string(watched) != digest {
		r.doubtful = append(r.doubtful, leg.Task)
	}
	return nil
}

// copyFile copies a file of the build into the shard's folder.
func (r *runner) copyFile(from, name string, redact bool) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	to := filepath.Join(r.dir, filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	if !redact {
		_, err = io.Copy(target, source)
		return errors.Join(err, target.Close())
	}
	err = r.Build.Redactor.Copy(target, source)
	return errors.Join(err, target.Close())
}

var (
	testAnnotation = regexp.MustCompile(`@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|RunWith|Suite|Property)\b|\b(\w*Spec|Specification|TestCase|Spek)\s*[({]`)
	testFileName   = regexp.MustCompile(`(Tests?|Spec|Suite|IT)\.\w+$`)
)

// declaresNoTests tells a leg that has only helpers, or only generated sources, from one whose tests went missing.
func (r *runner) declaresNoTests(task shardfile.Task) bool {
	leg, workspace := r.planned[task.Path], r.Build.Workspace
	if leg.MayBeEmpty && !task.Outcome.Ran() {
		return task.Outcome == shardfile.NoSource || !leg.OnJVM() // Native and JS legs without a binary are skipped
	}
	none := len(leg.Sources) > 0 && task.Outcome != shardfile.Skipped
	for _, dir := range leg.Sources {
		workspace.Walk(dir, func(file string, entry fs.DirEntry) bool {
			if none && !entry.IsDir() && annotate.IsCode(file) {
				text, err := os.ReadFile(workspace.Abs(file))
				none = err == nil && !testFileName.MatchString(file) && !testAnnotation.Match(text)
			}
			return none
		})
	}
	return none
}
