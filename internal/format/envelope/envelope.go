// Package envelope owns the result's JSON form: its verbosities, and reading and writing it.
package envelope

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// SchemaVersion rises when a field is removed, renamed or retyped. Additions are free.
const SchemaVersion = 2

// FileName is the name of the file that holds the full envelope.
const FileName = "envelope.json"

// The verbosities.
const (
	None    = "none"
	Summary = "summary"
	Full    = "full"
)

// What the summary keeps.
const (
	keptFailures   = 20
	keptScores     = 30
	keptSkips      = 25
	keptOfOthers   = 10
	keptCauseBytes = 300
	// About 2,000 tokens, whatever the length of the names.
	keptFailureBytes = 7500
	fewestSkips      = 2
)

// New starts the result of a command.
func New(subcommand, version, projectRoot string) *result.Result {
	return &result.Result{
		Tool:          "kmp-test",
		SchemaVersion: SchemaVersion,
		Subcommand:    subcommand,
		Version:       version,
		ProjectRoot:   projectRoot,
		Coverage:      result.Coverage{Tool: "none"},
	}
}

// Encode returns one line of JSON.
func Encode(r *result.Result, verbosity string) []byte {
	view := View(r, verbosity)
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(view); err != nil {
		panic(err) // a result holds nothing without a JSON form
	}
	// The Actions runner obeys this sequence anywhere in a line of output.
	return bytes.ReplaceAll(line.Bytes(), []byte("##["), []byte(`#\u0023[`))
}

// Read reads a full envelope.
func Read(path string) (*result.Result, error) {
	var r result.Result
	return &r, store.ReadJSON(path, SchemaVersion, &r)
}

// View returns as much of a result as a verbosity shows. It leaves r as it is.
func View(r *result.Result, verbosity string) *result.Result {
	view := *r
	t := trimmer{}
	switch verbosity {
	case None:
		t.countsOnly(&view)
	case Summary:
		t.summarise(&view)
	}
	view.Modules, view.Skipped = nonNil(view.Modules), nonNil(view.Skipped)
	view.Errors, view.Warnings = nonNil(view.Errors), nonNil(view.Warnings)
	if len(t) > 0 {
		view.Omitted = t
	}
	return &view
}

func nonNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// trimmer counts what each list lost.
type trimmer map[string]int

func keep[T any](t trimmer, name string, list []T, most int) []T {
	if len(list) > most {
		t[name] += len(list) - most
	}
	return slices.Clone(list[:min(len(list), most)])
}

// keepProblems keeps the first problem of each code however many there are, so that no kind goes unseen.
func (t trimmer) keepProblems(name string, problems []result.Problem, perCode int) []result.Problem {
	seen := map[result.Code]int{}
	return slices.DeleteFunc(slices.Clone(problems), func(p result.Problem) bool {
		if seen[p.Code]++; seen[p.Code] > perCode {
			t[name]++
		}
		return seen[p.Code] > perCode
	})
}

func (t trimmer) countsOnly(r *result.Result) {
	r.Modules, r.Flaky, r.Slowest, r.Plan, r.Warnings, r.Origin, r.EnvelopePath = nil, nil, nil, nil, nil, nil, ""
	r.Skipped = slices.DeleteFunc(slices.Clone(r.Skipped), func(skip result.Skip) bool { return !skip.Affected })
	r.Attachments, r.Changed, r.Evidence, r.Advice, r.Parallel, r.Android, r.Isolated = nil, nil, nil, result.Advice{}, nil, nil, nil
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
	r.Errors = trimmer{}.keepProblems("", r.Errors, 1)
	for i, problem := range r.Errors {
		r.Errors[i] = result.Problem{Code: problem.Code, Message: phrase.Truncate(problem.Message, 80)}
		if problem.Code == result.ModuleFailed { // the counts say it
			r.Errors[i].Message = ""
		}
	}
}

func (t trimmer) summarise(r *result.Result) {
	r.Modules = slices.Clone(r.Modules)
	room, bytesLeft := keptFailures, keptFailureBytes
	for i, module := range r.Modules {
		var failures []result.Failure
		for _, failure := range module.Failures {
			if room == 0 || bytesLeft <= 0 {
				t["test_failures"]++
				continue
			}
			failure.Trace, failure.Cause = "", phrase.Truncate(failure.Cause, keptCauseBytes)
			text, _ := json.Marshal(failure) // it has a JSON form
			failures, room, bytesLeft = append(failures, failure), room-1, bytesLeft-len(text)
		}
		r.Modules[i] = result.Module{Name: module.Name, Tests: module.Tests, Failures: failures}
	}
	r.Flaky, r.Slowest, r.Coverage.Modules = keep(t, "flaky", r.Flaky, keptOfOthers), nil, nil
	t.summariseAdvice(r)
	r.Attachments = keep(t, "attachments", r.Attachments, keptOfOthers)
	if r.Coverage.Patch != nil {
		patch := *r.Coverage.Patch
		patch.Uncovered = keep(t, "uncovered", patch.Uncovered, keptOfOthers)
		patch.UnknownFiles = keep(t, "unknown_files", patch.UnknownFiles, keptOfOthers)
		patch.UnmeasuredFiles = keep(t, "unmeasured", patch.UnmeasuredFiles, keptOfOthers)
		r.Coverage.Patch = &patch
	}
	r.Errors, r.Warnings = t.keepProblems(
		"errors",
		r.Errors,
		keptOfOthers,
	), t.keepProblems(
		"warnings",
		r.Warnings,
		keptOfOthers,
	)
	for i := range r.Errors {
		failures := keep(t, "compile_failures", r.Errors[i].CompileFailures, keptOfOthers)
		for j := range failures {
			failures[j].Diagnostics = keep(t, "diagnostics", failures[j].Diagnostics, keptOfOthers)
		}
		r.Errors[i].CompileFailures = failures
	}
	if r.Subject == result.OfPlan || r.DryRun { // the plan, and what it leaves out, is what was asked for
		return
	}
	r.Plan, r.Skipped = nil, slices.Clone(r.Skipped)
	slices.SortStableFunc(r.Skipped, func(a, b result.Skip) int { return cmp.Compare(routine(a), routine(b)) })
	// The more modules there are to list, the less room is left for routine skips.
	unexpected := len(
		slices.DeleteFunc(slices.Clone(r.Skipped), func(skip result.Skip) bool { return routine(skip) > 0 }),
	)
	r.Skipped = keep(t, "skipped", r.Skipped, max(fewestSkips, min(unexpected, keptOfOthers), keptSkips-len(r.Modules)))
}

// summariseAdvice keeps what to test next where that was asked for, and otherwise the risk of the changed methods.
func (t trimmer) summariseAdvice(r *result.Result) {
	r.Coverage.CoverageAccounts = result.CoverageAccounts{}
	if r.Subject != result.OfCoverage {
		r.Advice, r.Coverage.ReportFile = result.Advice{Risk: r.RiskiestChanged()}, ""
	}
	r.Advice = result.Advice{
		UncoveredMethods: keep(
			t,
			"uncovered_methods",
			r.UncoveredMethods,
			keptOfOthers,
		),
		UncoveredBranches: keep(t, "uncovered_branches", r.UncoveredBranches, keptOfOthers),
		Risk:              keep(t, "risk", r.Risk, keptOfOthers),
	}
	if r.Benchmark != nil {
		r.Benchmark = result.Ptr(*r.Benchmark)
		r.Benchmark.Scores = keep(t, "scores", r.Benchmark.Scores, keptScores)
	}
	if r.Subject != result.OfPack && r.ExitCode == 0 { // a green run needs no looking into
		r.Evidence = nil
	}
}

// routine is 0 for the skips that a reader would not expect.
func routine(skip result.Skip) int {
	if skip.Affected ||
		slices.Contains(
			[]result.Code{result.Blocked, result.FailFast, result.TaskDisabled, result.AllowedSkip},
			skip.Code,
		) {
		return 0
	}
	return 1
}
