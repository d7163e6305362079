//go:build e2e

package differential

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkout is a folder that holds one tree after another.
type checkout struct {
	dir  string
	tree Tree
}

// stateDirs are not a build's outputs, and outlive a cleaning.
var stateDirs = []string{".git", ".gradle", ".kmp-test-runner"}

// show makes the folder hold a tree, and leaves what the build has written.
func (c *checkout) show(t *testing.T, tree Tree) {
	for name, file := range c.tree.Files {
		if now, kept := tree.Files[name]; !kept || now != file {
			c.remove(t, name)
		}
	}
	for name, file := range tree.Files {
		if old, had := c.tree.Files[name]; !had || old != file {
			must(t, writeFile(filepath.Join(c.dir, name), file))
		}
	}
	c.tree = tree
}

// remove also takes the folders that become empty, as git does.
func (c *checkout) remove(t *testing.T, name string) {
	must(t, os.Remove(filepath.Join(c.dir, name)))
	dir := filepath.Dir(name)
	for dir != "." && os.Remove(filepath.Join(c.dir, dir)) == nil {
		dir = filepath.Dir(dir)
	}
}

func writeFile(path string, file File) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	switch {
	case file.LinkTo != "":
		return os.Symlink(file.LinkTo, path)
	case file.Executable:
		return os.WriteFile(path, []byte(file.Text), 0o755)
	}
	return os.WriteFile(path, []byte(file.Text), 0o644)
}

// clean deletes all that the build has written.
func (c *checkout) clean(t *testing.T) {
	wanted := map[string]bool{".": true}
	for name := range c.tree.Files {
		for ; name != "."; name = filepath.Dir(name) {
			wanted[name] = true
		}
	}
	must(t, fs.WalkDir(os.DirFS(c.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || wanted[name] {
			return err
		}
		if !slices.Contains(stateDirs, name) {
			must(t, os.RemoveAll(filepath.Join(c.dir, name)))
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	}))
}

// inherited names the variables that reach Gradle and kmp-test. A CI system's own would make the run one of its jobs.
var inherited = []string{
	"PATH", "HOME", "TMPDIR", "JAVA_HOME", "GRADLE_OPTS", "GRADLE_USER_HOME", "KMP_RIG", "KMP_RIG_OFFLINE",
}

func (c *checkout) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = c.dir
	cmd.Env = []string{"JAVA_TOOL_OPTIONS=" + os.Getenv("KMP_RIG_JVM"), "GIT_CONFIG_GLOBAL=" + os.DevNull}
	for _, name := range inherited {
		if value, isSet := os.LookupEnv(name); isSet {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	for name, value := range c.tree.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

type output struct {
	exitCode       int
	stdout, stderr string
}

func run(t *testing.T, cmd *exec.Cmd) output {
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	var exited *exec.ExitError
	if err := cmd.Run(); err != nil && !errors.As(err, &exited) {
		t.Fatal(err)
	}
	return output{exitCode: cmd.ProcessState.ExitCode(), stdout: stdout.String(), stderr: stderr.String()}
}

func (c *checkout) git(t *testing.T, args ...string) {
	identity := []string{"-c", "user.name=Test", "-c", "user.email=test@example.invalid"}
	if out := run(t, c.command("git", append(identity, args...)...)); out.exitCode != 0 {
		t.Fatalf("git %v: %s", args, out.stderr)
	}
}

func (c *checkout) commit(t *testing.T) {
	c.git(t, "add", "--all")
	c.git(t, "commit", "--quiet", "--allow-empty", "--message", "Edit")
}

func replaceDir(t *testing.T, dir, with string) {
	must(t, os.RemoveAll(dir))
	must(t, os.CopyFS(dir, os.DirFS(with)))
}
