//go:build e2e

// Package e2e tests the product on real Gradle, git and act. Run it with make e2e, which sets up its tools and network.
package e2e

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	reference "github.com/joshdk/go-junit"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const (
	gradle8 = "8.11.1"
	gradle9 = "9.3.1"
)

// scratch holds the binaries and the builds.
var scratch string

func TestMain(m *testing.M) {
	interfaces, err := net.Interfaces()
	if err != nil || len(interfaces) != 1 || interfaces[0].Flags&net.FlagLoopback == 0 || os.Getenv("KMP_RIG") == "" {
		fmt.Fprintln(os.Stderr, "These tests run only in a network namespace that has loopback alone. Use make e2e.")
		os.Exit(1)
	}
	if scratch, err = os.MkdirTemp("", "kmp-test-e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	for name, value := range map[string]string{
		"JAVA_TOOL_OPTIONS": os.Getenv("KMP_RIG_JVM"),
		"GRADLE_OPTS":       "-Dorg.gradle.daemon.registry.base=" + os.Getenv("GRADLE_USER_HOME") + "/daemon",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

var compile = sync.OnceValues(func() ([]byte, error) {
	build := exec.Command(
		"go",
		"build",
		"-o",
		scratch,
		"./cmd/...",
		"./internal/dev/testkit/fakedevices/cmd/fakedevices",
		"./internal/dev/testkit/fakemac",
	)
	build.Dir = ProjectRoot()
	return build.CombinedOutput()
})

func binary(t *testing.T, name string) string {
	if out, err := compile(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(scratch, name)
}

// build is a committed copy of a sample build.
type build struct{ clitest.Call }

func newBuild(t *testing.T, source, subfolder, version string) build {
	// Not t.TempDir, which fails the test when a daemon that is winding a build down still writes there.
	root, err := os.MkdirTemp(scratch, "project")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	b := build{clitest.Call{Dir: Dir{T: t, Root: root}}}
	if source != "" {
		CopyFromProject(b.Dir, source, subfolder)
	}
	wrapper := filepath.Join(subfolder, "gradlew")
	if source != "examples/shop" || version != gradle9 {
		b.Write(
			wrapper,
			fmt.Sprintf("#!/bin/sh\nexec '%s/gradle-%s/bin/gradle' \"$@\"\n", os.Getenv("KMP_RIG"), version),
		)
	}
	Must(t, os.Chmod(b.Path(wrapper), 0o755))
	b.Commit()
	return b
}

func basic(t *testing.T) build { return newBuild(t, "e2e/testdata/basic", "", gradle9) }
func shop(t *testing.T) build  { return newBuild(t, "examples/shop", "", gradle9) }

// gradle runs the build as its owner would, and returns its output and whether it succeeded.
func (b build) gradle(args ...string) (string, bool) {
	cmd := exec.Command(b.Path("gradlew"), append(args, "--console=plain")...)
	cmd.Dir, cmd.Env = b.Root, append(clitest.Environ(), b.Env...)
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

func (b build) mustGradle(args ...string) string {
	b.T.Helper()
	out, ok := b.gradle(args...)
	if !ok {
		b.T.Fatalf("gradle %v failed:\n%s", args, out)
	}
	return out
}

func (b build) glob(pattern string) []string {
	names, err := doublestar.Glob(os.DirFS(b.Root), pattern)
	Must(b.T, err)
	return names
}

// lastLog is the Gradle log of the last run of parallel.
func (b build) lastLog() string {
	b.T.Helper()
	logs := b.glob("**/last-run/*/gradle.log")
	if len(logs) != 1 {
		b.T.Fatalf("the last run left these logs: %v", logs)
	}
	return b.Read(logs[0])
}

func launches(log string) int {
	return len(regexp.MustCompile(`(?m)^BUILD \w+ in `).FindAllString(log, -1))
}

// clean leaves what a fresh checkout would have, besides Gradle's own caches.
func (b build) clean() {
	for _, dir := range b.glob("{,*/,*/*/}build") {
		if !strings.HasPrefix(dir, "build-logic") {
			b.Remove(dir)
		}
	}
}

// gradlesCounts reads Gradle's own XML with another reader: total, failed and skipped.
func (b build) gradlesCounts() (counts [3]int) {
	for _, file := range b.glob("**/build/test-results/*/*.xml") {
		suites, err := reference.IngestFile(b.Path(file))
		Must(b.T, err)
		totals := suites[0].Totals
		counts = [3]int{counts[0] + totals.Tests, counts[1] + totals.Failed, counts[2] + totals.Skipped}
	}
	return counts
}

func counts(e clitest.Envelope) [3]int { return [3]int{e.Tests.Total, e.Tests.Failed, e.Tests.Skipped} }

// gradlesLines reads the total of a coverage report with another reader.
func (b build) gradlesLines(file string) (lines result.Ratio) {
	var report struct {
		Counters []struct {
			Type    string `xml:"type,attr"`
			Covered int    `xml:"covered,attr"`
			Missed  int    `xml:"missed,attr"`
		} `xml:"counter"`
	}
	Must(b.T, xml.Unmarshal([]byte(b.Read(file)), &report))
	for _, counter := range report.Counters {
		if counter.Type == "LINE" {
			lines = result.Ratio{Covered: counter.Covered, Missed: counter.Missed}
		}
	}
	return lines
}

// slowHistory is a history in which the tasks take so long that each is worth a shard.
func slowHistory(t *testing.T, tasks ...string) string {
	timings := history.Timings{
		Format: history.Format,
		Tasks:  map[string]history.TaskTiming{},
		Hosts:  map[string]history.HostTiming{"linux": {Workers: 1}},
	}
	for _, task := range tasks {
		timings.Tasks[task] = history.TaskTiming{Seconds: result.Ptr(600.0)}
	}
	text, err := json.Marshal(timings)
	Must(t, err)
	return NewDir(t, map[string]string{"shared/timings.json": string(text)}).Root
}

// sharded is a plan whose shards have run, each from clean.
type sharded struct {
	build
	plan   clitest.Envelope
	runs   map[string]clitest.Envelope
	folder Dir
}

func (b build) shard(planFlags ...string) sharded {
	b.T.Helper()
	s := sharded{build: b, folder: NewDir(b.T, nil), runs: map[string]clitest.Envelope{}}
	s.plan = b.JSON(append([]string{"plan", "--out", s.folder.Root}, planFlags...)...).OK()
	for _, shard := range s.plan.Plan.Shards {
		b.clean()
		s.runs[shard.ID] = s.run(shard.ID)
	}
	return s
}

func (s sharded) run(id string) clitest.Envelope {
	s.T.Helper()
	return s.JSON("run", "--plan", s.folder.Path("plan.json"), "--shard", id, "--out", s.folder.Path("results"))
}

func (s sharded) merge() clitest.Envelope {
	s.T.Helper()
	return s.JSON("merge", "--plan", s.folder.Path("plan.json"), "--results", s.folder.Path("results"))
}

func (s sharded) log(id string) string {
	return s.folder.Read("results/shard-" + id + "-attempt-1/gradle.log")
}

func outcomes(e clitest.Envelope) map[string]string {
	all := map[string]string{}
	for _, module := range e.Modules {
		for _, leg := range module.Legs {
			all[module.Name+":"+leg.Task] = leg.Outcome
		}
	}
	return all
}

func place(p result.Place) string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// at is the place of the first line that holds text.
func (b build) at(file, text string) string { return fmt.Sprintf("%s:%d", file, b.LineOf(file, text)) }

// waitFor has a limit that only a hang reaches, however busy the machine is.
func waitFor(t *testing.T, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(4 * time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened")
		}
	}
}
