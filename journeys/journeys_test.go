package journeys

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegithub"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakegradle"
)

// journey is the state of one script.
type journey struct {
	t    *testing.T
	root string
	tape *fakegradle.Tape
	// printed is what the last command printed, and envelope is the last of those that was JSON.
	printed, envelope string
	// github is nil outside a workflow.
	github *fakegithub.Server
}

type journeyKey struct{}

func of(ts *testscript.TestScript) *journey { return ts.Value(journeyKey{}).(*journey) }

func TestJourneys(t *testing.T) {
	scripts, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no script was found: %v", err)
	}
	for _, script := range scripts {
		name := strings.TrimSuffix(filepath.Base(script), ".txtar")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testscript.RunT(inPlace{t}, testscript.Params{
				Files:         []string{script},
				Cmds:          commands,
				UpdateScripts: os.Getenv("KMP_TEST_UPDATE") != "",
				Setup:         func(env *testscript.Env) error { return setUp(t, env, name) },
			})
		})
	}
}

// inPlace runs a script as the test itself, and not as a subtest of the same name.
type inPlace struct{ *testing.T }

func (t inPlace) Run(_ string, f func(testscript.T)) { f(t) }
func (t inPlace) Parallel()                          {}
func (t inPlace) Verbose() bool                      { return false }

func setUp(t *testing.T, env *testscript.Env, name string) error {
	recording, err := filepath.Abs(filepath.Join("testdata", "recordings", name+".txt"))
	if err != nil {
		return err
	}
	tape, err := fakegradle.Open(recording, env.WorkDir)
	if err != nil {
		return err
	}
	t.Cleanup(func() {
		if err := tape.Close(!t.Failed()); err != nil {
			t.Error(err)
		}
	})
	env.Values[journeyKey{}] = &journey{t: t, root: env.WorkDir, tape: tape}
	for name, value := range map[string]string{
		"OUT": t.TempDir(), "HOME": t.TempDir(), "TMPDIR": os.TempDir(),
		"KMP_TEST_JSON": "true", "KMP_TEST_VERBOSITY": "full",
		"GIT_CONFIG_GLOBAL": os.DevNull,
		"GIT_AUTHOR_NAME":   "Test", "GIT_AUTHOR_EMAIL": "test@example.invalid",
		"GIT_COMMITTER_NAME": "Test", "GIT_COMMITTER_EMAIL": "test@example.invalid",
	} {
		env.Setenv(name, value)
	}
	if fakegradle.IsReal() {
		inherited := []string{
			"HOME", "GRADLE_USER_HOME", "KONAN_DATA_DIR", "KMP_RIG", "KMP_RIG_OFFLINE", "npm_config_offline",
		}
		for _, name := range inherited {
			env.Setenv(name, os.Getenv(name))
		}
		env.Setenv("JAVA_TOOL_OPTIONS", os.Getenv("KMP_RIG_JVM"))
	}
	return nil
}
