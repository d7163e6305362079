package gradle

import (
	"cmp"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/annotate"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
)

const cacheFormat = 1

// CacheDirName is the folder, within the state folder, that is worth keeping between CI runs.
const CacheDirName = "cache"

type cachedModel struct {
	Format int            `json:"format"`
	Key    string         `json:"key"`
	Model  *project.Model `json:"model"`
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
func (b Build) CachedModel() *project.Model {
	if cached := b.readCache(); cached.Key != "" && cached.Key == b.modelKey(cached.Model) {
		return cached.Model
	}
	return nil
}

// LastModel returns the saved model however old it is, or an empty one. It must decide nothing.
func (b Build) LastModel() *project.Model { return b.readCache().Model }

// SaveModel keeps a model for later commands.
func (b Build) SaveModel(model *project.Model) error {
	return store.WriteJSON(b.cachePath(), cachedModel{Format: cacheFormat, Key: b.modelKey(model), Model: model})
}

// modelKey covers what builds are configured from: scripts and the files beside them, properties, catalogs, build logic, the
// surroundings, and which source folders have code, since some builds derive their targets from that.
// A build can read anything else too, which is why the launch that runs the tests confirms the model.
func (b Build) modelKey(model *project.Model) string {
	sources := b.Workspace.Sources()
	files := project.SetOf(path.Join(b.Workspace.Project, "local.properties"), path.Join(b.Workspace.Project, "gradle.properties"),
		path.Join(b.Workspace.Project, "gradlew"))
	folders := project.Set{}
	untracked, _ := b.Workspace.Untracked() // with an error, more files count
	isNew, homes := project.SetOf(untracked...), project.SetOf(path.Join(b.Workspace.Project, "gradle"))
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
		if annotate.IsCode(file) {
			module := sources.Module(file)
			segments := strings.SplitN(strings.TrimPrefix(file[len(module):], "/"), "/", 3)
			folders[path.Join(module, path.Join(segments[:len(segments)-1]...))] = true
		}
	}
	for _, module := range model.Modules {
		files[module.BuildFile] = true
	}
	made := project.SetOf(model.BuildDirs()...)
	for _, dir := range model.BuildLogicDirs() {
		b.Workspace.Walk(dir, func(file string, entry fs.DirEntry) bool {
			files[file] = !entry.IsDir()
			return !made[file]
		})
	}
	inputs := slices.DeleteFunc(files.Sorted(), func(file string) bool { return !files[file] })
	return store.Hash(initScript(), b.Surroundings(), b.Workspace.Digest(inputs), folders)
}

// Surroundings is a digest of what shapes a build from outside its files.
func (b Build) Surroundings() string {
	variables := map[string]string{}
	for name, value := range b.Env {
		if slices.Contains([]string{"CI", "JAVA_HOME", "JAVA_OPTS", "GRADLE_OPTS", "JAVA_TOOL_OPTIONS", "ANDROID_HOME", "ANDROID_SDK_ROOT"}, name) ||
			strings.HasPrefix(name, "ORG_GRADLE_PROJECT_") {
			variables[name] = b.Redactor.String(value) // a digest that gets stored must not let anyone test guesses
		}
	}
	home := b.UserHome()
	scripts, _ := filepath.Glob(filepath.Join(home, "init.d", "*")) // the pattern is well formed
	settings := b.Workspace.Digest(append(scripts, filepath.Join(home, "gradle.properties"), filepath.Join(b.JavaHome(), "release")))
	return store.Hash(b.Host, b.Workspace.Project, b.Command, b.Args, variables, settings)
}

// UserHome is Gradle's folder of caches and personal settings.
func (b Build) UserHome() string {
	return cmp.Or(b.Env["GRADLE_USER_HOME"], filepath.Join(cmp.Or(b.Env["HOME"], b.Env["USERPROFILE"]), ".gradle"))
}

// JavaHome is the JDK that the wrapper will find.
func (b Build) JavaHome() string {
	if home := b.Env["JAVA_HOME"]; home != "" {
		return home
	}
	java, _ := exec.LookPath("java") // without one, Gradle says so
	java, _ = filepath.EvalSymlinks(java)
	return filepath.Dir(filepath.Dir(java))
}
