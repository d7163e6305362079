package wording

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Headline gives the verdict in a few words. It holds no text from the user, so it needs no escaping.
func Headline(r *result.Result) string {
	headline := verdictWords(r)
	if left := len(AffectedAndLeftOut(r)); left > 0 && r.Status == result.OK {
		headline += ", and " + Count(left, "affected leg") + " did not run here"
	}
	return headline
}

// HeadlineWithLegs also names the affected legs that a green run left out. The function quote escapes each name.
func HeadlineWithLegs(r *result.Result, quote func(string) string) string {
	const named = 8
	if left := AffectedAndLeftOut(r); len(left) > 0 && r.Status == result.OK {
		return Headline(r) + ": " + Some(left, named, quote)
	}
	return Headline(r)
}

// AffectedAndLeftOut lists the legs that the change affects but that did not run, because they need another host,
// a device or another test type.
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
			survived := r.Mutation.Counts[result.Survived]
			return fmt.Sprintf("%d of %s survived", survived, Count(len(r.Mutation.Mutants), "mutation"))
		}
		if r.Tests.Failed > 0 {
			return fmt.Sprintf("%s of %s failed", Number(r.Tests.Failed), Count(r.Tests.Total, "test"))
		}
		if r.Tasks.Failed > 0 {
			return Count(r.Tasks.Failed, "test task") + " failed"
		}
		return Count(r.Tests.Flaky, "flaky test")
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
		return "The screen settled after " + Count(r.Screenshot.Attempts, "frame")
	case r.Mutation != nil:
		return Count(r.Mutation.Counts[result.Killed], "mutation") + " killed"
	case r.Subject == result.OfPack && r.Tasks.Total == 0:
		return "The pack is whole"
	case r.Benchmark != nil && r.Benchmark.Passed > 0:
		return Count(r.Benchmark.Passed, "benchmark task") + " ran"
	case r.Subject == result.OfPublishing:
		return "Published"
	case r.Plan != nil && (r.Subject == result.OfPlan || r.DryRun) && len(r.Plan.Shards) > 0:
		return "Planned " + Count(len(r.Plan.Shards), "shard")
	case r.Subject == result.OfCoverage:
		return "Coverage was merged"
	case r.Tests.Passed > 0:
		return Count(r.Tests.Passed, "test") + " passed"
	case r.Tasks.Passed > 0:
		return Count(r.Tasks.Passed, "task") + " passed"
	case len(AffectedAndLeftOut(r)) > 0:
		return "No test ran"
	case slices.ContainsFunc(r.Skipped, func(skip result.Skip) bool { return skip.Code == result.NotAffected }):
		return "No test needs to run for this change"
	}
	return "No test ran"
}

// Totals lists the counts of tests that are not zero, and says in how many legs and modules they ran.
func Totals(r *result.Result) string {
	counts := []struct {
		n    int
		what string
	}{
		{r.Tests.Passed, "passed"},
		{r.Tests.Failed, "failed"},
		{r.Tests.Skipped, "skipped"},
		{r.Tests.Flaky, "flaky"},
		{r.Tests.Quarantined, "quarantined"},
	}
	var parts []string
	for _, part := range counts {
		if part.n > 0 {
			parts = append(parts, Number(part.n)+" "+part.what)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	line := strings.Join(parts, ", ") + " in " + Count(r.Tasks.Total, "leg")
	tested := slices.DeleteFunc(slices.Clone(r.Modules), func(module result.Module) bool {
		return module.Tests == 0 &&
			!slices.ContainsFunc(module.Legs, func(leg result.Leg) bool { return leg.Status != result.LegSkipped })
	})
	if len(tested) > 0 { // A result that was cut down to its counts lists no modules.
		line += " of " + Count(len(tested), "module")
	}
	if r.Tasks.Reused > 0 {
		line += fmt.Sprintf(" (%d reused from an earlier run)", r.Tasks.Reused)
	}
	return line
}

// CoverageLine sums up the coverage of lines, branches and changed lines. It returns "" if there is no coverage.
func CoverageLine(c result.Coverage) string {
	if c.TotalLines == nil {
		return ""
	}
	line := "no total, since not every module was measured whole"
	if !c.Partial {
		line = fmt.Sprintf("%s of %s", Percent(c.Lines()), Count(c.Lines().Total(), "line"))
	}
	if !c.Partial && c.Delta != nil {
		line += " (" + Signed(c.Delta) + ")"
	}
	if !c.Partial && c.Branches != nil {
		line += ", " + Branches(c.Branches) + " of branches"
	}
	if c.Patch != nil && !c.Patch.Partial && c.Patch.Lines().Total() > 0 {
		line += fmt.Sprintf(", %s of %s", Percent(c.Patch.Lines()), Count(c.Patch.Lines().Total(), "changed line"))
	}
	return line
}

// Branches writes the share of covered branches, which may be only a lower bound.
func Branches(b *result.Branches) string {
	switch {
	case b == nil:
		return ""
	case b.Exact:
		return Percent(b.Ratio())
	}
	return "at least " + Percent(b.Ratio())
}
