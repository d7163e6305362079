// Package planned collects what a plan's shards have left, and judges each leg against the plan.
package planned

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Request says which shard folders to collect.
type Request struct {
	Workspace *workspace.Workspace
	Plan      *planfile.Plan
	// Results are searched for the plan's shard folders.
	Results []string
	// Replaced are the folders of a run whose plan turned out to be stale. They count as earlier attempts.
	Replaced []string
	// Only is the id of the one shard whose tests to collect, or "" for the whole run.
	Only         string
	AllowSkipped []string
	Quarantine   judge.Quarantine
}

// Shards is what the shards of a plan have left. Parse its files before you call Collect.
type Shards struct {
	collect.Files
	Plan *planfile.Plan
	// Latest holds the last attempt of each shard that has finished, and Attempts the folders of all.
	Latest, Attempts []*Folder
	// Legs are in the order of their modules and names.
	Legs []*Leg

	request Request
	// coverage holds the reports of Files.Coverage by their shard and task.
	coverage map[reportID]*collect.CoverageFile
}

// Find reads the shards' manifests. It adds to the result what they and the plan have to say, and which are missing.
func Find(request Request, into *result.Result) *Shards {
	plan := request.Plan
	s := &Shards{Plan: plan, request: request, coverage: map[reportID]*collect.CoverageFile{}}
	into.Plan = plan.Summary()
	into.Ledger = plan.Ledger(request.Only)
	if s.isWholeRun() {
		into.Skipped = append(into.Skipped, plan.Skipped...)
		into.Warnings = append(into.Warnings, plan.Warnings...)
		into.Errors = append(into.Errors, plan.Errors...)
	}
	attempts, err := readFolders(plan, request.Results, request.Replaced)
	into.Fail(err)

	legs := newLegs(plan)
	for i, shard := range plan.Shards {
		if !s.isWholeRun() && shard.ID != request.Only {
			continue
		}
		folders := attempts[shard.ID]
		s.Attempts = append(s.Attempts, folders...)
		if len(folders) > 0 && folders[0].Finished {
			s.addLatest(folders[0], into)
			into.Plan.Shards[i].ActualMS = &folders[0].GradleMS
		} else {
			into.Fail(missingShard(shard))
			folders = nil
		}
		for _, task := range shard.Tasks {
			if leg := legs[planfile.LegID(task, shard.Device)]; leg != nil {
				s.JUnit = append(s.JUnit, leg.addPart(folders)...)
			}
		}
	}
	for _, leg := range legs {
		if s.isWholeRun() || len(leg.Parts) > 0 {
			s.Legs = append(s.Legs, leg)
		}
	}
	slices.SortFunc(s.Legs, func(a, b *Leg) int {
		return cmp.Or(strings.Compare(a.module, b.module), strings.Compare(a.Task, b.Task))
	})
	return s
}

func (s *Shards) isWholeRun() bool { return s.request.Only == "" }

func missingShard(shard planfile.Shard) *result.Problem {
	problem := result.Errorf(result.ShardMissing,
		"Shard %s left no result for its %s. See why its job ended, and run it again.",
		shard.ID, result.Count(len(shard.Tasks), "leg"))
	problem.Shard = shard.ID
	return problem
}

// addLatest takes in the last attempt of a shard.
func (s *Shards) addLatest(folder *Folder, into *result.Result) {
	s.Latest = append(s.Latest, folder)
	for _, problem := range folder.Errors {
		problem.Shard = folder.ID
		if problem.LogFile != "" {
			problem.LogFile = filepath.Join(folder.Dir, shardfile.LogName)
		}
		into.Fail(&problem)
	}
	into.Warnings = append(into.Warnings, folder.Warnings...)
	into.Attachments = append(into.Attachments, folder.Attachments...)
	if s.isWholeRun() {
		s.addCoverage(folder)
	}
}

// ExpectsCoverage reports whether any module was to be measured.
func (s *Shards) ExpectsCoverage() bool { return s.isWholeRun() && len(s.Plan.Coverage.Modules) > 0 }

// Collect judges the legs. It adds to the result those that were skipped or did not run, and settles its ledger.
// addOthers adds the reports that came without a shard, whose tests also count as proof that some have executed.
func (s *Shards) Collect(addOthers func(*collect.Run), into *result.Result) collect.Run {
	layout := newLayout(s.Plan, s.request.Workspace.Project)
	run := collect.Run{
		Layout:       layout,
		Modules:      collect.Modules{},
		KnowsPlugins: true,
		Coverage:     s.ReadableCoverage(),
		Unmeasured:   s.Plan.Coverage.Unmeasured,
		BuildErrors:  compileErrors(s.Latest),
	}
	for _, module := range s.Plan.Modules {
		run.Modules.Add(module)
	}
	for _, leg := range s.Legs {
		leg.record(leg.judge(s.request, into), s.Plan, into)
		module := layout.Module(leg.module)
		run.Modules.Add(module)
		if !leg.isHidden() {
			run.Modules.AddLeg(module, &leg.Leg)
		}
	}
	addOthers(&run)
	run.Gaps = s.gaps(run.Modules.Tests())
	if s.isWholeRun() {
		expected, err := s.expectedCoverage()
		into.Fail(err)
		run.Expected = expected
	}
	return run
}
