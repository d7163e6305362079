package planned

import (
	"cmp"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// reportID names a report task on one shard.
type reportID struct{ shard, task string }

// addCoverage lists the planned reports that a shard has written.
func (s *Shards) addCoverage(folder *Folder) {
	reports := s.Plan.Coverage.Reports
	excluded := sets.Of(s.Plan.Shard(folder.ID).Exclude...)
	for _, written := range folder.Reports {
		i := slices.IndexFunc(reports, func(report planfile.Report) bool { return report.Task == written.Task })
		if i < 0 {
			continue
		}
		report := reports[i]
		module, taskName := project.SplitTask(report.Task)
		file := &collect.CoverageFile{
			File:      folder.File(written.File),
			Writer:    planfile.Module{Path: module},
			TaskName:  taskName,
			BuildPath: report.File,
			Plugin:    report.Tool,
			Scope:     sets.Of(report.Modules...),
			Compiled:  sets.Of(written.Modules...),
			Inputs:    slices.DeleteFunc(slices.Clone(report.Inputs), func(task string) bool { return excluded[task] }),
			TieBreak:  report.TieBreak,
		}
		s.Coverage = append(s.Coverage, file)
		s.coverage[reportID{folder.ID, report.Task}] = file
	}
}

// expectedCoverage says for each measured module whether the legs and reports that the plan counted on came through.
// The list is usable also with an error, which is about the first module whose carried lines cannot be read.
func (s *Shards) expectedCoverage() ([]collect.ExpectedCoverage, error) {
	ranToItsEnd := sets.Set{}
	for _, leg := range s.Legs {
		ranToItsEnd[leg.Planned.Task] = leg.ranToItsEnd()
	}
	lacksReport, onBrokenShard := s.withoutReports()

	var all []collect.ExpectedCoverage
	var firstErr error
	for _, module := range s.Plan.Coverage.Modules {
		lacksLeg := slices.ContainsFunc(module.Feeders, func(task string) bool { return !ranToItsEnd[task] })
		expected := collect.ExpectedCoverage{
			Module:      module.Module,
			Status:      module.Expect,
			CutShort:    lacksLeg || onBrokenShard[module.Module],
			LacksReport: lacksReport[module.Module],
		}
		if module.Expect == result.CarriedOver {
			expected.Tool = s.Plan.Coverage.Reports[0].Tool
		}
		carried, err := module.CarriedLines()
		if err != nil {
			expected.Status = result.NotRun
			firstErr = cmp.Or(firstErr, err)
		}
		expected.Carried = carried
		all = append(all, expected)
	}
	return all, firstErr
}

// withoutReports returns the modules on which some shard was to report and has not,
// and those of them for which that shard was lost or failed to compile.
func (s *Shards) withoutReports() (all, onBrokenShard sets.Set) {
	built := sets.Set{}
	for _, folder := range s.Latest {
		built[folder.ID] = len(folder.CompileFailures) == 0
	}
	all, onBrokenShard = sets.Set{}, sets.Set{}
	for _, shard := range s.Plan.Shards {
		for task, modules := range shard.Reports {
			file := s.coverage[reportID{shard.ID, task}]
			for _, module := range modules {
				if file != nil && file.Err == nil && file.Compiled[module] {
					continue
				}
				all.Add(module)
				if !built[shard.ID] {
					onBrokenShard.Add(module)
				}
			}
		}
	}
	return all, onBrokenShard
}
