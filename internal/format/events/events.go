// Package events defines the events of a run in progress, and writes them as NDJSON.
package events

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Format rises when a field is removed, renamed or retyped.
const Format = 1

// The kinds of event.
const (
	Plan        = "plan"
	LegStarted  = "leg_started"
	TestStarted = "test_started"
	TestEnded   = "test_ended"
	LegEnded    = "leg_ended"
	Verdict     = "verdict"
)

// Event is one line of the stream.
type Event struct {
	Format     int                `json:"format"`
	Kind       string             `json:"event" jsonschema:"plan, leg_started, test_started, test_ended, leg_ended, or verdict, which ends every stream."`
	TimeMS     int64              `json:"time_ms"`
	Shards     []result.PlanShard `json:"shards,omitzero" jsonschema:"plan: what will run. A later plan replaces an earlier one."`
	Task       string             `json:"task,omitempty"`
	Test       string             `json:"test,omitempty"`
	Outcome    string             `json:"outcome,omitempty" jsonschema:"Of a test: passed, failed or skipped. Of a leg: what became of its task."`
	DurationMS *int64             `json:"duration_ms,omitempty" jsonschema:"Absent for a leg that Gradle never reached."`
	Tests      *result.Tests      `json:"tests,omitempty"`
	Status     result.Status      `json:"status,omitempty"`
	ExitCode   *int               `json:"exit_code,omitempty"`
	Errors     []result.Code      `json:"errors,omitempty"`
}

// VerdictOn returns the last event of a run.
func VerdictOn(r *result.Result) Event {
	event := Event{Kind: Verdict, Status: r.Status, ExitCode: &r.ExitCode, Tests: &r.Tests, DurationMS: &r.DurationMS}
	for _, problem := range r.Errors {
		event.Errors = append(event.Errors, problem.Code)
	}
	return event
}

// File writes events as they come, and none after the verdict. A nil File writes nothing.
type File struct {
	now func() time.Time

	mu   sync.Mutex
	file *os.File
	err  error
}

// Create replaces the file, which may also be a pipe.
func Create(path string, now func() time.Time) (*File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	return &File{now: now, file: file}, nil
}

// Write returns the first error of any write so far.
func (f *File) Write(event Event) error {
	if f == nil {
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		return f.err
	}
	event.Format = Format
	event.TimeMS = f.now().UnixMilli()
	if f.err == nil {
		f.err = json.NewEncoder(f.file).Encode(event)
	}
	if event.Kind == Verdict {
		f.err = errors.Join(f.err, f.file.Close())
		f.file = nil
	}
	return f.err
}
