package envelope

import (
	"encoding/json"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// What the summary keeps.
const (
	keptFailures   = 20
	keptScores     = 30
	keptSkips      = 25
	fewestSkips    = 2
	keptOfOthers   = 10
	keptCauseBytes = 300
	// This is about 2,000 tokens, whatever the length of the names.
	keptFailureBytes = 7500
)

// summarise cuts a result down to the verbosity Summary. It changes nothing that the result points to.
func summarise(r *result.Result, left omitted) {
	r.Modules = summariseModules(r.Modules, left)
	r.Flaky = keepFirst(r.Flaky, keptOfOthers, "flaky", left)
	r.Slowest = nil
	r.Attachments = keepFirst(r.Attachments, keptOfOthers, "attachments", left)
	r.Errors = summariseErrors(r.Errors, left)
	r.Warnings = keepEachCode(r.Warnings, keptOfOthers, "warnings", left)
	r.Coverage = summariseCoverage(r.Coverage, left)
	// Unless coverage is what was asked for, only the risk of the changed methods is worth the room.
	if r.Subject != result.OfCoverage {
		r.Advice = result.Advice{Risk: r.RiskiestChanged()}
		r.Coverage.ReportFile = ""
	}
	r.Advice = result.Advice{
		UncoveredMethods:  keepFirst(r.UncoveredMethods, keptOfOthers, "uncovered_methods", left),
		UncoveredBranches: keepFirst(r.UncoveredBranches, keptOfOthers, "uncovered_branches", left),
		Risk:              keepFirst(r.Risk, keptOfOthers, "risk", left),
	}
	if r.Benchmark != nil {
		r.Benchmark = result.Ptr(*r.Benchmark)
		r.Benchmark.Scores = keepFirst(r.Benchmark.Scores, keptScores, "scores", left)
	}
	if r.Subject != result.OfPack && r.ExitCode == 0 { // A green run needs no looking into.
		r.Evidence = nil
	}
	planWasAskedFor := r.Subject == result.OfPlan || r.DryRun
	if !planWasAskedFor {
		r.Plan = nil
		r.Skipped = summariseSkips(r.Skipped, len(r.Modules), left)
	}
}

// summariseModules keeps each module's name and count, and the first failures of them all.
func summariseModules(modules []result.Module, left omitted) []result.Module {
	summaries := make([]result.Module, len(modules))
	kept, keptBytes := 0, 0
	for i, module := range modules {
		summaries[i] = result.Module{Name: module.Name, Tests: module.Tests}
		for _, failure := range module.Failures {
			if kept == keptFailures || keptBytes >= keptFailureBytes {
				left["test_failures"]++
				continue
			}
			failure.Trace = ""
			failure.Cause = phrase.Truncate(failure.Cause, keptCauseBytes)
			summaries[i].Failures = append(summaries[i].Failures, failure)
			text, _ := json.Marshal(failure) // It has a JSON form.
			kept++
			keptBytes += len(text)
		}
	}
	return summaries
}

func summariseErrors(problems []result.Problem, left omitted) []result.Problem {
	problems = keepEachCode(problems, keptOfOthers, "errors", left)
	for i := range problems {
		failures := keepFirst(problems[i].CompileFailures, keptOfOthers, "compile_failures", left)
		for j := range failures {
			failures[j].Diagnostics = keepFirst(failures[j].Diagnostics, keptOfOthers, "diagnostics", left)
		}
		problems[i].CompileFailures = failures
	}
	return problems
}

func summariseCoverage(c result.Coverage, left omitted) result.Coverage {
	c.Modules = nil
	c.CoverageAccounts = result.CoverageAccounts{}
	if c.Patch != nil {
		patch := *c.Patch
		patch.Uncovered = keepFirst(patch.Uncovered, keptOfOthers, "uncovered", left)
		patch.UnknownFiles = keepFirst(patch.UnknownFiles, keptOfOthers, "unknown_files", left)
		patch.UnmeasuredFiles = keepFirst(patch.UnmeasuredFiles, keptOfOthers, "unmeasured", left)
		c.Patch = &patch
	}
	return c
}

// summariseSkips puts the unexpected skips first. The more modules there are to list, the less room the others have.
func summariseSkips(skips []result.Skip, modules int, left omitted) []result.Skip {
	var unexpected, routine []result.Skip
	for _, skip := range skips {
		if isUnexpected(skip) {
			unexpected = append(unexpected, skip)
		} else {
			routine = append(routine, skip)
		}
	}
	room := max(fewestSkips, min(len(unexpected), keptOfOthers), keptSkips-modules)
	return keepFirst(slices.Concat(unexpected, routine), room, "skipped", left)
}

func isUnexpected(skip result.Skip) bool {
	codes := []result.Code{result.Blocked, result.FailFast, result.TaskDisabled, result.AllowedSkip}
	return skip.Affected || slices.Contains(codes, skip.Code)
}
