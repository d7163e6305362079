package run

import (
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// listScores lists a benchmark's results. kotlinx-benchmark names each after its target, in a
// folder that a module's targets share.
func listScores(w *workspace.Workspace, leg planfile.Leg) folderState {
	state := folderState{}
	if leg.Scores == "" {
		return state
	}
	w.Walk(leg.Scores, func(file string, entry fs.DirEntry) bool {
		target, isJSON := strings.CutSuffix(entry.Name(), ".json")
		rest, ofTask := strings.CutPrefix(leg.Name(), target)
		isOwn := ofTask && startsUpper(rest) || strings.HasSuffix(target, "benchmarkData")
		if info, err := entry.Info(); err == nil && isJSON && isOwn {
			state[file] = info.ModTime().UnixNano()
		}
		return true
	})
	return state
}

// copyScores keeps the results that this run wrote.
func (l *leg) copyScores() error {
	now := listScores(l.folder.workspace, l.Leg)
	for i, file := range sets.Keys(now) {
		if now[file] == l.before[file] {
			continue
		}
		name := path.Join("scores", store.SafeName(l.Task[1:]), strconv.Itoa(i)+".json")
		if err := l.folder.copyMasked(file, name); err != nil {
			return err
		}
		l.record.Scores = append(l.record.Scores, name)
	}
	return nil
}
