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
		return exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).
			Run()
	}
	return func() {}
}

func throughShell(cmd *exec.Cmd) {
	if cmd.Err != nil || !IsBatch(cmd.Path) {
		return
	}
	line, lineErr := BatchLine(append([]string{cmd.Path}, cmd.Args[1:]...))
	system, err := windows.GetSystemDirectory()
	cmd.Path, cmd.Err, cmd.SysProcAttr = filepath.Join(
		system,
		"cmd.exe",
	), cmp.Or(
		lineErr,
		err,
	), &syscall.SysProcAttr{
		CmdLine: "cmd.exe " + line,
	}
}
