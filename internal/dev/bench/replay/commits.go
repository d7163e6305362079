package replay

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// commit is one of the repository's commits, with the set-up script's edits.
type commit struct {
	// number is 0 for the commit that only fills the caches.
	number            int
	original, subject string
	// id and parent are in the rewritten history. The first commit has no parent.
	id, parent string
}

func (c commit) name() string { return fmt.Sprintf("%02d-%.8s", c.number, c.original) }

// prepareCommits clones the repository into dir, and rewrites its last commits, oldest first.
// Each has the set-up script's edits, so that those are in no pull request's diff.
// The same input gives the same ids, by which a replay that resumes knows its results.
func prepareCommits(ctx context.Context, s settings, dir string) ([]commit, error) {
	if err := os.RemoveAll(dir); err != nil {
		return nil, err
	}
	// A bare clone has the branches under their own names, for HEAD to choose from.
	if _, err := git(ctx, "", "clone", "--bare", "--", s.repo, filepath.Join(dir, ".git")); err != nil {
		return nil, err
	}
	if _, err := git(ctx, dir, "config", "core.bare", "false"); err != nil {
		return nil, err
	}
	count := strconv.Itoa(s.commits + 1)
	listing, err := git(ctx, dir, "log", "--first-parent", "--reverse", "--format=%H %s", "-n", count, s.head, "--")
	if err != nil {
		return nil, err
	}
	var commits []commit
	parent := ""
	for number, line := range strings.Split(listing, "\n") {
		c := commit{number: number, parent: parent}
		c.original, c.subject, _ = strings.Cut(line, " ")
		c.id, err = rewrite(ctx, dir, s.setup, c)
		if err != nil {
			return nil, fmt.Errorf("preparing %s: %w", c.name(), err)
		}
		commits = append(commits, c)
		parent = c.id
	}
	if len(commits) <= s.commits {
		return nil, fmt.Errorf("COMMITS: %s has only %d commits with a parent", s.head, len(commits)-1)
	}
	return commits, nil
}

func rewrite(ctx context.Context, dir, setup string, c commit) (string, error) {
	if err := gitSteps(ctx, dir, []string{"checkout", "-f", c.original}, []string{"clean", "-ffdx"}); err != nil {
		return "", err
	}
	if setup != "" {
		if _, err := output(ctx, dir, nil, setup); err != nil {
			return "", err
		}
	}
	if _, err := git(ctx, dir, "add", "--all"); err != nil {
		return "", err
	}
	tree, err := git(ctx, dir, "write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", tree, "-m", c.subject}
	if c.parent != "" {
		args = append(args, "-p", c.parent)
	}
	return git(ctx, dir, args...)
}

// checkOut makes a new clone with HEAD at the event's commit. For a pull request, the default branch is its parent.
func checkOut(ctx context.Context, source, dir string, e event) error {
	tip := e.commit.id
	if e.pullRequest {
		tip = e.commit.parent
	}
	return gitSteps(ctx, dir,
		[]string{"init"},
		[]string{"fetch", "--no-tags", source, e.commit.id},
		[]string{"update-ref", "refs/remotes/origin/" + defaultBranch, tip},
		[]string{"checkout", "--detach", e.commit.id},
	)
}

func gitSteps(ctx context.Context, dir string, steps ...[]string) error {
	for _, args := range steps {
		if _, err := git(ctx, dir, args...); err != nil {
			return err
		}
	}
	return nil
}

func git(ctx context.Context, dir string, args ...string) (string, error) {
	var env []string
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		env = append(env, role+"_NAME=Replay", role+"_EMAIL=replay@example.invalid", role+"_DATE=2020-01-01T00:00:00Z")
	}
	return output(ctx, dir, env, "git", args...)
}

// output runs a program of the benchmark's own, outside any job.
func output(ctx context.Context, dir string, env []string, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), env...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, stderr.String())
	}
	return strings.TrimSpace(string(stdout)), nil
}
