// Package shardfile owns the folder that a shard hands to the merge. Its manifest holds facts, and no verdict.
package shardfile

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Format is the version of the folder's layout.
const Format = 2

// The fixed names within the folder.
const (
	ManifestName = "shard.json"
	LogName      = "gradle.log"
)

// Outcome is what became of a task.
type Outcome string

// Gradle's outcomes, then those of a leg that Gradle gave none.
const (
	Executed  Outcome = "executed"
	UpToDate  Outcome = "up_to_date"
	FromCache Outcome = "from_cache"
	Failed    Outcome = "failed"
	Skipped   Outcome = "skipped"
	NoSource  Outcome = "no_source"

	NotStarted Outcome = "not_started"
	Blocked    Outcome = "blocked"
	Stopped    Outcome = "fail_fast"
	Disabled   Outcome = "disabled"
	WrongHost  Outcome = "wrong_host"
)

// Succeeded reports whether the task's outputs are those of its present inputs.
func (o Outcome) Succeeded() bool { return o == Executed || o == UpToDate || o == FromCache }

// Ran reports whether a leg's tests gave a result, good or bad.
func (o Outcome) Ran() bool { return o.Succeeded() || o == Failed }

// Shard is the manifest. Its file names are relative to the folder.
type Shard struct {
	Format  int    `json:"format"`
	PlanID  string `json:"plan_id"`
	ID      string `json:"id"`
	Attempt int    `json:"attempt"`
	// StartMS orders two runs of one attempt.
	StartMS int64 `json:"start_ms"`
	// Finished is false in the manifest that is written first, which is all that a killed shard leaves.
	Finished bool          `json:"finished"`
	Build    project.Build `json:"build"`
	// GradleMS is the time of all launches, and StartupMS that before the first one's first task.
	GradleMS  int64 `json:"gradle_ms"`
	StartupMS int64 `json:"startup_ms"`
	// Sources is the id of the sources that the shard ran on.
	Sources string `json:"sources"`
	// SameInputs is set when the shard saw, from start to end, all that the plan's fingerprints stand for.
	SameInputs bool     `json:"same_inputs"`
	Legs       []Leg    `json:"legs"`
	Reports    []Report `json:"coverage_reports"`
	// Tasks holds the first outcome of each task, from any launch.
	Tasks           []Task                  `json:"tasks"`
	CompileFailures []result.CompileFailure `json:"compile_failures,omitempty"`
	Errors          []result.Problem        `json:"errors,omitempty"`
	Warnings        []result.Problem        `json:"warnings,omitempty"`
	Attachments     []result.Attachment     `json:"attachments,omitempty"`
}

// Task is one of Gradle's task events.
type Task struct {
	Path    string  `json:"path"`
	Outcome Outcome `json:"outcome"`
	StartMS int64   `json:"start_ms"`
	EndMS   int64   `json:"end_ms"`
	Failure string  `json:"failure,omitempty"`
}

// Leg is what became of a planned leg, or of this shard's slice of it.
type Leg struct {
	Task       string  `json:"task"`
	Outcome    Outcome `json:"outcome"`
	DurationMS int64   `json:"duration_ms"`
	// Detail is Gradle's message for a failed leg, the failed task for a blocked one,
	// and the host for one on the wrong host.
	Detail         string   `json:"detail,omitempty"`
	IgnoreFailures bool     `json:"ignore_failures,omitempty"`
	Reports        []string `json:"reports,omitempty"`
	// Scores are a benchmark's results.
	Scores []string `json:"scores,omitempty"`
	// Retries are the later launches of its task, in order.
	Retries []Retry `json:"retry_runs,omitempty"`
	// RetryFiles is how format 1 listed them.
	RetryFiles []string `json:"retries,omitempty"`
	// OnlyTestsFailed is set when the task failed for its failing tests alone, having run them all.
	OnlyTestsFailed bool `json:"only_tests_failed,omitempty"`
	// CoverageData maps an execution data file of the build to its copy.
	CoverageData map[string]string `json:"coverage_data,omitempty"`
	// Interrupted is set when a test process ended early, or was ended because it stalled.
	Interrupted *Interruption `json:"interrupted,omitempty"`
	// NoTestsDeclared is set when the leg reported no test, and its sources declare none.
	NoTestsDeclared bool `json:"no_tests_declared,omitempty"`
}

// Retry is a later launch of a leg's task, for some of its tests or for all.
type Retry struct {
	Reports []string `json:"reports,omitempty"`
	// Whole is set when all of the leg's tests were asked for. Otherwise, Classes are those that were asked for whole.
	Whole   bool     `json:"whole,omitempty"`
	Classes []string `json:"classes,omitempty"`
	// OfFailedSetUps stands in for Classes in format 1, which asked for each class whose set-up had failed.
	OfFailedSetUps bool `json:"-"`
	// Succeeded is set when the task did.
	Succeeded bool `json:"succeeded,omitempty"`
	// Broke says why it did not run to its end, and is "" when it did.
	Broke string `json:"broke,omitempty"`
}

// EndedEarly reports a run that may have left tests out: it crashed, stalled, or stopped at its first failure.
func (l Leg) EndedEarly() bool {
	return l.Interrupted != nil || l.Outcome == Failed && !l.OnlyTestsFailed
}

// Interruption is where a test process ended. The class or the name of its test may be unknown.
type Interruption struct {
	Class string `json:"class"`
	Name  string `json:"name"`
	// Stalled is set when it made no progress. Trace is then its thread's stack, if that is known.
	Stalled bool   `json:"stalled,omitempty"`
	Trace   string `json:"trace,omitempty"`
}

// Report is a coverage report that the shard wrote.
type Report struct {
	Task string `json:"task"`
	File string `json:"file"`
	// Modules are those whose classes were compiled in this run. What it says of others may be stale.
	Modules []string `json:"modules"`
}

// FolderName is unique among a run's shards and attempts, so that artifacts can be unpacked into one place.
func FolderName(id string, attempt int) string {
	return fmt.Sprintf("shard-%s-attempt-%d", store.SafeName(id), attempt)
}

// HasTask reports whether some launch got to a task.
func (s *Shard) HasTask(path string) bool {
	return slices.ContainsFunc(s.Tasks, func(task Task) bool { return task.Path == path })
}

// Write writes the manifest into a shard's folder.
func (s *Shard) Write(dir string) error {
	s.Format = Format
	return store.WriteJSON(filepath.Join(dir, ManifestName), s)
}

// Read reads the manifest of a shard's folder.
func Read(dir string) (*Shard, error) {
	var shard Shard
	err := store.ReadJSON(filepath.Join(dir, ManifestName), Format, &shard)
	for i := range shard.Legs {
		shard.Legs[i].migrateRetries()
	}
	return &shard, err
}

// migrateRetries reads format 1, as an evidence pack can hold it. Each launch had a folder of its own.
func (l *Leg) migrateRetries() {
	for i, file := range l.RetryFiles {
		if i == 0 || path.Dir(file) != path.Dir(l.RetryFiles[i-1]) {
			l.Retries = append(l.Retries, Retry{OfFailedSetUps: true})
		}
		last := &l.Retries[len(l.Retries)-1]
		last.Reports = append(last.Reports, file)
	}
	l.RetryFiles = nil
}
