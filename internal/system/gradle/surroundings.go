package gradle

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha256"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

var (
	// readByGradle matches the variables that affect any build.
	readByGradle = regexp.MustCompile(`^(CI|JAVA_HOME|JAVA_OPTS|GRADLE_OPTS|JAVA_TOOL_OPTIONS|JDK_JAVA_OPTIONS|` +
		`ANDROID_HOME|ANDROID_SDK_ROOT|ORG_GRADLE_PROJECT_.*)$`)
	// transient matches the variables that CI systems and shells set anew for each job or command.
	transient = regexp.MustCompile(`^(GITHUB|RUNNER|ACTIONS|INPUT|KMP_TEST|CI|BUILD|BUILDKITE|CIRCLE|BITRISE|` +
		`STATS|SSH|XDG_SESSION|MEMORY_PRESSURE|TERM)_|` +
		`^(_|PWD|OLDPWD|SHLVL|HOSTNAME|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|ImageVersion|SHA_REF)$`)
	// runCounter matches what only numbers a run. It may go into a version, but adds or removes no task.
	runCounter   = regexp.MustCompile(`(^|_)(RUN_(ID|NUMBER|ATTEMPT)|BUILD_(ID|NUM|NUMBER)|SHA)$`)
	absolutePath = regexp.MustCompile(`^(/|[A-Za-z]:[\\/])`)
	// harmless matches the arguments that change how Gradle talks, caches or schedules, and no result.
	harmless = regexp.MustCompile(
		`^(-[diqsSwUV]|--(no-)?(debug|info|quiet|warn|stacktrace|full-stacktrace|scan|profile|` +
			`daemon|parallel|build-cache|configuration-cache|configure-on-demand|watch-fs|problems-report|offline|` +
			`refresh-dependencies|rerun-tasks|continue|show-version)|-Dorg\.gradle\.(jvmargs|daemon|workers|caching|` +
			`parallel|configuration-cache|console|logging|warning|vfs|java\.home)\b.*)$`,
	)
	harmlessWithValue = regexp.MustCompile(`^--(console|warning-mode|max-workers|priority|project-cache-dir|` +
		`configuration-cache-problems)(=|$)`)
)

// Arguments is a digest of the user's arguments that can change a result, or "" for none.
func (b Build) Arguments() string {
	firstOption := slices.IndexFunc(b.Command, func(word string) bool { return strings.HasPrefix(word, "-") })
	words := b.Args
	if firstOption >= 0 {
		words = slices.Concat(b.Command[firstOption:], b.Args)
	}
	var kept []string
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case harmless.MatchString(word):
		case !harmlessWithValue.MatchString(word):
			// Each job has its own checkout, and a stored digest must not let anyone test guesses at a secret.
			kept = append(kept, b.Redactor.String(strings.ReplaceAll(word, b.Workspace.Root, "")))
		case !strings.Contains(word, "="):
			i++
		}
	}
	if len(kept) == 0 {
		return ""
	}
	return store.Hash(kept)
}

// Surroundings is a digest of all that every result depends on besides the repository's files.
func (b Build) Surroundings(model *project.Model) string {
	variables := b.pick(func(name string) bool { return affectsBuild(model.Variables, name) })
	return store.Hash(b.Arguments(), b.secretArguments(), b.machine(model.Build), b.digestValues(variables))
}

// Variables is a digest of the values of the variables that a script names.
func (b Build) Variables(names []string) string {
	return b.digestValues(b.pick(func(name string) bool { return named(names, name) }))
}

// Setup is a digest of the surroundings that the plan job and a shard have in common when both are set up alike.
// It leaves out the places of tools, which differ from one kind of runner to another.
func (b Build) Setup(build project.Build, names []string) string {
	variables := b.pick(func(name string) bool {
		differsByJob := strings.HasPrefix(name, "RUNNER_") || name == "GITHUB_JOB" ||
			absolutePath.MatchString(b.Env[name])
		return affectsBuild(names, name) && !differsByJob
	})
	return store.Hash(b.secretArguments(), b.userSettings(build), b.digestValues(variables))
}

func (b Build) secretArguments() string {
	secret := map[string]string{}
	for _, word := range slices.Concat(b.Command, b.Args) {
		if masked := b.Redactor.String(word); masked != word {
			secret[masked] = word
		}
	}
	return b.digestValues(secret)
}

// affectsBuild reports whether Gradle itself reads a variable, or it is among the names that the scripts use.
func affectsBuild(names []string, variable string) bool {
	return readByGradle.MatchString(variable) || named(names, variable)
}

// named reports whether a variable is among the names. A name that ends in _ is a prefix.
func named(names []string, variable string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		return name == variable || strings.HasSuffix(name, "_") && strings.HasPrefix(variable, name)
	})
}

func (b Build) pick(wanted func(name string) bool) map[string]string {
	picked := map[string]string{}
	for name, value := range b.Env {
		if wanted(name) {
			picked[name] = value
		}
	}
	return picked
}

// digestValues hashes values. If one is secret it uses a slow hash, as for a password, because any pull request
// can read the digest in the history.
func (b Build) digestValues(values map[string]string) string {
	const rounds, keyBytes = 200_000, 12
	digest := store.Hash(values)
	if maps.Equal(values, b.masked(values)) {
		return digest
	}
	slow, _ := pbkdf2.Key(sha256.New, digest, []byte("kmp-test history"), rounds, keyBytes) // These sizes are valid.
	return store.Hash(slow)
}

func (b Build) masked(values map[string]string) map[string]string {
	masked := make(map[string]string, len(values))
	for name, value := range values {
		masked[name] = b.Redactor.String(value)
	}
	return masked
}

// namedEnvironment is a digest of the variables that can give the build other modules or tasks.
func (b Build) namedEnvironment(model *project.Model) string {
	names := model.AllVariables()
	variables := b.masked(b.pick(func(name string) bool { return affectsBuild(names, name) }))
	for name := range variables {
		if runCounter.MatchString(name) {
			variables[name] = "set"
		}
	}
	return store.Hash(variables)
}

// lastingEnvironment is a digest of the variables that stay the same from one run to the next.
func (b Build) lastingEnvironment() string {
	return store.Hash(b.masked(b.pick(func(name string) bool { return !transient.MatchString(name) })))
}

// machine is a digest of the host, its JDK and the user's own Gradle settings.
func (b Build) machine(build project.Build) string {
	jdk := b.Workspace.Digest([]string{filepath.Join(b.JavaHome(), "release")})
	return store.Hash(b.Host, b.Workspace.Project, jdk, b.userSettings(build))
}

// userSettings is a digest of the init scripts and the properties outside the build, wherever they lie.
func (b Build) userSettings(build project.Build) string {
	files := b.initScripts(build)
	for _, home := range b.homes(build) {
		files = append(files, filepath.Join(home, "gradle.properties"))
	}
	files = slices.DeleteFunc(files, func(file string) bool {
		_, err := os.Stat(file)
		return err != nil
	})
	return store.Hash(slices.Sorted(maps.Values(b.Workspace.Digest(files))))
}

// initScripts lists the places of every init script but ours. Not all of them exist.
func (b Build) initScripts(build project.Build) []string {
	scripts := slices.Clone(build.InitScripts)
	for _, home := range b.homes(build) {
		scripts = append(scripts, filepath.Join(home, "init.gradle"), filepath.Join(home, "init.gradle.kts"))
		entries, _ := os.ReadDir(filepath.Join(home, "init.d")) // Most homes have no such folder.
		for _, entry := range entries {
			scripts = append(scripts, filepath.Join(home, "init.d", entry.Name()))
		}
	}
	return scripts
}

func (b Build) homes(build project.Build) []string {
	return sets.Of(append([]string{b.UserHome()}, build.Homes...)...).Sorted()
}

// UserHome is Gradle's folder of caches and personal settings.
func (b Build) UserHome() string {
	home := cmp.Or(b.Env["HOME"], b.Env["USERPROFILE"])
	return cmp.Or(b.Env["GRADLE_USER_HOME"], filepath.Join(home, ".gradle"))
}

// JavaHome is the JDK that the wrapper will find.
func (b Build) JavaHome() string {
	if home := b.Env["JAVA_HOME"]; home != "" {
		return home
	}
	java, _ := exec.LookPath("java") // If there is none, Gradle will say so.
	java, _ = filepath.EvalSymlinks(java)
	return filepath.Dir(filepath.Dir(java))
}
