package pipeline

import (
	"errors"
	"os"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/format/envelope"
	"github.com/kmp-test-action/kmp-test-action/internal/format/evidence"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// clean deletes by name, so that a history or anything else that a user keeps in the state folder stays.
func (p *Pipeline) clean() error {
	names := []string{
		lastRunDirName,
		resultsDirName,
		forcedDirName,
		planfile.Name,
		envelope.FileName,
		evidence.FileName,
		gradle.ModelLogName,
	}
	if p.CleanAll {
		names = append(names, gradle.CacheDirName, reportsDirName, SnapshotsDirName)
	}
	cleaned := &result.Cleaned{
		All:     p.CleanAll,
		DryRun:  p.DryRun,
		Targets: []string{},
		Removed: []string{},
		Failed:  []string{},
	}
	p.Result.Clean, p.Result.DryRun = cleaned, p.DryRun
	var failures []error
	for _, name := range names {
		path := p.workspace.StatePath(name)
		info, err := os.Lstat(path)
		if err != nil || p.History != "" && repopath.Within(p.workspace.Rel(p.History), p.workspace.Rel(path)) {
			continue
		}
		size := info.Size()
		if info.IsDir() {
			size = p.workspace.SourceBytes(p.workspace.Rel(path))
		}
		cleaned.Targets, cleaned.BytesInTargets = append(cleaned.Targets, path), cleaned.BytesInTargets+size
		if p.DryRun {
			continue
		}
		if err := p.lockProject(); err != nil {
			return err
		}
		if err := os.RemoveAll(path); err != nil {
			cleaned.Failed, failures = append(cleaned.Failed, path), append(failures, err)
		} else {
			cleaned.Removed, cleaned.BytesFreed = append(cleaned.Removed, path), cleaned.BytesFreed+size
		}
	}
	return errors.Join(failures...)
}
