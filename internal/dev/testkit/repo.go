// Package testkit holds what the tests of several packages share. The product never imports it.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// PublicData returns the folder of public report files and workloads, and skips the test without one.
func PublicData(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("KMP_TEST_PUBLIC_DATA")
	if dir == "" {
		t.Skip("KMP_TEST_PUBLIC_DATA is not set")
	}
	return dir
}

// ProjectRoot is the root of this repository.
var ProjectRoot = sync.OnceValue(func() string {
	out, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		panic(err)
	}
	return filepath.Dir(strings.TrimSpace(string(out)))
})

// CopyFromProject copies a folder of this repository, without what git ignores. It replaces no file.
func CopyFromProject(to Dir, source, subfolder string) {
	from := Dir{T: to.T, Root: filepath.Join(ProjectRoot(), source)}
	listing := from.Git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for file := range strings.SplitSeq(strings.Trim(listing, "\x00"), "\x00") {
		_, sourceErr := os.Stat(from.Path(file))
		_, targetErr := os.Stat(to.Path(filepath.Join(subfolder, file)))
		if sourceErr == nil && targetErr != nil {
			to.Write(filepath.Join(subfolder, file), from.Read(file))
		}
	}
}

// T is the part of a test that assertions need. The t of a property test has it too.
type T interface {
	Helper()
	Errorf(format string, args ...any)
	Fatal(args ...any)
}

// Must fails the test on an error.
func Must(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Dir is a scratch folder.
type Dir struct {
	T    testing.TB
	Root string
}

// NewDir returns a folder that holds the given files.
func NewDir(t testing.TB, files map[string]string) Dir {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	d := Dir{T: t, Root: root}
	for name, text := range files {
		d.Write(name, text)
	}
	return d
}

// Path is the place of a file in the folder.
func (d Dir) Path(name string) string { return filepath.Join(d.Root, filepath.FromSlash(name)) }

// Write writes a file.
func (d Dir) Write(name, text string) {
	d.T.Helper()
	Must(d.T, os.MkdirAll(filepath.Dir(d.Path(name)), 0o755))
	Must(d.T, os.WriteFile(d.Path(name), []byte(text), 0o644))
}

// Read reads a file.
func (d Dir) Read(name string) string {
	d.T.Helper()
	text, err := os.ReadFile(d.Path(name))
	Must(d.T, err)
	return string(text)
}

// Append adds text to a file.
func (d Dir) Append(name, text string) {
	d.T.Helper()
	d.Write(name, d.Read(name)+text)
}

// Edit replaces text that the file must hold.
func (d Dir) Edit(name, old, replacement string) {
	d.T.Helper()
	text := d.Read(name)
	if !strings.Contains(text, old) {
		d.T.Fatalf("%s does not hold %q", name, old)
	}
	d.Write(name, strings.Replace(text, old, replacement, 1))
}

// Remove removes a file or a folder.
func (d Dir) Remove(name string) {
	d.T.Helper()
	Must(d.T, os.RemoveAll(d.Path(name)))
}

// LineOf returns the number of the first line that holds text.
func (d Dir) LineOf(name, text string) int {
	d.T.Helper()
	before, _, found := strings.Cut(d.Read(name), text)
	if !found {
		d.T.Fatalf("%s does not hold %q", name, text)
	}
	return strings.Count(before, "\n") + 1
}

// Git runs git in the folder, away from the developer's settings.
func (d Dir) Git(args ...string) string {
	d.T.Helper()
	settings := []string{
		"-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main",
	}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir = d.Root
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	out, err := cmd.CombinedOutput()
	if err != nil {
		d.T.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit commits everything, in a new repository if need be, and returns the commit.
func (d Dir) Commit() string {
	d.T.Helper()
	if _, err := os.Stat(d.Path(".git")); err != nil {
		d.Git("init", "--quiet")
	}
	d.Git("add", "--all")
	d.Git("commit", "--quiet", "--allow-empty", "--message", "Change")
	return d.Git("rev-parse", "HEAD")
}

// TestMerge checks out what GitHub would for a pull request from a branch into main, and returns that commit.
func (d Dir) TestMerge(branch string) string {
	d.T.Helper()
	d.Git("checkout", "--quiet", "--detach", "main")
	d.Git("merge", "--quiet", "--no-ff", "--no-edit", branch)
	return d.Git("rev-parse", "HEAD")
}

// Equal fails the test unless two values are the same. An empty list is the same as none.
func Equal[V any](t T, what string, got, want V) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains fails the test unless text holds every part.
func Contains(t T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.4000s", part, text)
		}
	}
}
