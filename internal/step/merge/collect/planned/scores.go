package planned

import (
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/scores"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// readScores reads a benchmark's results, up to the first file that cannot be read.
func (p *Part) readScores() ([]result.Score, []result.Problem) {
	if p.Ran == nil {
		return nil, nil
	}
	var all []result.Score
	for _, name := range p.Ran.Scores {
		file := p.Folder.File(name)
		found, err := parseScores(file)
		all = append(all, found...)
		if err != nil {
			return all, []result.Problem{file.Problem(err, p.Ran.Task)}
		}
	}
	return all, nil
}

func parseScores(file collect.File) ([]result.Score, error) {
	content, err := file.ReadAll()
	if err != nil {
		return nil, err
	}
	return scores.Parse(content)
}

// AddScores fills in the block of a benchmark run. baseline may be nil.
func (s *Shards) AddScores(block *result.Benchmark, tasks result.Tasks, baseline *history.Baseline) {
	block.Total = tasks.Total
	block.Passed = tasks.Passed
	block.Failed = tasks.Failed
	for _, leg := range s.Legs {
		if leg.isHidden() {
			continue
		}
		block.Platforms = sets.Of(append(block.Platforms, leg.Planned.Target)...).Sorted()
		for _, score := range leg.scores {
			score.Task = leg.Planned.ID()
			if baseline != nil {
				scores.Compare(&score, baseline.Scores[score.Key()])
			}
			block.Scores = append(block.Scores, score)
		}
	}
}
