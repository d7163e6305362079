package replay

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const archiveExtension = ".tar.zst"

// entry is a folder of the runner that travels between jobs as one archive: a cache entry or an artifact.
type entry string

// caches holds the newest archive of each entry.
type caches map[entry]string

// with returns the caches after some saves.
func (c caches) with(saved caches) caches {
	all := caches{}
	maps.Copy(all, c)
	maps.Copy(all, saved)
	return all
}

// restore unpacks those of the entries that exist, and that the job has not asked for before.
func (j *job) restore(ctx context.Context, entries ...entry) error {
	for _, e := range entries {
		if _, asked := j.restored[e]; asked {
			continue
		}
		if archive := j.caches[e]; archive != "" {
			if err := j.charge(archive, func() error { return unpack(ctx, archive, j.path(string(e))) }); err != nil {
				return err
			}
		}
		files, err := list(j.path(string(e)))
		if err != nil {
			return err
		}
		j.restored[e] = files
	}
	return nil
}

func (j *job) saveIfChanged(ctx context.Context, e entry) error {
	dir := j.path(string(e))
	files, err := list(dir)
	if err != nil || len(files) == 0 || maps.Equal(files, j.restored[e]) {
		return err
	}
	j.saved[e] = archivePath(j.event.dir, j.cost.Name, e)
	return j.charge(j.saved[e], func() error { return pack(ctx, dir, j.saved[e]) })
}

// charge adds the time of packing or unpacking an archive, and its size, to the job's cost.
func (j *job) charge(archive string, work func() error) error {
	start := time.Now()
	if err := work(); err != nil {
		return err
	}
	j.cost.ArchiveSeconds += time.Since(start).Seconds()
	info, err := os.Stat(archive)
	if err != nil {
		return err
	}
	j.cost.Bytes += info.Size()
	return nil
}

// join makes one archive of each entry that several jobs have saved, by copying their files over each other.
func join(ctx context.Context, dir string, saves []caches) (caches, error) {
	copies := map[entry][]string{}
	for _, saved := range saves {
		for e, archive := range saved {
			copies[e] = append(copies[e], archive)
		}
	}
	joined := caches{}
	for e, archives := range copies {
		joined[e] = archives[0]
		if len(archives) == 1 {
			continue
		}
		joined[e] = archivePath(dir, "joined", e)
		if err := overlay(ctx, archives, joined[e]); err != nil {
			return nil, err
		}
	}
	return joined, nil
}

func overlay(ctx context.Context, archives []string, target string) error {
	scratch := strings.TrimSuffix(target, archiveExtension)
	defer os.RemoveAll(scratch)
	for _, archive := range archives {
		if err := unpack(ctx, archive, scratch); err != nil {
			return err
		}
	}
	return pack(ctx, scratch, target)
}

func archivePath(dir, maker string, e entry) string {
	return filepath.Join(dir, maker+"-"+strings.ReplaceAll(string(e), "/", "-")+archiveExtension)
}

// compressor is what actions/cache has tar use.
const compressor = "--use-compress-program=zstd -T0"

func pack(ctx context.Context, dir, archive string) error {
	_, err := output(ctx, dir, nil, "tar", "--posix", compressor, "-cf", archive, ".")
	return err
}

func unpack(ctx context.Context, archive, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	_, err := output(ctx, dir, nil, "tar", compressor, "-xf", archive)
	return err
}

// removeArchives frees the disk of those archives that the caches no longer hold.
func removeArchives(archives []string, kept caches) error {
	needed := slices.Collect(maps.Values(kept))
	for _, archive := range archives {
		if slices.Contains(needed, archive) {
			continue
		}
		if err := os.RemoveAll(archive); err != nil {
			return err
		}
	}
	return nil
}

// listing tells whether a folder's files have changed. A file that was written again has, whatever it holds.
type listing map[string]fileStamp

type fileStamp struct{ size, modified int64 }

func list(dir string) (listing, error) {
	files := listing{}
	err := filepath.WalkDir(dir, func(path string, found fs.DirEntry, err error) error {
		if err != nil || found.IsDir() {
			return err
		}
		info, err := found.Info()
		if err != nil {
			return err
		}
		files[path] = fileStamp{info.Size(), info.ModTime().UnixNano()}
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) && len(files) == 0 {
		return files, nil
	}
	return files, err
}
