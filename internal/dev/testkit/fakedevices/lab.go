package fakedevices

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// With this file in a lab, its emulators listen on no port.
const noPortsFile = "no-ports"

// Lab is a machine whose Android SDK and Xcode are the stand-ins. Its folder holds their state.
type Lab struct {
	testkit.Dir
	// Env leads to the stand-ins, and to no other program.
	Env proc.Env
}

// NewLab returns a lab that shares nothing with any other, so that tests can run at once.
// The test binary acts as its tools, so the package's TestMain must call Main.
func NewLab(t testing.TB, faults ...string) Lab {
	self, err := os.Executable()
	testkit.Must(t, err)
	lab := NewLabOf(t, self)
	lab.Env["XDG_CACHE_HOME"] = lab.Path("cache")
	lab.Write(noPortsFile, "")
	lab.Write("faults", strings.Join(faults, " "))
	return lab
}

// NewLabOf links each tool to a program that calls Main. The test fails after a call that the real tool would reject.
func NewLabOf(t testing.TB, program string) Lab {
	dir := testkit.NewDir(t, map[string]string{"faults": "", "calls": "", "violations": ""})
	for _, tool := range []string{
		"sdk/platform-tools/adb",
		"sdk/emulator/emulator",
		"sdk/cmdline-tools/latest/bin/sdkmanager",
		"sdk/cmdline-tools/latest/bin/avdmanager",
		"bin/xcrun",
	} {
		testkit.Must(t, os.MkdirAll(filepath.Dir(dir.Path(tool)), 0o755))
		testkit.Must(t, os.Symlink(program, dir.Path(tool)))
	}
	t.Cleanup(func() { testkit.Equal(t, "calls that the real tools would reject", dir.Read("violations"), "") })
	env := proc.Env{"FAKE_DEVICES": dir.Root, "ANDROID_HOME": dir.Path("sdk"), "PATH": dir.Path("bin"), "CI": "true"}
	return Lab{Dir: dir, Env: env}
}

// Calls counts the calls of tools whose command line starts with a regular expression.
func (l Lab) Calls(pattern string) int {
	return len(regexp.MustCompile("(?m)^"+pattern).FindAllString(l.Read("calls"), -1))
}

// SetState gives an Android device the state that adb lists for it, such as device or offline.
func (l Lab) SetState(serial, state string) { l.Write("android/"+serial+"/state", state) }
