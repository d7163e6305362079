// Package judge decides how a leg ended, from its plan and all of its attempts. It is pure.
//
// A leg starts as not known, and passes only on proof. A retry or a quarantine excuses one test's
// failure, and never what that failure kept from running.
package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

const maxMessageBytes = 4000

// Attempt is what one run of a shard made of a leg.
type Attempt struct {
	Ran   shardfile.Leg
	Cases []junit.Case
	// RetryCases has an entry for each of Ran.Retries.
	RetryCases [][]junit.Case
}

// Part is one shard's share of a leg: all of it, or a slice.
type Part struct {
	Shard string
	// Latest is nil when the shard left no result, or none for this leg.
	Latest  *Attempt
	Earlier []Attempt
	// Explained is set when an error has been reported that says why a result is missing, such as a lost shard.
	Explained bool
	// Unreadable is set when some report of the latest attempt could not be read.
	Unreadable bool
	// UnrunFinalizers lists the tasks that follow the leg in the build, and that the shard never ran.
	UnrunFinalizers []string
	// Scores counts a benchmark's results.
	Scores int
}

// Rules is what the user has allowed or asked for.
type Rules struct {
	// Quarantined reports whether a test's failure is not to fail the run.
	Quarantined func(junit.TestID) bool
	// AllowSkipped holds globs of the legs that the build may skip.
	AllowSkipped []string
	// Filtered is set when only some tests were chosen, of which a leg may have none.
	Filtered bool
	// Sliced is set for a leg that runs in several shards, and OneShard when only one of those is judged.
	Sliced, OneShard bool
}

// Verdict is how a leg ended.
type Verdict struct {
	Status result.LegStatus
	Cases  []junit.Case
	Tests  result.Tests
	// Code and Reason say why a leg is skipped, blocked or missing. A missing leg has none when an error has said why.
	// A failed leg has only a Reason, and only when none of its tests failed.
	Code   result.Code
	Reason string
}

// Leg judges a planned leg.
func Leg(planned planfile.Leg, parts []Part, rules Rules) Verdict {
	if planned.Reused != nil {
		return Verdict{Status: result.LegReused, Tests: *planned.Reused}
	}
	var cases []junit.Case
	broke := ""
	for _, part := range parts {
		if part.Latest == nil {
			continue
		}
		standing := Settle(planned, *part.Latest, rules.Quarantined)
		for _, earlier := range part.Earlier {
			standing.addEarlier(Settle(planned, earlier, rules.Quarantined))
		}
		cases = append(cases, standing.Cases()...)
		broke = cmp.Or(broke, standing.Broke)
	}
	tests := junit.Count(cases)
	var verdict Verdict
	switch {
	case tests.Failed > 0:
		verdict = Verdict{Status: result.LegFailed}
	case broke != "":
		verdict = Verdict{Status: result.LegFailed, Reason: broke}
	default:
		verdict = withoutFailure(planned, parts, tests, rules)
	}
	verdict.Cases = cases
	verdict.Tests = tests
	return verdict
}

// Loose judges reports that came without a plan, of which nothing else is known.
func Loose(task string, cases []junit.Case, unreadable bool, quarantined func(junit.TestID) bool) Verdict {
	for i := range cases {
		if mayQuarantine(cases[i], task, quarantined) {
			cases[i].Status = junit.Quarantined
		}
	}
	verdict := Verdict{Status: result.LegPassed, Cases: cases, Tests: junit.Count(cases)}
	switch {
	case verdict.Tests.Failed > 0:
		verdict.Status = result.LegFailed
	case unreadable:
		verdict.Status = result.LegMissing
	case len(cases) == 0:
		verdict.Status = result.LegSkipped
	}
	return verdict
}

// withoutFailure looks for the proof that a leg without a failure has passed.
func withoutFailure(planned planfile.Leg, parts []Part, tests result.Tests, rules Rules) Verdict {
	if len(parts) == 0 {
		return missing("no shard was planned for it. Run all jobs again.")
	}
	scores := 0
	for _, part := range parts {
		if verdict, lacking := lackOfResult(planned, part); lacking {
			return verdict
		}
		scores += part.Scores
	}
	for _, part := range parts {
		outcome := part.Latest.Ran.Outcome
		// One slice can be empty, as long as the leg as a whole has tests.
		if !outcome.Ran() && (outcome != shardfile.NoSource || !rules.Sliced) {
			return withoutTests(planned, part.Latest.Ran, rules)
		}
	}
	switch {
	case planned.Scores != "" && scores == 0 && (tests.Total > 0 || !rules.Filtered):
		return missing("it succeeded but wrote no score. " +
			"Check that the module has benchmarks, and that their reportFormat is json.")
	case tests.Total > 0, !planned.IsTestTask(), rules.Sliced && rules.OneShard:
		return Verdict{Status: result.LegPassed}
	case rules.Filtered:
		return skipped(result.FilteredOut, "has none of the chosen tests")
	}
	return withoutTests(planned, parts[0].Latest.Ran, rules)
}

// lackOfResult returns the verdict on a part that Gradle never got to, or whose evidence is not all there.
func lackOfResult(planned planfile.Leg, part Part) (verdict Verdict, lacking bool) {
	if part.Latest == nil && !part.Explained {
		return missing("its shard's results do not mention it. Run that shard again."), true
	}
	if part.Latest == nil || part.Unreadable {
		return Verdict{Status: result.LegMissing}, true
	}
	switch ran := part.Latest.Ran; {
	case ran.Outcome == shardfile.Blocked:
		return Verdict{Status: result.LegBlocked, Code: result.Blocked, Reason: "blocked by " + ran.Detail}, true
	case ran.Outcome == shardfile.Stopped:
		return Verdict{
			Status: result.LegBlocked,
			Code:   result.FailFast,
			Reason: "stopped by --on-failure fail-fast",
		}, true
	case ran.Outcome == shardfile.WrongHost:
		const advice = "Set runs-on to the matrix's runner, or use --exclude-task."
		return missing(
			"it needs a %s runner, and shard %s ran on %s. %s",
			planned.Host(),
			part.Shard,
			ran.Detail,
			advice,
		), true
	case ran.Outcome == shardfile.NotStarted && part.Explained:
		return Verdict{Status: result.LegMissing}, true
	case ran.Outcome == shardfile.NotStarted:
		return missing("Gradle ended without starting it. See the shard's gradle.log."), true
	case ran.Outcome == shardfile.Failed && len(part.UnrunFinalizers) > 0 && !part.Explained:
		const advice = "Give run the same quarantine as merge, and run that shard again."
		return missing("its excused failure kept %s from running. %s", part.UnrunFinalizers[0], advice), true
	}
	return Verdict{}, false
}

// withoutTests judges a leg that Gradle was content with, and that ran no test.
func withoutTests(planned planfile.Leg, ran shardfile.Leg, rules Rules) Verdict {
	const allow = "name it in allowSkipped in .kmp-test-runner.json."
	switch {
	case planned.CompileOnly:
		return Verdict{Status: result.LegSkipped}
	case ran.Outcome == shardfile.Disabled:
		return skipped(result.TaskDisabled, "enabled = false")
	case ran.NoTestsDeclared:
		return skipped(result.NoTestSources, "its sources declare no test")
	case project.MatchTask(planned.Task, rules.AllowSkipped...):
		return skipped(result.AllowedSkip, "did not run, which allowSkipped permits")
	case ran.Outcome == shardfile.Skipped:
		return missing("Gradle skipped it, most likely for an onlyIf. If that is meant, " + allow)
	case ran.Outcome == shardfile.NoSource:
		return missing("Gradle found no test classes for it. Check its testClassesDirs, or " + allow)
	}
	return missing("it succeeded but reported no test. Check its filters and test framework, or " + allow)
}

func missing(format string, args ...any) Verdict {
	return Verdict{Status: result.LegMissing, Code: result.LegNotRun, Reason: fmt.Sprintf(format, args...)}
}

func skipped(code result.Code, reason string) Verdict {
	return Verdict{Status: result.LegSkipped, Code: code, Reason: reason}
}

// gradlesReason drops Gradle's "Execution failed for task" heading.
func gradlesReason(message string) string {
	if _, rest, found := strings.Cut(message, "\n"); found && strings.HasPrefix(message, "Execution failed") {
		message = rest
	}
	return phrase.Truncate(cmp.Or(message, "the task failed without a message"), maxMessageBytes)
}

func hasFailure(cases []junit.Case) bool {
	return slices.ContainsFunc(cases, func(c junit.Case) bool { return c.Status == junit.Failed })
}
