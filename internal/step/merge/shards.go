package merge

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// shardFolder is one attempt of one shard.
type shardFolder struct {
	*shardfile.Shard
	dir string
}

// open cannot leave the folder, whatever the manifest names.
func (f *shardFolder) open(name string) (*os.File, error) {
	return os.OpenInRoot(f.dir, filepath.FromSlash(name))
}

func (f *shardFolder) source(name string) source {
	return source{name: filepath.Join(f.dir, name), open: func() (*os.File, error) { return f.open(name) }}
}

func (f *shardFolder) leg(task string) *shardfile.Leg {
	if i := slices.IndexFunc(f.Legs, func(leg shardfile.Leg) bool { return leg.Task == task }); i >= 0 {
		return &f.Legs[i]
	}
	return nil
}

// FindShardFolders returns the folders anywhere below some others that hold a manifest.
func FindShardFolders(dirs ...string) (found []string) {
	for _, dir := range dirs {
		found = append(found, shardFoldersIn(dir)...)
	}
	return found
}

func shardFoldersIn(dir string) []string {
	var found []string
	// A folder that cannot be read shows up as a missing shard.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil //nolint:nilerr // see above
		}
		folder := filepath.Join(dir, path)
		if _, absent := os.Stat(filepath.Join(folder, shardfile.ManifestName)); absent == nil {
			found = append(found, folder)
			return fs.SkipDir
		}
		return nil
	})
	return found
}

// readShards returns each shard's folders, the latest attempt first.
func (m *merger) readShards() map[string][]*shardFolder {
	attempts := map[string][]*shardFolder{}
	var foreign []*shardFolder
	firstAttempt := 0
	for _, dir := range FindShardFolders(m.Results...) {
		manifest, err := shardfile.Read(dir)
		var coded *result.Problem
		switch {
		case errors.As(err, &coded):
			m.fail(coded)
		case err != nil:
			m.fail(
				result.Errorf(
					result.ReportUnreadable,
					"A shard's manifest cannot be read: %v. Run that shard again.",
					err,
				),
			)
		case manifest.PlanID != m.Plan.ID || m.Plan.Shard(manifest.ID) == nil:
			foreign = append(foreign, &shardFolder{manifest, dir})
		default:
			attempts[manifest.ID] = append(attempts[manifest.ID], &shardFolder{manifest, dir})
			firstAttempt = min(cmp.Or(firstAttempt, manifest.Attempt), manifest.Attempt)
		}
	}
	for _, folder := range foreign {
		if folder.Attempt < firstAttempt { // left by an attempt whose plan was made again
			if folder.Sources == m.Plan.Sources.ID() && len(attempts[folder.ID]) > 0 {
				attempts[folder.ID] = append(attempts[folder.ID], folder)
			}
			continue
		}
		problem := result.Errorf(
			result.PlanMismatch,
			"The shard in %s ran plan %s, and this is plan %s. Run all jobs again, or remove that folder.",
			folder.dir,
			folder.PlanID,
			m.Plan.ID,
		)
		problem.Shard = folder.ID
		m.fail(problem)
	}
	for _, folders := range attempts {
		slices.SortFunc(
			folders,
			func(a, b *shardFolder) int { return cmp.Or(b.Attempt-a.Attempt, cmp.Compare(b.StartMS, a.StartMS)) },
		)
	}
	for _, dir := range m.Replaced {
		manifest, err := shardfile.Read(dir)
		m.result.Fail(err)
		if len(attempts[manifest.ID]) > 0 {
			attempts[manifest.ID] = append(attempts[manifest.ID], &shardFolder{manifest, dir})
		}
	}
	return attempts
}

func (m *merger) gatherShards() {
	m.result.Plan = m.Plan.Summary()
	m.result.Ledger = m.Plan.Ledger(m.Only)
	for _, planned := range m.Plan.Modules {
		m.moduleAt(planned.Path, planned.Dir).Module = planned
	}
	if m.Only == "" {
		m.result.Skipped = append(m.result.Skipped, m.Plan.Skipped...)
		m.result.Warnings = append(m.result.Warnings, m.Plan.Warnings...)
		m.result.Errors = append(m.result.Errors, m.Plan.Errors...)
	}
	attempts := m.readShards()
	parts := map[string][]*part{}
	for i, shard := range m.Plan.Shards {
		if m.Only != "" && shard.ID != m.Only {
			continue
		}
		folders := attempts[shard.ID]
		m.attempts = append(m.attempts, folders...)
		if !m.admit(shard, folders) {
			folders = nil
		} else {
			m.result.Plan.Shards[i].ActualMS = &folders[0].GradleMS
		}
		for _, task := range shard.Tasks {
			id := planfile.LegID(task, shard.Device)
			parts[id] = append(parts[id], m.newPart(task, folders))
		}
	}
	for i := range m.Plan.Legs {
		planned := &m.Plan.Legs[i]
		if len(parts[planned.ID()]) > 0 || m.Only == "" {
			path, name := project.SplitTask(planned.ID())
			owner := m.moduleAt(path, "")
			owner.legs = append(owner.legs, &leg{name: name, planned: planned, parts: parts[planned.ID()]})
		}
	}
}

// admit takes in the latest attempt of a shard, or reports why there is none.
func (m *merger) admit(shard planfile.Shard, folders []*shardFolder) bool {
	if len(folders) == 0 || !folders[0].Finished {
		problem := result.Errorf(
			result.ShardMissing,
			"Shard %s left no result for its %s. See why its job ended, and run it again.",
			shard.ID,
			result.Count(len(shard.Tasks), "leg"),
		)
		problem.Shard = shard.ID
		m.fail(problem)
		return false
	}
	latest := folders[0]
	m.shards = append(m.shards, latest)
	for _, problem := range latest.Errors {
		problem.Shard = shard.ID
		if problem.LogFile != "" {
			problem.LogFile = filepath.Join(latest.dir, shardfile.LogName)
		}
		m.fail(&problem)
	}
	m.result.Warnings = append(m.result.Warnings, latest.Warnings...)
	m.result.Attachments = append(m.result.Attachments, latest.Attachments...)
	for _, written := range latest.Reports {
		i := slices.IndexFunc(
			m.Plan.Coverage.Reports,
			func(report planfile.Report) bool { return report.Task == written.Task },
		)
		if i >= 0 && m.Only == "" {
			m.reports = append(
				m.reports,
				&coverageFile{
					source:   latest.source(written.File),
					planned:  &m.Plan.Coverage.Reports[i],
					compiled: written.Modules,
					shard:    shard.ID,
				},
			)
		}
	}
	return true
}

// newPart takes a shard's folders, the latest attempt first.
func (m *merger) newPart(task string, folders []*shardFolder) *part {
	p := &part{}
	for i, folder := range folders {
		attempt := m.newAttempt(task, folder, i > 0)
		switch {
		case i == 0:
			p.shard = folder
			p.attempt = attempt
		case attempt.ran != nil:
			p.earlier = append(p.earlier, attempt)
		}
	}
	return p
}

func (m *merger) newAttempt(task string, folder *shardFolder, superseded bool) attempt {
	ran := folder.leg(task)
	if ran == nil {
		return attempt{}
	}
	isExtra := slices.ContainsFunc(
		m.Plan.Legs,
		func(leg planfile.Leg) bool { return leg.IsExtra() && leg.Task == task },
	)
	toRead := func(names []string) (files []*junitFile) {
		for _, name := range names {
			files = append(
				files,
				&junitFile{source: folder.source(name), task: task, superseded: superseded, mayBeOtherXML: isExtra},
			)
		}
		m.junit = append(m.junit, files...)
		return files
	}
	found := attempt{ran: ran, files: toRead(ran.Reports)}
	for _, retry := range ran.Retries {
		found.retries = append(found.retries, toRead(retry.Reports))
	}
	return found
}
