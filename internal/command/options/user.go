package options

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
)

// preset is the part of the user's config for one project.
type preset struct {
	Config
	JavaHome string `json:"java_home"`
}

// UserConfigPath is the config that holds a user's presets for any project.
func UserConfigPath(env map[string]string) string {
	if home := cmp.Or(env["HOME"], env["USERPROFILE"]); home != "" {
		return filepath.Join(home, ".kmp-test", "config.json")
	}
	return ""
}

func readPreset(env map[string]string, dir string) (preset, error) {
	var file struct {
		Projects map[string]preset `json:"projects"`
	}
	path := UserConfigPath(env)
	if err := decodeConfig(path, &file); err != nil || len(file.Projects) == 0 {
		return preset{}, err
	}
	for _, key := range projectKeys(env, dir) {
		if found, has := file.Projects[key]; has && key != "" {
			err := found.check(path)
			return found, err
		}
	}
	return preset{}, nil
}

var rootProjectName = regexp.MustCompile(`(?m)^\s*rootProject\.name\s*=\s*["']([^"']+)["']`)

// projectKeys lists the names that a preset can go by. It is needed before Gradle can be asked, and a miss only means no preset.
func projectKeys(env map[string]string, dir string) []string {
	origin := (&git.Repo{Root: dir, Env: env}).Origin(context.Background())
	keys := []string{origin, strings.TrimSuffix(origin, ".git"), origin + ".git"}
	for _, script := range []string{"settings.gradle.kts", "settings.gradle"} {
		text, _ := os.ReadFile(filepath.Join(dir, script)) // a build has one of the two
		if name := rootProjectName.FindSubmatch(text); name != nil {
			keys = append(keys, string(name[1]))
		}
	}
	return append(keys, filepath.Base(dir))
}

// layers is every source of a value besides the flags, strongest first.
type layers struct {
	env     map[string]string
	project Config
	user    preset
}

func readLayers(env map[string]string, dir string) (layers, error) {
	project, projectErr := readConfig(filepath.Join(dir, ConfigName))
	user, userErr := readPreset(env, dir)
	return layers{env: env, project: project, user: user}, errors.Join(projectErr, userErr)
}

func (l layers) hasDefaults() bool {
	return len(l.project.Defaults)+len(l.user.Defaults)+len(l.user.JavaHome) > 0
}

// redacted adds up every layer, since a stronger one must not unmask what a weaker one names.
func (l layers) redacted() []string {
	return names(
		strings.Join(
			[]string{
				l.env[InputPrefix+"REDACT"],
				l.env["KMP_TEST_REDACT"],
				string(l.project.Defaults["redact"]),
				string(l.user.Defaults["redact"]),
			},
			" ",
		),
	)
}

// Setting is an option's value, and where it was set.
type Setting struct{ Flag, Value, Source string }

func (l layers) lookUp(option Option) (Setting, bool) {
	preset := string(l.user.Defaults[option.ConfigKey])
	if option.Flag == "java-home" {
		preset = l.user.JavaHome
	}
	for _, source := range [][2]string{
		{l.env[option.InputVar], "the input " + option.Flag},
		{l.env[option.EnvVar], option.EnvVar},
		{string(l.project.Defaults[option.ConfigKey]), "defaults." + option.ConfigKey + " in " + ConfigName},
		{preset, UserConfigPath(l.env)},
	} {
		// An input that the workflow leaves out arrives empty.
		if value := strings.TrimSpace(source[0]); value != "" {
			return Setting{Flag: option.Flag, Value: value, Source: source[1]}, true
		}
	}
	return Setting{}, false
}

// settings lists what is set for any command, less the token.
func (l layers) settings() []Setting {
	var all []Setting
	for _, option := range All() {
		if setting, set := l.lookUp(option); set && option.Flag != "github-token" {
			all = append(all, setting)
		}
	}
	return all
}

// config is the project's keys besides defaults, with the user's where it has none.
func (l layers) config() Config {
	config, user := l.project, l.user.Config
	config.AllowSkipped = cmp.Or(config.AllowSkipped, user.AllowSkipped)
	config.AllowUnchecked = cmp.Or(config.AllowUnchecked, user.AllowUnchecked)
	config.SharedProject, config.Cleanup = cmp.Or(
		config.SharedProject,
		user.SharedProject,
	), cmp.Or(
		config.Cleanup,
		user.Cleanup,
	)
	config.Skip, config.ModuleGates = over(config.Skip, user.Skip), over(config.ModuleGates, user.ModuleGates)
	config.Quarantine = append(config.Quarantine, user.Quarantine...)
	return config
}

func over[V any](strong, weak map[string]V) map[string]V {
	if len(weak) == 0 {
		return strong
	}
	maps.Copy(weak, strong)
	return weak
}
