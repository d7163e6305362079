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
	"time"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

// A JVM that is told to exit takes about 300 ms to do so, and an ignored test takes next to none.
const exitSeconds = 0.1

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
	leg := r.legs[task.Path]
	leg.Outcome, leg.DurationMS, leg.Detail, leg.Reports = task.Outcome, task.EndMS-task.StartMS, task.Failure, nil
	var tests result.Tests
	var err error
	if task.Outcome.Ran() {
		tests, err = r.copyReports(leg)
	}
	if tests.Total == 0 {
		leg.NoTestsDeclared = r.declaresNoTests(task)
	}
	r.Progress.Finished(task.Path, task.Outcome, tests, time.Duration(leg.DurationMS)*time.Millisecond)
	return err
}

func (r *runner) copyReports(leg *shardfile.Leg) (result.Tests, error) {
	source, target := r.Build.Workspace.Abs(r.planned[leg.Task].Reports), path.Join("junit", store.SafeName(strings.TrimPrefix(leg.Task, ":")))
	var tests result.Tests
	var endsOnSlowSkip []string
	state := readFolder(source)
	for i, name := range project.KeysOf(state) {
		// A task that failed before it reported leaves the last run's files where they were.
		if leg.Outcome == shardfile.Failed && r.before[leg.Task][name] == state[name] {
			continue
		}
		// Numbered, since artifacts refuse some characters that Gradle's file names have.
		copied := path.Join(target, strconv.Itoa(i)+".xml")
		if err := r.copyFile(filepath.Join(source, name), copied, true); err != nil {
			return tests, err
		}
		leg.Reports = append(leg.Reports, copied)
		cases := r.readCases(copied)
		tests.Add(junit.Count(cases))
		if n := len(cases); n > 0 && cases[n-1].Status == junit.Skipped && !cases[n-1].Explained && cases[n-1].Seconds >= exitSeconds {
			endsOnSlowSkip = append(endsOnSlowSkip, filepath.Join(source, name))
		}
	}
	if len(endsOnSlowSkip) > 0 && r.planned[leg.Task].OnJVM() {
		return tests, r.checkEnding(leg, endsOnSlowSkip)
	}
	return tests, nil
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
	masked := r.Build.Redactor.Writer(target)
	_, err = io.Copy(masked, source)
	return errors.Join(err, masked.Close(), target.Close())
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
