package envelope

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const keptMessageBytes = 80

// keepCounts cuts a result down to the verbosity None: its counts, its errors' codes, and the skips that matter.
func keepCounts(r *result.Result) {
	dropDetails(r)
	r.Skipped = slices.DeleteFunc(slices.Clone(r.Skipped), func(skip result.Skip) bool { return !skip.Affected })
	if r.Benchmark != nil {
		r.Benchmark = result.Ptr(*r.Benchmark)
		r.Benchmark.Scores = []result.Score{}
	}
	if r.Mutation != nil {
		r.Mutation = &result.Mutation{Counts: r.Mutation.Counts, Mutants: []result.Mutant{}}
	}
	r.Coverage = result.Coverage{
		Tool:         r.Coverage.Tool,
		CoveredLines: r.Coverage.CoveredLines,
		MissedLines:  r.Coverage.MissedLines,
		TotalLines:   r.Coverage.TotalLines,
		Partial:      r.Coverage.Partial,
	}
	r.Errors = keepEachCode(r.Errors, 1, "errors", omitted{})
	for i, problem := range r.Errors {
		r.Errors[i] = result.Problem{Code: problem.Code}
		if problem.Code != result.ModuleFailed { // The counts say all that its message would.
			r.Errors[i].Message = phrase.Truncate(problem.Message, keptMessageBytes)
		}
	}
}

func dropDetails(r *result.Result) {
	r.Modules = nil
	r.Flaky = nil
	r.Slowest = nil
	r.Plan = nil
	r.Warnings = nil
	r.Origin = nil
	r.EnvelopePath = ""
	r.Attachments = nil
	r.Changed = nil
	r.Evidence = nil
	r.Advice = result.Advice{}
	r.Parallel = nil
	r.Android = nil
	r.Isolated = nil
}
