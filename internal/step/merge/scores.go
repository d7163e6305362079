package merge

import (
	"io"
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/scores"
)

// readScores reads a benchmark's results, and reports whether all could be read.
func (m *merger) readScores(p *part) (all []result.Score, whole bool) {
	for _, name := range p.ran.Scores {
		file := p.shard.source(name)
		file.read(func(f *os.File) error {
			data, err := io.ReadAll(io.LimitReader(f, store.MaxBytes))
			if err != nil {
				return err
			}
			found, err := scores.Parse(data)
			all = append(all, found...)
			return err
		})
		if file.err != nil {
			m.unreadable(file, p.ran.Task)
			return all, false
		}
	}
	return all, true
}

func (m *merger) noteScores(l *leg) {
	block := m.result.Benchmark
	if block == nil || l.planned == nil {
		return
	}
	block.Total, block.Passed, block.Failed = m.result.Tasks.Total, m.result.Tasks.Passed, m.result.Tasks.Failed
	block.Platforms = sets.Of(append(block.Platforms, l.planned.Target)...).Sorted()
	for _, score := range l.scores {
		if score.Task = l.planned.ID(); m.Baseline != nil {
			scores.Compare(&score, m.Baseline.Scores[score.Key()])
		}
		block.Scores = append(block.Scores, score)
	}
}
