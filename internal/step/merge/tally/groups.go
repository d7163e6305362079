package tally

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/annotate"
)

// group is one failure of a test, with an occurrence for each target on which it happened.
type group []occurrence

// groupOccurrences takes occurrences that are sorted by test.
func groupOccurrences(all []occurrence) []group {
	var groups []group
	for _, ofTest := range splitBy(all, func(o occurrence) string { return o.test }) {
		groups = append(groups, groupOneTest(ofTest)...)
	}
	return groups
}

// splitBy cuts a list wherever the key changes.
func splitBy(all []occurrence, key func(occurrence) string) [][]occurrence {
	var stretches [][]occurrence
	start := 0
	for end := 1; end <= len(all); end++ {
		if end == len(all) || key(all[end]) != key(all[start]) {
			stretches = append(stretches, all[start:end])
			start = end
		}
	}
	return stretches
}

// groupOneTest groups the failures that have one name. Two of the same task are two failures, as when two
// parameterised tests are both called initializationError. One of another task joins a group at its place.
func groupOneTest(ofTest []occurrence) []group {
	var groups []group
	for _, ofTask := range splitBy(withoutRepeats(ofTest), func(o occurrence) string { return o.task }) {
		open := groupsWithout(groups, ofTask[0].task)
		// Each target words a failure in its own way, so the cause only decides among groups at one place.
		rest, open := joinGroups(ofTask, open, hasPlaceAndCause)
		rest, _ = joinGroups(rest, open, hasPlace)
		for _, o := range rest {
			groups = append(groups, group{o})
		}
	}
	return groups
}

// groupsWithout points at the groups that have no occurrence of a task.
func groupsWithout(groups []group, task string) []*group {
	var open []*group
	for i := range groups {
		if !slices.ContainsFunc(groups[i], func(o occurrence) bool { return o.task == task }) {
			open = append(open, &groups[i])
		}
	}
	return open
}

// joinGroups adds each occurrence to the first open group that it fits. It returns what is left of both.
func joinGroups(ofTask []occurrence, open []*group, fits func(o, first occurrence) bool) ([]occurrence, []*group) {
	var rest []occurrence
	for _, o := range ofTask {
		i := slices.IndexFunc(open, func(g *group) bool { return fits(o, (*g)[0]) })
		if i < 0 {
			rest = append(rest, o)
			continue
		}
		*open[i] = append(*open[i], o)
		open = slices.Delete(open, i, i+1)
	}
	return rest, open
}

// withoutRepeats drops a failure that says nothing new, as the attempts of a retried test do.
func withoutRepeats(ofTest []occurrence) []occurrence {
	if len(ofTest) == 1 {
		return ofTest
	}
	type content struct {
		task, cause, exception string
		location               annotate.Location
		quarantined            bool
	}
	seen := map[content]bool{}
	return slices.DeleteFunc(ofTest, func(o occurrence) bool {
		key := content{o.task, o.cause, o.exception, o.location, o.quarantined}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// hasPlace lets a target whose traces have no lines join a group anywhere in its test's file.
func hasPlace(o, first occurrence) bool {
	if o.location.FromFrame {
		return o.location.Position == first.location.Position
	}
	return o.location.File == "" || first.location.File == "" || o.location.File == first.location.File
}

func hasPlaceAndCause(o, first occurrence) bool { return o.cause == first.cause && hasPlace(o, first) }
