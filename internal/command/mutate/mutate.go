// Package mutate owns mutation testing: putting deliberate faults into a copy of the tree, and judging what the tests make of each.
package mutate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
)

// Trial is one run of tests in the copy: of some named ones, or else of the legs that some files affect.
type Trial struct {
	Files []string
	// Named lists tests by task.
	Named map[string][]string
	// Coverage asks for the measured sources.
	Coverage bool
	// BaselineMS is the longest that a run without a mutation took, and 0 for such a run itself.
	BaselineMS int64
}

// Runner runs a trial.
type Runner func(Trial) (*result.Result, []coverage.Source)

// Experiment tries mutations in one copy.
type Experiment struct {
	Copy *Copy
	Run  Runner
	Say  func(string)
	// Result gets the verdicts.
	Result *result.Result

	baselineMS int64
}

func (t *Trial) add(m Mutation) {
	task, test, named := strings.Cut(m.Test, "::")
	if !named {
		t.Files = append(t.Files, m.File)
		return
	}
	if t.Named == nil {
		t.Named = map[string][]string{}
	}
	task = ":" + strings.TrimPrefix(task, ":")
	t.Named[task] = append(t.Named[task], strings.Replace(test, "#", ".", 1))
}

// requireGreen refuses a baseline that is not, since any mutation would then seem to be killed.
func (e *Experiment) requireGreen(trial Trial) (*result.Result, []coverage.Source, error) {
	e.Say("Running the tests without a mutation")
	r, sources := e.Run(trial)
	e.baselineMS = max(1, e.baselineMS, r.DurationMS)
	if r.ExitCode == 0 && (trial.Named == nil || r.Tests.Passed > 0) {
		return r, sources, nil
	}
	e.Result.Modules, e.Result.Tests, e.Result.Errors = r.Modules, r.Tests, append(e.Result.Errors, r.Errors...)
	if r.ExitCode == 3 {
		return nil, nil, errStopped
	}
	return nil, nil, result.Errorf(
		result.BaselineFailed,
		"The tests do not pass without a mutation, or a named one did not run. Fix that first.",
	)
}

// errStopped ends an experiment whose result already says why.
var errStopped = errors.New("stopped")

// FromManifest tries each mutation that a user wrote.
func (e *Experiment) FromManifest(ctx context.Context, mutations []Mutation) error {
	var affected Trial
	checked := sets.Set{}
	for _, m := range mutations {
		if m.Test == "" {
			affected.add(m)
			continue
		}
		// Each by itself, since a name that matches nothing would hide among the others.
		var named Trial
		if named.add(m); !checked[m.Test] {
			if _, _, err := e.requireGreen(named); err != nil {
				return unlessStopped(err)
			}
		}
		checked[m.Test] = true
	}
	if len(affected.Files) > 0 {
		if _, _, err := e.requireGreen(affected); err != nil {
			return unlessStopped(err)
		}
	}
	return e.try(ctx, mutations, 0)
}

func unlessStopped(err error) error {
	if errors.Is(err, errStopped) {
		return nil
	}
	return err
}

// FromChanges tries up to most mutations of its own on the changed lines, which are given by file.
func (e *Experiment) FromChanges(ctx context.Context, changed map[string][][2]int, most int) error {
	files := slices.DeleteFunc(sets.Keys(changed), func(file string) bool { return !repopath.IsCode(file) })
	if len(files) == 0 {
		return e.try(ctx, nil, 0)
	}
	baseline, sources, err := e.requireGreen(Trial{Files: files, Coverage: true})
	if err != nil {
		return unlessStopped(err)
	}
	if baseline.Tasks.Total > 0 && baseline.Coverage.TotalLines == nil {
		return result.Errorf(
			result.CoverageDataUnavailable,
			"Mutations are proposed for covered lines, and there is no coverage. Apply the Kover or JaCoCo plugin, or give a --manifest.",
		)
	}
	var mutations []Mutation
	for _, source := range sources {
		if source.Changed = changed[source.Path]; len(source.Changed) > 0 {
			text, _ := os.ReadFile(filepath.Join(e.Copy.Root, source.Path)) // a report has just named it
			mutations = append(mutations, Propose(source, string(text))...)
		}
	}
	return e.try(ctx, mutations[:min(len(mutations), most)], max(0, len(mutations)-most))
}

func (e *Experiment) try(ctx context.Context, mutations []Mutation, notRun int) error {
	all := &result.Mutation{
		Counts:  map[string]int{result.Killed: 0, result.Survived: 0, result.DidNotCompile: 0, result.Undecided: 0},
		Mutants: []result.Mutant{},
		NotRun:  notRun,
	}
	e.Result.Mutation = all
	defer e.conclude(all)
	for i, m := range mutations {
		e.Say(fmt.Sprintf("Mutation %d of %d: %s at %s:%d", i+1, len(mutations), m.Label, m.File, m.Line))
		mutant, trial := result.Mutant{
			Label:   m.Label,
			Place:   result.Place{File: m.File, Line: m.Line},
			Find:    m.Find,
			Replace: m.Replace,
		}, Trial{
			BaselineMS: e.baselineMS,
		}
		trial.add(m)
		err := e.Copy.with(m, func() {
			r, _ := e.Run(trial)
			mutant.Verdict, mutant.Detail = judge(r)
		})
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			return err
		}
		all.Mutants = append(all.Mutants, mutant)
		all.Counts[mutant.Verdict]++
	}
	return nil
}

// judge takes a test that hangs for one that has noticed.
func judge(r *result.Result) (verdict, detail string) {
	for _, module := range r.Modules {
		for _, failure := range module.Failures {
			if failure.Quarantined == "" {
				return result.Killed, failure.Test
			}
		}
	}
	for _, problem := range r.Errors {
		for _, failure := range problem.CompileFailures {
			return result.DidNotCompile, failure.Diagnostics[0].Message
		}
	}
	switch {
	case len(r.Errors) > 0:
		return result.Undecided, r.Errors[0].Message
	case r.Tasks.Total == 0:
		return result.Survived, "no test reaches the file"
	}
	return result.Survived, result.Count(r.Tests.Passed, "test") + " passed"
}

func (e *Experiment) conclude(all *result.Mutation) {
	if n := all.Counts[result.Survived]; n > 0 {
		e.Result.Fail(
			result.Errorf(
				result.MutationSurvived,
				"%s survived. For each, add a test that it would fail.",
				result.Count(n, "mutation"),
			),
		)
	}
	if n := all.Counts[result.Undecided]; n > 0 {
		e.Result.Fail(
			result.Errorf(
				result.MutationUndecided,
				"The tests gave no verdict on %s. Each one's detail says why.",
				result.Count(n, "mutation"),
			),
		)
	}
	if broken := all.Counts[result.DidNotCompile]; broken+all.NotRun > 0 {
		e.Result.Warn(
			result.MutationsUnproven,
			"Nothing was learnt from %d that did not compile, and %d past --max-mutations.",
			broken,
			all.NotRun,
		)
	}
}
