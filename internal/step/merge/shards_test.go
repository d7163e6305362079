package merge_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/merge"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// linesPerSource is the length of every source file of the build that mergeShards makes up.
const linesPerSource = 12

// ranLeg is a leg with what it reported.
type ranLeg struct {
	shardfile.Leg
	cases   []string
	retries [][]string
	// covered holds, by module, a mark for each line as testkit.Covered takes them.
	covered map[string]string
}

// mergePlan merges the shard folders in a checkout's folder named results.
func mergePlan(checkout Dir, plan *planfile.Plan) (*result.Result, merge.Merged) {
	w, err := workspace.Open(checkout.T.Context(), checkout.Root, nil)
	Must(checkout.T, err)
	r := &result.Result{}
	merged := merge.Merge(merge.Request{
		Workspace: w,
		Plan:      plan,
		Results:   []string{checkout.Path("results")},
		Changes:   func() *merge.Changes { return nil },
	}, r)
	r.Decide()
	return r, merged
}

// finishedShard starts the manifest of a shard that ran a sealed plan to its end.
func finishedShard(plan *planfile.Plan, id string) shardfile.Shard {
	return shardfile.Shard{
		PlanID: plan.ID, ID: id, Attempt: 1, Finished: true, Sources: plan.Sources.ID(), SameInputs: true,
	}
}

// mergeShards merges legs of the modules m0, m1 and so on. Each shard writes one merged coverage report.
func mergeShards(t *testing.T, modules int, shards ...[]ranLeg) (*result.Result, merge.Merged) {
	checkout := NewDir(t, nil)
	plan := planOf(checkout, modules, shards)
	for i, legs := range shards {
		writeShard(checkout, plan, plan.Shards[i].ID, legs)
	}
	return mergePlan(checkout, plan)
}

// planOf also writes the modules' sources.
func planOf(checkout Dir, modules int, shards [][]ranLeg) *planfile.Plan {
	plan := &planfile.Plan{}
	report := planfile.Report{CoverageReport: project.CoverageReport{Task: ":report", Tool: "kover"}}
	for i := range modules {
		name := fmt.Sprint("m", i)
		checkout.Write(name+"/src/main/Main.kt", Source(name, linesPerSource))
		checkout.Write(name+"/src/test/MainTest.kt", Source(name, linesPerSource))
		module := planfile.Module{Path: ":" + name, Dir: name, MainSources: []string{name + "/src/main"}}
		plan.Modules = append(plan.Modules, module)
		expected := planfile.ModuleCoverage{Module: module.Path, Expect: result.WithData, Fingerprint: "inputs"}
		plan.Coverage.Modules = append(plan.Coverage.Modules, expected)
		report.Modules = append(report.Modules, module.Path)
	}
	plan.Coverage.Reports = []planfile.Report{report}
	for i, legs := range shards {
		reports := map[string][]string{report.Task: report.Modules}
		shard := planfile.Shard{ID: fmt.Sprint("s", i), Host: project.Linux, Reports: reports}
		for _, leg := range legs {
			shard.Tasks = append(shard.Tasks, leg.Task)
			planned := planfile.Leg{Leg: project.Leg{Task: leg.Task, Kind: "jvm"}, Fingerprint: "inputs"}
			plan.Legs = append(plan.Legs, planned)
		}
		plan.Shards = append(plan.Shards, shard)
	}
	plan.Seal()
	return plan
}

func writeShard(checkout Dir, plan *planfile.Plan, id string, legs []ranLeg) {
	folder := Dir{T: checkout.T, Root: checkout.Path("results/" + id)}
	report := plan.Coverage.Reports[0]
	manifest := finishedShard(plan, id)
	manifest.Reports = []shardfile.Report{{Task: report.Task, File: "coverage.xml", Modules: report.Modules}}
	var covered []string
	for i, leg := range legs {
		manifest.Legs = append(manifest.Legs, writeLeg(folder, fmt.Sprint(i, ".xml"), leg))
		manifest.Tasks = append(manifest.Tasks, shardfile.Task{Path: leg.Task, Outcome: leg.Outcome, EndMS: 1000})
		for module, marks := range leg.covered {
			covered = append(covered, Covered(module, "Main.kt", marks))
		}
	}
	folder.Write("coverage.xml", Kover(covered...))
	Must(checkout.T, manifest.Write(folder.Root))
}

var setUpFailure = regexp.MustCompile(`classname="([^"]+)" name="(initializationError|executionError|classMethod)"`)

// writeLeg writes a leg's reports under a name, and returns its record.
func writeLeg(folder Dir, name string, leg ranLeg) shardfile.Leg {
	folder.Write(name, Suite(leg.cases...))
	leg.Reports = append(leg.Reports, name)
	before := leg.cases
	for round, cases := range leg.retries {
		file := fmt.Sprint("retry-", round, "/", name)
		folder.Write(file, Suite(cases...))
		retry := shardfile.Retry{Reports: []string{file}}
		// A retry asks for a whole class when the launch before it failed outside a test.
		for _, failure := range setUpFailure.FindAllStringSubmatch(strings.Join(before, ""), -1) {
			retry.Classes = append(retry.Classes, failure[1])
		}
		leg.Retries = append(leg.Retries, retry)
		before = cases
	}
	return leg.Leg
}
