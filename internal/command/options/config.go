package options

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// ConfigName is the config file in the build's folder.
const ConfigName = ".kmp-test-runner.json"

// Config is the config file.
type Config struct {
	Defaults map[string]configValue `json:"defaults"`
	// AllowSkipped holds globs of the planned legs that the build may skip.
	AllowSkipped configValue `json:"allowSkipped"`
	// AllowUnchecked holds globs of the tasks that Gradle's check runs, and that need not run here.
	AllowUnchecked configValue `json:"allowUnchecked"`
	// ModuleGates maps a glob of module names to gates that each of them must pass.
	ModuleGates map[string]CoverageGates `json:"moduleGates"`
	Quarantine  []Quarantined            `json:"quarantine"`
	// Skip maps a platform to the modules whose legs for it are left out.
	Skip map[string]configValue `json:"skip"`
	// SharedProject and Cleanup are kmp-test-runner's, and have no meaning here.
	SharedProject *json.RawMessage `json:"sharedProject"`
	Cleanup       *json.RawMessage `json:"cleanup"`
}

// Quarantined is a test whose failure does not fail the run, up to and including the day on which the entry expires.
type Quarantined struct {
	Test    string `json:"test"`
	Reason  string `json:"reason"`
	Expires string `json:"expires"`
}

// configValue is any JSON value, as the text that a flag would take.
type configValue string

// UnmarshalJSON implements json.Unmarshaler.
func (v *configValue) UnmarshalJSON(data []byte) error {
	var text string
	var items []any
	switch {
	case json.Unmarshal(data, &text) == nil:
	case json.Unmarshal(data, &items) == nil:
		for _, item := range items {
			text += fmt.Sprintln(item)
		}
	case data[0] == '{':
		return errors.New("a value must be a string, a number, true, false or a list")
	default:
		text = string(data)
	}
	*v = configValue(text)
	return nil
}

// Skippable lists the globs of allowSkipped.
func (c Config) Skippable() []string { return names(string(c.AllowSkipped)) }

// Unchecked lists the globs of allowUnchecked.
func (c Config) Unchecked() []string { return names(string(c.AllowUnchecked)) }

func readConfig(path string) (Config, error) {
	var file struct {
		Schema string `json:"$schema"`
		preset
	}
	if err := decodeConfig(path, &file); err != nil {
		return Config{}, err
	}
	if file.JavaHome != "" {
		return Config{}, invalidConfig(
			path,
			"java_home cannot be set here, since a pull request can edit this file. Move it to ~/.kmp-test/config.json.",
		)
	}
	err := file.check(path)
	return file.Config, err
}

func invalidConfig(path, format string, args ...any) error {
	return result.Errorf(result.InvalidConfig, "%s: "+format, append([]any{path}, args...)...)
}

// decodeConfig leaves into as it is when there is no such file.
func decodeConfig(path string, into any) error {
	if err := store.ReadTyped(
		path,
		result.InvalidConfig,
		into,
	); !errors.Is(err, os.ErrNotExist) &&
		!errors.Is(err, syscall.ENOTDIR) {
		return err
	}
	return nil
}

// check refuses what is wrong, and gives the keys their one spelling.
func (c *Config) check(path string) error {
	var found []error
	for _, entry := range c.Quarantine {
		if _, err := time.Parse(time.DateOnly, entry.Expires); err != nil || entry.Test == "" || entry.Reason == "" {
			found = append(
				found,
				invalidConfig(
					path,
					"the quarantine entry %q needs a test, a reason, and expires as YYYY-MM-DD.",
					entry.Test,
				),
			)
		}
	}
	for _, platform := range sets.Keys(c.Skip) {
		if c.Skip[plain(platform)] = c.Skip[platform]; skipPlatforms()[plain(platform)] == "" {
			found = append(
				found,
				invalidConfig(
					path,
					"skip.%s is not one of %s.",
					platform,
					strings.Join(sets.Keys(skipPlatforms()), ", "),
				),
			)
		}
	}
	if len(c.Defaults) == 0 {
		return errors.Join(found...)
	}
	options, typed := All(), c.Defaults
	c.Defaults = map[string]configValue{}
	for _, key := range sets.Keys(typed) {
		i := slices.IndexFunc(options, func(o Option) bool { return plain(o.Flag) == plain(key) })
		switch {
		case i < 0:
			found = append(
				found,
				invalidConfig(path, "defaults.%s is not an option.%s", key, phrase.Suggest(key, configKeys(options))),
			)
		case options[i].ConfigKey == "":
			found = append(
				found,
				invalidConfig(path, "defaults.%s cannot be set in a config. Use the flag or the input.", key),
			)
		default:
			c.Defaults[options[i].ConfigKey] = typed[key]
		}
	}
	return errors.Join(found...)
}

// plain makes minLineCoverage, min-line-coverage and MIN_LINE_COVERAGE the same.
func plain(key string) string {
	return strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(key))
}

func configKeys(options []Option) []string {
	var keys []string
	for _, option := range options {
		if option.ConfigKey != "" {
			keys = append(keys, option.ConfigKey)
		}
	}
	return keys
}
