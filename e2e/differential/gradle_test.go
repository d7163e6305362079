//go:build e2e

package differential

import (
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/joshdk/go-junit"
)

// plainGradle finds the truth in a checkout of its own, with none of the product's code.
type plainGradle struct {
	checkout
	build *Build
}

// Gradle skips the report of a module without tests. An empty data file has it count the lines, all as missed.
const reportsScript = `def noData = new File(initscript.sourceFile.parentFile, 'empty.exec')
allprojects {
    tasks.withType(JacocoReport).configureEach {
        reports.xml.required = true
        executionData.from noData
    }
}
`

func newPlainGradle(t *testing.T, dir string, build *Build) *plainGradle {
	must(t, writeFile(filepath.Join(dir, "reports.gradle"), File{Text: reportsScript}))
	must(t, writeFile(filepath.Join(dir, "empty.exec"), File{}))
	return &plainGradle{checkout: checkout{dir: filepath.Join(dir, "plain")}, build: build}
}

var failedTask = regexp.MustCompile(`(?m)^> Task (\S+) FAILED$`)

// check returns the truth about a tree, and Gradle's log. With -truths, Gradle is asked only once about each tree.
func (g *plainGradle) check(t *testing.T, tree Tree, excused string) (Truth, string) {
	if *truthsDir == "" {
		return g.runAll(t, tree, excused)
	}
	var saved struct {
		Truth Truth
		Log   string
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%#v %s %s", tree, excused, reportsScript))
	file := filepath.Join(*truthsDir, fmt.Sprintf("%x.json", key))
	if text, err := os.ReadFile(file); err == nil {
		must(t, json.Unmarshal(text, &saved))
		return saved.Truth, saved.Log
	}
	saved.Truth, saved.Log = g.runAll(t, tree, excused)
	text, err := json.Marshal(saved)
	must(t, err)
	must(t, writeFile(file, File{Text: string(text)}))
	return saved.Truth, saved.Log
}

func (g *plainGradle) runAll(t *testing.T, tree Tree, excused string) (Truth, string) {
	g.show(t, tree)
	g.clean(t)
	args := append(
		tree.Args(),
		"--console=plain",
		"--continue",
		"--no-build-cache",
		"--no-configuration-cache",
		"check",
	)
	if g.build.Coverage != NoCoverage {
		args = append(args, string(g.build.Coverage), "--init-script", "../reports.gradle")
	}
	cmd := g.command("./gradlew", args...)
	cmd.Env = append(cmd.Env, ExcusedVariable+"="+excused)
	out := run(t, cmd)
	truth := Truth{ExitCode: out.exitCode, Legs: g.legs(t), Lines: g.lines(t)}
	for _, found := range failedTask.FindAllStringSubmatch(out.stdout, -1) {
		truth.FailedTasks = append(truth.FailedTasks, found[1])
	}
	return truth, out.stdout + out.stderr
}

func (g *plainGradle) glob(t *testing.T, pattern string) []string {
	names, err := doublestar.Glob(os.DirFS(g.dir), pattern)
	must(t, err)
	return names
}

func (g *plainGradle) legs(t *testing.T) map[string]Tests {
	legs := map[string]Tests{}
	for _, name := range g.glob(t, "**/build/test-results/*/*.xml") {
		dir, below, _ := strings.Cut(name, "/build/test-results/")
		task := module(dir).path() + ":" + path.Dir(below)
		suites, err := junit.IngestFile(filepath.Join(g.dir, name))
		must(t, err)
		for _, suite := range suites {
			tests := legs[task]
			tests.Total += suite.Totals.Tests
			tests.Failed += suite.Totals.Failed + suite.Totals.Error
			legs[task] = tests
		}
	}
	return legs
}

type jacocoReport struct {
	Packages []struct {
		Name  string `xml:"name,attr"`
		Files []struct {
			Name  string `xml:"name,attr"`
			Lines []struct {
				Number              int `xml:"nr,attr"`
				CoveredInstructions int `xml:"ci,attr"`
			} `xml:"line"`
		} `xml:"sourcefile"`
	} `xml:"package"`
}

func (g *plainGradle) lines(t *testing.T) []Line {
	var lines []Line
	for _, name := range g.glob(t, "**/build/reports/jacoco/*/*.xml") {
		text, err := os.ReadFile(filepath.Join(g.dir, name))
		must(t, err)
		var report jacocoReport
		must(t, xml.Unmarshal(text, &report))
		lines = append(lines, report.lines()...)
	}
	return lines
}

func (r jacocoReport) lines() []Line {
	var lines []Line
	for _, pkg := range r.Packages {
		for _, file := range pkg.Files {
			for _, line := range file.Lines {
				lines = append(lines, Line{
					Module:  path.Base(pkg.Name),
					Class:   strings.TrimSuffix(file.Name, ".java"),
					Number:  line.Number,
					Covered: line.CoveredInstructions > 0,
				})
			}
		}
	}
	return lines
}
