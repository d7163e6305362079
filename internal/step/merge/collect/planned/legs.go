package planned

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// Leg is a planned test task with its slices. What it embeds is whole once it has been judged.
type Leg struct {
	collect.Leg
	Planned *planfile.Leg
	Parts   []*Part

	// module is a Gradle path.
	module string
	scores []result.Score
}

// Part is what one shard made of a leg.
type Part struct {
	// Folder is the shard's latest attempt, and nil when the shard left no result.
	Folder *Folder
	Attempt
	earlier []Attempt
}

// Attempt is one folder's record of a leg, with its reports.
type Attempt struct {
	// Ran is nil when the folder does not mention the leg.
	Ran *shardfile.Leg
	// Files are the reports of the first launch.
	Files   []*collect.JUnitFile
	retries [][]*collect.JUnitFile
}

// newLegs returns the plan's legs by their ids.
func newLegs(plan *planfile.Plan) map[string]*Leg {
	legs := map[string]*Leg{}
	for i := range plan.Legs {
		leg := &Leg{Planned: &plan.Legs[i]}
		leg.module, leg.Task = project.SplitTask(leg.Planned.ID())
		leg.SourceDirs = leg.Planned.Sources
		legs[leg.Planned.ID()] = leg
	}
	return legs
}

// addPart takes a shard's folders, the latest attempt first. It returns the reports to read.
func (l *Leg) addPart(folders []*Folder) []*collect.JUnitFile {
	part := &Part{}
	l.Parts = append(l.Parts, part)
	if len(folders) == 0 {
		return nil
	}
	part.Folder = folders[0]
	part.Attempt = l.attemptIn(folders[0])
	files := part.allFiles()
	for _, folder := range folders[1:] {
		earlier := l.attemptIn(folder)
		if earlier.Ran == nil {
			continue
		}
		part.earlier = append(part.earlier, earlier)
		for _, file := range earlier.allFiles() {
			file.Superseded = true
			files = append(files, file)
		}
	}
	return files
}

func (l *Leg) attemptIn(folder *Folder) Attempt {
	ran := folder.leg(l.Planned.Task)
	if ran == nil {
		return Attempt{}
	}
	attempt := Attempt{Ran: ran, Files: l.reportsIn(folder, ran.Reports)}
	for _, retry := range ran.Retries {
		attempt.retries = append(attempt.retries, l.reportsIn(folder, retry.Reports))
	}
	return attempt
}

func (l *Leg) reportsIn(folder *Folder, names []string) []*collect.JUnitFile {
	files := make([]*collect.JUnitFile, len(names))
	for i, name := range names {
		files[i] = &collect.JUnitFile{
			File:          folder.File(name),
			Task:          l.Planned.Task,
			OnDevice:      l.Planned.OnAndroidDevice(),
			MayBeOtherXML: l.Planned.IsExtra(),
		}
	}
	return files
}

// isHidden reports a leg that was only to compile its module, and had no test after all.
func (l *Leg) isHidden() bool {
	return l.Planned.CompileOnly && l.Status != result.LegPassed && l.Status != result.LegFailed
}

// ranToItsEnd is false for a leg that may have left tests out.
func (l *Leg) ranToItsEnd() bool {
	if l.Status == result.LegBlocked || l.Status == result.LegMissing || l.TaskFailure != nil {
		return false
	}
	return !slices.ContainsFunc(l.Parts, func(part *Part) bool { return part.Ran != nil && part.Ran.EndedEarly() })
}

func (a Attempt) allFiles() []*collect.JUnitFile {
	return slices.Concat(a.Files, slices.Concat(a.retries...))
}
