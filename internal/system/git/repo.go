// Package git makes every call of git: to list files, to find the base, and for diffs.
package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// Repo is a work tree.
type Repo struct {
	Root string
	Env  proc.Env
	// Server and Token let a fetch work after a checkout that kept no credentials.
	Server, Token string
}

// FindRoot returns the root of the work tree that holds dir, or "".
func FindRoot(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		above := filepath.Dir(dir)
		if above == dir {
			return ""
		}
		dir = above
	}
}

func (r *Repo) run(ctx context.Context, env proc.Env, args ...string) (string, error) {
	out, err := proc.Command{
		Args: append([]string{"git", "--no-optional-locks"}, args...),
		Dir:  r.Root,
		Env:  r.Env.With(env).With(proc.Env{"GIT_TERMINAL_PROMPT": "0"}),
	}.Output(ctx)
	if err != nil {
		return "", result.Errorf(result.GitError, "git %s failed: %v", args[0], err)
	}
	return string(out), nil
}

// answer runs a git command whose failure is an ordinary answer, such as "no such commit". It then returns "".
func (r *Repo) answer(ctx context.Context, args ...string) string {
	out, _ := r.run(ctx, nil, args...)
	return strings.TrimSpace(out)
}

func (r *Repo) paths(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, nil, args...)
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 }), err
}

// Tracked lists the files in the index.
func (r *Repo) Tracked(ctx context.Context) ([]string, error) { return r.paths(ctx, "ls-files", "-z") }

// Untracked lists the new files that git does not ignore.
func (r *Repo) Untracked(ctx context.Context) ([]string, error) {
	return r.paths(ctx, "ls-files", "-z", "--others", "--exclude-standard")
}

// Commit returns the commit that ref names, or "" when the repository does not have it.
func (r *Repo) Commit(ctx context.Context, ref string) string {
	return r.answer(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
}

// Parents returns the parents of HEAD, also when a shallow clone hides them.
func (r *Repo) Parents(ctx context.Context) []string {
	header, _, _ := strings.Cut(r.answer(ctx, "cat-file", "commit", "HEAD"), "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if parent, found := strings.CutPrefix(line, "parent "); found {
			parents = append(parents, parent)
		}
	}
	return parents
}

// Contains reports whether a commit, given by its hash, is in the history of HEAD. It fetches nothing.
func (r *Repo) Contains(ctx context.Context, commit string) bool {
	// The head of a pull request is a parent of GitHub's test merge, so this often saves a walk through the history.
	if slices.Contains(r.Parents(ctx), commit) {
		return true
	}
	if _, err := r.run(ctx, nil, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD"); err == nil {
		return true
	}
	// The oldest commits of a shallow clone still name the parents that it lacks.
	oldest := r.answer(ctx, "rev-list", "--max-parents=0", "--format=raw", "HEAD", "--")
	return strings.Contains(oldest, "\nparent "+commit+"\n")
}

// Branch returns the branch that is checked out, or "".
func (r *Repo) Branch(ctx context.Context) string {
	return r.answer(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
}

// DefaultBranch returns the remote's default branch, such as origin/main. If the clone does not record that,
// it tries main and master, first on the remote and then locally. It returns "" if none of them exists.
func (r *Repo) DefaultBranch(ctx context.Context) string {
	refs := []string{
		"refs/remotes/origin/HEAD",
		"refs/remotes/origin/main",
		"refs/remotes/origin/master",
		"refs/heads/main",
		"refs/heads/master",
	}
	// Each line has a ref, and then the short name of the branch that the ref stands for.
	const format = "--format=%(refname) %(if)%(symref)%(then)%(symref:short)%(else)%(refname:short)%(end)"
	listing := r.answer(ctx, append([]string{"for-each-ref", format}, refs...)...)
	for _, ref := range refs {
		for line := range strings.SplitSeq(listing, "\n") {
			if branch, found := strings.CutPrefix(line, ref+" "); found {
				return branch
			}
		}
	}
	return ""
}

// AskDefaultBranch asks the remote for the name of its default branch. It is "" without an answer.
func (r *Repo) AskDefaultBranch(ctx context.Context) string {
	line, found := strings.CutPrefix(r.answer(ctx, "ls-remote", "--symref", "origin", "HEAD"), "ref: refs/heads/")
	if !found {
		return ""
	}
	name, _, _ := strings.Cut(line, "\t")
	return name
}

// RecentCommits counts, for each file, the commits among the last few hundred that touched it.
// A shallow clone's first commit would seem to touch every file, so those without a parent are left out.
func (r *Repo) RecentCommits(ctx context.Context) map[string]int {
	counts := map[string]int{}
	// This fails in a repository without commits, where no counts are the right answer.
	files, _ := r.paths(ctx, "log", "--max-count=300", "--min-parents=1", "--no-merges", "--no-renames",
		"--no-relative", "--no-show-signature", "--name-only", "--format=", "-z")
	for _, file := range files {
		counts[strings.TrimLeft(file, "\n")]++
	}
	return counts
}

// CloneTo makes a repository without files in a folder, which borrows this one's commits.
func (r *Repo) CloneTo(ctx context.Context, dir string) error {
	_, err := r.run(ctx, nil, "clone", "--quiet", "--shared", "--no-checkout", "--", r.Root, dir)
	return err
}

// Show returns a file's content at a commit.
func (r *Repo) Show(ctx context.Context, commit, file string) (string, error) {
	return r.run(ctx, nil, "cat-file", "blob", commit+":"+file)
}

// Origin returns the URL of the remote origin, or "".
func (r *Repo) Origin(ctx context.Context) string {
	return r.answer(ctx, "remote", "get-url", "origin")
}
