package run

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

const maxMessageBytes = 2000

// explainFailures accounts for every task that failed in any launch, and for the legs that those blocked.
func (s *shard) explainFailures() {
	var broken []shardfile.Task
	for _, path := range sets.Keys(s.gradle.failed) {
		task := s.gradle.failed[path]
		_, isReport := s.Shard.Reports[path]
		switch {
		case isReport:
			s.folder.fail(blame(task, result.CoverageDataUnavailable, "Fix it, or leave it out with --exclude-task."))
		case s.Plan.Graph[path].IsCoverageCheck():
			const nextStep = "It is the build's own gate: add tests, or change its rules."
			s.folder.fail(blame(task, result.CoverageThresholdExceeded, nextStep))
		case !s.failExtrasThrough(task):
			broken = append(broken, task)
		}
	}
	log := s.folder.log.Name()
	if len(broken) > 0 {
		s.folder.manifest.CompileFailures = compileFailures(broken, s.Build.Diagnostics(log), s.gradle.modules)
	}
	for _, l := range s.legs.where(func(l *leg) bool { return l.isWaiting() && !s.devices.failedFor(l) }) {
		needs := s.Plan.Graph.Closure(l.Task)
		causes := slices.DeleteFunc(s.failedTasks(), func(task string) bool { return !needs[task] })
		switch {
		case len(causes) > 0:
			l.record.Outcome = shardfile.Blocked
			l.record.Detail = causes[0]
		case s.stops():
			l.record.Outcome = shardfile.Stopped
		case len(broken) > 0: // another host's graph can lack edges
			l.record.Outcome = shardfile.Blocked
			l.record.Detail = broken[0].Path
		}
	}
	if exit := s.gradle.unexplainedExit; exit != 0 {
		problem := result.Errorf(result.GradleFailed,
			"Gradle exited with %d although no task failed. It said: %s", exit, gradle.WhatWentWrong(log))
		problem.LogFile = log
		s.folder.fail(problem)
	}
}

func blame(task shardfile.Task, code result.Code, nextStep string) *result.Problem {
	problem := result.Errorf(
		code,
		"%s failed. %s %s",
		task.Path,
		nextStep,
		phrase.Truncate(task.Failure, maxMessageBytes),
	)
	problem.Task = task.Path
	return problem
}

// failExtrasThrough blames a test task that is not the shard's own on the extra tasks that made it
// run, and gives them its reports.
func (s *shard) failExtrasThrough(test shardfile.Task) (blamed bool) {
	reports := ""
	for _, module := range s.gradle.modules {
		for _, live := range module.Legs {
			if live.Task == test.Path {
				reports = live.Reports
			}
		}
	}
	extras := s.legs.where(func(l *leg) bool {
		return reports != "" && l.IsExtra() && l.isWaiting() && s.Plan.Graph.Closure(l.Task)[test.Path]
	})
	for _, extra := range extras {
		extra.record.Outcome = shardfile.Failed
		extra.record.Detail = test.Failure
		if strings.Contains(test.Failure, failingTests) { // otherwise they may be an earlier run's
			copied, err := extra.copyReports(shardfile.NotStarted, reports, "")
			extra.record.Reports = copied.names
			s.folder.fail(err)
		}
	}
	return len(extras) > 0
}

// compileFailures gives each failed task the diagnostics that it printed or that lie in its sources,
// or else Gradle's message.
func compileFailures(
	tasks []shardfile.Task,
	diagnostics []gradle.Diagnostic,
	modules []project.Module,
) []result.CompileFailure {
	var failures []result.CompileFailure
	for _, task := range tasks {
		failure := result.CompileFailure{Task: task.Path}
		dirs, compiles := sourcesOf(task.Path, modules)
		for _, d := range diagnostics {
			printed := d.Task == task.Path || len(tasks) == 1 && d.Task == ""
			inSources := d.File != "" &&
				slices.ContainsFunc(dirs, func(dir string) bool { return repopath.Within(d.File, dir) })
			// A task that a script defines fails on a line of that script.
			inScript := !compiles && d.Language == "gradle" && strings.Contains(task.Failure, d.Message)
			if printed || inSources || inScript {
				failure.Diagnostics = append(failure.Diagnostics, d.Diagnostic)
			}
		}
		if len(failure.Diagnostics) == 0 {
			failure.Diagnostics = []result.Diagnostic{{Message: phrase.Truncate(task.Failure, maxMessageBytes)}}
		}
		failures = append(failures, failure)
	}
	return failures
}

// sourcesOf returns the folders that a task compiles.
// For any other task, such as a processor's, it returns all of its module's.
func sourcesOf(task string, modules []project.Module) (dirs []string, compiles bool) {
	for _, module := range modules {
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
