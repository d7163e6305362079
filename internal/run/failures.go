package run

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
)

const maxMessageBytes = 2000

// explainFailures accounts for a launch that failed: with the failed tasks' diagnostics, and the legs that they blocked.
func (r *runner) explainFailures() {
	var failed, broken []string
	checks := r.Plan.Graph.CoverageChecks(r.Shard.Tasks...)
	for _, path := range project.KeysOf(r.tasks) {
		if r.tasks[path].Outcome != shardfile.Failed {
			continue
		}
		failed = append(failed, path)
		_, isReport := r.Shard.Reports[path]
		switch {
		case isReport:
			r.blame(path, result.CoverageDataUnavailable, "Fix it, or leave it out with --exclude-task.")
		case r.legs[path] != nil:
		case slices.Contains(checks, path):
			r.blame(path, result.CoverageThresholdExceeded, "It is the build's own gate: add tests, or change its rules.")
		case !r.failExtrasThrough(path):
			broken = append(broken, path)
		}
	}
	if len(broken) > 0 {
		r.explainBroken(broken)
	}
	for _, leg := range r.legs {
		if leg.Outcome != shardfile.NotStarted || r.devices.failedFor(r.planned[leg.Task]) {
			continue
		}
		needs := r.Plan.Graph.Closure(leg.Task)
		causes := slices.DeleteFunc(slices.Clone(failed), func(task string) bool { return !needs[task] })
		// Another host's graph can lack edges, so with no match any broken task is taken to be the cause.
		if len(causes) == 0 && r.stops() {
			leg.Outcome = shardfile.Stopped
		} else if causes = append(causes, broken...); len(causes) > 0 {
			leg.Outcome, leg.Detail = shardfile.Blocked, causes[0]
		}
	}
	if r.unexplainedExit != 0 {
		problem := result.Errorf(result.GradleFailed, "Gradle exited with %d although no task failed. It said: %s", r.unexplainedExit, gradle.WhatWentWrong(r.log.Name()))
		problem.LogFile = r.log.Name()
		r.problems = append(r.problems, problem)
	}
}

func (r *runner) blame(task string, code result.Code, nextStep string) {
	problem := result.Errorf(code, "%s failed. %s %s", task, nextStep, r.failure(task))
	problem.Task = task
	r.problems = append(r.problems, problem)
}

// failExtrasThrough blames a test task that is not the shard's own on the extra tasks that made it run, and gives them its reports.
func (r *runner) failExtrasThrough(test string) (blamed bool) {
	for _, module := range r.modules {
		i := slices.IndexFunc(module.Legs, func(leg project.Leg) bool { return leg.Task == test })
		for _, task := range r.Shard.Tasks {
			if leg := r.legs[task]; i >= 0 && r.planned[task].Kind == "extra" && leg.Outcome == shardfile.NotStarted && r.Plan.Graph.Closure(task)[test] {
				leg.Outcome, leg.Detail, blamed = shardfile.Failed, r.tasks[test].Failure, true
				if strings.Contains(leg.Detail, failingTests) { // otherwise they may be an earlier run's
					copied, err := r.copyReports(shardfile.Task{Path: task}, module.Legs[i].Reports, "")
					leg.Reports, r.problems = copied.names, append(r.problems, err)
				}
			}
		}
	}
	return blamed
}

func (r *runner) failure(task string) string {
	return annotate.Truncate(r.tasks[task].Failure, maxMessageBytes)
}

// explainBroken gives each failed task the diagnostics that it printed or that lie in its sources, or else Gradle's message.
func (r *runner) explainBroken(tasks []string) {
	diagnostics := r.Build.Diagnostics(r.log.Name())
	for _, task := range tasks {
		failure := result.CompileFailure{Task: task}
		dirs, compiles := r.sourcesOf(task)
		for _, d := range diagnostics {
			inSources := d.File != "" && slices.ContainsFunc(dirs, func(dir string) bool { return project.Within(d.File, dir) })
			// A task that a script defines fails on a line of that script.
			if d.Task == task || inSources || len(tasks) == 1 && d.Task == "" || !compiles && d.Language == "gradle" && strings.Contains(r.tasks[task].Failure, d.Message) {
				failure.Diagnostics = append(failure.Diagnostics, d.Diagnostic)
			}
		}
		if len(failure.Diagnostics) == 0 {
			failure.Diagnostics = []result.Diagnostic{{Message: r.failure(task)}}
		}
		r.manifest.CompileFailures = append(r.manifest.CompileFailures, failure)
	}
}

// sourcesOf returns the folders that a task compiles. For any other task, such as a processor's, it returns all of its module's.
func (r *runner) sourcesOf(task string) (dirs []string, compiles bool) {
	for _, module := range r.modules {
		if module.Path != project.ModuleOf(task) {
			continue
		}
		for _, compilation := range module.Compilations {
			if slices.Contains(compilation.Tasks, task) {
				return compilation.Sources, true
			}
			dirs = append(dirs, compilation.Sources...)
		}
	}
	return dirs, false
}

// confirmModel looks for legs that this host could run and that the plan never saw. Builds differ by host, and a cached model can be stale.
func (r *runner) confirmModel() {
	seen := project.SetOf(r.Plan.Seen...)
	var unplanned []string
	for _, module := range r.modules {
		for _, leg := range module.Legs {
			if seen[leg.Task] || leg.OnAndroidDevice() || !leg.Enabled || !leg.RunsOn(r.Build.Host) || project.MatchTask(leg.Task, r.Plan.Exclude...) {
				continue
			}
			if r.Build.Workspace.MayHaveTests(module, leg) {
				unplanned = append(unplanned, leg.Task)
			}
		}
	}
	if len(unplanned) > 0 {
		slices.Sort(unplanned)
		r.problems = append(r.problems, result.Errorf(result.PlanMismatch,
			"The build on this runner has test tasks that the plan never saw: %s. Give the plan job the same environment, or leave them out with --exclude-task.",
			annotate.Truncate(strings.Join(unplanned, ", "), maxMessageBytes)))
	}
}
