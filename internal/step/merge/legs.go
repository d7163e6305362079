package merge

import (
	"cmp"
	"errors"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/judge"
)

// leg is a test task with its slices.
type leg struct {
	name string
	// planned is nil for reports that were found on disk.
	planned *planfile.Leg
	parts   []*part

	cases  []junit.Case
	status result.LegStatus
	tests  result.Tests
	scores []result.Score
	// broke is Gradle's message when the task failed and no test did.
	broke string
}

// part is what one shard made of a leg. Without a shard, or its record of the leg, nothing is known.
type part struct {
	shard *shardFolder
	attempt
	earlier []attempt
}

// attempt is one run of a shard's record of a leg, with its reports.
type attempt struct {
	ran     *shardfile.Leg
	files   []*junitFile
	retries [][]*junitFile
}

func (p *part) endedEarly() bool { return p.ran != nil && p.ran.EndedEarly() }

func casesOf(files []*junitFile) []junit.Case {
	total := 0
	for _, file := range files {
		total += len(file.Cases)
	}
	cases := make([]junit.Case, 0, total)
	for _, file := range files {
		cases = append(cases, file.Cases...)
	}
	return cases
}

func (a attempt) forJudge() judge.Attempt {
	attempt := judge.Attempt{Ran: *a.ran, Cases: casesOf(a.files)}
	for _, files := range a.retries {
		attempt.RetryCases = append(attempt.RetryCases, casesOf(files))
	}
	return attempt
}

func (a attempt) hasUnreadable() bool {
	return slices.ContainsFunc(slices.Concat(a.files, slices.Concat(a.retries...)), unreadable)
}

// judge decides how a leg ended, and says so in the result.
func (m *merger) judge(l *leg) {
	if l.planned == nil {
		found := l.parts[0]
		verdict := judge.Loose(l.name, casesOf(found.files), found.hasUnreadable(), m.Quarantine.Holds)
		l.status, l.cases, l.tests = verdict.Status, verdict.Cases, verdict.Tests
		return
	}
	parts := make([]judge.Part, len(l.parts))
	for i, p := range l.parts {
		parts[i] = m.forJudge(l, p)
	}
	verdict := judge.Leg(*l.planned, parts, judge.Rules{
		Quarantined:  m.Quarantine.Holds,
		AllowSkipped: slices.Concat(m.Plan.AllowSkipped, m.AllowSkipped),
		Filtered:     m.Plan.ChosenBy != "",
		Sliced: slices.ContainsFunc(
			m.Plan.Shards,
			func(s planfile.Shard) bool { return s.Slices[l.planned.Task] != nil },
		),
		OneShard: m.Only != "",
	})
	l.status, l.cases, l.tests = verdict.Status, verdict.Cases, verdict.Tests
	task := l.planned.Task
	switch {
	case verdict.Status == result.LegFailed:
		l.broke = verdict.Reason
	case verdict.Code == result.LegNotRun:
		m.notRun(l, verdict.Reason)
	case verdict.Code != "" && !l.planned.CompileOnly:
		skip := result.Skip{
			Module: project.Name(project.ModuleOf(task)),
			Task:   task,
			Code:   verdict.Code,
			Reason: verdict.Reason,
		}
		m.result.Skipped = append(m.result.Skipped, skip)
	}
	if verdict.Code == result.TaskDisabled {
		m.result.Warn(result.TaskDisabled, "%s is switched off in the build, so its tests do not run.", task)
	}
	if verdict.Status == result.LegPassed || verdict.Status == result.LegReused || verdict.Status == result.LegSkipped {
		m.result.Ledger.Settle(l.planned.ID(), l.sources(m.Plan))
	}
}

func (m *merger) forJudge(l *leg, p *part) judge.Part {
	if p.shard == nil {
		return judge.Part{Explained: true}
	}
	part := judge.Part{Shard: p.shard.ID, Explained: len(p.shard.Errors)+len(p.shard.CompileFailures) > 0}
	if p.ran == nil {
		return part
	}
	part.Latest = result.Ptr(p.forJudge())
	for _, earlier := range p.earlier {
		part.Earlier = append(part.Earlier, earlier.forJudge())
	}
	scores, whole := m.readScores(p)
	l.scores = append(l.scores, scores...)
	part.Scores = len(scores)
	part.Unreadable = !whole || p.hasUnreadable() || m.result.Has(result.LimitExceeded)
	if p.ran.Outcome == shardfile.Failed {
		part.UnrunFinalizers = m.Plan.UnrunFinalizers(m.Plan.Shard(p.shard.ID), l.planned.Task, p.shard.HasTask)
	}
	return part
}

// sources returns the id of the sources that a leg ran on, and of slices that differ, one that was not planned.
func (l *leg) sources(plan *planfile.Plan) string {
	planned := plan.Sources.ID()
	for _, p := range l.parts {
		if p.shard.Format > 1 && p.shard.Sources != planned { // the first format did not say
			return p.shard.Sources
		}
	}
	return planned
}

// isHidden reports a leg that was only to compile its module, and had no test after all.
func (l *leg) isHidden() bool {
	if l.planned == nil {
		return l.status == result.LegSkipped
	}
	return l.planned.CompileOnly && l.status != result.LegPassed && l.status != result.LegFailed
}

func unreadable(f *junitFile) bool {
	return f.err != nil && !f.superseded && (!f.mayBeOtherXML || !errors.Is(f.err, junit.ErrNotJUnit))
}

func (m *merger) notRun(l *leg, why string) {
	problem := result.Errorf(result.LegNotRun, "%s did not run: %s", l.planned.ID(), why)
	problem.Module, problem.Task = project.Name(project.ModuleOf(l.planned.Task)), l.planned.Task
	m.fail(problem)
}

func (l *leg) summary() result.Leg {
	summary := result.Leg{Task: l.name, Status: l.status, Tests: l.tests}
	for _, p := range l.parts {
		if p.ran != nil && p.ran.Outcome.Ran() {
			summary.DurationMS = result.Ptr(p.ran.DurationMS + *cmp.Or(summary.DurationMS, new(int64)))
		}
		if p.ran != nil && summary.Outcome != string(shardfile.Failed) {
			summary.Outcome = string(p.ran.Outcome)
		}
	}
	return summary
}
