package run

import (
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/choose"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// A JVM that is told to exit takes about 300 ms to do so, and an ignored test takes next to none.
const exitSeconds = 0.1

// folderState maps each of some files to when it was written.
type folderState map[string]int64

// listReports lists the XML files in a folder. No folder is no report, which the merge judges.
func listReports(w *workspace.Workspace, dir string) folderState {
	state := folderState{}
	entries, _ := os.ReadDir(w.Abs(dir))
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && !entry.IsDir() && strings.HasSuffix(entry.Name(), ".xml") {
			state[path.Join(dir, entry.Name())] = info.ModTime().UnixNano()
		}
	}
	return state
}

type copiedReports struct {
	names []string
	cases []junit.Case
	// endOnSlowSkip lists the build's files that look like those of a JVM which exited.
	endOnSlowSkip []string
}

// copyReports copies the XML that a task wrote into the leg's folder, or with a suffix, one beside it.
func (l *leg) copyReports(outcome shardfile.Outcome, from, suffix string) (copiedReports, error) {
	var copied copiedReports
	target := path.Join("junit", store.SafeName(strings.TrimPrefix(l.Task, ":"))+suffix)
	state := listReports(l.folder.workspace, from)
	// A task that failed before it reported leaves the last run's files where they were.
	// Only test tasks are sure to clear them otherwise.
	mayBeOld := outcome == shardfile.Failed || outcome == shardfile.Executed && l.IsExtra()
	for i, file := range sets.Keys(state) {
		if mayBeOld && l.before[file] == state[file] {
			continue
		}
		// Numbered, since artifacts refuse some characters that Gradle's file names have.
		name := path.Join(target, strconv.Itoa(i)+".xml")
		if err := l.folder.copyMasked(file, name); err != nil {
			return copied, err
		}
		cases := l.folder.readCases(name)
		copied.names = append(copied.names, name)
		copied.cases = append(copied.cases, cases...)
		if endsOnSlowSkip(cases) {
			copied.endOnSlowSkip = append(copied.endOnSlowSkip, file)
		}
	}
	return copied, nil
}

func endsOnSlowSkip(cases []junit.Case) bool {
	if len(cases) == 0 {
		return false
	}
	last := cases[len(cases)-1]
	return last.Status == junit.Skipped && !last.Explained && last.Seconds >= exitSeconds
}

// checkEnding deals with reports that look like those of a JVM that exited with 0. Plain Gradle
// caches such a run as a success, so one that we did not watch being made is run again.
func (l *leg) checkEnding(files []string) error {
	if len(files) == 0 || !l.OnJVM() || l.interrupted != nil || !l.record.Outcome.Succeeded() {
		return nil
	}
	marker := l.folder.workspace.StatePath("watched", store.SafeName(l.Task))
	digest := store.Hash(l.folder.workspace.Digest(files))
	if l.record.Outcome == shardfile.Executed {
		return store.Write(marker, []byte(digest))
	}
	watched, _ := os.ReadFile(marker) // without one, it was not watched
	l.mustRerun = string(watched) != digest
	return nil
}

// declaresNoTests tells a leg that has only helpers, or only generated sources, from one whose tests went missing.
func (l *leg) declaresNoTests(outcome shardfile.Outcome) bool {
	if l.MayBeEmpty && !outcome.Ran() {
		return outcome == shardfile.NoSource || !l.OnJVM() // Native and JS legs without a binary are skipped
	}
	return outcome != shardfile.Skipped && choose.DeclaresNoTests(l.folder.workspace, l.Sources)
}
