package mcp

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/view/wording"
)

type verdict struct {
	Status   result.Status `json:"status" jsonschema:"Only ok is green."`
	Passed   int           `json:"passed"`
	Failed   int           `json:"failed"`
	Skipped  int           `json:"skipped,omitempty"`
	Flaky    int           `json:"flaky,omitempty"`
	Coverage *float64      `json:"line_coverage,omitempty" jsonschema:"In percent. Absent when partial."`
	Failures []failure     `json:"failures,omitempty" jsonschema:"Failed tests and compiler errors."`
	More     int           `json:"more_failures,omitempty"`
	Problems []string      `json:"problems,omitempty"`
	Note     string        `json:"note,omitempty"`
}

// What a summary keeps. It is little, since a client shows a result twice: as text and as data.
const (
	keptFailures   = 5
	keptCauseBytes = 200
)

// verdictOn cuts a result down to what an agent acts on.
func verdictOn(r *result.Result, verbosity string) verdict {
	v := verdict{
		Status:  r.Status,
		Passed:  r.Tests.Passed,
		Failed:  r.Tests.Failed,
		Skipped: r.Tests.Skipped,
		Flaky:   r.Tests.Flaky,
	}
	if r.Status == result.OK && len(wording.AffectedAndLeftOut(r)) > 0 {
		v.Note = wording.HeadlineWithLegs(r, func(task string) string { return task })
	}
	if verbosity == envelope.None {
		return v
	}
	if !r.Coverage.Partial {
		v.Coverage = r.Coverage.Percent
	}
	if r.Status == result.OK && r.Tests.Total == 0 && v.Note == "" {
		v.Note = wording.Headline(r)
	}
	if verbosity == envelope.Full {
		v.Failures = failuresOf(r)
		v.Problems = otherProblems(slices.Concat(r.Errors, r.Warnings))
		return v
	}
	v.Failures, v.More = shortened(failuresOf(r))
	v.Problems = otherProblems(envelope.View(r, envelope.Summary).Errors)
	return v
}

// shortened keeps the first few failures, with short causes and no traces.
func shortened(failures []failure) (kept []failure, leftOut int) {
	for _, f := range failures[:min(len(failures), keptFailures)] {
		f.Cause = phrase.Truncate(f.Cause, keptCauseBytes)
		f.Trace = ""
		kept = append(kept, f)
	}
	return kept, len(failures) - len(kept)
}

// otherProblems words the problems that the list of failures does not already show.
func otherProblems(problems []result.Problem) []string {
	var texts []string
	for _, problem := range problems {
		if !problem.CountsFailures() && len(problem.CompileFailures) == 0 {
			texts = append(texts, refusal(problem).Error())
		}
	}
	return texts
}
