package gradle

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
)

const (
	recordVersion = 1
	pollInterval  = 50 * time.Millisecond
)

// record is one line that the init script wrote. One field beside the version is set.
type record struct {
	Version    int                 `json:"version"`
	Module     *project.Module     `json:"module"`
	Graph      project.Graph       `json:"graph"`
	BuildLogic []string            `json:"build_logic"`
	Classpaths []project.Classpath `json:"classpaths"`
	Task       *shardfile.Task     `json:"task"`
	Test       *TestEvent          `json:"test"`
}

// TestEvent is news from within a test task.
type TestEvent struct {
	Task string `json:"task"`
	// Event is leg_started, test_started, test_ended, test_failed or ended_early. The last names the class and test that were running, if any.
	Event string `json:"event"`
	Class string `json:"class"`
	Name  string `json:"name"`
}

// follower reads the records file while Gradle appends to it.
type follower struct {
	path   string
	finish chan struct{}
	done   chan error
}

// follow makes a file with a new name, since a cancelled build's daemon may still be writing to its own.
func follow(dir string, onRecord func(record)) (*follower, error) {
	file, err := os.CreateTemp(dir, "records-*.ndjson")
	if err != nil {
		return nil, err
	}
	f := &follower{path: file.Name(), finish: make(chan struct{}), done: make(chan error, 1)}
	go func() {
		err := f.read(bufio.NewReader(file), onRecord)
		// Records hold failure messages that nothing has redacted.
		_, _ = file.Close(), os.Remove(f.path)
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
				return result.Errorf(result.GradleFailed, "The init script wrote a record that cannot be read: %.200q. Run again; if it stays, report it.", line)
			}
			onRecord(r)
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
