package history

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// saveAll records one run for each timing of a task, and returns the record.
func saveAll(t *testing.T, timings ...TaskTiming) TaskTiming {
	s := &Store{Dir: t.TempDir()}
	for _, timing := range timings {
		s.SaveTimings(Timings{Tasks: map[string]TaskTiming{":test": timing}})
	}
	return s.Timings().Tasks[":test"]
}

func TestTimesAreSmoothed(t *testing.T) {
	got := saveAll(t,
		TaskTiming{Seconds: result.Ptr(100.0), Classes: map[string]float64{"Kept": 10, "Deleted": 90}},
		TaskTiming{Seconds: result.Ptr(200.0), Classes: map[string]float64{"Kept": 20, "New": 180}})
	Equal(t, "seconds", got.Seconds, result.Ptr(130.0))
	Equal(t, "classes", got.Classes, map[string]float64{"Kept": 13, "New": 180})
	Equal(t, "last run", got.LastRun, 2)
}

func TestACacheHitDoesNotShortenATime(t *testing.T) {
	classes := map[string]float64{"Kept": 10}
	got := saveAll(t, TaskTiming{Seconds: result.Ptr(100.0), Classes: classes}, TaskTiming{HitRate: 1, HitSeconds: 0.5})
	want := TaskTiming{Seconds: result.Ptr(100.0), Classes: classes, HitRate: 0.3, HitSeconds: 0.5, LastRun: 2}
	Equal(t, "timing", got, want)
}

func TestImpossibleTimesAreDropped(t *testing.T) {
	const tasks = `{":a": {"seconds": -1}, ":b": {"hit_rate": 7}, ":c": {"seconds": 2}}`
	dir := NewDir(t, map[string]string{"shared/timings.json": `{"format": 1, "tasks": ` + tasks + `}`})
	Equal(t, "tasks", (&Store{Dir: dir.Root}).Timings().Tasks, map[string]TaskTiming{":c": {Seconds: result.Ptr(2.0)}})
}
