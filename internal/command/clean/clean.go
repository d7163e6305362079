// Package clean has the command that deletes what earlier runs left.
package clean

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Clean deletes by name, so that a history or anything else that a user keeps in the state folder stays.
type Clean struct {
	All    bool           `everyday:"" sources:"input,env" help:"Also delete the cached model, emulator snapshots and coverage reports. A history is always kept."`
	DryRun options.DryRun `embed:""`
}

func (c *Clean) names() []string {
	names := []string{
		workspace.LastRunDirName, workspace.ResultsDirName, workspace.ForcedDirName,
		planfile.Name, planfile.DataDirName, envelope.FileName, evidence.FileName, gradle.ModelLogName,
	}
	if c.All {
		names = append(names, gradle.CacheDirName, workspace.ReportsDirName, workspace.SnapshotsDirName)
	}
	return names
}

// Run implements session.Command.
func (c *Clean) Run(_ context.Context, s *session.Session) error {
	w, history := s.Workspace, s.Options.History
	cleaned := &result.Cleaned{
		All: c.All, DryRun: c.DryRun.Enabled, Targets: []string{}, Removed: []string{}, Failed: []string{},
	}
	s.Result.Clean = cleaned
	s.Result.DryRun = c.DryRun.Enabled
	lock := build.NewLock(w, false)
	defer lock.Release()
	var failures []error
	for _, name := range c.names() {
		path := w.StatePath(name)
		info, err := os.Lstat(path)
		if err != nil || history != "" && repopath.Within(w.Rel(history), w.Rel(path)) {
			continue
		}
		size := sizeOf(w, path, info)
		cleaned.Targets = append(cleaned.Targets, path)
		cleaned.BytesInTargets += size
		if c.DryRun.Enabled {
			continue
		}
		if err := lock.Take(); err != nil {
			return err
		}
		if err := os.RemoveAll(path); err != nil {
			cleaned.Failed = append(cleaned.Failed, path)
			failures = append(failures, err)
			continue
		}
		cleaned.Removed = append(cleaned.Removed, path)
		cleaned.BytesFreed += size
	}
	return errors.Join(failures...)
}

func sizeOf(w *workspace.Workspace, path string, info fs.FileInfo) int64 {
	if info.IsDir() {
		return w.SourceBytes(w.Rel(path))
	}
	return info.Size()
}
