package gradle

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

const cacheFormat = 2

// CacheDirName is the folder, within the state folder, that is worth keeping between CI runs.
const CacheDirName = "cache"

type cachedModel struct {
	Format int    `json:"format"`
	Key    string `json:"key"`
	// Environment is a digest of the variables that no script names.
	Environment string         `json:"environment"`
	Model       *project.Model `json:"model"`
}

func (b Build) cachePath() string { return b.Workspace.StatePath(CacheDirName, "model.json") }

func (b Build) readCache() cachedModel {
	var cached cachedModel
	if store.ReadJSON(b.cachePath(), cacheFormat, &cached) != nil || cached.Model == nil {
		return cachedModel{Model: &project.Model{}}
	}
	return cached
}

// CachedModel returns the saved model if nothing that it came from has changed, or else nil.
// With forReuse, that includes the variables which no script names: a plugin may hand one to a task,
// and a leg that is reused has no launch that would show it.
func (b Build) CachedModel(forReuse bool) *project.Model {
	cached := b.readCache()
	if cached.Key == "" || cached.Key != b.modelKey(cached.Model) {
		return nil
	}
	if forReuse && cached.Environment != b.lastingEnvironment() {
		return nil
	}
	return cached.Model
}

// LastModel returns the saved model however old it is, or an empty one. It must decide nothing.
func (b Build) LastModel() *project.Model { return b.readCache().Model }

// SaveModel keeps a model for later commands.
func (b Build) SaveModel(model *project.Model) error {
	cached := cachedModel{
		Format:      cacheFormat,
		Key:         b.modelKey(model),
		Environment: b.lastingEnvironment(),
		Model:       model,
	}
	return store.WriteJSON(b.cachePath(), cached)
}

// modelKey covers what builds are configured from: scripts and the files beside them, properties, catalogs, build logic, the
// surroundings, and which source folders have code, since some builds derive their targets from that.
// A build can read anything else too, which is why the launch that runs the tests confirms the model.
func (b Build) modelKey(model *project.Model) string {
	sources := b.Workspace.Sources()
	files := sets.Of(
		path.Join(b.Workspace.Project, "local.properties"),
		path.Join(b.Workspace.Project, "gradle.properties"),
		path.Join(b.Workspace.Project, "gradlew"),
	)
	folders := sets.Set{}
	untracked, _ := b.Workspace.Untracked() // with an error, more files count
	isNew, homes := sets.Of(untracked...), sets.Of(path.Join(b.Workspace.Project, "gradle"))
	for _, module := range model.Modules {
		homes[path.Clean(module.Dir)] = true
	}
	for _, file := range sources.Under("") {
		// Scripts keep their data beside them. An untracked file there is more likely some command's output.
		if b.Workspace.Git != nil && homes[path.Dir(file)] && !isNew[file] && path.Ext(file) != ".md" {
			files[file] = true
		}
		switch path.Ext(file) {
		case ".gradle", ".kts", ".toml", ".lockfile":
			files[file] = true
		case ".properties":
			files[file] = !strings.Contains(file, "/resources/")
		}
		if repopath.IsCode(file) {
			module := sources.Module(file)
			segments := strings.SplitN(strings.TrimPrefix(file[len(module):], "/"), "/", 3)
			folders[path.Join(module, path.Join(segments[:len(segments)-1]...))] = true
		}
	}
	for _, module := range model.Modules {
		files[module.BuildFile] = true
	}
	made := sets.Of(model.BuildDirs()...)
	for _, dir := range model.BuildLogicDirs() {
		b.Workspace.Walk(dir, func(file string, entry fs.DirEntry) bool {
			files[file] = !entry.IsDir()
			return !made[file]
		})
	}
	inputs := slices.DeleteFunc(files.Sorted(), func(file string) bool { return !files[file] })
	launch := store.Hash(initScript(), b.Command, b.Extent, b.MachineArgs, b.Args)
	return store.Hash(launch, b.machine(model.Build), b.namedEnvironment(model), b.Workspace.Digest(inputs), folders,
		b.listedFiles(model))
}

// listedFiles names the files that could come to be, or cease to be, a task's inputs with no change to a script.
func (b Build) listedFiles(model *project.Model) []string {
	listings := model.Listings()
	var names []string
	for _, file := range b.Workspace.Sources().Under("") {
		listed := slices.ContainsFunc(project.ListingsWith(file), func(l project.Listing) bool { return listings[l] })
		if listed && b.Workspace.Exists(file) {
			names = append(names, file)
		}
	}
	return names
}
