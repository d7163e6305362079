package cli_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

func link(t *testing.T, path, target string) {
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.Symlink(target, path))
}

func TestAnOutputFollowsTheUsersLink(t *testing.T) {
	t.Parallel()
	for _, output := range []struct{ command, flag, holds string }{
		{"merge", "--html", "<html"},
		{"merge", "--badge", "<svg"},
		{"merge", "--merged-junit", "<testsuites"},
		{"merge", "--evidence", "manifest.json"},
		{"coverage", "--output-file", "Sums.kt"},
	} {
		t.Run(output.flag, func(t *testing.T) {
			c, elsewhere := project(t), NewDir(t, nil)
			c.Commit()
			link(t, c.Path("first"), "second")
			link(t, c.Path("second"), elsewhere.Path("not-there-yet"))
			c.JSON(output.command, output.flag, "first").OK()
			Contains(t, elsewhere.Read("not-there-yet"), output.holds)
			target, err := os.Readlink(c.Path("first"))
			Must(t, err)
			Equal(t, "the link", target, "second")
		})
	}
}

func TestAnOutputCanBeAnOpenPipe(t *testing.T) {
	t.Parallel()
	reader, writer, err := os.Pipe()
	Must(t, err)
	defer reader.Close()
	project(t).JSON("merge", "--badge", fmt.Sprint("/dev/fd/", writer.Fd())).OK()
	Must(t, writer.Close())
	badge, err := io.ReadAll(reader)
	Must(t, err)
	Contains(t, string(badge), "<svg")
}

func TestACommittedLinkIsFollowedWithinTheWorkTree(t *testing.T) {
	t.Parallel()
	c := project(t)
	c.Write("site/badge.svg", "old")
	link(t, c.Path("badge.svg"), "site/badge.svg")
	c.Commit()
	c.JSON("merge", "--badge", "badge.svg").OK()
	Contains(t, c.Read("site/badge.svg"), "<svg")
}

func TestACommittedLinkCannotLeadIntoGitsFolder(t *testing.T) {
	t.Parallel()
	c := project(t)
	link(t, c.Path("badge.svg"), ".git/description")
	c.Commit()
	c.Write(".git/description", "kept")
	c.JSON("merge", "--badge", "badge.svg").OK()
	Equal(t, "git's file", c.Read(".git/description"), "kept")
}

func TestACommittedLinkCannotLeadOutOfTheWorkspace(t *testing.T) {
	t.Parallel()
	for planted, target := range map[string]string{
		"badge.svg":                                   "kept",
		".kmp-test-runner":                            "",
		".kmp-test-runner/envelope.json":              "kept",
		".kmp-test-runner/model.log":                  "kept",
		".kmp-test-runner/records.ndjson":             "kept",
		".kmp-test-runner/lock":                       "new",
		".kmp-test-runner/reports":                    "",
		".kmp-test-runner/reports/coverage/latest.md": "kept",
	} {
		t.Run(planted, func(t *testing.T) {
			c, outside := project(t), NewDir(t, map[string]string{"kept": "as it was"})
			link(t, c.Path(planted), outside.Path(target))
			c.Commit()
			c.JSON("merge", "--badge", "badge.svg").OK()
			c.JSON("coverage", "--output-file", ".kmp-test-runner/reports/coverage/latest.md").OK()
			c.JSON("parallel", "--gradle-command", "true")
			entries, err := os.ReadDir(outside.Root)
			Must(t, err)
			Equal(t, "files outside", len(entries), 1)
			Equal(t, "the file outside", outside.Read("kept"), "as it was")
		})
	}
}

func TestTheUserMayKeepTheStateFolderElsewhere(t *testing.T) {
	t.Parallel()
	c, elsewhere := project(t), NewDir(t, nil)
	c.Commit()
	link(t, c.Path(".kmp-test-runner"), elsewhere.Root)
	c.JSON("merge").OK()
	Contains(t, elsewhere.Read("envelope.json"), `"status":"ok"`)
}
