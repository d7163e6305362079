package cli_test

import (
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	model "github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func TestInfoSaysWhereEachSettingCameFrom(t *testing.T) {
	t.Parallel()
	home := NewDir(t, map[string]string{".kmp-test/config.json": `{"projects": {
		"https://example.invalid/shop.git": {
			"defaults": {"retries": 1, "timeout": 1, "maxShards": 1},
			"java_home": "/jdk"
		},
		"shop": {"defaults": {"flavor": "free"}}
	}}`})
	c := folder(t, map[string]string{
		"settings.gradle":       "rootProject.name = 'shop'",
		".kmp-test-runner.json": `{"defaults": {"retries": 2, "timeout": 2}}`,
	})
	c = c.With("HOME="+home.Root, "KMP_TEST_RETRIES=3", "KMP_TEST_GITHUB_TOKEN=hidden-token")
	settings := func() map[string]string {
		all := map[string]string{}
		for _, setting := range c.JSON("info", "--no-adb").OK().Info.Settings {
			all[setting.Flag] = setting.Value + " from " + strings.Replace(setting.Source, home.Root, "~", 1)
		}
		delete(all, "verbosity")
		return all
	}
	Equal(t, "with the preset of the root project's name", settings(), map[string]string{
		"retries": "3 from KMP_TEST_RETRIES",
		"timeout": "2 from defaults.timeout in .kmp-test-runner.json",
		"flavor":  "free from ~/.kmp-test/config.json",
	})

	c.Commit()
	c.Git("remote", "add", "origin", "https://example.invalid/shop")
	Equal(t, "with the preset of the remote", settings(), map[string]string{
		"retries":    "3 from KMP_TEST_RETRIES",
		"timeout":    "2 from defaults.timeout in .kmp-test-runner.json",
		"max-shards": "1 from ~/.kmp-test/config.json",
		"java-home":  "/jdk from ~/.kmp-test/config.json",
	})
}

// newJDK returns the home of a JDK that has only the files by which it is recognised.
func newJDK(t *testing.T) string {
	return NewDir(t, map[string]string{"release": `JAVA_VERSION="21.0.4"`, "bin/java": "", "bin/javac": ""}).Root
}

func TestInfoShowsTheToolsThatItFinds(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.Write("gradle.properties", "org.gradle.workers.max=3\n")
	jdk := newJDK(t)
	tools := NewDir(t, map[string]string{"sdk/platforms/a": "", "chrome": ""})
	call := c.With("JAVA_HOME="+jdk, "ANDROID_HOME="+tools.Path("sdk"), "CHROME_BIN="+tools.Path("chrome"))

	e := call.JSON("info", "--no-adb").OK()
	Equal(t, "wrapper", e.Info.Gradlew, result.Presence{Present: true, Path: c.Path("gradlew")})
	Equal(t, "config is present", e.Info.Config.Present, false)
	Equal(t, "JDK", e.Info.JDK, &result.JDK{Major: 21, Version: "21.0.4", Home: jdk})
	Equal(t, "Android SDK", e.Info.AndroidSDK, &result.Tool{Path: tools.Path("sdk")})
	Equal(t, "Chrome", e.Info.Chrome, &result.Tool{Path: tools.Path("chrome")})
	Equal(t, "Gradle's workers", e.GradleConfig.WorkersMax, result.Ptr(3))
	Contains(t, call.Text("info", "--no-adb").Stdout, "21.0.4", tools.Path("sdk"))
}

// findings runs doctor on Linux, and returns each check's status and value by its name.
func findings(t *testing.T, c clitest.Call) (map[string]string, clitest.Envelope) {
	c.OS, c.Arch = "linux", "amd64"
	e := c.JSON("doctor", "--no-adb")
	found := map[string]string{}
	for _, check := range e.Checks {
		found[check.Name] = check.Status + " " + check.Value
		Equal(t, check.Name+" has advice", check.Message != "", check.Status != result.CheckOK)
	}
	return found, e
}

func TestDoctorOnAHealthyBuild(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	jdk := newJDK(t)
	found, e := findings(t, c.With("JAVA_HOME="+jdk))
	e.OK()
	Equal(t, "checks", found, map[string]string{
		"gradlew":  "OK " + c.Path("gradlew"),
		"JDK":      "OK 21.0.4 in " + jdk,
		"git":      "OK in a repository",
		"Build":    "OK Gradle 9.3.1, 3 modules, 2 test tasks",
		"Coverage": "OK jacoco",
	})
}

func TestDoctorWarnsOfATaskThatGradleWouldLetPass(t *testing.T) {
	t.Parallel()
	for check, change := range map[string]func(*model.Leg){
		"Disabled tasks":  func(leg *model.Leg) { leg.Enabled = false },
		"ignoreFailures":  func(leg *model.Leg) { leg.IgnoreFailures = true },
		"Tasks for macos": func(leg *model.Leg) { leg.Kind, leg.KonanTarget = "native", "ios_simulator_arm64" },
	} {
		t.Run(check, func(t *testing.T) {
			c := newCalculator(t)
			c.gradle.adjust = func(modules []model.Module) { change(&modules[1].Legs[0]) }
			found, e := findings(t, c.Call)
			e.OK()
			Equal(t, check, found[check], "WARN :app:test")
		})
	}
}

func TestDoctorWarnsOfWhatABuildLacks(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	for _, dir := range []string{".git", "app/src", "calc/src"} {
		c.Remove(dir)
	}
	c.gradle.adjust = func(modules []model.Module) { modules[2].CoverageReports = nil }
	found, e := findings(t, c.Call)
	e.OK()
	Equal(t, "git", found["git"], "WARN no repository")
	Equal(t, "Build", found["Build"], "WARN Gradle 9.3.1, 3 modules, 0 test tasks")
	Equal(t, "Coverage", found["Coverage"], "WARN none")
}

func TestDoctorChecksChromeForBrowserTests(t *testing.T) {
	t.Parallel()
	c := newCalculator(t)
	c.gradle.adjust = func(modules []model.Module) { modules[1].Legs[0].Browser = true }
	chrome := NewDir(t, map[string]string{"chrome": ""}).Path("chrome")
	found, _ := findings(t, c.With("CHROME_BIN="+chrome))
	Equal(t, "Chrome", found["Chrome"], "OK "+chrome)
}

func TestDoctorFailsWithoutAWrapper(t *testing.T) {
	t.Parallel()
	c := folder(t, nil)
	found, e := findings(t, c)
	e.Want(3, result.EnvironmentError, result.NoGradlew)
	Equal(t, "gradlew", found["gradlew"], "FAIL "+c.Path("gradlew"))
}

func TestDoctorFailsOnABuildThatCannotBeConfigured(t *testing.T) {
	t.Parallel()
	found, e := findings(t, folder(t, map[string]string{"gradlew": "exit 1"}))
	e.Want(3, result.EnvironmentError, result.ProjectModelFailed)
	Equal(t, "Build", found["Build"], "FAIL cannot be configured")
}
