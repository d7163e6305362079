//go:build unix

package proc

import (
	"os/exec"
	"syscall"
)

// ownGroup makes cancellation reach the program's children too. A Gradle daemon leaves the group,
// and cancels the build by itself when its client goes.
func ownGroup(cmd *exec.Cmd) (kill func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	endWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // It fails if the group is gone already.
}

// Only Windows puts a shell between a script and its arguments.
func throughShell(*exec.Cmd) {}
