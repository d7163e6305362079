package run

import (
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

// scoreFiles lists a benchmark's results, by their paths in the repository.
// kotlinx-benchmark names each after its target, in a folder that a module's targets share.
func (r *runner) scoreFiles(leg planfile.Leg) folderState {
	state := folderState{}
	if leg.Scores == "" {
		return state
	}
	_, task := project.SplitTask(leg.Task)
	r.Build.Workspace.Walk(leg.Scores, func(file string, entry fs.DirEntry) bool {
		target, isJSON := strings.CutSuffix(entry.Name(), ".json")
		rest, ofTask := strings.CutPrefix(task, target)
		if info, err := entry.Info(); err == nil && isJSON && (ofTask && startsUpper(rest) || strings.HasSuffix(target, "benchmarkData")) {
			state[file] = info.ModTime().UnixNano()
		}
		return true
	})
	return state
}

// copyScores keeps the results that this run wrote.
func (r *runner) copyScores(leg *shardfile.Leg) error {
	now := r.scoreFiles(r.planned[leg.Task])
	leg.Scores = nil
	for i, file := range project.KeysOf(now) {
		if now[file] == r.before[leg.Task][file] {
			continue
		}
		name := path.Join("scores", store.SafeName(leg.Task[1:]), strconv.Itoa(i)+".json")
		if err := r.copyFile(r.Build.Workspace.Abs(file), name, true); err != nil {
			return err
		}
		leg.Scores = append(leg.Scores, name)
	}
	return nil
}
