package replay

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/system/ci"
)

// threeCommits returns the settings for a repository whose set-up script edits a file and adds one.
func threeCommits(t *testing.T) settings {
	repo := testkit.NewDir(t, map[string]string{"settings.gradle": "include 'android'\n"})
	repo.Commit()
	for _, file := range []string{"A.java", "B.java"} {
		repo.Write(file, "")
		repo.Commit()
	}
	setup := filepath.Join(t.TempDir(), "setup")
	testkit.Must(t, os.WriteFile(setup, []byte("#!/bin/sh\necho '// edited' >>settings.gradle\n: >gradlew\n"), 0o755))
	return settings{repo: repo.Root, head: "main", commits: 2, setup: setup}
}

func TestTheSetUpIsInEveryCheckoutAndInNoDiff(t *testing.T) {
	source := t.TempDir()
	commits, err := prepareCommits(t.Context(), threeCommits(t), source)
	testkit.Must(t, err)
	checkout := testkit.NewDir(t, nil)

	testkit.Must(t, checkOut(t.Context(), source, checkout.Root, event{commit: commits[2], pullRequest: true}))

	testkit.Equal(t, "settings", checkout.Read("settings.gradle"), "include 'android'\n// edited\n")
	testkit.Equal(t, "changed files", checkout.Git("diff", "--name-only", "origin/main"), "B.java")
}

func TestTooShortAHistoryIsRefused(t *testing.T) {
	s := threeCommits(t)
	s.commits = 3

	_, err := prepareCommits(t.Context(), s, t.TempDir())

	if err == nil {
		t.Fatal("three pull requests were made of three commits")
	}
	testkit.Contains(t, err.Error(), "only 2 commits with a parent")
}

func TestTheProductCanTellAPullRequestFromTheDefaultBranch(t *testing.T) {
	c := commit{number: 1, original: "abc"}

	merged := ci.Detect(runner{}.environment(event{commit: c}))
	pull := ci.Detect(runner{}.environment(event{commit: c, pullRequest: true}))

	testkit.Equal(t, "default branch", *merged, ci.Build{Branch: "main", DefaultBranch: "main"})
	testkit.Equal(t, "pull request", *pull, ci.Build{Branch: "01-abc", DefaultBranch: "main", PullRequest: true})
}
