package merge

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// lessons gathers times from the tasks that succeeded, and results that the plan's fingerprints can vouch for.
func (m *merger) lessons() Lessons {
	lessons := Lessons{
		Timings: history.Timings{Tasks: m.taskTimes(), Hosts: m.hostTimes()},
		Results: history.Results{Legs: map[string]history.LegResult{}, Modules: map[string]history.ModuleResult{}},
	}
	lessons.Timings.Flakes = map[string]int{}
	for _, flaky := range m.result.Flaky {
		lessons.Timings.Flakes[history.FlakeKey(flaky.Module, flaky.Test)] = 1
	}
	green := sets.Set{}
	for _, mod := range m.modules {
		for _, l := range slices.Concat(mod.legs, mod.hidden) {
			if l.planned == nil || l.status == result.LegReused {
				continue
			}
			timeLeg(l, lessons.Timings.Tasks)
			compiled := l.planned.CompileOnly && l.status == result.LegSkipped
			if l.planned.Fingerprint != "" &&
				(l.status == result.LegPassed || l.status == result.LegFailed || compiled) {
				lessons.Results.Legs[l.planned.ID()] = m.legResult(l)
			}
			green[l.planned.Task] = lessons.Results.Legs[l.planned.Task].Green ||
				l.status == result.LegSkipped && !compiled
		}
	}
	asPlanned := !slices.ContainsFunc(m.shards, func(shard *shardFolder) bool { return !shard.SameInputs })
	for _, mod := range m.modules {
		if mod.expected == nil || mod.expected.Fingerprint == "" || mod.status != result.WithData ||
			len(mod.expected.Feeders) == 0 && !asPlanned ||
			slices.ContainsFunc(mod.expected.Feeders, func(task string) bool { return !green[task] }) {
			continue
		}
		kept := history.ModuleResult{Fingerprint: mod.expected.Fingerprint}
		for _, file := range sets.Keys(mod.files) {
			kept.Files = append(kept.Files, history.FileCoverage{File: file, Lines: mod.files[file].Pack()})
		}
		lessons.Results.Modules[mod.Path] = kept
	}
	return lessons
}

// taskTimes averages over the shards that ran a task.
func (m *merger) taskTimes() map[string]history.TaskTiming {
	executed, cached := map[string][]float64{}, map[string][]float64{}
	for _, shard := range m.shards {
		for _, task := range shard.Tasks {
			switch seconds := float64(max(0, task.EndMS-task.StartMS)) / 1000; task.Outcome {
			case shardfile.Executed, shardfile.NoSource:
				executed[task.Path] = append(executed[task.Path], seconds)
			case shardfile.UpToDate, shardfile.FromCache:
				cached[task.Path] = append(cached[task.Path], seconds)
			default:
			}
		}
	}
	times := map[string]history.TaskTiming{}
	for _, path := range append(sets.Keys(executed), sets.Keys(cached)...) {
		timing := history.TaskTiming{
			HitRate:    float64(len(cached[path])) / float64(len(cached[path])+len(executed[path])),
			HitSeconds: mean(cached[path]),
		}
		if len(executed[path]) > 0 {
			timing.Seconds = result.Ptr(mean(executed[path]))
		}
		times[path] = timing
	}
	return times
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value / float64(len(values))
	}
	return sum
}

func (m *merger) hostTimes() map[string]history.HostTiming {
	startups, hosts := map[string][]float64{}, map[string]history.HostTiming{}
	for _, shard := range m.shards {
		if host := string(m.Plan.Shard(shard.ID).Host); shard.StartupMS > 0 {
			startups[host] = append(startups[host], float64(shard.StartupMS)/1000)
			hosts[host] = history.HostTiming{StartupSeconds: mean(startups[host]), Workers: shard.Build.Workers}
		}
	}
	return hosts
}

// timeLeg adds a leg's class times, and puts the time of its slices together again. A leg that did
// not pass teaches nothing, since it may have stopped early.
func timeLeg(l *leg, times map[string]history.TaskTiming) {
	timing, timed := times[l.planned.Task]
	if !timed || l.status != result.LegPassed {
		delete(times, l.planned.Task)
		return
	}
	if !l.planned.OnJVM() {
		if timing.Seconds != nil {
			timing.Seconds = result.Ptr(*timing.Seconds * float64(len(l.parts))) // it was the mean of the slices
			times[l.planned.Task] = timing
		}
		return
	}
	timing.Classes = map[string]float64{}
	inClasses := 0.0
	var overheads []float64
	for _, p := range l.parts {
		seconds := 0.0
		for _, file := range p.files {
			seconds += addClassTimes(timing.Classes, file)
		}
		inClasses += seconds
		if p.ran.Outcome == shardfile.Executed {
			overheads = append(overheads, float64(p.ran.DurationMS)/1000-seconds)
		}
	}
	if len(l.parts) > 1 && len(overheads) > 0 {
		timing.Seconds = result.Ptr(inClasses + max(0, mean(overheads)))
	}
	times[l.planned.Task] = timing
}

// addClassTimes shares the time between a file's cases, such as its class's set-up, among them.
func addClassTimes(classes map[string]float64, file *junitFile) float64 {
	inCases := 0.0
	for _, c := range file.Cases {
		inCases += float64(c.Seconds)
	}
	between := max(0, float64(file.Seconds)-inCases)
	for _, c := range file.Cases {
		outermost, _, _ := strings.Cut(c.Class, "$")
		classes[outermost] += float64(c.Seconds) + between/float64(len(file.Cases))
	}
	return inCases + between
}

func (m *merger) legResult(l *leg) history.LegResult {
	kept := history.LegResult{Fingerprint: l.planned.Fingerprint, Tests: l.tests}
	// A leg whose tests were all skipped would pass for one that had run them.
	provesNothing := l.tests.Passed == 0 && l.tests.Skipped > 0
	kept.Green = l.status != result.LegFailed && l.tests.Flaky+l.tests.Quarantined == 0 && !provesNothing &&
		!slices.ContainsFunc(
			l.parts,
			func(p *part) bool { return !p.shard.SameInputs || len(p.shard.Errors) > 0 || m.finalizerFailed(l, p) },
		)
	if !kept.Green || len(l.parts) > 1 {
		return kept
	}
	kept.Data = map[string][]byte{}
	for file, name := range l.parts[0].ran.CoverageData {
		copied := l.parts[0].shard.source(name)
		copied.read(func(f *os.File) (err error) {
			kept.Data[file], err = io.ReadAll(io.LimitReader(f, store.MaxBytes))
			return err
		})
		if copied.err != nil {
			kept.Data = nil
			break
		}
	}
	return kept
}

// finalizerFailed reports a failure that would not come again if the leg were reused.
func (m *merger) finalizerFailed(l *leg, p *part) bool {
	if len(p.shard.CompileFailures) == 0 {
		return false
	}
	triggered := m.Plan.Graph.Triggered(l.planned.Task)
	return slices.ContainsFunc(
		p.shard.CompileFailures,
		func(failure result.CompileFailure) bool { return triggered[failure.Task] },
	)
}
