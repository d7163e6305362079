package proc

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// ownGroup makes cancellation end the program's whole tree, since gradlew.bat is only a shell around the JVM.
func ownGroup(cmd *exec.Cmd) (kill func()) {
	cmd.Cancel = func() error {
		pid := strconv.Itoa(cmd.Process.Pid)
		return exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", pid).Run()
	}
	return func() {}
}

func throughShell(cmd *exec.Cmd) {
	if cmd.Err != nil || !IsBatch(cmd.Path) {
		return
	}
	line, lineErr := BatchLine(append([]string{cmd.Path}, cmd.Args[1:]...))
	system, systemErr := windows.GetSystemDirectory()
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.Err = cmp.Or(lineErr, systemErr)
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: "cmd.exe " + line}
}
