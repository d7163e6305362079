package history

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestTimesAreSmoothedAndCacheHitsDoNotShortenThem(t *testing.T) {
	s := &Store{Dir: t.TempDir()}
	save := func(timing TaskTiming) TaskTiming {
		s.SaveTimings(Timings{Tasks: map[string]TaskTiming{":test": timing}})
		return s.Timings().Tasks[":test"]
	}
	save(TaskTiming{Seconds: result.Ptr(100.0), Classes: map[string]float64{"Kept": 10, "Deleted": 90}})
	got := save(TaskTiming{Seconds: result.Ptr(200.0), Classes: map[string]float64{"Kept": 20, "New": 180}})
	Equal(
		t,
		"after a slower run",
		got,
		TaskTiming{Seconds: result.Ptr(130.0), Classes: map[string]float64{"Kept": 13, "New": 180}, LastRun: 2},
	)
	got = save(TaskTiming{HitRate: 1, HitSeconds: 0.5})
	Equal(
		t,
		"after a cache hit",
		[]float64{*got.Seconds, got.HitRate, got.HitSeconds, got.Classes["Kept"]},
		[]float64{130, 0.3, 0.5, 13},
	)
}

func TestImpossibleTimesAreDropped(t *testing.T) {
	dir := NewDir(
		t,
		map[string]string{
			"shared/timings.json": `{"format": 1, "tasks": {":a": {"seconds": -1}, ":b": {"hit_rate": 7}, ":c": {"seconds": 2}}}`,
		},
	)
	Equal(t, "tasks", (&Store{Dir: dir.Root}).Timings().Tasks, map[string]TaskTiming{":c": {Seconds: result.Ptr(2.0)}})
}
