// Package gradle owns launching Gradle with the init script, and reading what the script records.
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

	"github.com/kmp-test-action/kmp-test-action/internal/proc"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/redact"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
	"github.com/kmp-test-action/kmp-test-action/internal/workspace"
)

const (
	describeTask = ":kmpTestDescribe"
	scriptName   = "kmp-test.init.gradle"
	recordsVar   = "KMP_TEST_GRADLE_RECORDS"
)

//go:embed initscript/*.gradle
var scriptParts embed.FS

// Build launches one Gradle build. Only one launch may run in a project at a time.
type Build struct {
	Workspace *workspace.Workspace
	// Command replaces the project's wrapper.
	Command []string
	// Args go last, so that they win.
	Args []string
	// Registry is a folder for daemons of this run's own, or "" to share the user's.
	Registry string
	Env      proc.Env
	Host     project.Host
	Redactor redact.Redactor
}

func initScript() []byte {
	names, _ := fs.Glob(scriptParts, "initscript/*") // embedded, so it cannot fail
	var script []byte
	for _, name := range names {
		part, _ := scriptParts.ReadFile(name)
		script = append(append(script, part...), '\n')
	}
	return script
}

// Check fails when there is no Gradle to launch.
func (b Build) Check() error {
	_, err := b.launcher()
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

func (b Build) launcher() ([]string, error) {
	if len(b.Command) > 0 {
		return b.Command, nil
	}
	wrapper := b.Wrapper()
	info, err := os.Stat(wrapper)
	if err != nil {
		return nil, result.Errorf(result.NoGradlew, "There is no %s. Set --project-root to the build's folder, or name a Gradle with --gradle-command.", wrapper)
	}
	if script := b.Workspace.Read(wrapper); !windows && strings.Contains(script, "\r\n") { // checked out on Windows, which no shell can read
		return []string{"sh", "-c", strings.ReplaceAll(script, "\r\n", "\n"), wrapper}, nil
	}
	if !windows && info.Mode()&0o100 == 0 { // committed from Windows
		return []string{"sh", wrapper}, nil
	}
	return []string{wrapper}, nil
}

// commandLine does what gradlew.bat would when a large build's tasks do not fit through cmd.exe.
func (b Build) commandLine(launcher, args []string) []string {
	if line, _ := proc.BatchLine(args); len(b.Command) > 0 || !proc.IsBatch(launcher[0]) || len(line) <= proc.MaxBatchLine {
		return slices.Concat(launcher, args)
	}
	jar := filepath.Join(b.Workspace.Dir, "gradle", "wrapper", "gradle-wrapper.jar")
	return slices.Concat([]string{filepath.Join(b.JavaHome(), "bin", "java.exe")}, strings.Fields(b.Env["JAVA_OPTS"]+" "+b.Env["GRADLE_OPTS"]),
		[]string{"-classpath", jar, "org.gradle.wrapper.GradleWrapperMain"}, args)
}

// launch runs Gradle and passes on each record as it arrives. The paths that Gradle is given are
// the same on every run, so that the configuration cache is reused.
func (b Build) launch(ctx context.Context, args []string, log io.Writer, onRecord func(record)) (exitCode int, err error) {
	launcher, err := b.launcher()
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
	records, err := follow(recordsPath, onRecord)
	if err != nil {
		return 0, err
	}
	if b.Registry != "" {
		args = append(slices.Clone(args), "-D"+RegistryProperty+"="+b.Registry)
	}
	masked := b.Redactor.Writer(log)
	exitCode, runErr := proc.Command{
		Args: b.commandLine(launcher, slices.Concat([]string{"--init-script", script, "--console=plain"}, args, b.Args)),
		Dir:  b.Workspace.Dir,
		Env:  b.Env.With(proc.Env{recordsVar: recordsPath}),
	}.Run(ctx, masked)
	recordsErr, logErr := records.stop(), masked.Close()
	switch {
	case runErr != nil:
		return 0, result.Errorf(result.NoGradlew, "Gradle could not be started: %v. Check the wrapper, or --gradle-command.", runErr)
	case logErr != nil:
		return 0, logErr
	}
	return exitCode, recordsErr
}
