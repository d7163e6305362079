package run

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

// Limits on --attach, which a loose glob could point at a whole build.
const (
	maxAttachedFiles = 1000
	maxAttachedBytes = 256 << 20
)

// What artifacts refuse in a path, and the dot that makes them leave a file out.
var notInArtifacts = regexp.MustCompile(`["<>|*?:\r\n]|(^|/)\.`)

func (r *runner) attach(kind, name string, content []byte) error {
	content = r.Build.Redactor.File(name, content)
	name = r.Build.Redactor.Structure(name)
	name = path.Join("attachments", notInArtifacts.ReplaceAllString(name, "${1}_"))
	r.manifest.Attachments = append(r.manifest.Attachments, result.Attachment{Kind: kind, Shard: r.Shard.ID, File: path.Join(filepath.Base(r.dir), name)})
	return store.Write(filepath.Join(r.dir, filepath.FromSlash(name)), content)
}

func (r *runner) attachFile(name, file string) error {
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	return r.attach("attached", name, content)
}

// captureFailures saves the state of each device on which something failed. It is that at the end of the legs, not at the failing assertion.
func (r *runner) captureFailures(ctx context.Context) {
	for _, kind := range project.KeysOf(r.devices.byKind) {
		claimed := r.devices.byKind[kind]
		if !slices.ContainsFunc(r.Shard.Tasks, func(task string) bool {
			return kindOf(r.planned[task]) == kind && (r.legs[task].Outcome == shardfile.Failed || len(r.failedTests[task]) > 0)
		}) {
			continue
		}
		for _, capture := range []struct {
			kind, suffix string
			take         func(context.Context) ([]byte, error)
		}{{"screenshot", "-screen.png", claimed.Screenshot}, {"device_log", "-log.txt", claimed.Log}, {"ui_hierarchy", "-views.xml", claimed.Hierarchy}} {
			content, err := capture.take(ctx)
			if capture.kind != "screenshot" {
				content = []byte(strings.ToValidUTF8(string(content), "\uFFFD")) // so that it is masked as text
			}
			if err == nil && len(content) > 0 {
				err = r.attach(capture.kind, kind+capture.suffix, content)
			}
			if err != nil {
				r.warn(result.CaptureFailed, "The device's %s could not be saved: %v", strings.ReplaceAll(capture.kind, "_", " "), err)
			}
		}
	}
}

// attachRequested copies the files that --attach names. It follows no link, so nothing outside the build's folder can be named.
func (r *runner) attachRequested() error {
	if len(r.Execution.Attach) == 0 {
		return nil
	}
	workspace, files, bytes := r.Build.Workspace, 0, int64(0)
	var problems []error
	workspace.Walk(workspace.Project, func(file string, entry fs.DirEntry) bool {
		name := strings.TrimPrefix(file[len(workspace.Project):], "/")
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || !slices.ContainsFunc(r.Execution.Attach, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) }) {
			return entry.IsDir() && !store.IsOwnDir(workspace.Abs(file))
		}
		if files, bytes = files+1, bytes+info.Size(); files <= maxAttachedFiles && bytes <= maxAttachedBytes {
			problems = append(problems, r.attachFile(name, workspace.Abs(file)))
		}
		return false
	})
	if files > maxAttachedFiles || bytes > maxAttachedBytes {
		r.warn(result.CaptureFailed, "--attach matches %d files of %d MiB, and only the first %d or %d MiB were kept. Narrow its globs.", files, bytes>>20, maxAttachedFiles, maxAttachedBytes>>20)
	}
	return errors.Join(problems...)
}
