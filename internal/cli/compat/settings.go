// Package compat holds all that serves only the users of kmp-test-runner: its flags, variables and config keys,
// and the blocks of its envelope. It turns them into our options, so that no command knows of them.
// docs/kmp-test-runner.md describes them.
package compat

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
)

// Global is the flags that every command takes.
type Global struct {
	Format options.Word `hidden:"" default:"text"`
	// SkipProbe asks for what is done anyway.
	SkipProbe bool `hidden:""`
}

// Check implements options.Checked.
func (g *Global) Check(c *options.Checker) { c.OneOf("--format", string(g.Format), "text", "json") }

// WantsJSON reports whether --format stands for --json.
func (g Global) WantsJSON() bool { return g.Format == "json" }

// Config is the keys of the config file.
type Config struct {
	// Skip maps a platform to the modules whose legs for it are left out.
	Skip          map[string]options.Value `json:"skip"`
	SharedProject *json.RawMessage         `json:"sharedProject"`
	Cleanup       *json.RawMessage         `json:"cleanup"`
}

// skipPlatforms maps the keys of skip, which also name the SKIP_ variables, to test types.
func skipPlatforms() map[string]string {
	return map[string]string{"desktop": "jvm", "android": "androidUnit", "ios": "ios", "macos": "macos"}
}

// Check says what is wrong, and gives the platforms their one spelling.
func (c *Config) Check() (wrong []string) {
	known := skipPlatforms()
	for _, typed := range sets.Keys(c.Skip) {
		platform := strings.ToLower(strings.NewReplacer("-", "", "_", "").Replace(typed))
		c.Skip[platform] = c.Skip[typed]
		if known[platform] == "" {
			wrong = append(wrong, fmt.Sprintf("skip.%s is not one of %s.", typed, strings.Join(sets.Keys(known), ", ")))
		}
	}
	return wrong
}

// ApplySettings adds the variables and the config's keys to ours. It warns of those that mean nothing here.
func ApplySettings(env map[string]string, file Config, into *options.Config) []result.Problem {
	into.SkipADB = env["KMP_TEST_SKIP_ADB"] == "1"
	into.ExcludeModules = options.Names(env["PARENT_ONLY_MODULES"])
	into.SkipByType = map[string][]string{}
	for platform, testType := range skipPlatforms() {
		variable := "SKIP_" + strings.ToUpper(platform) + "_MODULES"
		if modules := options.Names(cmp.Or(env[variable], string(file.Skip[platform]))); len(modules) > 0 {
			into.SkipByType[testType] = modules
		}
	}
	return warnOf([]meaningless{
		{file.SharedProject != nil, "sharedProject", "included builds are always tested"},
		{file.Cleanup != nil, "cleanup", "each run replaces the files of the last"},
		{env["KMP_TEST_NO_SWEEP"] != "", "KMP_TEST_NO_SWEEP", "each run replaces the files of the last"},
		{env["KMP_GRADLE_MAXBUFFER_MB"] != "", "KMP_GRADLE_MAXBUFFER_MB", "logs are streamed"},
		{env["KMP_JUNIT_XML_MAX_MB"] != "", "KMP_JUNIT_XML_MAX_MB", "reports are streamed, and none is skipped"},
	})
}

// meaningless is a setting that has no effect here.
type meaningless struct {
	given     bool
	name, why string
}

func warnOf(settings []meaningless) (warnings []result.Problem) {
	for _, setting := range settings {
		if setting.given {
			const nothing = "%s does nothing: %s. You can remove it."
			warnings = append(warnings, *result.Errorf(result.InputUnused, nothing, setting.name, setting.why))
		}
	}
	return warnings
}

var rootProjectName = regexp.MustCompile(`(?m)^\s*rootProject\.name\s*=\s*["']([^"']+)["']`)

// PresetNames lists the names that a project can have in the user's config. They are needed before Gradle can be
// asked, and a miss only means no preset.
func PresetNames(env map[string]string, dir string) []string {
	origin := (&git.Repo{Root: dir, Env: env}).Origin(context.Background())
	names := []string{origin, strings.TrimSuffix(origin, ".git"), origin + ".git"}
	for _, script := range []string{"settings.gradle.kts", "settings.gradle"} {
		text, _ := os.ReadFile(filepath.Join(dir, script)) // a build has one of the two
		if name := rootProjectName.FindSubmatch(text); name != nil {
			names = append(names, string(name[1]))
		}
	}
	return append(names, filepath.Base(dir))
}
