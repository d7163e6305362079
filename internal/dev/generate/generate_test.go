package main

import (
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
	source := repo(t).Read("internal/model/result/codes.go")
	page := repo(t).Read("docs/errors.md")
	for _, match := range regexp.MustCompile(`Code = "(\w+)"`).FindAllStringSubmatch(source, -1) {
		if code := match[1]; !strings.Contains(page, "| `"+code+"` |") {
			t.Errorf("%s is not in docs/errors.md", code)
		}
	}
}
