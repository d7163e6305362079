package git

import (
	"context"
	"encoding/base64"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/proc"
)

// Fetch makes sure that the repository has a commit, given by its hash.
func (r *Repo) Fetch(ctx context.Context, sha string) error {
	if r.Commit(ctx, sha) != "" {
		return nil
	}
	return r.fetch(ctx, 1, sha)
}

// MergeBase returns the commit at which HEAD left ref. It fetches ref if need be, and deepens a
// shallow clone until the two histories meet.
func (r *Repo) MergeBase(ctx context.Context, ref string) (string, error) {
	const everything = 1<<31 - 1
	tip := ""
	for _, depth := range []int{50, 1000, everything, 0} {
		for _, name := range []string{ref, "origin/" + ref} {
			if tip == "" {
				tip = r.Commit(ctx, name)
			}
		}
		if tip != "" {
			if base := r.answer(ctx, "merge-base", "HEAD", tip); base != "" {
				return base, nil
			}
		}
		shallow := r.shallow(ctx)
		if depth == 0 || !shallow && (tip != "" || strings.ContainsAny(ref, "~^")) {
			break
		}
		if shallow {
			if err := r.fetch(ctx, depth, r.Commit(ctx, "HEAD")); err != nil {
				return "", missingBase(ref, err)
			}
		}
		if name, _, _ := strings.Cut(strings.ReplaceAll(ref, "^", "~"), "~"); name != "HEAD" {
			if err := r.fetch(ctx, depth, strings.TrimPrefix(name, "origin/")); err != nil {
				return "", missingBase(ref, err)
			}
			tip = r.Commit(ctx, "FETCH_HEAD"+ref[len(name):])
		}
	}
	return "", result.Errorf(result.GitError,
		"The base %q is unknown or shares no history with HEAD. Pass another --base.", ref)
}

func missingBase(ref string, err error) error {
	return result.Errorf(result.GitError,
		"The base %q is not in this clone and could not be fetched. "+
			"Check its name, or check out with fetch-depth: 0. %v", ref, err)
}

func (r *Repo) shallow(ctx context.Context) bool {
	return r.answer(ctx, "rev-parse", "--is-shallow-repository") == "true"
}

// fetch limits the depth only in a clone that is shallow already.
func (r *Repo) fetch(ctx context.Context, depth int, what string) error {
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if r.shallow(ctx) {
		args = append(args, "--depth="+strconv.Itoa(depth))
	}
	args = append(args, "--end-of-options", "origin", what)
	_, err := r.run(ctx, nil, args...)
	if err != nil && r.Token != "" && r.Server != "" {
		// The token goes in the environment, where no process list shows it. Git sends it only to our server.
		login := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + r.Token))
		_, err = r.run(ctx, proc.Env{
			"GIT_CONFIG_COUNT":   "1",
			"GIT_CONFIG_KEY_0":   "http." + r.Server + "/.extraheader",
			"GIT_CONFIG_VALUE_0": "Authorization: Basic " + login,
		}, args...)
	}
	return err
}
