package git

import (
	"context"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// FileDiff is the change to one file. New is "" when it was deleted.
type FileDiff struct {
	Old, New string
	Hunks    []Hunk
}

// Hunk replaces OldCount lines with NewCount lines. With a count of 0, the start is the line before.
type Hunk struct{ OldStart, OldCount, NewStart, NewCount int }

// ChangedPaths lists the tracked files that differ from base in the work tree. A rename gives both names.
func (r *Repo) ChangedPaths(ctx context.Context, base string) ([]string, error) {
	return r.paths(ctx, "diff", "--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules=none",
		base, "--")
}

// EditedPaths lists the tracked files whose content differs from HEAD.
func (r *Repo) EditedPaths(ctx context.Context) ([]string, error) {
	return r.paths(ctx, "-c", "core.fileMode=false",
		"diff", "--name-only", "-z", "--no-renames", "--no-relative", "--ignore-submodules=all", "HEAD", "--")
}

// Ignores reports whether a file is left out by a rule such as .gitignore's.
func (r *Repo) Ignores(ctx context.Context, file string) bool {
	return r.answer(ctx, "check-ignore", "--", file) != ""
}

// StagedPaths lists the files that differ from HEAD in the index.
func (r *Repo) StagedPaths(ctx context.Context) ([]string, error) {
	return r.ChangedPaths(ctx, "--cached")
}

// Diff compares the code and build scripts of two commits, or of one commit and the work tree.
func (r *Repo) Diff(ctx context.Context, commits ...string) ([]FileDiff, error) {
	// Each option overrides a setting that would change the output's form.
	options := []string{
		"diff",
		"--unified=0",
		"--inter-hunk-context=0",
		"--find-renames",
		"--no-color",
		"--no-ext-diff",
		"--no-textconv",
		"--no-relative",
		"--text",
		"--ignore-cr-at-eol",
		"--src-prefix=a/",
		"--dst-prefix=b/",
	}
	files := []string{"--", "*.kt", "*.java", "*.groovy", "*.scala", "*.kts", "*.gradle"}
	out, err := r.run(ctx, nil, slices.Concat(options, commits, files)...)
	if err != nil {
		return nil, err
	}
	changed, _, err := gitdiff.Parse(strings.NewReader(out))
	if err != nil {
		return nil, result.Errorf(result.GitError, "The output of git diff could not be read: %v", err)
	}
	diffs := make([]FileDiff, len(changed))
	for i, file := range changed {
		diffs[i] = FileDiff{Old: file.OldName, New: file.NewName}
		for _, f := range file.TextFragments {
			hunk := Hunk{int(f.OldPosition), int(f.OldLines), int(f.NewPosition), int(f.NewLines)}
			diffs[i].Hunks = append(diffs[i].Hunks, hunk)
		}
	}
	return diffs, nil
}

// Follow returns where a line of the old file is in the new one. A line that is gone maps to the nearest that is left.
func (d FileDiff) Follow(line int) int {
	shift := 0
	for _, h := range d.Hunks {
		if line < h.OldStart || line == h.OldStart && h.OldCount == 0 {
			break
		}
		if line < h.OldStart+h.OldCount {
			return max(1, h.NewStart+min(line-h.OldStart, max(0, h.NewCount-1)))
		}
		shift += h.NewCount - h.OldCount
	}
	return line + shift
}
