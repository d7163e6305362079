package loose

import (
	"path"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// leg is the reports that one task seems to have written.
type leg struct {
	module planfile.Module
	task   string
	files  []*collect.JUnitFile
}

// groupIntoLegs joins the folders of reports that have the same module and task.
func groupIntoLegs(w *workspace.Workspace, layout collect.Layout, files []*collect.JUnitFile) []*leg {
	type legID struct{ module, task string }
	var legs []*leg
	byID := map[legID]*leg{}
	byFolder := map[string]*leg{}
	for _, file := range files {
		dir := path.Dir(file.Name)
		if byFolder[dir] == nil {
			module := layout.InFolder(moduleDir(w, dir+"/", ""))
			id := legID{module.Path, taskName(dir)}
			if byID[id] == nil {
				byID[id] = &leg{module: module, task: id.task}
				legs = append(legs, byID[id])
			}
			byFolder[dir] = byID[id]
		}
		byFolder[dir].files = append(byFolder[dir].files, file)
	}
	return legs
}

// taskName relies on Gradle naming a folder of reports after its task.
func taskName(dir string) string {
	if _, below, found := strings.Cut("/"+dir, "/test-results/"); found {
		name, _, _ := strings.Cut(below, "/")
		return name
	}
	if _, below, found := strings.Cut(dir, "/androidTest-results/"); found {
		return strings.ReplaceAll(below, "/", "-")
	}
	name := path.Base(dir)
	if name == "." || name == ".." {
		return "test"
	}
	return name
}

func (l *leg) judge(quarantine judge.Quarantine) *collect.Leg {
	unreadable := slices.ContainsFunc(l.files, (*collect.JUnitFile).Unreadable)
	verdict := judge.Loose(l.task, collect.Cases(l.files), unreadable, quarantine.Holds)
	return &collect.Leg{
		Leg:   result.Leg{Task: l.task, Status: verdict.Status, Tests: verdict.Tests},
		Cases: verdict.Cases,
	}
}
