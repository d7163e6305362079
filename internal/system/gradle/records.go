package gradle

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const (
	recordVersion = 1
	pollInterval  = 50 * time.Millisecond
)

// record is one line that the init script wrote. One of the fields after SinceMS is set.
type record struct {
	Version int `json:"version"`
	// SinceMS is when its writer started. An earlier, cancelled build can still be reporting its tasks.
	SinceMS    int64               `json:"since_ms"`
	Module     *project.Module     `json:"module"`
	Graph      project.Graph       `json:"graph"`
	Ties       *project.Ties       `json:"ties"`
	Obstacles  map[string]string   `json:"obstacles"`
	BuildLogic []string            `json:"build_logic"`
	Classpaths []project.Classpath `json:"classpaths"`
	Task       *shardfile.Task     `json:"task"`
	Test       *TestEvent          `json:"test"`
}

// TestEvent is news from within a test task.
type TestEvent struct {
	Task string `json:"task"`
	// Event is leg_started, test_started, test_ended or ended_early.
	// For ended_early, Class and Name are those of the test that was running, if any.
	Event string `json:"event"`
	Class string `json:"class"`
	Name  string `json:"name"`
	// StartedBy is the class through which a test that did not pass was found: its own, a suite, or a subclass.
	StartedBy string `json:"started_by"`
	// Outcome is passed, failed or skipped, for a test that has ended.
	Outcome    string `json:"outcome"`
	DurationMS *int64 `json:"duration_ms"`
}

// follower reads the records file while Gradle appends to it.
type follower struct {
	startMS int64
	finish  chan struct{}
	done    chan error
}

// follow starts to read a records file. The path must be the same on every run, or the configuration cache is lost.
func follow(path string, onRecord func(record)) (*follower, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return nil, err
	}
	f := &follower{startMS: time.Now().UnixMilli(), finish: make(chan struct{}), done: make(chan error, 1)}
	go func() {
		err := f.read(bufio.NewReader(file), onRecord)
		// The file is removed, because records hold failure messages whose secrets are not masked.
		_ = file.Close()
		_ = os.Remove(path)
		f.done <- err
	}()
	return f, nil
}

func (f *follower) read(lines *bufio.Reader, onRecord func(record)) error {
	var line []byte
	for last := false; ; {
		more, err := lines.ReadBytes('\n')
		line = append(line, more...)
		switch {
		case err == nil:
			var r record
			if err := json.Unmarshal(line, &r); err != nil || r.Version != recordVersion {
				return result.Errorf(result.GradleFailed,
					"The init script wrote a record that cannot be read: %.200q. Run again; if it stays, report it.",
					line)
			}
			if r.SinceMS == 0 || r.SinceMS >= f.startMS {
				onRecord(r)
			}
			line = line[:0]
		case err != io.EOF:
			return err
		case last:
			return nil
		default:
			select {
			case <-f.finish:
				last = true
			case <-time.After(pollInterval):
			}
		}
	}
}

// stop reads what is left, once Gradle has exited.
func (f *follower) stop() error {
	close(f.finish)
	return <-f.done
}
