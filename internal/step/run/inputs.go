package run

import (
	"os"
	"slices"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// inputSnapshot is the files before Gradle starts. A result may be reused only if they stayed as planned.
type inputSnapshot struct {
	plan *planfile.Plan
	// digests is nil when the files differ from the plan's already.
	digests workspace.Digests
	written map[string]time.Time
}

func snapshotInputs(plan *planfile.Plan, w *workspace.Workspace) inputSnapshot {
	snapshot := inputSnapshot{plan: plan}
	if plan.Inputs == nil {
		return snapshot
	}
	files := w.InputFiles(plan.Inputs.LeaveOut)
	snapshot.written = writeTimes(w, files)
	if digests := w.Digest(files); store.Hash(digests) == plan.Inputs.Digest {
		snapshot.digests = digests
	}
	return snapshot
}

func writeTimes(w *workspace.Workspace, files []string) map[string]time.Time {
	times := make(map[string]time.Time, len(files))
	for _, file := range files {
		if info, err := os.Lstat(w.Abs(file)); err == nil {
			times[file] = info.ModTime()
		}
	}
	return times
}

// stillAsPlanned reports whether the run had the plan's JDK, init scripts and variables,
// and its files from start to end.
func (s inputSnapshot) stillAsPlanned(build gradle.Build, live project.Build) bool {
	if s.digests == nil || live.Java != s.plan.Build.Java {
		return false
	}
	if build.Setup(live, s.plan.Inputs.Variables) != s.plan.Inputs.Setup {
		return false
	}
	w := build.Workspace
	now := writeTimes(w, w.InputFiles(s.plan.Inputs.LeaveOut))
	var touched []string
	for file := range s.digests {
		if written, isThere := now[file]; !isThere || !written.Equal(s.written[file]) {
			touched = append(touched, file)
		}
	}
	for file, digest := range w.Digest(touched) {
		// Code that has its old text again may have been compiled in between. A build can rewrite other files.
		if digest != s.digests[file] || repopath.IsCode(file) && !w.IsIgnored(file) {
			return false
		}
	}
	// What the build writes outside its folders is nearly always ignored by git, or is no source.
	return !slices.ContainsFunc(sets.Keys(now), func(file string) bool {
		_, wasThere := s.digests[file]
		return !wasThere && workspace.LooksLikeSource(file) && !w.IsIgnored(file)
	})
}
