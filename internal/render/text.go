// Package render owns the views of a result that people read: Markdown, annotations and the terminal.
// Everything in a result may come from a stranger's pull request, and stays text in each of them.
package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/kmp-test-action/kmp-test-action/internal/result"
)

const zeroWidthSpace = "\u200B"

var escapeSequence = regexp.MustCompile(`\x1b\[[0-9;?]*[a-zA-Z]`)

// clean drops what a terminal or the Actions runner would obey, and what could pass for a comment's marker.
func clean(text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, escapeSequence.ReplaceAllString(text, ""))
	return strings.ReplaceAll(strings.ReplaceAll(text, "##[", "##"+zeroWidthSpace+"["), "<!--", "<"+zeroWidthSpace+"!--")
}

func oneLine(text string) string { return strings.Join(strings.Fields(clean(text)), " ") }

// number groups digits in threes.
func number(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0 && n > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func count(n int, noun string) string {
	return number(n) + strings.TrimPrefix(result.Count(n, noun), strconv.Itoa(n))
}

func percent(ratio result.Ratio) string {
	if share := ratio.Percent(); share != nil {
		return strconv.FormatFloat(*share, 'f', -1, 64) + "%"
	}
	return "n/a"
}

func signed(delta *float64) string {
	if delta == nil {
		return ""
	}
	if *delta == 0 {
		return "±0"
	}
	return fmt.Sprintf("%+.2f", *delta)
}

func duration(ms int64) string {
	took := time.Duration(ms) * time.Millisecond
	if took < 10*time.Second {
		return fmt.Sprintf("%.1fs", took.Seconds())
	}
	return took.Round(time.Second).String()
}

// Headline is the verdict in a few words, none of them a user's.
func Headline(r *result.Result) string {
	switch r.Status {
	case result.OK:
		return greenHeadline(r)
	case result.TestsFailed:
		if r.Mutation != nil {
			return fmt.Sprintf("%d of %s survived", r.Mutation.Counts[result.Survived], count(len(r.Mutation.Mutants), "mutation"))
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
	case r.Subcommand == "evidence" && r.Tasks.Total == 0:
		return "The pack is whole"
	case r.Benchmark != nil && r.Benchmark.Passed > 0:
		return count(r.Benchmark.Passed, "benchmark task") + " ran"
	case r.Subcommand == "publish":
		return "Published"
	case r.Plan != nil && (r.Subcommand == "plan" || r.DryRun) && len(r.Plan.Shards) > 0:
		return "Planned " + count(len(r.Plan.Shards), "shard")
	case r.Subcommand == "coverage":
		return "Coverage was merged"
	case r.Tests.Passed > 0:
		return count(r.Tests.Passed, "test") + " passed"
	case r.Tasks.Passed > 0:
		return count(r.Tasks.Passed, "task") + " passed"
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
	if len(r.Modules) > 0 { // a view of counts only has none
		line += " of " + count(len(r.Modules), "module")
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
	line := fmt.Sprintf("%s of %s", percent(c.Lines()), count(c.Lines().Total(), "line"))
	if c.Partial {
		line += " (partial)"
	} else if c.Delta != nil {
		line += " (" + signed(c.Delta) + ")"
	}
	if c.Branches != nil {
		line += ", " + branches(c.Branches) + " of branches"
	}
	if c.Patch != nil && c.Patch.Lines().Total() > 0 {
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

// moduleFailure is a failure with its module's name.
type moduleFailure struct {
	module string
	result.Failure
}

// failuresOf lists the failures, the new ones first.
func failuresOf(r *result.Result) []moduleFailure {
	var fresh, known []moduleFailure
	for _, module := range r.Modules {
		for _, failure := range module.Failures {
			if failure.New != nil && !*failure.New || failure.Quarantined != "" {
				known = append(known, moduleFailure{module.Name, failure})
			} else {
				fresh = append(fresh, moduleFailure{module.Name, failure})
			}
		}
	}
	return append(fresh, known...)
}

// targets says where a test failed, and passed. quote marks up one task's name.
func (f moduleFailure) targets(quote func(string) string) string {
	list := func(tasks []string) string {
		quoted := make([]string, len(tasks))
		for i, task := range tasks {
			quoted[i] = quote(task)
		}
		return strings.Join(quoted, ", ")
	}
	text := "Failed on " + list(f.Tasks) + "."
	if len(f.PassedOn) > 0 {
		text = "Failed only on " + list(f.Tasks) + "; passed on " + list(f.PassedOn) + "."
	}
	switch {
	case f.Quarantined != "":
		text += " Quarantined: " + quote(f.Quarantined) + "."
	case f.New != nil && *f.New:
		text += " New failure."
	case f.New != nil:
		text += " Also fails on the default branch."
	}
	return text
}

// shortName drops the package, which is the lower-case words in front.
func shortName(test string) string {
	for rest := test; ; {
		word, after, found := strings.Cut(rest, ".")
		if word != "" && unicode.IsUpper(rune(word[0])) {
			return rest
		}
		if !found {
			return test
		}
		rest = after
	}
}

// notable leaves out the errors that only count failures which a view lists anyway.
func notable(problems []result.Problem) []result.Problem {
	return slices.DeleteFunc(slices.Clone(problems), result.Problem.CountsFailures)
}

func diagnosticsOf(problem result.Problem) []result.Diagnostic {
	var diagnostics []result.Diagnostic
	for _, failure := range problem.CompileFailures {
		diagnostics = append(diagnostics, failure.Diagnostics...)
	}
	return diagnostics
}

// skipGroup is the legs that were left out for one reason.
type skipGroup struct {
	code   result.Code
	reason string
	names  []string
}

func groupSkips(skips []result.Skip) []skipGroup {
	var groups []skipGroup
	for _, skip := range skips {
		i := slices.IndexFunc(groups, func(g skipGroup) bool { return g.code == skip.Code && g.reason == skip.Reason })
		if i < 0 {
			i, groups = len(groups), append(groups, skipGroup{code: skip.Code, reason: skip.Reason})
		}
		groups[i].names = append(groups[i].names, cmp.Or(skip.Task, skip.Module))
	}
	return groups
}

// some lists the first few names.
func some(names []string, most int, quote func(string) string) string {
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, quote(name))
	}
	if len(names) > most {
		return strings.Join(shown, ", ") + " and " + number(len(names)-most) + " more"
	}
	return strings.Join(shown, ", ")
}

// bar draws a shard's share of the longest one's time.
func bar(plan *result.Plan, shard result.PlanShard) string {
	const width = 20
	longest := int64(1)
	for _, other := range plan.Shards {
		longest = max(longest, other.EstimateMS)
	}
	return strings.Repeat("█", min(width, max(1, int(width*float64(shard.EstimateMS)/float64(longest)))))
}

func estimateLine(plan *result.Plan) string {
	cost := func(c result.Cost) string {
		return fmt.Sprintf("%s, %s (USD %.2f)", duration(c.FinishMS), count(c.BilledMinutes, "billed minute"), c.Dollars)
	}
	line := "Estimate: " + cost(plan.Estimate) + "."
	if plan.OneJob != nil {
		line += " In one job: " + cost(*plan.OneJob) + "."
	}
	return line
}
