package learn

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/blob"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect/planned"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/covjoin"
)

// Results returns the results of legs and the coverage of modules for which the plan has fingerprints.
func Results(shards *planned.Shards, joined covjoin.Joined) history.Results {
	results := history.Results{Legs: map[string]history.LegResult{}, Modules: map[string]history.ModuleResult{}}
	// sound holds the tasks whose coverage a later run may count without running them.
	sound := sets.Set{}
	for _, leg := range shards.Legs {
		if leg.Status == result.LegReused {
			continue
		}
		skipped := leg.Status == result.LegSkipped
		compiled := skipped && leg.Planned.CompileOnly
		hasResult := leg.Status == result.LegPassed || leg.Status == result.LegFailed || compiled
		if hasResult && leg.Planned.Fingerprint != "" {
			results.Legs[leg.Planned.ID()] = legResult(leg, shards.Plan.Graph)
		}
		sound[leg.Planned.Task] = results.Legs[leg.Planned.Task].Green || skipped && !compiled
	}

	inputsChanged := slices.ContainsFunc(shards.Latest, func(folder *planned.Folder) bool { return !folder.SameInputs })
	for _, module := range shards.Plan.Coverage.Modules {
		files, isWhole := joined.Whole(module.Module)
		hasUnsoundLeg := slices.ContainsFunc(module.Feeders, func(task string) bool { return !sound[task] })
		// Without a leg of its own, nothing says which shard compiled the module.
		mayHaveChanged := len(module.Feeders) == 0 && inputsChanged
		if isWhole && module.Fingerprint != "" && !hasUnsoundLeg && !mayHaveChanged {
			results.Modules[module.Module] = moduleResult(module.Fingerprint, files)
		}
	}
	return results
}

func moduleResult(fingerprint string, files map[string]coverage.Lines) history.ModuleResult {
	// The lines are packed again when they are saved, so that they are not held twice.
	packed, _ := blob.From(func() ([]byte, error) { return history.PackFiles(files), nil })
	return history.ModuleResult{Fingerprint: fingerprint, Files: packed}
}

func legResult(leg *planned.Leg, graph project.Graph) history.LegResult {
	kept := history.LegResult{Fingerprint: leg.Planned.Fingerprint, Tests: leg.Tests, Green: isGreen(leg, graph)}
	if kept.Green && len(leg.Parts) == 1 {
		kept.Data = executionData(leg.Parts[0])
	}
	return kept
}

// isGreen reports whether a leg's result may stand in for running it again.
func isGreen(leg *planned.Leg, graph project.Graph) bool {
	tests := leg.Tests
	// A leg whose tests were all skipped would pass for one that had run them.
	allSkipped := tests.Passed == 0 && tests.Skipped > 0
	if leg.Status == result.LegFailed || tests.Flaky+tests.Quarantined > 0 || allSkipped {
		return false
	}
	return !slices.ContainsFunc(leg.Parts, func(part *planned.Part) bool {
		folder := part.Folder
		return !folder.SameInputs || len(folder.Errors) > 0 || finalizerFailed(leg.Planned.Task, folder, graph)
	})
}

// finalizerFailed reports a failure that would not come again if the task were reused.
func finalizerFailed(task string, folder *planned.Folder, graph project.Graph) bool {
	if len(folder.CompileFailures) == 0 {
		return false
	}
	triggered := graph.Triggered(task)
	return slices.ContainsFunc(folder.CompileFailures, func(failure result.CompileFailure) bool {
		return triggered[failure.Task]
	})
}

// executionData returns the coverage agent's files by their paths in the build, or nil if any cannot be read.
func executionData(part *planned.Part) map[string]blob.Blob {
	data := map[string]blob.Blob{}
	for file, copied := range part.Ran.CoverageData {
		content, err := blob.From(part.Folder.File(copied).ReadAll)
		if err != nil {
			return nil
		}
		data[file] = content
	}
	return data
}
