package merge

import (
	"cmp"
	"io"
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/scores"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

// readScores reads a benchmark's results, and reports whether all could be read.
func (m *merger) readScores(l *leg) (whole bool) {
	for _, p := range l.parts {
		for i := 0; p.ran != nil && i < len(p.ran.Scores); i++ {
			file := p.shard.source(p.ran.Scores[i])
			file.read(func(f *os.File) error {
				data, readErr := io.ReadAll(io.LimitReader(f, store.MaxBytes))
				found, err := scores.Parse(data)
				l.scores = append(l.scores, found...)
				return cmp.Or(readErr, err)
			})
			if file.err != nil {
				m.unreadable(file, p.ran.Task)
				return false
			}
		}
	}
	return true
}

func (m *merger) noteScores(l *leg) {
	block := m.result.Benchmark
	if block == nil || l.planned == nil {
		return
	}
	block.Total, block.Passed, block.Failed = m.result.Tasks.Total, m.result.Tasks.Passed, m.result.Tasks.Failed
	block.Platforms = project.SetOf(append(block.Platforms, l.planned.Target)...).Sorted()
	for _, score := range l.scores {
		if score.Task = l.planned.ID(); m.Baseline != nil {
			scores.Compare(&score, m.Baseline.Scores[score.Key()])
		}
		block.Scores = append(block.Scores, score)
	}
}
