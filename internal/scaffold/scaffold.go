// Package scaffold writes the workflows that test a build.
package scaffold

import (
	"bytes"
	"embed"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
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
}

// Action is what a workflow's uses names. It follows the module's path.
func (Build) Action() string {
	return strings.TrimSuffix(strings.TrimPrefix(reflect.TypeFor[Build]().PkgPath(), "github.com/"), "/internal/scaffold") + "@v1"
}

// JavaMajor is the JDK for the runners.
func (b Build) JavaMajor() string {
	major, _, _ := strings.Cut(strings.TrimPrefix(b.Java, "1."), ".")
	return major
}

// HasDeviceTests reports whether the workflow needs an emulator.
func (b Build) HasDeviceTests() bool {
	return slices.ContainsFunc(b.Legs, func(leg project.Leg) bool { return leg.Kind == "android_device" })
}

// Sharded reports whether one Linux job would leave legs out, or be slow.
func (b Build) Sharded() bool {
	return len(b.Legs) > mostLegsInOneJob || b.HasDeviceTests() || slices.ContainsFunc(b.Legs, func(leg project.Leg) bool { return !leg.RunsOn(project.Linux) })
}

// Write writes the workflows into a folder, and returns their paths. If one is there with other content, it writes none.
func Write(dir string, build Build) ([]string, error) {
	parsed, err := template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"quote": quote}).ParseFS(templates, "*")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, name := range []string{"kmp-test.yml", "kmp-test-forks.yml"} {
		var text bytes.Buffer
		if err := parsed.ExecuteTemplate(&text, name+".tmpl", build); err != nil {
			return nil, err
		}
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err == nil && !bytes.Equal(old, text.Bytes()) {
			return nil, result.Errorf(result.NotOverwritten, "%s is already there, so nothing was written. Move it away, and run kmp-test init again.", path)
		}
		files[path] = text.Bytes()
	}
	for path, text := range files {
		if err := store.Write(path, text); err != nil {
			return nil, err
		}
	}
	return project.KeysOf(files), nil
}

// quote writes a YAML string in which GitHub finds no expression of the text's.
func quote(text string) (string, error) {
	quoted, err := json.Marshal(strings.ReplaceAll(text, "${{", "${{ '${{' }}"))
	return string(quoted), err
}
