package proc

import (
	"context"
	"os/exec"
	"strconv"
)

// ownGroup makes cancellation end the program's whole tree, since gradlew.bat is only a shell around the JVM.
func ownGroup(cmd *exec.Cmd) (kill func()) {
	cmd.Cancel = func() error {
		return exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return func() {}
}
