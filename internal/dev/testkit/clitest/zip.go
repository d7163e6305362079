package clitest

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

// Unzip returns an archive's members.
func Unzip(t testing.TB, path string) map[string]string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	testkit.Must(t, err)
	defer archive.Close()
	members := map[string]string{}
	for _, file := range archive.File {
		content, err := fs.ReadFile(archive, file.Name)
		testkit.Must(t, err)
		members[file.Name] = string(content)
	}
	return members
}

// Zip writes an archive, and returns its path.
func Zip(t testing.TB, members map[string]string) string {
	t.Helper()
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, content := range members {
		member, err := archive.Create(name)
		testkit.Must(t, err)
		_, err = io.WriteString(member, content)
		testkit.Must(t, err)
	}
	testkit.Must(t, archive.Close())
	return testkit.NewDir(t, map[string]string{"pack.zip": packed.String()}).Path("pack.zip")
}
