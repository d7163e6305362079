package merge

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/junit"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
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
	ran   *shardfile.Leg
	files []*junitFile
	// excused is set when the task's failure says nothing that its cases do not.
	excused bool
}

// endedEarly reports a run that may have left tests out: it crashed, stalled, or stopped at its first failure.
func (p *part) endedEarly() bool {
	return p.ran != nil && (p.ran.Interrupted != nil || p.ran.Outcome == shardfile.Failed && !p.ran.OnlyTestsFailed)
}

// judge decides how a leg ended. It is green only on evidence.
func (m *merger) judge(l *leg) {
	if l.planned != nil && l.planned.Reused != nil {
		l.status, l.tests = result.LegReused, *l.planned.Reused
		return
	}
	whole := len(l.parts) > 0
	for _, p := range l.parts {
		cases := p.cases(l.name)
		if l.planned == nil || !l.planned.FailFast { // the failure kept other tests from running
			m.quarantine(cases, l.name)
		}
		l.cases = append(l.cases, cases...)
		whole = whole && (l.planned == nil || p.ran != nil) && !slices.ContainsFunc(p.files, unreadable)
		if p.ran != nil && p.ran.Outcome == shardfile.Failed {
			// Its failures may all have passed on a retry, or be quarantined.
			if p.excused = p.ran.OnlyTestsFailed && slices.ContainsFunc(cases, func(c junit.Case) bool { return c.Failure != nil }); !p.excused {
				l.broke = cmp.Or(l.broke, lastLines(p.ran.Detail))
			}
		}
	}
	l.tests, whole = junit.Count(l.cases), m.readScores(l) && whole
	switch {
	case l.tests.Failed > 0:
		l.status, l.broke = result.LegFailed, ""
	case l.broke != "":
		l.status = result.LegFailed
	case !whole:
		l.status = result.LegMissing
		m.explainGap(l)
	case l.planned == nil && l.tests.Total == 0:
		l.status = result.LegSkipped
	case l.planned == nil:
		l.status = result.LegPassed
	default:
		l.status = m.judgeOutcomes(l)
	}
}

func unreadable(f *junitFile) bool {
	return f.err != nil && !f.superseded && (!f.mayBeOtherXML || !errors.Is(f.err, junit.ErrNotJUnit))
}

// lastLines drops Gradle's "Execution failed for task" heading.
func lastLines(message string) string {
	if _, rest, found := strings.Cut(message, "\n"); found && strings.HasPrefix(message, "Execution failed") {
		message = rest
	}
	if message == "" {
		return "the task failed without a message"
	}
	return annotate.Truncate(message, maxCauseBytes)
}

// explainGap covers the one way to lack a result that neither a lost shard nor an unreadable report has explained.
func (m *merger) explainGap(l *leg) {
	if l.planned != nil && (len(l.parts) == 0 || slices.ContainsFunc(l.parts, func(p *part) bool { return p.shard != nil && p.ran == nil })) {
		m.notRun(l, "its shard's results do not mention it. Run that shard again.")
	}
}

// judgeOutcomes judges a planned leg without a failure, by what Gradle said of each slice.
func (m *merger) judgeOutcomes(l *leg) result.LegStatus {
	i := slices.IndexFunc(l.parts, func(p *part) bool {
		return !p.ran.Outcome.Succeeded() && !p.excused && (p.ran.Outcome != shardfile.NoSource || !m.sliced(l))
	})
	if i < 0 && l.planned.Scores != "" && len(l.scores) == 0 && (l.tests.Total > 0 || m.Plan.ChosenBy == "") {
		return m.notRun(l, "it succeeded but wrote no score. Check that the module has benchmarks, and that their reportFormat is json.")
	}
	// A shard that sees only its own slice cannot tell whether the leg as a whole ran tests.
	if i < 0 && (l.tests.Total > 0 || !l.planned.IsTestTask() || m.Only != "" && m.sliced(l)) {
		return result.LegPassed
	}
	p := l.parts[max(i, 0)]
	switch outcome := p.ran.Outcome; {
	case outcome == shardfile.Blocked:
		m.skip(l, result.Blocked, "blocked by "+p.ran.Detail)
		return result.LegBlocked
	case outcome == shardfile.Stopped:
		m.skip(l, result.FailFast, "stopped by --on-failure fail-fast")
		return result.LegBlocked
	case outcome == shardfile.WrongHost:
		return m.notRun(l, fmt.Sprintf("it needs a %s runner, and shard %s ran on %s. Set runs-on to the matrix's runner, or use --exclude-task.",
			l.planned.Host(), p.shard.ID, p.ran.Detail))
	case outcome == shardfile.NotStarted && len(p.shard.Errors) > 0:
		return result.LegMissing // the shard's own error says why
	case outcome == shardfile.NotStarted:
		return m.notRun(l, "Gradle ended without starting it. See the shard's gradle.log.")
	case outcome == shardfile.Disabled:
		m.result.Warn(result.TaskDisabled, "%s is switched off in the build, so its tests do not run.", l.planned.Task)
		return m.skip(l, result.TaskDisabled, "enabled = false")
	case i < 0 && m.Plan.ChosenBy != "":
		return m.skip(l, result.FilteredOut, "has none of the chosen tests")
	case p.ran.NoTestsDeclared:
		return m.skip(l, result.NoTestSources, "its sources declare no test")
	case project.MatchTask(l.planned.Task, slices.Concat(m.Plan.AllowSkipped, m.AllowSkipped)...):
		return m.skip(l, result.AllowedSkip, "did not run, which allowSkipped permits")
	case outcome == shardfile.Skipped:
		return m.notRun(l, "Gradle skipped it, most likely for an onlyIf. If that is meant, name it in allowSkipped in .kmp-test-runner.json.")
	case outcome == shardfile.NoSource:
		return m.notRun(l, "Gradle found no test classes for it. Check its testClassesDirs, or name it in allowSkipped in .kmp-test-runner.json.")
	}
	return m.notRun(l, "it succeeded but reported no test. Check its filters and test framework, or name it in allowSkipped in .kmp-test-runner.json.")
}

func (m *merger) sliced(l *leg) bool {
	return slices.ContainsFunc(m.Plan.Shards, func(shard planfile.Shard) bool { return shard.Slices[l.planned.Task] != nil })
}

func (m *merger) skip(l *leg, code result.Code, reason string) result.LegStatus {
	task := l.planned.Task
	m.result.Skipped = append(m.result.Skipped, result.Skip{Module: project.Name(project.ModuleOf(task)), Task: task, Code: code, Reason: reason})
	return result.LegSkipped
}

func (m *merger) notRun(l *leg, why string) result.LegStatus {
	if m.result.Has(result.LimitExceeded) {
		return result.LegMissing
	}
	problem := result.Errorf(result.LegNotRun, "%s did not run: %s", l.planned.ID(), why)
	problem.Module, problem.Task = project.Name(project.ModuleOf(l.planned.Task)), l.planned.Task
	m.fail(problem)
	return result.LegMissing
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
