package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/matrix"
)

// What a job costs around its tasks, in seconds. History replaces Gradle's start-up with a measured one.
const (
	jobSetupSeconds      = 30
	gradleStartupSeconds = 30
	planJobSeconds       = jobSetupSeconds
	mergeJobSeconds      = jobSetupSeconds
	// What installing and booting an emulator adds to the compilation beside which it happens.
	emulatorSeconds = 60
)

// The standard runners of a private repository have two cores, and an account may run five macOS jobs at once.
const (
	defaultWorkers   = 2
	macOSConcurrency = 5
)

// hosted returns GitHub's standard runner for a host, with its list price.
func hosted(host project.Host) matrix.Runner {
	switch host {
	case project.MacOS:
		return matrix.Runner{Label: "macos-latest", Pool: "macos", PricePerMinute: 0.062}
	case project.MacOSX64:
		return matrix.Runner{Label: "macos-15-intel", Pool: "macos", PricePerMinute: 0.062}
	case project.Windows:
		return matrix.Runner{Label: "windows-latest", PricePerMinute: 0.010}
	default:
		return matrix.Runner{Label: "ubuntu-latest", PricePerMinute: 0.006}
	}
}

// Label is the runner label for a host, given the user's overrides.
func Label(host project.Host, overrides map[project.Host]string) string {
	return cmp.Or(overrides[host], hosted(host).Label)
}

func (p *planner) label(host project.Host) string { return Label(host, p.Runners) }

// hostFor sends a leg that can run anywhere to Linux, the cheapest.
func (p *planner) hostFor(leg planfile.Leg) project.Host {
	if p.Local {
		return p.Model.Host
	}
	return cmp.Or(leg.Host(), project.Linux)
}

func (p *planner) workload(legs []planfile.Leg) matrix.Workload {
	timings := p.History.Timings()
	w := matrix.Workload{Runners: map[string]matrix.Runner{}, PoolLimits: map[string]int{"macos": macOSConcurrency}}
	tasks := make([]string, len(legs))
	for i, leg := range legs {
		tasks[i] = leg.Task
	}
	w.Tasks = p.estimateTasks(tasks, timings)
	for _, leg := range legs {
		runner, task := p.runner(p.hostFor(leg), timings), w.Tasks[leg.Task]
		planned := matrix.Leg{Task: leg.ID(), Runner: p.kindFor(leg)}
		switch {
		case len(timings.Tasks[leg.Task].Classes) > 0 && p.maySlice(leg):
			planned.Parts = classShares(timings.Tasks[leg.Task].Classes, task.Seconds)
		case leg.Slicing() == project.ByRunner:
			planned.Parts = deviceShares(task.Seconds)
			runner.Parallelism = 1 // the legs take turns on the one device
			runner.StartupSeconds += emulatorSeconds
		}
		w.Tasks[leg.ID()], w.Runners[planned.Runner], w.Legs = task, runner, append(w.Legs, planned)
	}
	return w
}

// maySlice is false under TestNG, whose suite files and dependencies between tests ignore a slice's
// classes, and where the build's own coverage gate would judge each slice by itself.
func (p *planner) maySlice(leg planfile.Leg) bool {
	feedsExtra := slices.ContainsFunc(p.suite, func(other planfile.Leg) bool {
		return other.IsExtra() && p.Model.Graph.Closure(other.Task)[leg.Task]
	})
	return leg.Slicing() == project.ByClass && !leg.TestNG && !leg.CompileOnly && !feedsExtra &&
		len(p.Model.Graph.CoverageChecks(leg.Task)) == 0
}

// kindFor gives each Android device shards of its own, such as android-34-1.
func (p *planner) kindFor(leg planfile.Leg) string {
	if leg.Device != "" {
		return leg.Device.ShardGroup()
	}
	return string(p.hostFor(leg))
}

func (p *planner) runner(host project.Host, timings history.Timings) matrix.Runner {
	measured := timings.Hosts[string(host)]
	runner := hosted(host)
	runner.Label = p.label(host)
	runner.StartupSeconds = jobSetupSeconds + max(0, cmp.Or(measured.StartupSeconds, gradleStartupSeconds))
	runner.Parallelism = float64(max(1, cmp.Or(measured.Workers, defaultWorkers)))
	if p.Model.Serial() {
		runner.Parallelism = 1
	}
	return runner
}

func (p *planner) shard(legs []planfile.Leg) error {
	w := p.workload(legs)
	options := matrix.Options{Shards: p.Shards, MaxShards: p.MaxShards}
	if p.Local {
		options.Shards = 1
	}
	split, err := matrix.Split(w, options)
	if err != nil {
		return result.Errorf(
			result.ProjectModelFailed,
			"The task graph cannot be planned: %v. Run again with --no-cache.",
			err,
		)
	}
	byID, deviceSlices := map[string]planfile.Leg{}, map[string][]*planfile.Slice{}
	for _, leg := range legs {
		byID[leg.ID()] = leg
	}
	for _, s := range split.Shards {
		first := byID[s.Work[0].Task]
		shard := planfile.Shard{
			ID:         s.ID,
			Host:       p.hostFor(first),
			Runner:     s.Label,
			Device:     first.Device,
			Slices:     map[string]*planfile.Slice{},
			EstimateMS: milliseconds(s.Seconds),
			GradleMS:   milliseconds(s.Seconds - jobSetupSeconds),
		}
		for _, work := range s.Work {
			task := byID[work.Task].Task
			shard.Tasks = append(shard.Tasks, task)
			if work.Slice != nil && shard.Device == "" {
				shard.Slices[task] = &planfile.Slice{Classes: work.Slice.Parts, Rest: work.Slice.Rest}
			} else if work.Slice != nil {
				shard.Slices[task] = &planfile.Slice{Index: len(deviceSlices[work.Task])}
				deviceSlices[work.Task] = append(deviceSlices[work.Task], shard.Slices[task])
			}
		}
		p.plan.Shards = append(p.plan.Shards, shard)
	}
	for _, siblings := range deviceSlices {
		for _, slice := range siblings {
			slice.Count = len(siblings)
		}
	}
	if p.Local {
		p.plan.Estimate = cost(split)
		return nil
	}
	p.plan.Estimate = cost(split, planJobSeconds, mergeJobSeconds)
	return p.compareWithOneJob(w)
}

// cost adds the Linux jobs that run before or after the shards.
func cost(split matrix.Plan, otherJobs ...float64) result.Cost {
	for _, seconds := range otherJobs {
		split.FinishSeconds += seconds
		split.BilledMinutes += matrix.BilledMinutes(seconds)
		split.Price += float64(matrix.BilledMinutes(seconds)) * hosted(project.Linux).PricePerMinute
	}
	return result.Cost{
		FinishMS:      milliseconds(split.FinishSeconds),
		BilledMinutes: split.BilledMinutes,
		Dollars:       math.Round(split.Price*1000) / 1000,
	}
}

// compareWithOneJob prices the single-job workflow, where one kind of runner can run every leg.
func (p *planner) compareWithOneJob(w matrix.Workload) error {
	needed := sets.Set{}
	for _, leg := range p.plan.Legs {
		if leg.Reused == nil && leg.Host() != project.AnyHost {
			needed[string(leg.Host())] = true
		}
	}
	if len(needed) > 1 || len(w.Legs) == 0 || p.WantsDevices() {
		return nil
	}
	host := append(needed.Sorted(), string(project.Linux))[0]
	for i := range w.Legs {
		w.Legs[i].Runner = host
	}
	single, err := matrix.Split(w, matrix.Options{Shards: 1})
	if err != nil {
		return err
	}
	one := cost(single)
	p.plan.OneJob = &one
	if one.FinishMS <= p.plan.Estimate.FinishMS && one.Dollars <= p.plan.Estimate.Dollars {
		p.plan.Note = fmt.Sprintf(
			"One job on %s would do as well: this action with no command needs no plan or merge job.",
			w.Runners[host].Label,
		)
	}
	return nil
}

func milliseconds(seconds float64) int64 { return int64(math.Round(seconds * 1000)) }
