package parse

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/cli/compat"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// ConfigName is the config file in the build's folder.
const ConfigName = ".kmp-test-runner.json"

// configFile is the project's config, or the part of the user's for one project.
type configFile struct {
	Defaults       map[string]options.Value         `json:"defaults"`
	AllowSkipped   options.Value                    `json:"allowSkipped"`
	AllowUnchecked options.Value                    `json:"allowUnchecked"`
	ModuleGates    map[string]options.CoverageGates `json:"moduleGates"`
	Quarantine     []options.Quarantined            `json:"quarantine"`
	// JavaHome is only for the user's config.
	JavaHome string `json:"java_home"`
	compat.Config
}

func (f configFile) resolve() options.Config {
	return options.Config{
		AllowSkipped:   options.Names(string(f.AllowSkipped)),
		AllowUnchecked: options.Names(string(f.AllowUnchecked)),
		ModuleGates:    f.ModuleGates,
		Quarantine:     f.Quarantine,
	}
}

func readProjectConfig(g Grammar, path string) (configFile, error) {
	var file struct {
		Schema string `json:"$schema"`
		configFile
	}
	if err := decodeConfig(path, &file); err != nil {
		return configFile{}, err
	}
	if file.JavaHome != "" {
		return configFile{}, invalidConfig(
			path,
			"java_home cannot be set here, since a pull request can edit this file. Move it to ~/.kmp-test/config.json.",
		)
	}
	err := file.check(g, path)
	return file.configFile, err
}

// userConfigPath is the config that holds a user's presets for any project.
func userConfigPath(env map[string]string) string {
	if home := cmp.Or(env["HOME"], env["USERPROFILE"]); home != "" {
		return filepath.Join(home, ".kmp-test", "config.json")
	}
	return ""
}

func readUserConfig(g Grammar, env map[string]string, dir string) (configFile, error) {
	var file struct {
		Projects map[string]configFile `json:"projects"`
	}
	path := userConfigPath(env)
	if err := decodeConfig(path, &file); err != nil || len(file.Projects) == 0 {
		return configFile{}, err
	}
	for _, name := range compat.PresetNames(env, dir) {
		if preset, found := file.Projects[name]; found && name != "" {
			err := preset.check(g, path)
			return preset, err
		}
	}
	return configFile{}, nil
}

func invalidConfig(path, format string, args ...any) error {
	return result.Errorf(result.InvalidConfig, "%s: "+format, append([]any{path}, args...)...)
}

// decodeConfig leaves into as it is when there is no such file.
func decodeConfig(path string, into any) error {
	err := store.ReadTyped(path, result.InvalidConfig, into)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil
	}
	return err
}

// check refuses what is wrong, and gives the keys their one spelling.
func (f *configFile) check(g Grammar, path string) error {
	var problems []error
	for _, entry := range f.Quarantine {
		if _, err := time.Parse(time.DateOnly, entry.Expires); err != nil || entry.Test == "" || entry.Reason == "" {
			const incomplete = "the quarantine entry %q needs a test, a reason, and expires as YYYY-MM-DD."
			problems = append(problems, invalidConfig(path, incomplete, entry.Test))
		}
	}
	for _, wrong := range f.Check() {
		problems = append(problems, invalidConfig(path, "%s", wrong))
	}
	if len(f.Defaults) > 0 {
		problems = append(problems, f.checkDefaults(g.Options(), path))
	}
	return errors.Join(problems...)
}

func (f *configFile) checkDefaults(known []Option, path string) error {
	var problems []error
	typed := f.Defaults
	f.Defaults = map[string]options.Value{}
	for _, key := range sets.Keys(typed) {
		i := slices.IndexFunc(known, func(option Option) bool { return plain(option.Flag) == plain(key) })
		switch {
		case i < 0:
			suggestion := phrase.Suggest(key, configKeys(known))
			problems = append(problems, invalidConfig(path, "defaults.%s is not an option.%s", key, suggestion))
		case known[i].ConfigKey == "":
			const notHere = "defaults.%s cannot be set in a config. Use the flag or the input."
			problems = append(problems, invalidConfig(path, notHere, key))
		default:
			f.Defaults[known[i].ConfigKey] = typed[key]
		}
	}
	return errors.Join(problems...)
}

// plain makes minLineCoverage, min-line-coverage and MIN_LINE_COVERAGE the same.
func plain(key string) string {
	return strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(key))
}

func configKeys(known []Option) []string {
	var keys []string
	for _, option := range known {
		if option.ConfigKey != "" {
			keys = append(keys, option.ConfigKey)
		}
	}
	return keys
}
