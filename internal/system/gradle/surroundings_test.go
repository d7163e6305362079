package gradle_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// machine is a checkout with a home folder and a JDK.
type machine struct {
	gradle.Build
	home  Dir
	model *project.Model
}

func newMachine(t *testing.T, files map[string]string) *machine {
	w, err := workspace.Open(t.Context(), NewDir(t, files).Root, nil)
	Must(t, err)
	home := NewDir(t, map[string]string{"jdk/release": "21"})
	env := proc.Env{"HOME": home.Root, "JAVA_HOME": home.Path("jdk")}
	return &machine{
		Build: gradle.Build{Workspace: w, Env: env, Host: project.Linux},
		home:  home,
		model: &project.Model{
			Variables: []string{"NIGHTLY", "SHOP_", "GITHUB_JOB", "RUNNER_OS", "GITHUB_RUN_ID"},
			Build: project.Build{
				Homes: []string{home.Path("gradle-9")}, InitScripts: []string{home.Path("own.gradle")},
			},
		},
	}
}

func arguments(t *testing.T, words string) string {
	m := newMachine(t, nil)
	m.Args = strings.Fields(strings.ReplaceAll(words, "$ROOT", m.Workspace.Root))
	return m.Arguments()
}

func TestArgumentsThatChangeNoResult(t *testing.T) {
	for _, words := range []string{
		"", "-q --stacktrace --no-build-cache --offline", "--max-workers 3",
		"--console=plain", "-Dorg.gradle.caching=true",
	} {
		Equal(t, words, arguments(t, words), "")
	}
}

func TestArgumentsThatCanChangeAResult(t *testing.T) {
	seen := map[string]string{"": "none"}
	for _, words := range []string{
		"-Pmode=full", "-Pmode=quick", "-Dmode=full", "-x lint", "-I a.gradle", "--dry-run",
		"--console=plain -Pa", "--max-workers 3 -Pb", "-Dorg.gradle.project.mode=full",
	} {
		digest := arguments(t, words)
		if other, taken := seen[digest]; taken {
			t.Errorf("%q has the digest of %q", words, other)
		}
		seen[digest] = words
	}
}

func TestArgumentsDoNotDependOnTheCheckoutsPlace(t *testing.T) {
	Equal(t, "digest", arguments(t, "-Pdata=$ROOT/data"), arguments(t, "-Pdata=$ROOT/data"))
}

func TestTheCommandsOwnOptionsAreArguments(t *testing.T) {
	m := newMachine(t, nil)
	m.Command = []string{"/opt/gradle", "-Pmode=full"}
	Equal(t, "digest", m.Arguments(), arguments(t, "-Pmode=full"))
}

func TestASecretArgumentEndsReuseAndIsNotInThePlan(t *testing.T) {
	m := newMachine(t, nil)
	m.Redactor = redact.New(nil, nil, "first-secret", "second-secret")
	m.Args = []string{"-Pkey=first-secret"}
	inPlan, forReuse := m.Arguments(), m.Surroundings(m.model)
	m.Args = []string{"-Pkey=second-secret"}
	Equal(t, "the plan's digest", m.Arguments(), inPlan)
	Equal(t, "the surroundings are the same", m.Surroundings(m.model) == forReuse, false)
}

func setVariable(name, value string) func(*machine) {
	return func(m *machine) { m.Env[name] = value }
}

func writeAtHome(file string) func(*machine) {
	return func(m *machine) { m.home.Write(file, "changed") }
}

func TestWhatAChangeOfSurroundingsEnds(t *testing.T) {
	for name, s := range map[string]struct {
		change func(*machine)
		// reuse is of results, setup is what a shard shares with its plan, and model is the cached one.
		reuse, setup, model bool
	}{
		"a variable that a script names":  {setVariable("NIGHTLY", "1"), true, true, true},
		"one whose start a script names":  {setVariable("SHOP_MODE", "1"), true, true, true},
		"a property in the environment":   {setVariable("ORG_GRADLE_PROJECT_mode", "1"), true, true, true},
		"the options of every JVM":        {setVariable("JAVA_TOOL_OPTIONS", "-ea"), true, true, true},
		"a variable that no script names": {setVariable("NIGHTLY_TOO", "1"), false, false, false},
		"the job's name":                  {setVariable("GITHUB_JOB", "shard"), true, false, true},
		"the runner":                      {setVariable("RUNNER_OS", "macOS"), true, false, true},
		"a tool's place":                  {setVariable("ANDROID_HOME", "/opt/sdk"), true, false, true},
		"the JDK":                         {writeAtHome("jdk/release"), true, false, true},
		"the user's properties":           {writeAtHome(".gradle/gradle.properties"), true, true, true},
		"the user's init script":          {writeAtHome(".gradle/init.gradle.kts"), true, true, true},
		"one in init.d":                   {writeAtHome(".gradle/init.d/a.gradle"), true, true, true},
		"one of the installation":         {writeAtHome("gradle-9/init.d/a.gradle"), true, true, true},
		"one on the command line":         {writeAtHome("own.gradle"), true, true, true},
		"Gradle's caches":                 {writeAtHome(".gradle/caches/a.bin"), false, false, false},
		"the host":                        {func(m *machine) { m.Host = project.MacOS }, true, false, true},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t, nil)
			Must(t, m.SaveModel(m.model))
			surroundings := m.Surroundings(m.model)
			setup := m.Setup(m.model.Build, m.model.Variables)
			s.change(m)
			Equal(t, "it ends reuse", m.Surroundings(m.model) != surroundings, s.reuse)
			Equal(t, "it is another set-up", m.Setup(m.model.Build, m.model.Variables) != setup, s.setup)
			Equal(t, "it ends the model", m.CachedModel(false) == nil, s.model)
		})
	}
}

func TestAModelOutlivesTheRunsNumber(t *testing.T) {
	m := newMachine(t, nil)
	m.Env["GITHUB_RUN_ID"] = "1"
	Must(t, m.SaveModel(m.model))
	m.Env["GITHUB_RUN_ID"] = "2"
	Equal(t, "there is a model", m.CachedModel(true) != nil, true)
}

func TestForReuseAModelEndsWithAnyLastingVariable(t *testing.T) {
	m := newMachine(t, nil)
	Must(t, m.SaveModel(m.model))
	m.Env["readByAPlugin"] = "1"
	Equal(t, "there is a model", m.CachedModel(true) != nil, false)
}

func TestASecretVariablesValueCounts(t *testing.T) {
	m := newMachine(t, nil)
	m.Redactor = redact.New(nil, nil, "first-secret", "second-secret")
	names := []string{"SHOP_TOKEN"}
	m.Env["SHOP_TOKEN"] = "first-secret"
	first := m.Variables(names)
	m.Env["SHOP_TOKEN"] = "second-secret"
	Equal(t, "the digest is the same", m.Variables(names) == first, false)
}

func TestTwoJobsThatAreSetUpAlikeAgreeWhereverTheirHomesAre(t *testing.T) {
	planJob, shard := newMachine(t, nil), newMachine(t, nil)
	planJob.home.Write(".gradle/init.gradle", "same")
	shard.home.Write("elsewhere/init.gradle", "same")
	shard.Env["GRADLE_USER_HOME"] = shard.home.Path("elsewhere")
	Equal(t, "set-up", shard.Setup(shard.model.Build, nil), planJob.Setup(planJob.model.Build, nil))
}

func TestTheUsersHomeOnWindows(t *testing.T) {
	build := gradle.Build{Env: proc.Env{"USERPROFILE": "me"}}
	Equal(t, "home", build.UserHome(), filepath.Join("me", ".gradle"))
}
