package fakegradle

import (
	"context"
	"encoding/json"
	"io"
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// Stub answers each launch with what a test makes up. It is for what no recording can hold, such as a fault.
type Stub func(args []string) Answer

// Answer is what the init script would have recorded. Its paths are absolute.
type Answer struct {
	Modules    []project.Module
	Graph      project.Graph
	BuildLogic []string
	// Tests are recorded before the tasks.
	Tests []gradle.TestEvent
	Tasks []shardfile.Task
}

// Launch implements gradle.Launcher. It exits with 1 when a task has failed.
func (s Stub) Launch(_ context.Context, command proc.Command, _ io.Writer) (int, error) {
	answer := s(command.Args[1:])
	records := []map[string]any{{"graph": answer.Graph, "build_logic": answer.BuildLogic}}
	for _, module := range answer.Modules {
		records = append(records, map[string]any{"module": module})
	}
	for _, test := range answer.Tests {
		records = append(records, map[string]any{"test": test})
	}
	exitCode := 0
	for _, task := range answer.Tasks {
		records = append(records, map[string]any{"task": task})
		if task.Outcome == shardfile.Failed {
			exitCode = 1
		}
	}
	var text []byte
	for _, record := range records {
		record["version"] = 1
		line, err := json.Marshal(record)
		if err != nil {
			return 0, err
		}
		text = append(append(text, line...), '\n')
	}
	return exitCode, os.WriteFile(command.Env[gradle.RecordsVar], text, 0o600)
}
