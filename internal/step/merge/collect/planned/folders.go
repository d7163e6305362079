package planned

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge/collect"
)

// Folder is one attempt of one shard.
type Folder struct {
	*shardfile.Shard
	Dir string
}

// File returns a file of the folder. Opening it cannot leave the folder, whatever the manifest names.
func (f *Folder) File(name string) collect.File {
	open := func() (*os.File, error) { return os.OpenInRoot(f.Dir, filepath.FromSlash(name)) }
	return collect.File{Name: filepath.Join(f.Dir, name), Open: open}
}

// leg returns the folder's record of a task, or nil.
func (f *Folder) leg(task string) *shardfile.Leg {
	for i := range f.Legs {
		if f.Legs[i].Task == task {
			return &f.Legs[i]
		}
	}
	return nil
}

// FindFolders returns the folders anywhere below some others that hold a manifest.
// One that cannot be read is passed over, and shows up as a missing shard.
func FindFolders(dirs ...string) []string {
	var found []string
	for _, dir := range dirs {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
			folder := filepath.Join(dir, path)
			if err == nil && entry.IsDir() && hasManifest(folder) {
				found = append(found, folder)
				return fs.SkipDir
			}
			return nil
		})
	}
	return found
}

func hasManifest(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, shardfile.ManifestName))
	return err == nil
}

// readFolders returns each shard's folders by its id, the latest attempt first. They are usable also with an error.
func readFolders(plan *planfile.Plan, results, replaced []string) (map[string][]*Folder, error) {
	folders, err := readManifests(FindFolders(results...))
	problems := []error{err}

	attempts := map[string][]*Folder{}
	var ofOtherPlans []*Folder
	firstAttempt := 0
	for _, folder := range folders {
		if folder.PlanID != plan.ID || plan.Shard(folder.ID) == nil {
			ofOtherPlans = append(ofOtherPlans, folder)
			continue
		}
		attempts[folder.ID] = append(attempts[folder.ID], folder)
		if firstAttempt == 0 || folder.Attempt < firstAttempt {
			firstAttempt = folder.Attempt
		}
	}
	for _, folder := range ofOtherPlans {
		// A re-run of all jobs makes the plan again, and still sees the folders of the attempts before it.
		switch {
		case folder.Attempt >= firstAttempt:
			problems = append(problems, otherPlan(folder, plan))
		case folder.Sources == plan.Sources.ID() && len(attempts[folder.ID]) > 0:
			attempts[folder.ID] = append(attempts[folder.ID], folder)
		}
	}
	for _, ofShard := range attempts {
		slices.SortFunc(ofShard, latestFirst)
	}
	for _, dir := range replaced {
		manifest, err := shardfile.Read(dir)
		problems = append(problems, err)
		if len(attempts[manifest.ID]) > 0 {
			attempts[manifest.ID] = append(attempts[manifest.ID], &Folder{Shard: manifest, Dir: dir})
		}
	}
	return attempts, errors.Join(problems...)
}

// readManifests returns the folders that can be read, and an error for the others.
func readManifests(dirs []string) ([]*Folder, error) {
	var folders []*Folder
	var problems []error
	for _, dir := range dirs {
		manifest, err := shardfile.Read(dir)
		var coded *result.Problem
		switch {
		case err == nil:
			folders = append(folders, &Folder{Shard: manifest, Dir: dir})
		case errors.As(err, &coded):
			problems = append(problems, coded)
		default:
			problems = append(problems, result.Errorf(result.ReportUnreadable,
				"A shard's manifest cannot be read: %v. Run that shard again.", err))
		}
	}
	return folders, errors.Join(problems...)
}

func latestFirst(a, b *Folder) int {
	return cmp.Or(cmp.Compare(b.Attempt, a.Attempt), cmp.Compare(b.StartMS, a.StartMS))
}

func otherPlan(folder *Folder, plan *planfile.Plan) *result.Problem {
	problem := result.Errorf(result.PlanMismatch,
		"The shard in %s ran plan %s, and this is plan %s. Run all jobs again, or remove that folder.",
		folder.Dir, folder.PlanID, plan.ID)
	problem.Shard = folder.ID
	return problem
}
