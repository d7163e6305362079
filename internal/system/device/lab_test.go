//go:build linux

package device

import (
	"os"
	"testing"
	"time"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/fakedevices"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

func TestMain(m *testing.M) {
	fakedevices.Main()
	os.Exit(m.Run())
}

// newMachine has the stand-ins for the device tools, which look into /proc.
func newMachine(t *testing.T, faults ...string) (Machine, fakedevices.Lab) {
	lab := fakedevices.NewLab(t, faults...)
	return Machine{Env: lab.Env, Host: project.Linux, BootLimit: time.Minute}, lab
}

// writeProgram adds a shell script to the lab's PATH. Its test must not be parallel: a file cannot be
// run while another test's child process still holds it open.
func writeProgram(lab fakedevices.Lab, name, script string) {
	lab.Write("bin/"+name, "#!/bin/sh\n"+script+"\n")
	Must(lab.T, os.Chmod(lab.Path("bin/"+name), 0o755))
}

func isThere(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
