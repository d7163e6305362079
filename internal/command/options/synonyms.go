package options

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Synonyms are kmp-test-runner's flags that another option covers, or that have no meaning here.
// They are flags only, and docs/kmp-test-runner.md describes them.
type Synonyms struct {
	NoCoverage           bool   `hidden:""`
	NoConfigurationCache bool   `hidden:""`
	ListOnly             bool   `hidden:"" aliases:"show-modules-only"`
	SkipTests            bool   `hidden:"" aliases:"coverage-only"`
	FreshDaemon          bool   `hidden:""`
	IsolatedCacheDir     string `hidden:""`
	IsolatedNoLock       bool   `hidden:""`
	CaptureDir           string `hidden:""`
	Benchmark            bool   `hidden:""`
	IgnoreGradleTimeout  bool   `hidden:""`
	ListWithoutADB       bool   `hidden:"" name:"no-adb"`

	StrictTimeouts       bool `hidden:""`
	CaptureOnFail        bool `hidden:""`
	IncludeDependents    bool `hidden:""`
	IncludeShared        bool `hidden:""`
	IncludeUntested      bool `hidden:""`
	NoCoverageXMLAutofix bool `hidden:"" name:"no-coverage-xml-autofix"`
}

// resolveSynonyms turns the commands that are forms of parallel, and kmp-test-runner's names, into the options that they stand for.
func (o *Options) resolveSynonyms(env map[string]string) {
	o.JSON = o.JSON || o.Format == "json"
	o.NoADB = o.NoADB || o.ListWithoutADB || env["KMP_TEST_SKIP_ADB"] == "1"
	o.Isolated = o.Isolated || o.FreshDaemon || o.IsolatedNoLock || o.IsolatedCacheDir != ""
	o.Force = o.Force || o.IsolatedNoLock
	o.Out = cmp.Or(o.Out, o.CaptureDir)
	o.PlanOnly = o.PlanOnly || o.ListOnly || o.Check
	switch {
	case o.SkipTests:
		o.Command = "coverage"
	case o.Benchmark:
		o.Command = "benchmark"
	case o.Command == "changed":
		o.Scope = "changed"
	case o.Command == "android":
		o.TestType = List{"androidInstrumented"}
		if o.NoADB {
			o.PlanOnly = true
			o.note(
				result.ListOnly,
				"Without adb the device tests are only listed. Leave out --no-adb and KMP_TEST_SKIP_ADB to run them.",
			)
		}
	}
	if o.NoCoverage {
		o.CoverageTool = "none"
	}
	if o.NoConfigurationCache {
		o.GradleArgs = slices.Insert(o.GradleArgs, 0, "--no-configuration-cache")
	}
	if o.IgnoreGradleTimeout {
		const week = 7 * 24 * 60 * 60
		o.Timeout, o.StallTimeout = 0, week
	}
	o.ExcludeModules = append(o.ExcludeModules, names(env["PARENT_ONLY_MODULES"])...)
	o.SkipByType = map[string][]string{}
	for platform, testType := range skipPlatforms() {
		if modules := names(
			cmp.Or(env["SKIP_"+strings.ToUpper(platform)+"_MODULES"], string(o.Skip[platform])),
		); len(
			modules,
		) > 0 {
			o.SkipByType[testType] = modules
		}
	}
	o.noteMeaningless(env)
}

// skipPlatforms maps the keys of the config's skip, which also name the SKIP_ variables, to test types.
func skipPlatforms() map[string]string {
	return map[string]string{"desktop": "jvm", "android": "androidUnit", "ios": "ios", "macos": "macos"}
}

func (o *Options) noteMeaningless(env map[string]string) {
	for _, setting := range []struct {
		given     bool
		name, why string
	}{
		{o.StrictTimeouts, "--strict-timeouts", "a timeout always exits with 3"},
		{o.CaptureOnFail, "--capture-on-fail", "a failure on a device is always captured"},
		{o.IncludeDependents, "--include-dependents", "dependents always run"},
		{o.IncludeShared, "--include-shared", "included builds are always tested"},
		{o.SharedProject != nil, "sharedProject", "included builds are always tested"},
		{o.IncludeUntested, "--include-untested", "Gradle says where each task's tests are, so no module with tests is missed"},
		{o.NoCoverageXMLAutofix, "--no-coverage-xml-autofix", "XML is switched on for this run only, and coverage is read from it"},
		{o.Cleanup != nil, "cleanup", "each run replaces the files of the last"},
		{env["KMP_TEST_NO_SWEEP"] != "", "KMP_TEST_NO_SWEEP", "each run replaces the files of the last"},
		{env["KMP_GRADLE_MAXBUFFER_MB"] != "", "KMP_GRADLE_MAXBUFFER_MB", "logs are streamed"},
		{env["KMP_JUNIT_XML_MAX_MB"] != "", "KMP_JUNIT_XML_MAX_MB", "reports are streamed, and none is skipped"},
	} {
		if setting.given {
			o.note(result.InputUnused, "%s does nothing: %s. You can remove it.", setting.name, setting.why)
		}
	}
}

func (o *Options) note(code result.Code, format string, args ...any) {
	o.Warnings = append(o.Warnings, *result.Errorf(code, format, args...))
}
