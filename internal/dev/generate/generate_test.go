package main

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func repo(t *testing.T) testkit.Dir { return testkit.Dir{T: t, Root: testkit.ProjectRoot()} }

func TestGeneratedFilesAreCurrent(t *testing.T) {
	files, err := generate(os.DirFS(repo(t).Root))
	testkit.Must(t, err)
	for name, want := range files {
		if repo(t).Read(name) != want {
			t.Errorf("%s is stale: run make generate", name)
		}
	}
}

func TestEveryCodeIsDocumented(t *testing.T) {
	source, err := fs.ReadFile(os.DirFS(repo(t).Root), "internal/model/result/codes.go")
	testkit.Must(t, err)
	for _, code := range regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(string(source), -1) {
		testkit.Equal(
			t,
			code[1]+" is in docs/errors.md",
			strings.Contains(repo(t).Read("docs/errors.md"), "| `"+code[1]+"` |"),
			true,
		)
	}
}
