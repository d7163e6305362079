package merge

import (
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/git"
)

// MapToHead adds each place's position in the pull request's head, given the diff from the tested commit to it.
func MapToHead(r *result.Result, diffs []git.FileDiff) {
	byFile := map[string]git.FileDiff{}
	for _, diff := range diffs {
		byFile[diff.Old] = diff
	}
	for _, place := range r.Places() {
		diff, differs := byFile[place.File]
		if !differs || place.File == "" {
			continue
		}
		head := result.Lines{}
		if diff.New != "" {
			head = result.Lines{File: diff.New, Line: diff.Follow(place.Line)}
			if place.EndLine > 0 {
				head.EndLine = diff.Follow(place.EndLine)
			}
		}
		if head != place.AtHead() {
			place.Head = &head
		}
	}
}
