package project_test

import (
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

func TestWhatAnInputHolds(t *testing.T) {
	for _, s := range []struct {
		name, path, pattern, file string
		want                      bool
	}{
		{"itself", "a/data.txt", "", "a/data.txt", true},
		{"all below a folder", "a", "", "a/b/c.txt", true},
		{"no folder of a longer name", "a", "", "ab/c.txt", false},
		{"a match at any depth", "a", "**/*.txt", "a/b/c.txt", true},
		{"a match at the top", "", "**/*.txt", "c.txt", true},
		{"no other ending", "a", "**/*.txt", "a/c.md", false},
		{"no depth for one star", "a", "*.txt", "a/b/c.txt", false},
		{"either letter case", "a", "*.TXT", "a/C.txt", true},
		{"all below a pattern that ends in a slash", "a", "b*/", "a/bin/c/d", true},
		{"a pattern that starts with a slash", "a", "/b/*", "a/b/c", true},
		{"a pattern with backslashes", "a", `b\*`, "a/b/c", true},
		{"brackets and braces as they are", "a", "[x]{y}*", "a/[x]{y}.txt", true},
		{"two stars within a name as one", "a", "**.txt", "a/c.txt", true},
	} {
		t.Run(s.name, func(t *testing.T) {
			Equal(t, "it holds "+s.file, project.Input{Path: s.path, Pattern: s.pattern}.Holds(s.file), s.want)
		})
	}
}

func TestCleaningInputs(t *testing.T) {
	type inputs = []project.Input
	model := &project.Model{
		Build:   project.Build{Homes: []string{"/repo/.home"}},
		Modules: []project.Module{{Path: ":libs:a", Dir: "libs/a", BuildDir: "libs/a/build"}},
	}
	relative := func(path string) string { return strings.TrimPrefix(strings.TrimPrefix(path, "/repo"), "/") }
	for name, s := range map[string]struct{ reported, want inputs }{
		"what the build makes goes": {inputs{{Path: "/repo/libs/a/build/classes"}}, nil},
		"what Gradle keeps goes":    {inputs{{Path: "/repo/.home/caches/a.jar"}}, nil},
		"a folder named alike stays": {
			inputs{{Path: "/repo/libs/a/build-data"}}, inputs{{Path: "libs/a/build-data"}},
		},
		"a plain pattern is a file":   {inputs{{Path: "/repo", Pattern: "a/b.txt"}}, inputs{{Path: "a/b.txt"}}},
		"a narrow tree is its folder": {inputs{{Path: "/repo/specs", Pattern: "*.yaml"}}, inputs{{Path: "specs"}}},
		"a tree of all is its folder": {inputs{{Path: "/repo/libs", Pattern: "**"}}, inputs{{Path: "libs"}}},
		"a wide tree keeps its filter": {
			inputs{{Path: "/repo/libs", Pattern: "*.md"}}, inputs{{Path: "libs", Pattern: "*.md"}},
		},
		"each comes once, in order": {
			inputs{{Path: "/repo/b"}, {Path: "/repo/a"}, {Path: "/repo/b"}}, inputs{{Path: "a"}, {Path: "b"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, "inputs", project.NewInputCleaner(model, relative).Clean(s.reported), s.want)
		})
	}
}
