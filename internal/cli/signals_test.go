//go:build unix

package cli_test

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kmp-test-action/kmp-test-action/internal/cli"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// asProgramVar turns the test binary into kmp-test, for the tests that need a process of its own.
const asProgramVar = "CLI_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgramVar) != "" {
		os.Exit(cli.Main(cli.Process()))
	}
	m.Run()
}

// program is kmp-test in a build whose Gradle waits for the file "release", and then fails.
type program struct {
	*exec.Cmd
	Dir
	stdout, stderr bytes.Buffer
}

func inSlowBuild(t *testing.T, launcher string, args ...string) *program {
	self, err := os.Executable()
	Must(t, err)
	const gradlew = `echo $$ >pid.new; mv pid.new pid
		for _ in $(seq 600); do [ -e release ] || sleep 0.05; done; touch finished; exit 1`
	p := &program{Dir: NewDir(t, map[string]string{"settings.gradle": "", "gradlew": gradlew})}
	p.Cmd = exec.Command(launcher, append([]string{self}, args...)...)
	p.Cmd.Dir = p.Root
	p.Env = append(clitest.Environ(), asProgramVar+"=yes")
	p.Stdout, p.Stderr = &p.stdout, &p.stderr
	return p
}

// startGradle returns the id of Gradle's process once it runs.
func (p *program) startGradle() int {
	// A signal that is listened to is not inherited as ignored, also when these tests run under nohup.
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	defer signal.Stop(hangups)
	Must(p.T, p.Start())
	for deadline := time.Now().Add(time.Minute); !p.has("pid"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.T.Fatal("Gradle never started")
		}
	}
	pid, err := strconv.Atoi(strings.TrimSpace(p.Read("pid")))
	Must(p.T, err)
	return pid
}

func (p *program) has(file string) bool {
	_, err := os.Stat(p.Dir.Path(file))
	return err == nil
}

func (p *program) wait() clitest.Output {
	_ = p.Wait() // the exit code says it all
	return clitest.Output{ExitCode: p.ProcessState.ExitCode(), Stdout: p.stdout.String(), Stderr: p.stderr.String()}
}

func closedPipe(t *testing.T) *os.File {
	reader, writer, err := os.Pipe()
	Must(t, err)
	Must(t, reader.Close())
	t.Cleanup(func() { writer.Close() })
	return writer
}

func TestAHangupCancelsTheRun(t *testing.T) {
	p := inSlowBuild(t, "env", "parallel", "--json", "--events", "events")
	gradle := p.startGradle()
	Must(t, p.Process.Signal(syscall.SIGHUP))
	clitest.Parse(t, p.wait()).Want(3, result.Cancelled, result.RunCancelled)
	Contains(t, p.Read("events"), `"event":"verdict"`)
	Equal(t, "Gradle is still there", syscall.Kill(gradle, 0) == nil, false)
}

func TestAHangupUnderNohupChangesNothing(t *testing.T) {
	p := inSlowBuild(t, "nohup", "parallel", "--json")
	p.startGradle()
	Must(t, p.Process.Signal(syscall.SIGHUP))
	p.Write("release", "")
	clitest.Parse(t, p.wait()).Want(3, result.EnvironmentError, result.ProjectModelFailed)
}

func TestAClosedPipeOnStandardOutputIsAnError(t *testing.T) {
	p := inSlowBuild(t, "env", "--help")
	p.Stdout = closedPipe(t)
	Must(t, p.Start())
	out := p.wait()
	Equal(t, "exit code", out.ExitCode, 3)
	Contains(t, out.Stderr, "error[io_error]", "broken pipe")
}

func TestAClosedPipeForTheProgressCancelsTheRun(t *testing.T) {
	p := inSlowBuild(t, "env", "parallel", "--json")
	p.Stderr = closedPipe(t)
	Must(t, p.Start())
	clitest.Parse(t, p.wait()).Want(3, result.Cancelled, result.RunCancelled)
	Equal(t, "Gradle ran to its end", p.has("finished"), false)
}
