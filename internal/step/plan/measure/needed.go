package measure

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
)

// NeededLegs returns new decisions for the legs that have to run after all. Those can execute the code
// of a module that must be measured whole, and the history has nothing to stand in for them.
func (ms Modules) NeededLegs(decisions narrow.Decisions) narrow.Decisions {
	runs := func(leg planfile.Leg) bool { return decisions[leg.ID()].Fate == narrow.Runs }
	needed := narrow.Decisions{}
	for _, m := range ms.modules {
		why := ms.whyMeasuredWhole(m)
		_, inHistory := ms.earlier.Coverage(m.Path, m.fingerprint)
		if why == "" || inHistory {
			continue
		}
		someRun := slices.ContainsFunc(m.legs, runs)
		for _, leg := range m.legs {
			fate := decisions[leg.ID()].Fate
			idle := fate == narrow.Reused || fate == narrow.Unaffected
			_, isNeeded := needed[leg.ID()]
			// Execution data becomes lines only in a report, and it takes a running leg to have one written.
			if idle && !isNeeded && (!someRun || !ms.hasData(leg)) {
				needed[leg.ID()] = narrow.Decision{Fate: narrow.Runs, Why: why}
			}
		}
	}
	return needed
}

// whyMeasuredWhole says why a module must be measured whole, or is "" when it need not be.
func (ms Modules) whyMeasuredWhole(m module) string {
	name := project.Name(m.Path)
	switch {
	case ms.in.Suite.Extent.ChoosesTests():
		return ""
	case ms.in.Gates.NeedWhole(name, ms.hasBaseline()):
		return "a coverage gate needs it, and the history cannot supply it"
	case ms.in.Change == nil:
		return "it measures " + name + ", which may have changed"
	case slices.ContainsFunc(ms.in.Change.Files, m.hasSource):
		return "it measures " + name + ", which has changed"
	}
	return ""
}

func (m module) hasSource(file string) bool {
	inModule := slices.ContainsFunc(m.MainSources, func(dir string) bool { return repopath.Within(file, dir) })
	return inModule && repopath.IsCode(file)
}

// hasData reports whether what a leg executes is known without running it.
func (ms Modules) hasData(leg planfile.Leg) bool {
	earlier, green := ms.earlier.Leg(leg)
	return leg.CompileOnly || green && earlier.Data != nil
}
