// Package gradle launches Gradle with the init script, and reads what the script records.
package gradle

import (
	"bytes"
	"context"
	"embed"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

const (
	describeTask = ":kmpTestDescribe"
	scriptName   = "kmp-test.init.gradle"
	// noCoverageDataName is the empty file that the init script gives to the report of a module without tests.
	noCoverageDataName = "empty.exec"
)

// RecordsVar names the file to which the init script appends its records.
const RecordsVar = "KMP_TEST_GRADLE_RECORDS"

// Launcher starts Gradle, and waits for it. Tests put a recording of Gradle in its place.
type Launcher interface {
	// Launch returns Gradle's exit code, and an error only when it could not be started.
	Launch(ctx context.Context, command proc.Command, log io.Writer) (int, error)
}

// Process launches the real Gradle.
type Process struct{}

// Launch implements Launcher.
func (Process) Launch(ctx context.Context, command proc.Command, log io.Writer) (int, error) {
	return command.Run(ctx, log)
}

//go:embed initscript/*.gradle
var scriptParts embed.FS

// Build launches one Gradle build. Only one launch may run in a project at a time.
type Build struct {
	Workspace *workspace.Workspace
	Launcher  Launcher
	// Command replaces the project's wrapper.
	Command []string
	// Extent is what the model is to hold besides the tests.
	Extent Extent
	// MachineArgs fit the build to this machine, and change no result.
	MachineArgs []string
	// Args are the user's. They go last, so that they win.
	Args []string
	// Registry is a folder for daemons of this run's own, or "" to share the user's.
	Registry string
	Env      proc.Env
	Host     project.Host
	Redactor redact.Redactor
}

// Extent is what the init script describes besides the tests that run on the host.
type Extent struct {
	ExtraTasks          []string
	Devices, Benchmarks bool
}

func (e Extent) args() []string {
	var args []string
	if len(e.ExtraTasks) > 0 {
		args = append(args, "-Dkmp.test.extra="+strings.Join(e.ExtraTasks, ","))
	}
	if e.Devices {
		args = append(args, "-Dkmp.test.devices=true")
	}
	if e.Benchmarks {
		// kotlinx-benchmark names a temporary file while it configures.
		args = append(args, "-Dkmp.test.benchmarks=true", "--no-configuration-cache")
	}
	return args
}

func initScript() []byte {
	names, _ := fs.Glob(scriptParts, "initscript/*") // The files are embedded, so this cannot fail.
	var script []byte
	for _, name := range names {
		part, _ := scriptParts.ReadFile(name)
		script = append(append(script, part...), '\n')
	}
	return script
}

// Check fails when there is no Gradle to launch.
func (b Build) Check() error {
	_, err := b.program()
	return err
}

const windows = filepath.Separator == '\\'

// Wrapper is where the build's wrapper would be.
func (b Build) Wrapper() string {
	if windows {
		return filepath.Join(b.Workspace.Dir, "gradlew.bat")
	}
	return filepath.Join(b.Workspace.Dir, "gradlew")
}

func (b Build) program() ([]string, error) {
	if len(b.Command) > 0 {
		return b.Command, nil
	}
	wrapper := b.Wrapper()
	info, err := os.Stat(wrapper)
	if err != nil {
		return nil, result.Errorf(result.NoGradlew,
			"There is no %s. Set --project-root to the build's folder, or name a Gradle with --gradle-command.",
			wrapper)
	}
	if windows {
		return []string{wrapper}, nil
	}
	// A wrapper that was checked out on Windows has line ends that no shell can read.
	if script := b.Workspace.Read(wrapper); strings.Contains(script, "\r\n") {
		return []string{"sh", "-c", strings.ReplaceAll(script, "\r\n", "\n"), wrapper}, nil
	}
	// A wrapper that was committed from Windows is not executable.
	if info.Mode()&0o100 == 0 {
		return []string{"sh", wrapper}, nil
	}
	return []string{wrapper}, nil
}

// commandLine joins the program and its arguments. If they are too long for cmd.exe, it starts Java directly,
// in the way that gradlew.bat would.
func (b Build) commandLine(program, args []string) []string {
	line, _ := proc.BatchLine(args) // An argument that cmd.exe cannot take is reported when the command starts.
	if len(b.Command) > 0 || !proc.IsBatch(program[0]) || len(line) <= proc.MaxBatchLine {
		return slices.Concat(program, args)
	}
	jar := filepath.Join(b.Workspace.Dir, "gradle", "wrapper", "gradle-wrapper.jar")
	return slices.Concat(
		[]string{filepath.Join(b.JavaHome(), "bin", "java.exe")},
		strings.Fields(b.Env["JAVA_OPTS"]+" "+b.Env["GRADLE_OPTS"]),
		[]string{"-classpath", jar, "org.gradle.wrapper.GradleWrapperMain"},
		args,
	)
}

// launch runs Gradle and passes on each record as it arrives. The paths that Gradle is given are
// the same on every run, so that the configuration cache is reused.
func (b Build) launch(
	ctx context.Context,
	args []string,
	log io.Writer,
	onRecord func(record),
) (exitCode int, err error) {
	program, err := b.program()
	if err != nil {
		return 0, err
	}
	if err := b.Workspace.MakeStateDir(); err != nil {
		return 0, err
	}
	script, recordsPath := b.Workspace.StatePath(scriptName), b.Workspace.StatePath("records.ndjson")
	if onDisk, _ := os.ReadFile(script); !bytes.Equal(onDisk, initScript()) {
		if err := store.Write(script, initScript()); err != nil {
			return 0, err
		}
	}
	if err := os.WriteFile(b.Workspace.StatePath(noCoverageDataName), nil, 0o644); err != nil {
		return 0, err
	}
	records, err := follow(recordsPath, onRecord)
	if err != nil {
		return 0, err
	}
	if b.Registry != "" {
		args = append(slices.Clone(args), "-D"+RegistryProperty+"="+b.Registry)
	}
	masked := b.Redactor.Writer(log)
	first := []string{"--init-script", script, "--console=plain"}
	args = slices.Concat(first, args, b.Extent.args(), b.MachineArgs, b.Args)
	command := proc.Command{
		Args: b.commandLine(program, args),
		Dir:  b.Workspace.Dir,
		Env:  b.Env.With(proc.Env{RecordsVar: recordsPath}),
	}
	exitCode, runErr := b.Launcher.Launch(ctx, command, masked)
	recordsErr := records.stop()
	logErr := masked.Close()
	switch {
	case runErr != nil:
		return 0, result.Errorf(result.NoGradlew,
			"Gradle could not be started: %v. Check the wrapper, or --gradle-command.", runErr)
	case logErr != nil:
		return 0, logErr
	}
	return exitCode, recordsErr
}
