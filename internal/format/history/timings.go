package history

import (
	"maps"
)

// A new measurement counts for this much, so that one slow runner does not redraw the plan.
const newShare = 0.3

// A task that has not been seen for this many runs is taken to be gone.
const forgetAfterRuns = 200

// Timings is how long things took, smoothed over runs.
type Timings struct {
	Format int                   `json:"format"`
	Runs   int                   `json:"runs"`
	Tasks  map[string]TaskTiming `json:"tasks"`
	// Hosts is keyed by the kind of runner.
	Hosts map[string]HostTiming `json:"hosts"`
	// Flakes counts the runs in which a test was flaky.
	Flakes map[string]int `json:"flakes,omitempty"`
}

// TaskTiming is one task's record.
type TaskTiming struct {
	// Seconds is its time when it executes, and nil until it has been seen to.
	Seconds *float64 `json:"seconds"`
	// HitRate is the share of runs in which it was up to date or cached, and HitSeconds its time then.
	HitRate    float64 `json:"hit_rate"`
	HitSeconds float64 `json:"hit_seconds"`
	// Classes holds the seconds of a test task's outermost classes.
	Classes map[string]float64 `json:"classes,omitempty"`
	LastRun int                `json:"last_run"`
}

// HostTiming is one kind of runner's record.
type HostTiming struct {
	// StartupSeconds passes between launching Gradle and its first task.
	StartupSeconds float64 `json:"startup_seconds"`
	Workers        int     `json:"workers"`
}

// Timings returns the recorded times, which may be none.
func (s *Store) Timings() Timings {
	timings, _ := load[Timings](s, SharedDir, "timings.json")
	maps.DeleteFunc(timings.Tasks, func(_ string, t TaskTiming) bool { return !t.isPossible() })
	return timings
}

func (t TaskTiming) isPossible() bool {
	for _, seconds := range t.Classes {
		if seconds < 0 {
			return false
		}
	}
	return t.HitRate >= 0 && t.HitRate <= 1 && t.HitSeconds >= 0 && (t.Seconds == nil || *t.Seconds >= 0)
}

// FlakeKey names a test in Flakes.
func FlakeKey(module, test string) string { return module + " " + test }

// FlakeRates is the share of the recorded runs in which each test was flaky.
func (t Timings) FlakeRates() map[string]float64 {
	rates := map[string]float64{}
	for test, runs := range t.Flakes {
		rates[test] = min(1, float64(runs)/float64(max(t.Runs, 1)))
	}
	return rates
}

// SaveTimings blends one run's measurements into the record.
func (s *Store) SaveTimings(measured Timings) {
	if len(measured.Tasks)+len(measured.Flakes) == 0 {
		return
	}
	old := s.Timings()
	all := Timings{
		Format: Format,
		Runs:   old.Runs + 1,
		Tasks:  map[string]TaskTiming{},
		Hosts:  map[string]HostTiming{},
		Flakes: map[string]int{},
	}
	maps.Copy(all.Flakes, old.Flakes)
	for test, runs := range measured.Flakes {
		all.Flakes[test] += runs
	}
	maps.Copy(all.Tasks, old.Tasks)
	maps.Copy(all.Hosts, old.Hosts)
	for path, now := range measured.Tasks {
		if before, known := all.Tasks[path]; known {
			now = before.blend(now)
		}
		now.LastRun = all.Runs
		all.Tasks[path] = now
	}
	maps.DeleteFunc(all.Tasks, func(_ string, t TaskTiming) bool { return all.Runs-t.LastRun > forgetAfterRuns })
	for host, now := range measured.Hosts {
		if before, known := all.Hosts[host]; known {
			now.StartupSeconds = smooth(before.StartupSeconds, now.StartupSeconds)
		}
		all.Hosts[host] = now
	}
	s.save(all, SharedDir, "timings.json")
}

func (t TaskTiming) blend(now TaskTiming) TaskTiming {
	switch {
	case now.Seconds == nil:
		now.Seconds = t.Seconds
	case t.Seconds != nil:
		seconds := smooth(*t.Seconds, *now.Seconds)
		now.Seconds = &seconds
	}
	if now.HitRate == 0 {
		now.HitSeconds = t.HitSeconds
	}
	now.HitRate = smooth(t.HitRate, now.HitRate)
	if now.Classes == nil {
		now.Classes = t.Classes
		return now
	}
	for class, seconds := range now.Classes {
		if before, known := t.Classes[class]; known {
			now.Classes[class] = smooth(before, seconds)
		}
	}
	return now
}

func smooth(before, now float64) float64 { return before + newShare*(now-before) }
