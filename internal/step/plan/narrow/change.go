package narrow

import (
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/rules/impact"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/suite"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// Change is the difference from the base.
type Change struct {
	Base  string
	Files []string
	// OldTexts holds the base's text of each changed script and version catalog that the base has.
	OldTexts map[string]string
}

func findAffected(in Input, impactMap *impact.Map) *impact.Affected {
	affected := impactMap.NewAffected()
	for _, file := range in.Change.Files {
		old, hadText := in.Change.OldTexts[file]
		switch {
		case liesIn(file, in.OwnPaths):
		case hadText && !impact.IsCatalog(file):
			affected.AddScript(file, old)
		case hadText && in.Workspace.Read(file) != "":
			affected.AddCatalog(file, old, in.Workspace.Read(file), buildLogicText(in.Workspace, impactMap))
		default:
			affected.AddFile(file)
		}
	}
	return affected
}

func liesIn(file string, paths []string) bool {
	return slices.ContainsFunc(
		paths,
		func(path string) bool { return file == path || strings.HasPrefix(file, path+"/") },
	)
}

// buildLogicText joins every script and plugin source, in which a catalog's entries can be named.
func buildLogicText(w *workspace.Workspace, impactMap *impact.Map) string {
	var text strings.Builder
	for _, file := range w.Sources().Under("") {
		isScript := strings.HasSuffix(file, ".gradle") || strings.HasSuffix(file, ".kts")
		if isScript || repopath.IsCode(file) && impactMap.IsBuildLogic(file) {
			text.WriteString(w.Read(file) + "\n")
		}
	}
	return text.String()
}

// markAffected returns the suite's skipped list, with a mark on the legs that the change reaches and
// that cannot run here. A green verdict has to say that it does not speak for them.
func markAffected(s suite.Suite, affected *impact.Affected) []result.Skip {
	skipped := slices.Clone(s.Skipped)
	if affected == nil {
		return skipped
	}
	for i, skip := range skipped {
		if skip.Code == result.OtherHost || skip.Code == result.OtherTestType || skip.Code == result.NeedsDevice {
			skipped[i].Affected = !s.OtherVariants[skip.Task] && affected.Why(skip.Task) != ""
		}
	}
	return skipped
}
