package planned

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// judge decides how a leg ended. It adds to the result the benchmark scores that cannot be read.
func (l *Leg) judge(request Request, into *result.Result) judge.Verdict {
	plan := request.Plan
	parts := make([]judge.Part, len(l.Parts))
	for i, part := range l.Parts {
		scores, problems := part.readScores()
		l.scores = append(l.scores, scores...)
		into.Errors = append(into.Errors, problems...)

		parts[i] = part.forJudge(plan)
		parts[i].Scores = len(scores)
		if len(problems) > 0 || into.Has(result.LimitExceeded) {
			parts[i].Unreadable = true
		}
	}
	hasSlice := func(shard planfile.Shard) bool { return shard.Slices[l.Planned.Task] != nil }
	return judge.Leg(*l.Planned, parts, judge.Rules{
		Quarantined:  request.Quarantine.Holds,
		AllowSkipped: slices.Concat(plan.AllowSkipped, request.AllowSkipped),
		Filtered:     plan.ChoosesTests(),
		Sliced:       slices.ContainsFunc(plan.Shards, hasSlice),
		OneShard:     request.Only != "",
	})
}

func (p *Part) forJudge(plan *planfile.Plan) judge.Part {
	if p.Folder == nil {
		return judge.Part{Explained: true}
	}
	part := judge.Part{Shard: p.Folder.ID, Explained: len(p.Folder.Errors)+len(p.Folder.CompileFailures) > 0}
	if p.Ran == nil {
		return part
	}
	part.Latest = result.Ptr(p.Attempt.forJudge())
	for _, earlier := range p.earlier {
		part.Earlier = append(part.Earlier, earlier.forJudge())
	}
	part.Unreadable = slices.ContainsFunc(p.allFiles(), (*collect.JUnitFile).Unreadable)
	if p.Ran.Outcome == shardfile.Failed {
		part.UnrunFinalizers = plan.UnrunFinalizers(plan.Shard(p.Folder.ID), p.Ran.Task, p.Folder.HasTask)
	}
	return part
}

func (a Attempt) forJudge() judge.Attempt {
	attempt := judge.Attempt{Ran: *a.Ran, Cases: collect.Cases(a.Files)}
	for _, files := range a.retries {
		attempt.RetryCases = append(attempt.RetryCases, collect.Cases(files))
	}
	return attempt
}

// record keeps the verdict on a leg, and says in the result what it has besides its tests.
func (l *Leg) record(verdict judge.Verdict, plan *planfile.Plan, into *result.Result) {
	l.Status = verdict.Status
	l.Cases = verdict.Cases
	l.Tests = verdict.Tests
	l.Outcome, l.DurationMS = outcomeOf(l.Parts)

	task := l.Planned.Task
	module := project.Name(l.module)
	switch {
	case verdict.Status == result.LegFailed && verdict.Reason != "":
		l.TaskFailure = l.taskFailure(plan, verdict.Reason)
	case verdict.Code == result.LegNotRun:
		into.Errors = append(into.Errors, l.notRun(verdict.Reason))
	case verdict.Code != "" && !l.Planned.CompileOnly:
		skip := result.Skip{Module: module, Task: task, Code: verdict.Code, Reason: verdict.Reason}
		into.Skipped = append(into.Skipped, skip)
	}
	if verdict.Code == result.TaskDisabled {
		into.Warn(result.TaskDisabled, "%s is switched off in the build, so its tests do not run.", task)
	}
	if l.Planned.CompileOnly && l.Tests.Total > 0 {
		// The plan said that the leg has no tests, and running it has shown some.
		into.Skipped = slices.DeleteFunc(into.Skipped, func(skip result.Skip) bool {
			return skip.Code == result.NoTestSources && skip.Module == module && (skip.Task == "" || skip.Task == task)
		})
	}
	if l.Status == result.LegPassed || l.Status == result.LegReused || l.Status == result.LegSkipped {
		into.Ledger.Settle(l.Planned.ID(), l.sourcesID(plan))
	}
}

// outcomeOf joins what Gradle said of a leg's slices. The duration is nil when none of them ran.
func outcomeOf(parts []*Part) (outcome string, durationMS *int64) {
	var total int64
	for _, part := range parts {
		if part.Ran == nil {
			continue
		}
		if part.Ran.Outcome.Ran() {
			total += part.Ran.DurationMS
			durationMS = &total
		}
		if outcome != string(shardfile.Failed) {
			outcome = string(part.Ran.Outcome)
		}
	}
	return outcome, durationMS
}

// sourcesID returns the id of the sources that a leg ran on. Of slices that differ, it takes one that was not planned.
func (l *Leg) sourcesID(plan *planfile.Plan) string {
	planned := plan.Sources.ID()
	for _, part := range l.Parts {
		// A manifest of the first format does not name its sources.
		if part.Folder.Format > 1 && part.Folder.Sources != planned {
			return part.Folder.Sources
		}
	}
	return planned
}

func (l *Leg) taskFailure(plan *planfile.Plan, gradleSaid string) *result.Problem {
	task := l.Planned.Task
	if plan.Graph[task].IsCoverageCheck() {
		return l.problem(result.CoverageThresholdExceeded,
			"%s failed. It is the build's own gate: add tests, or change its rules. %s", task, gradleSaid)
	}
	return l.problem(result.ModuleFailed,
		"%s failed although no test did. Fix it, or leave it out with --exclude-task. Gradle said: %s",
		task, gradleSaid)
}

func (l *Leg) notRun(why string) result.Problem {
	return *l.problem(result.LegNotRun, "%s did not run: %s", l.Planned.ID(), why)
}

func (l *Leg) problem(code result.Code, format string, args ...any) *result.Problem {
	problem := result.Errorf(code, format, args...)
	problem.Module = project.Name(l.module)
	problem.Task = l.Planned.Task
	return problem
}
