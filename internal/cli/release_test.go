package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

const (
	newProgram = "#!/bin/sh\necho new \"$@\"\n"
	platform   = runtime.GOOS + "_" + runtime.GOARCH
	asset      = "kmp-test_9.1.0_" + platform + ".tar.gz"
)

// These tests are not parallel: a script cannot be started while a process that another test forks has it open.

// published serves release 9.1.0, and returns its files and the variable that points to it.
func published(t *testing.T) (files Dir, url string) {
	archive := Archive(t, "kmp-test", newProgram)
	checksums := SHA256("") + "  kmp-test_9.1.0_plan9_mips.tar.gz\n"
	checksums += SHA256(archive) + "  " + asset + "\n"
	files = NewDir(t, map[string]string{asset: archive, "checksums.txt": checksums})
	return files, release.URLVar + "=" + ServeRelease(t, files.Root, "9.1.0")
}

func script(name string, env []string, args ...string) (printed string, succeeded bool) {
	cmd := exec.Command("bash", append([]string{filepath.Join(ProjectRoot(), "scripts", name)}, args...)...)
	cmd.Env = append(clitest.Environ(), env...)
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

func TestUpdate(t *testing.T) {
	files, url := published(t)
	c := folder(t, map[string]string{"kmp-test": "old"}).With(url)
	c.Executable = c.Path("kmp-test")
	Equal(t, "a check", c.JSON("update", "--check").OK().Update.Action, "available")
	Equal(t, "after a check", c.Read("kmp-test"), "old")

	good := files.Read(asset)
	files.Write(asset, Archive(t, "kmp-test", "swapped"))
	c.JSON("update").Want(3, result.EnvironmentError, result.InstallFailed)
	Equal(t, "after a wrong checksum", c.Read("kmp-test"), "old")

	files.Write(asset, good)
	installed := result.Update{Current: release.Version, Latest: "9.1.0", Action: "installed"}
	Equal(t, "an update", *c.JSON("update").OK().Update, installed)
	out, err := exec.Command(c.Executable).Output()
	Must(t, err)
	Equal(t, "its output", string(out), "new\n")

	files.Edit("checksums.txt", asset, strings.Replace(asset, "9.1.0", "0.9.0", 1))
	Equal(t, "for an older release", c.JSON("update").OK().Update.Action, "none")
	files.Remove("checksums.txt")
	c.JSON("update").Want(3, result.EnvironmentError, result.ReleaseResolveFailed)
}

func TestTheInstallScript(t *testing.T) {
	files, url := published(t)
	to := NewDir(t, nil)
	out, _ := script("install.sh", []string{url}, to.Path("my bin"))
	Contains(t, out, "Installed kmp-test 9.1.0")
	files.Write(asset, Archive(t, "kmp-test", "swapped"))
	out, ok := script("install.sh", []string{url}, to.Path("my bin"))
	Equal(t, "it succeeds with a wrong checksum: "+out, ok, false)
	Equal(t, "the program after that", to.Read("my bin/kmp-test"), newProgram)
}

// fakeGo builds a program that prints "built".
const fakeGo = `#!/bin/sh
while [ "$1" != -o ]; do shift; done
printf '#!/bin/sh\necho built' >"$2"
chmod +x "$2"
`

func TestTheLauncher(t *testing.T) {
	files, url := published(t)
	action := NewDir(t, map[string]string{
		"go.mod":             "module example.invalid/a/b\n",
		"go.sum":             "",
		"annotate/a.go":      "",
		"cmd/a.go":           "",
		"internal/a.go":      "",
		"matrix/a.go":        "",
		"scripts/digests.sh": Dir{T: t, Root: ProjectRoot()}.Read("scripts/digests.sh"),
		"bin/go":             fakeGo,
	})
	Must(t, os.Chmod(action.Path("bin/go"), 0o755))
	// launch returns whether the script succeeded, and what it printed.
	launch := func(env ...string) string {
		runner := t.TempDir()
		env = append(env, url, "GITHUB_ACTION_PATH="+action.Root, "PATH="+action.Path("bin")+":"+os.Getenv("PATH"))
		env = append(env, "RUNNER_TEMP="+runner, "GITHUB_OUTPUT="+runner+"/output")
		out, ok := script("launch.sh", env)
		return fmt.Sprint(ok, " ", strings.TrimSpace(out))
	}
	Equal(t, "before any release", launch(), "true built")
	Equal(t, "with a named binary", launch("KMP_TEST_ACTION_BINARY=echo"), "true action prepare")

	digest := exec.Command("bash", "-c", ". scripts/digests.sh; sources_digest")
	digest.Dir = action.Root
	sources, err := digest.Output()
	Must(t, err)
	const releaseFile = "version 9.1.0\nsources %s%s %s\nwindows_arm64 %[3]s\n"
	action.Write("release.txt", fmt.Sprintf(releaseFile, sources, platform, SHA256(newProgram)))
	action.Write("internal/a_test.go", "")
	Equal(t, "at a release", launch(), "true new action prepare")
	files.Write("kmp-test_9.1.0_windows_arm64.tar.gz", Archive(t, "kmp-test.exe", newProgram))
	Equal(t, "on another platform", launch("RUNNER_OS=Windows", "RUNNER_ARCH=ARM64"), "true new action prepare")

	action.Write("internal/b.go", "")
	Equal(t, "with changed sources", launch(), "true built")
	action.Remove("internal/b.go")
	for _, wrong := range []string{Archive(t, "kmp-test", newProgram+"#"), "no archive"} {
		files.Write(asset, wrong)
		out := launch()
		Contains(t, out, "::error::")
		if !strings.HasPrefix(out, "false") || strings.Contains(out, "new action") {
			t.Errorf("it went on with a wrong checksum: %s", out)
		}
	}
	files.Remove(asset)
	Contains(t, launch(), "true ", "\nbuilt")
}
