package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Headline is the verdict in a few words, none of them a user's.
func Headline(r *result.Result) string {
	headline := verdictWords(r)
	if left := len(AffectedAndLeftOut(r)); left > 0 && r.Status == result.OK {
		headline += ", and " + count(left, "affected leg") + " did not run here"
	}
	return headline
}

// HeadlineWithLegs also names the affected legs that a green verdict does not speak for. quote keeps their names text.
func HeadlineWithLegs(r *result.Result, quote func(string) string) string {
	const named = 8
	if left := AffectedAndLeftOut(r); len(left) > 0 && r.Status == result.OK {
		return Headline(r) + ": " + some(left, named, quote)
	}
	return Headline(r)
}

// AffectedAndLeftOut lists the legs that the change reaches, and that need another host, a device or another test type.
func AffectedAndLeftOut(r *result.Result) []string {
	var tasks []string
	for _, skip := range r.Skipped {
		if skip.Affected {
			tasks = append(tasks, skip.Task)
		}
	}
	return tasks
}

func verdictWords(r *result.Result) string {
	switch r.Status {
	case result.OK:
		return greenHeadline(r)
	case result.TestsFailed:
		if r.Mutation != nil {
			return fmt.Sprintf(
				"%d of %s survived",
				r.Mutation.Counts[result.Survived],
				count(len(r.Mutation.Mutants), "mutation"),
			)
		}
		if r.Tests.Failed > 0 {
			return fmt.Sprintf("%s of %s failed", number(r.Tests.Failed), count(r.Tests.Total, "test"))
		}
		if r.Tasks.Failed > 0 {
			return count(r.Tasks.Failed, "test task") + " failed"
		}
		return count(r.Tests.Flaky, "flaky test")
	case result.CompileFailed:
		return "The build failed"
	case result.CoverageLow:
		return "Coverage is too low"
	case result.Incomplete:
		return "The run is incomplete"
	case result.NoTestsFound:
		return "No tests were found"
	case result.Cancelled:
		return "The run was cancelled"
	case result.ConfigError:
		return "The configuration is wrong"
	default:
		return "The tests could not be run"
	}
}

func greenHeadline(r *result.Result) string {
	switch {
	case r.Screenshot != nil:
		return "The screen settled after " + count(r.Screenshot.Attempts, "frame")
	case r.Mutation != nil:
		return count(r.Mutation.Counts[result.Killed], "mutation") + " killed"
	case r.Subject == result.OfPack && r.Tasks.Total == 0:
		return "The pack is whole"
	case r.Benchmark != nil && r.Benchmark.Passed > 0:
		return count(r.Benchmark.Passed, "benchmark task") + " ran"
	case r.Subject == result.OfPublishing:
		return "Published"
	case r.Plan != nil && (r.Subject == result.OfPlan || r.DryRun) && len(r.Plan.Shards) > 0:
		return "Planned " + count(len(r.Plan.Shards), "shard")
	case r.Subject == result.OfCoverage:
		return "Coverage was merged"
	case r.Tests.Passed > 0:
		return count(r.Tests.Passed, "test") + " passed"
	case r.Tasks.Passed > 0:
		return count(r.Tasks.Passed, "task") + " passed"
	case len(AffectedAndLeftOut(r)) > 0:
	case slices.ContainsFunc(r.Skipped, func(skip result.Skip) bool { return skip.Code == result.NotAffected }):
		return "No test needs to run for this change"
	}
	return "No test ran"
}

// totals lists the counts that are not zero.
func totals(r *result.Result) string {
	var parts []string
	for _, part := range []struct {
		n    int
		what string
	}{{r.Tests.Passed, "passed"}, {r.Tests.Failed, "failed"}, {r.Tests.Skipped, "skipped"}, {r.Tests.Flaky, "flaky"}, {r.Tests.Quarantined, "quarantined"}} {
		if part.n > 0 {
			parts = append(parts, number(part.n)+" "+part.what)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	line := strings.Join(parts, ", ") + " in " + count(r.Tasks.Total, "leg")
	tested := slices.DeleteFunc(slices.Clone(r.Modules), func(module result.Module) bool {
		return module.Tests == 0 &&
			!slices.ContainsFunc(module.Legs, func(leg result.Leg) bool { return leg.Status != result.LegSkipped })
	})
	if len(tested) > 0 { // a view of counts only has none
		line += " of " + count(len(tested), "module")
	}
	if r.Tasks.Reused > 0 {
		line += fmt.Sprintf(" (%d reused from an earlier run)", r.Tasks.Reused)
	}
	return line
}

// coverageLine is "" when there is no coverage.
func coverageLine(c result.Coverage) string {
	if c.TotalLines == nil {
		return ""
	}
	line := "no total, since not every module was measured whole"
	if !c.Partial {
		line = fmt.Sprintf("%s of %s", percent(c.Lines()), count(c.Lines().Total(), "line"))
	}
	if !c.Partial && c.Delta != nil {
		line += " (" + signed(c.Delta) + ")"
	}
	if !c.Partial && c.Branches != nil {
		line += ", " + branches(c.Branches) + " of branches"
	}
	if c.Patch != nil && !c.Patch.Partial && c.Patch.Lines().Total() > 0 {
		line += fmt.Sprintf(", %s of %s", percent(c.Patch.Lines()), count(c.Patch.Lines().Total(), "changed line"))
	}
	return line
}

func branches(b *result.Branches) string {
	switch {
	case b == nil:
		return ""
	case b.Exact:
		return percent(b.Ratio())
	}
	return "at least " + percent(b.Ratio())
}
