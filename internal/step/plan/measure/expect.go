package measure

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/blob"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// Plan decides where each module's coverage comes from. It returns the shards with the reports that each writes.
func (ms Modules) Plan(shards []planfile.Shard) (planfile.Coverage, []planfile.Shard) {
	coverage := planfile.Coverage{Reports: ms.reports, Unmeasured: ms.in.Suite.Modules.Unmeasured.Sorted()}
	running := sets.Set{}
	for _, shard := range shards {
		running.Add(shard.Tasks...)
	}
	canCompile := quickestGeneralShard(shards, ms.in.Local) != nil
	for _, m := range ms.modules {
		expected, carriedLegs := ms.expect(m, running, canCompile)
		coverage.Modules = append(coverage.Modules, expected)
		ms.carryData(&coverage, carriedLegs)
	}
	if len(ms.reports) > 0 {
		coverage.Data = dataFiles(ms.in.Model)
	}
	return coverage, assignReports(ms.in, coverage, shards)
}

// expect says how a module's coverage comes about. What does not run is taken from the history if its
// inputs are the same: the execution data of the carried legs, or else the module's lines.
// canCompile is set when some shard could compile a module that no leg reaches.
func (ms Modules) expect(
	m module, running sets.Set, canCompile bool,
) (expected planfile.ModuleCoverage, carried []planfile.Leg) {
	expected = planfile.ModuleCoverage{Module: m.Path, Expect: result.WithData, Fingerprint: m.fingerprint}
	var idle []planfile.Leg
	for _, leg := range m.legs {
		if running[leg.Task] {
			expected.Feeders = append(expected.Feeders, leg.Task)
		} else {
			idle = append(idle, leg)
		}
	}
	someRun := len(expected.Feeders) > 0
	lacksData := slices.ContainsFunc(idle, func(leg planfile.Leg) bool { return !ms.hasData(leg) })
	files, inHistory := ms.earlier.Coverage(m.Path, m.fingerprint)
	switch {
	case inHistory && (!someRun || lacksData):
		expected.Expect = result.CarriedOver
		expected.Carried = files
		expected.Feeders = nil
	case someRun:
		carried = idle
		if lacksData || ms.in.Suite.Extent.ChoosesTests() {
			expected.Expect = result.PartialData
		}
	case len(idle) > 0 || ms.in.Suite.Extent.Filtered || !canCompile:
		expected.Expect = result.NotRun
	case ms.in.Change != nil && ms.whyMeasuredWhole(m) == "":
		expected.Expect = result.NotRun
	}
	return expected, carried
}

// carryData puts into the plan the execution data that the history has for some legs.
func (ms Modules) carryData(coverage *planfile.Coverage, legs []planfile.Leg) {
	for _, leg := range legs {
		earlier, green := ms.earlier.Leg(leg)
		for file, data := range earlier.Data {
			if !green || !slices.Contains(leg.CoverageData, file) {
				continue
			}
			if coverage.CarriedData == nil {
				coverage.CarriedData = map[string]blob.Blob{}
			}
			coverage.CarriedData[file] = data
		}
	}
}

// dataFiles maps each execution data file of the build to its leg.
func dataFiles(model *project.Model) map[string]string {
	files := map[string]string{}
	for _, module := range model.Modules {
		for _, leg := range module.Legs {
			for _, file := range leg.CoverageData {
				files[file] = leg.Task
			}
		}
	}
	return files
}
