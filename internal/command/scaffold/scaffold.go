// Package scaffold writes the workflows that test a build.
package scaffold

import (
	"bytes"
	"embed"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/release"
)

//go:embed *.yml.tmpl
var templates embed.FS

// One job is cheaper than a plan, shards and a merge, until a build has about this many legs.
const mostLegsInOneJob = 20

// Build is what the workflows are fitted to.
type Build struct {
	// Dir is its folder within the repository, and Branch the default one.
	Dir, Branch string
	// Java is the version that Gradle ran on.
	Java string
	// Legs are those that have tests.
	Legs []project.Leg
	// Checks are the names of the tasks that Gradle's check runs besides them, such as lint.
	Checks []string
}

// Repository is where the action is.
func (Build) Repository() string { return release.Repository() }

// JavaMajor is the JDK for the runners.
func (b Build) JavaMajor() string {
	major, _, _ := strings.Cut(strings.TrimPrefix(b.Java, "1."), ".")
	return major
}

// HasDeviceTests reports whether the workflow needs an emulator.
func (b Build) HasDeviceTests() bool {
	return slices.ContainsFunc(b.Legs, project.Leg.OnConnectedDevice)
}

// Sharded reports whether one Linux job would leave legs out, or be slow.
func (b Build) Sharded() bool {
	return len(b.Legs) > mostLegsInOneJob || b.HasDeviceTests() ||
		slices.ContainsFunc(b.Legs, func(leg project.Leg) bool { return !leg.RunsOn(project.Linux) })
}

// ForksWorkflow returns the workflow that publishes the results of the named workflow for pull requests from forks.
func ForksWorkflow(name string) (string, error) {
	data := struct {
		Build
		Workflow string
	}{Workflow: name}
	text, err := fill("kmp-test-forks.yml", data)
	return string(text), err
}

func fill(name string, data any) ([]byte, error) {
	functions := template.FuncMap{"quote": quote, "join": strings.Join}
	parsed := template.Must(template.New("").Delims("<<", ">>").Funcs(functions).ParseFS(templates, "*"))
	var text bytes.Buffer
	err := parsed.ExecuteTemplate(&text, name+".tmpl", data)
	return text.Bytes(), err
}

// Write writes the workflows into a folder, and returns their paths.
// If one of them is already there with other content, it writes none.
func Write(dir string, build Build) ([]string, error) {
	tests, err := fill("kmp-test.yml", build)
	if err != nil {
		return nil, err
	}
	forks, err := ForksWorkflow("kmp-test")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{
		filepath.Join(dir, "kmp-test.yml"):       tests,
		filepath.Join(dir, "kmp-test-forks.yml"): []byte(forks),
	}
	for _, path := range sets.Keys(files) {
		if old, err := os.ReadFile(path); err == nil && !bytes.Equal(old, files[path]) {
			const message = "%s is already there, so nothing was written. Move it away, and run kmp-test init again."
			return nil, result.Errorf(result.NotOverwritten, message, path)
		}
	}
	for path, text := range files {
		if err := store.Write(path, text); err != nil {
			return nil, err
		}
	}
	return sets.Keys(files), nil
}

// quote writes text as a YAML string. It escapes ${{, which GitHub would take for the start of an expression.
func quote(text string) (string, error) {
	quoted, err := json.Marshal(strings.ReplaceAll(text, "${{", "${{ '${{' }}"))
	return string(quoted), err
}
