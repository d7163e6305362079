package history

import (
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const trendRuns = 100

// Point is one run of the default branch.
type Point struct {
	TimeMS int64        `json:"time_ms"`
	Commit string       `json:"commit"`
	Tests  result.Tests `json:"tests"`
	// Coverage is nil when it is unknown or partial.
	Coverage *float64 `json:"coverage"`
}

type trend struct {
	Format int     `json:"format"`
	Points []Point `json:"points"`
}

// Trend returns the default branch's last runs, the oldest first.
func (s *Store) Trend() []Point {
	stored, _ := load[trend](s, SharedDir, "trend.json")
	return stored.Points
}

// SaveTrend adds a run.
func (s *Store) SaveTrend(r *result.Result, commit string, now time.Time) {
	point := Point{TimeMS: now.UnixMilli(), Commit: commit, Tests: r.Tests}
	if !r.Coverage.Partial {
		point.Coverage = r.Coverage.Percent
	}
	points := append(s.Trend(), point)
	s.save(trend{Format: Format, Points: points[max(0, len(points)-trendRuns):]}, SharedDir, "trend.json")
}
