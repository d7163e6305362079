package history

import (
	"maps"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Baseline is the default branch's figures.
type Baseline struct {
	Format int `json:"format"`
	// Lines has an entry for each module that was measured whole.
	Lines map[string]result.Ratio `json:"lines"`
	// Failing lists each module's failing tests.
	Failing map[string][]string `json:"failing"`
	// Scores holds the latest of each benchmark, by its key.
	Scores map[string]result.Score `json:"scores,omitempty"`
}

// Baseline returns the default branch's figures, or nil.
func (s *Store) Baseline() *Baseline {
	if baseline, found := load[Baseline](s, SharedDir, "baseline.json"); found {
		return &baseline
	}
	return nil
}

// SaveBaseline makes a result the baseline. A module that it did not test or measure whole keeps its earlier entry.
func (s *Store) SaveBaseline(r *result.Result) {
	old, _ := load[Baseline](s, SharedDir, "baseline.json")
	baseline := Baseline{
		Format:  Format,
		Lines:   map[string]result.Ratio{},
		Failing: map[string][]string{},
		Scores:  old.Scores,
	}
	if len(r.Coverage.Modules) == 0 {
		maps.Copy(baseline.Lines, old.Lines)
	}
	for _, module := range r.Coverage.Modules {
		if module.Status.Whole() {
			baseline.Lines[module.Module] = module.Lines()
		} else if lines, known := old.Lines[module.Module]; known && module.Status != result.SkippedByUser {
			baseline.Lines[module.Module] = lines
		}
	}
	maps.Copy(baseline.Failing, old.Failing)
	for _, module := range r.Modules {
		if module.Tests > 0 {
			delete(baseline.Failing, module.Name)
		}
		for _, failure := range module.Failures {
			baseline.Failing[module.Name] = append(baseline.Failing[module.Name], failure.Test)
		}
	}
	s.save(baseline, SharedDir, "baseline.json")
}

// SaveScores makes benchmarks' scores the ones that later runs are compared with.
func (s *Store) SaveScores(scores []result.Score) {
	baseline, _ := load[Baseline](s, SharedDir, "baseline.json")
	baseline.Format = Format
	if baseline.Scores == nil {
		baseline.Scores = map[string]result.Score{}
	}
	for _, score := range scores {
		score.Change = nil
		score.Verdict = ""
		baseline.Scores[score.Key()] = score
	}
	s.save(baseline, SharedDir, "baseline.json")
}
