package parse

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// layers is every source of a value besides the flags, strongest first.
type layers struct {
	env           map[string]string
	project, user configFile
}

func readLayers(g Grammar, env map[string]string, dir string) (layers, error) {
	project, projectErr := readProjectConfig(g, filepath.Join(dir, ConfigName))
	user, userErr := readUserConfig(g, env, dir)
	return layers{env: env, project: project, user: user}, errors.Join(projectErr, userErr)
}

func (l layers) hasDefaults() bool {
	return len(l.project.Defaults) > 0 || len(l.user.Defaults) > 0 || l.user.JavaHome != ""
}

// all returns what each layer says of an option. An input that the workflow leaves out arrives empty.
func (l layers) all(option Option) []result.Setting {
	usersValue := string(l.user.Defaults[option.ConfigKey])
	if option.Flag == "java-home" {
		usersValue = l.user.JavaHome
	}
	var settings []result.Setting
	add := func(value, source string) {
		if trimmed := strings.TrimSpace(value); trimmed != "" {
			settings = append(settings, result.Setting{Flag: option.Flag, Value: trimmed, Source: source})
		}
	}
	add(l.env[option.InputVar], "the input "+option.Flag)
	add(l.env[option.EnvVar], option.EnvVar)
	add(string(l.project.Defaults[option.ConfigKey]), "defaults."+option.ConfigKey+" in "+ConfigName)
	add(usersValue, userConfigPath(l.env))
	return settings
}

func (l layers) lookUp(option Option) (result.Setting, bool) {
	if settings := l.all(option); len(settings) > 0 {
		return settings[0], true
	}
	return result.Setting{}, false
}

// redacted adds up every layer, since a stronger one must not unmask what a weaker one names.
func (l layers) redacted() []string {
	const flag = "redact"
	var names []string
	for _, setting := range l.all(Option{InputVar: InputVar(flag), EnvVar: EnvVar(flag), ConfigKey: flag}) {
		names = append(names, options.Names(setting.Value)...)
	}
	return names
}

func (l layers) provenance(g Grammar, dir string) session.Provenance {
	return session.Provenance{
		ConfigPath:     filepath.Join(dir, ConfigName),
		UserConfigPath: userConfigPath(l.env),
		Settings: func() []result.Setting {
			var settings []result.Setting
			for _, option := range g.Options() {
				if setting, isSet := l.lookUp(option); isSet && option.Flag != "github-token" {
					settings = append(settings, setting)
				}
			}
			return settings
		},
	}
}

// joined is the project's keys besides defaults, with the user's where it has none.
func (l layers) joined() configFile {
	project, user := l.project, l.user
	project.AllowSkipped = cmp.Or(project.AllowSkipped, user.AllowSkipped)
	project.AllowUnchecked = cmp.Or(project.AllowUnchecked, user.AllowUnchecked)
	project.ModuleGates = over(project.ModuleGates, user.ModuleGates)
	project.Quarantine = slices.Concat(project.Quarantine, user.Quarantine)
	project.Skip = over(project.Skip, user.Skip)
	project.SharedProject = cmp.Or(project.SharedProject, user.SharedProject)
	project.Cleanup = cmp.Or(project.Cleanup, user.Cleanup)
	return project
}

func over[V any](strong, weak map[string]V) map[string]V {
	joined := map[string]V{}
	maps.Copy(joined, weak)
	maps.Copy(joined, strong)
	return joined
}
