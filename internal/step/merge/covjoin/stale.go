package covjoin

import (
	"os"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// dropStaleReports passes over a report that is older than its sources where newer ones have all its modules.
// Otherwise it only warns, since a source that was saved unchanged is newer than its report too.
func dropStaleReports(reports []*report, w *workspace.Workspace, into *result.Result) {
	newerSources := make([]string, len(reports))
	current := sets.Set{}
	for i, r := range reports {
		newerSources[i] = newerSource(r, w)
		if newerSources[i] == "" {
			current.Add(matchedModules(r)...)
		}
	}
	for i, r := range reports {
		switch {
		case newerSources[i] == "":
		case slices.ContainsFunc(matchedModules(r), func(module string) bool { return !current[module] }):
			into.Warn(result.CoverageStale, "%s is older than %s. Run kmp-test parallel for current figures.",
				r.Name, newerSources[i])
		default:
			r.entries = nil
		}
	}
}

// newerSource returns a file of a report that was changed after the report was written, or "".
func newerSource(r *report, w *workspace.Workspace) string {
	written, err := os.Stat(w.Abs(r.Name))
	if err != nil {
		return ""
	}
	for _, e := range slices.Backward(r.entries) {
		if len(e.candidates) != 1 {
			continue
		}
		source, err := os.Stat(w.Abs(e.candidates[0].file))
		if err == nil && source.ModTime().After(written.ModTime()) {
			return e.candidates[0].file
		}
	}
	return ""
}

// matchedModules lists the keys of the modules of which a report is sure to have a file.
func matchedModules(r *report) []string {
	keys := sets.Set{}
	for _, e := range r.entries {
		if len(e.candidates) == 1 {
			keys.Add(e.candidates[0].module)
		}
	}
	return keys.Sorted()
}
