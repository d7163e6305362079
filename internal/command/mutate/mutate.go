// Package mutate owns mutation testing. It puts deliberate faults into a copy of the tree,
// and judges what the tests make of each.
package mutate

import (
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

// requireGreen runs a trial without a mutation. It must pass, or else any mutation would seem to be killed.
func (e *Experiment) requireGreen(trial Trial) (*result.Result, []coverage.Source, error) {
	e.Say("Running the tests without a mutation")
	r, sources := e.Run(trial)
	e.baselineMS = max(1, e.baselineMS, r.DurationMS)
	if r.ExitCode == 0 && (trial.Named == nil || r.Tests.Passed > 0) {
		return r, sources, nil
	}
	e.Result.Modules = r.Modules
	e.Result.Tests = r.Tests
	e.Result.Errors = append(e.Result.Errors, r.Errors...)
	if r.ExitCode == 3 { // the run could not finish, which says nothing of the tests
		return nil, nil, errStopped
	}
	const message = "The tests do not pass without a mutation, or a named one did not run. Fix that first."
	return nil, nil, result.Errorf(result.BaselineFailed, message)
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
		if checked[m.Test] {
			continue
		}
		checked.Add(m.Test)
		// Each named test runs by itself, since a name that matches nothing would hide among the others.
		var named Trial
		named.add(m)
		if _, _, err := e.requireGreen(named); err != nil {
			return unlessStopped(err)
		}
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

// FromChanges proposes mutations on the changed lines, which are given by file. It tries no more than limit.
func (e *Experiment) FromChanges(ctx context.Context, changed map[string][][2]int, limit int) error {
	files := slices.DeleteFunc(sets.Keys(changed), func(file string) bool { return !repopath.IsCode(file) })
	if len(files) == 0 {
		return e.try(ctx, nil, 0)
	}
	baseline, sources, err := e.requireGreen(Trial{Files: files, Coverage: true})
	if err != nil {
		return unlessStopped(err)
	}
	if baseline.Tasks.Total > 0 && baseline.Coverage.TotalLines == nil {
		const message = "Mutations are proposed for covered lines, and there is no coverage. " +
			"Apply the Kover or JaCoCo plugin, or give a --manifest."
		return result.Errorf(result.CoverageDataUnavailable, message)
	}
	var mutations []Mutation
	for _, source := range sources {
		source.Changed = changed[source.Path]
		if len(source.Changed) > 0 {
			text, _ := os.ReadFile(filepath.Join(e.Copy.Root, source.Path)) // a report has just named it
			mutations = append(mutations, Propose(source, string(text))...)
		}
	}
	tried := min(len(mutations), limit)
	return e.try(ctx, mutations[:tried], len(mutations)-tried)
}

func (e *Experiment) try(ctx context.Context, mutations []Mutation, notRun int) error {
	all := &result.Mutation{
		Counts:  map[string]int{result.Killed: 0, result.Survived: 0, result.DidNotCompile: 0, result.Undecided: 0},
		Mutants: []result.Mutant{},
		NotRun:  notRun,
	}
	e.Result.Mutation = all
	defer conclude(e.Result)
	for i, m := range mutations {
		e.Say(fmt.Sprintf("Mutation %d of %d: %s at %s:%d", i+1, len(mutations), m.Label, m.File, m.Line))
		mutant, err := e.tryOne(m)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			return err
		}
		all.Mutants = append(all.Mutants, mutant)
		all.Counts[mutant.Verdict]++
	}
	return nil
}

func (e *Experiment) tryOne(m Mutation) (result.Mutant, error) {
	mutant := result.Mutant{
		Label:   m.Label,
		Place:   result.Place{File: m.File, Line: m.Line},
		Find:    m.Find,
		Replace: m.Replace,
	}
	trial := Trial{BaselineMS: e.baselineMS}
	trial.add(m)
	err := e.Copy.with(m, func() {
		r, _ := e.Run(trial)
		mutant.Verdict, mutant.Detail = judge(r)
	})
	return mutant, err
}
