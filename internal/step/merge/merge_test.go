package merge

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

// ranLeg is a leg with what it reported, and the lines of each module that it covered.
type ranLeg struct {
	shardfile.Leg
	cases   []string
	retries [][]string
	covered map[string]string
}

const lines = 12

// mergeShards merges legs that ran in the given shards, with one merged report a shard.
var setUpFailure = regexp.MustCompile(`classname="([^"]+)" name="(initializationError|executionError|classMethod)"`)

func mergeShards(t *testing.T, modules int, shards [][]ranLeg) (*result.Result, HistoryUpdate) {
	dir := NewDir(t, nil)
	plan := &planfile.Plan{
		Coverage: planfile.Coverage{
			Reports: []planfile.Report{{CoverageReport: project.CoverageReport{Task: ":report", Tool: "kover"}}},
		},
	}
	report := &plan.Coverage.Reports[0]
	for m := range modules {
		name := fmt.Sprint("m", m)
		dir.Write(name+"/src/main/Main.kt", Source(name, lines))
		dir.Write(name+"/src/test/MainTest.kt", Source(name, lines))
		plan.Modules = append(
			plan.Modules,
			planfile.Module{Path: ":" + name, Dir: name, MainSources: []string{name + "/src/main"}},
		)
		plan.Coverage.Modules = append(
			plan.Coverage.Modules,
			planfile.ModuleCoverage{Module: ":" + name, Expect: result.WithData},
		)
		report.Modules = append(report.Modules, ":"+name)
	}
	for i, legs := range shards {
		shard := planfile.Shard{
			ID:      fmt.Sprint("s", i),
			Host:    project.Linux,
			Reports: map[string][]string{report.Task: report.Modules},
		}
		for _, leg := range legs {
			shard.Tasks = append(shard.Tasks, leg.Task)
			plan.Legs = append(
				plan.Legs,
				planfile.Leg{Leg: project.Leg{Task: leg.Task, Kind: "jvm"}, Fingerprint: "print"},
			)
		}
		plan.Shards = append(plan.Shards, shard)
	}
	plan.Seal()
	for i, legs := range shards {
		folder := fmt.Sprint("results/", i)
		manifest := shardfile.Shard{
			PlanID:     plan.ID,
			ID:         plan.Shards[i].ID,
			Attempt:    1,
			Finished:   true,
			Sources:    plan.Sources.ID(),
			SameInputs: true,
			Reports:    []shardfile.Report{{Task: report.Task, File: "coverage.xml", Modules: report.Modules}},
		}
		var files []string
		for j, leg := range legs {
			leg.Reports = append(leg.Reports, fmt.Sprint(j, ".xml"))
			dir.Write(path.Join(folder, fmt.Sprint(j, ".xml")), Suite(leg.cases...))
			for round, cases := range leg.retries {
				file := fmt.Sprint("retry-", round, "/", j, ".xml")
				retry := shardfile.Retry{Reports: []string{file}}
				// A retry asks for a whole class when the launch before it failed outside a test.
				before := slices.Concat([][]string{leg.cases}, leg.retries)[round]
				for _, failure := range setUpFailure.FindAllStringSubmatch(strings.Join(before, ""), -1) {
					retry.Classes = append(retry.Classes, failure[1])
				}
				leg.Retries = append(leg.Retries, retry)
				dir.Write(path.Join(folder, file), Suite(cases...))
			}
			manifest.Legs = append(manifest.Legs, leg.Leg)
			manifest.Tasks = append(manifest.Tasks, shardfile.Task{Path: leg.Task, Outcome: leg.Outcome, EndMS: 1000})
			for module, marks := range leg.covered {
				files = append(files, Covered(module, "Main.kt", marks))
			}
		}
		dir.Write(folder+"/coverage.xml", Kover(files...))
		Must(t, manifest.Write(dir.Path(folder)))
	}
	w, err := workspace.Open(context.Background(), dir.Root, nil)
	Must(t, err)
	r := &result.Result{}
	lessons := Merge(
		Request{
			Workspace: w,
			Plan:      plan,
			Results:   []string{dir.Path("results")},
			Changes:   func() *Changes { return nil },
		},
		r,
	)
	r.Plan = nil
	r.Decide()
	return r, lessons.HistoryUpdate
}

func randomLegs(random *rand.Rand, modules int) (legs []ranLeg, covered map[string]bool) {
	covered = map[string]bool{}
	for m := range modules {
		for _, target := range []string{"jvm", "desktop", "linuxX64"}[:1+random.IntN(3)] {
			leg := ranLeg{
				Leg:     shardfile.Leg{Task: fmt.Sprintf(":m%d:%sTest", m, target), Outcome: shardfile.Executed},
				covered: map[string]string{},
			}
			class := fmt.Sprintf("m%d.MainTest", m)
			for test := range 1 + random.IntN(6) {
				name := fmt.Sprintf("case%d[%s]", test, target)
				c := strings.Replace(Pass(class, name), "0.01", fmt.Sprint(random.IntN(4)), 1)
				if roll := random.IntN(8); roll < 3 { // line 0 is a frame that cannot be used
					c, leg.Outcome = Fail(
						class,
						name,
						"on "+target,
						fmt.Sprintf("%s.case%d(MainTest.kt:%d)", class, test, 3*roll),
					), shardfile.Failed
				}
				leg.cases = append(leg.cases, c)
			}
			for other := range m + 1 {
				name := fmt.Sprint("m", other)
				for line := range lines {
					mark := "+---"[random.IntN(4)]
					if leg.covered[name] += string(mark); mark == '+' {
						covered[fmt.Sprint(name, ":", line)] = true
					}
				}
			}
			legs = append(legs, leg)
		}
	}
	return legs, covered
}

func TestTheResultDoesNotDependOnTheSplit(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		modules := 1 + random.IntN(5)
		legs, covered := randomLegs(random, modules)
		want, _ := mergeShards(t, modules, [][]ranLeg{legs})
		Equal(
			t,
			"lines",
			want.Coverage.Lines(),
			result.Ratio{Covered: len(covered), Missed: modules*lines - len(covered)},
		)

		random.Shuffle(len(legs), func(i, j int) { legs[i], legs[j] = legs[j], legs[i] })
		shards := make([][]ranLeg, 1+random.IntN(len(legs)))
		for i, leg := range legs {
			shard := i
			if i >= len(shards) {
				shard = random.IntN(len(shards))
			}
			shards[shard] = append(shards[shard], leg)
		}
		got, _ := mergeShards(t, modules, shards)
		got.Ledger, want.Ledger = nil, nil
		Equal(t, fmt.Sprint("the result for seed ", seed), got, want)
	}
}

func TestARepeatIsARetryOnlyOnEvidence(t *testing.T) {
	failure, pass := Fail("m0.MainTest", "a", "m"), Pass("m0.MainTest", "a")
	for name, tc := range map[string]struct {
		leg   shardfile.Leg
		cases []string
		want  [3]int
	}{
		"a later pass in a task that succeeded": {shardfile.Leg{Outcome: shardfile.Executed}, []string{failure, failure, pass}, [3]int{1, 0, 1}},
		"the pass came first":                   {shardfile.Leg{Outcome: shardfile.Executed}, []string{pass, failure}, [3]int{2, 1, 0}},
		"the task ignores failures":             {shardfile.Leg{Outcome: shardfile.Executed, IgnoreFailures: true}, []string{failure, pass}, [3]int{2, 1, 0}},
		"the task failed":                       {shardfile.Leg{Outcome: shardfile.Failed}, []string{failure, pass}, [3]int{2, 1, 0}},
	} {
		tc.leg.Task = ":m0:test"
		r, lessons := mergeShards(t, 1, [][]ranLeg{{{Leg: tc.leg, cases: tc.cases}}})
		Equal(t, name, [3]int{r.Tests.Total, r.Tests.Failed, r.Tests.Flaky}, tc.want)
		Equal(t, name+": may be reused", lessons.Results.Legs[":m0:test"].Green, false)
		if _, timed := lessons.Timings.Tasks[":m0:test"]; timed != (tc.want[1] == 0) {
			t.Errorf("%s: its time was learnt: %t", name, timed)
		}
	}
}

func TestAClassWhoseSetUpFailedIsTakenFromItsRetry(t *testing.T) {
	const outer, inner = "m0.MainTest", "m0.MainTest$Inner"
	setUp, a, b, c := Fail(outer, "initializationError", "no db"), Pass(outer, "a"), Pass(outer, "b"), Pass(inner, "c")
	skipped, other := `<testcase classname="m0.MainTest" name="a"><skipped/></testcase>`, Pass("m0.MainTests", "a")
	for name, tc := range map[string]struct {
		rounds [][]string
		want   [3]int
	}{
		"it passes":                   {[][]string{{setUp, other}, {a, b, c}}, [3]int{4, 0, 1}},
		"it fails again":              {[][]string{{setUp}, {setUp}}, [3]int{1, 1, 0}},
		"it passes in the end":        {[][]string{{setUp}, {setUp}, {a, b}}, [3]int{2, 0, 1}},
		"then a test fails":           {[][]string{{setUp}, {a, Fail(outer, "b", "m")}}, [3]int{2, 1, 1}},
		"then a test fails once":      {[][]string{{setUp}, {a, Fail(outer, "b", "m")}, {b}}, [3]int{2, 0, 2}},
		"then an inner class's fails": {[][]string{{setUp}, {a, b, Fail(inner, "classMethod", "m")}, {c}}, [3]int{3, 0, 2}},
		"its tests are skipped":       {[][]string{{setUp}, {skipped}}, [3]int{1, 1, 0}},
		"only another class ran":      {[][]string{{setUp}, {other}}, [3]int{1, 1, 0}},
		"the tear-down failed":        {[][]string{{a, Fail(outer, "b", "m"), Fail(outer, "executionError", "m")}, {a, b}}, [3]int{2, 0, 2}},
	} {
		leg := shardfile.Leg{Task: ":m0:test", Outcome: shardfile.Failed, OnlyTestsFailed: true}
		r, _ := mergeShards(t, 1, [][]ranLeg{{{Leg: leg, cases: tc.rounds[0], retries: tc.rounds[1:]}}})
		Equal(
			t,
			name,
			[]any{[3]int{r.Tests.Total, r.Tests.Failed, r.Tests.Flaky}, r.Status == result.OK},
			[]any{tc.want, tc.want[1] == 0},
		)
	}
}

func TestANativeProcessThatDiedIsExplained(t *testing.T) {
	leg := shardfile.Leg{
		Task:    ":m0:linuxX64Test",
		Outcome: shardfile.Failed,
		Detail:  "Execution failed for task.\nTest running process exited unexpectedly.",
	}
	died := `<testcase classname="m0.MainTest" name="a"><failure message="Unknown" type="Unknown"/></testcase>`
	r, _ := mergeShards(t, 1, [][]ranLeg{{{Leg: leg, cases: []string{died}}}})
	Contains(t, r.Modules[0].Failures[0].Cause, "later tests did not run", "exited unexpectedly")
}

func TestAManifestCannotNameAFileOutsideItsFolder(t *testing.T) {
	leg := ranLeg{Leg: shardfile.Leg{Task: ":m0:test", Outcome: shardfile.Executed}, cases: []string{Pass("a.B", "c")}}
	other := leg
	other.Task, other.Reports = ":m0:other", []string{"../0/0.xml"}
	r, _ := mergeShards(t, 1, [][]ranLeg{{leg}, {other}})
	Equal(
		t,
		"result",
		[]any{r.Status, r.Errors[0].Code, r.Tests.Total},
		[]any{result.Incomplete, result.ReportUnreadable, 2},
	)
}

func TestTheRootsFileIsNotLostToANamesake(t *testing.T) {
	dir := NewDir(t, map[string]string{
		"src/App.kt": Source("demo", 5), "results/root.xml": Kover(Covered("demo", "App.kt", " ++- +")),
		"sub/src/App.kt": Source("demo", 6), "results/sub.xml": Kover(Covered("demo", "App.kt", " +   +")),
	})
	both := []string{":", ":sub"}
	plan := &planfile.Plan{
		Modules: []planfile.Module{
			{Path: ":", MainSources: []string{"src"}},
			{Path: ":sub", Dir: "sub", MainSources: []string{"sub/src"}},
		},
		Shards: []planfile.Shard{{ID: "s"}},
		Coverage: planfile.Coverage{Reports: []planfile.Report{
			{CoverageReport: project.CoverageReport{Task: ":report"}, Modules: both},
			{CoverageReport: project.CoverageReport{Task: ":sub:report"}, Modules: both[1:], TieBreak: true},
		}},
	}
	plan.Seal()
	manifest := shardfile.Shard{
		PlanID:   plan.ID,
		ID:       "s",
		Attempt:  1,
		Finished: true,
		Sources:  plan.Sources.ID(),
		Reports: []shardfile.Report{
			{Task: ":report", File: "root.xml", Modules: both},
			{Task: ":sub:report", File: "sub.xml", Modules: both[1:]},
		},
	}
	Must(t, manifest.Write(dir.Path("results")))
	w, err := workspace.Open(context.Background(), dir.Root, nil)
	Must(t, err)
	r := &result.Result{}
	Merge(
		Request{
			Workspace: w,
			Plan:      plan,
			Results:   []string{dir.Path("results")},
			Changes:   func() *Changes { return nil },
		},
		r,
	)
	Equal(
		t,
		"root, sub and warning",
		[]any{r.Coverage.Modules[0].Lines(), r.Coverage.Modules[1].Lines(), r.Warnings[0].Code},
		[]any{result.Ratio{Covered: 1, Missed: 2}, result.Ratio{Covered: 2}, result.CoverageFilesJoined},
	)
}
