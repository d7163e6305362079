package merge_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// filteredLeg is a leg with the classes that were chosen for it, and its report. A class that ends in ? is unsure.
type filteredLeg struct{ task, kind, chosen, report string }

func passing(classes ...string) string {
	var cases []string
	for _, class := range classes {
		cases = append(cases, Pass(class, "works"))
	}
	return Suite(cases...)
}

func mergeFiltered(t *testing.T, legs []filteredLeg) *result.Result {
	dir := NewDir(t, nil)
	plan := &planfile.Plan{Shards: []planfile.Shard{{ID: "s"}}}
	plan.Extent = planfile.Extent{ChosenBy: "--tags smoke", Filtered: true}
	var records []shardfile.Leg
	for i, leg := range legs {
		planned := planfile.Leg{Leg: project.Leg{Task: leg.task, Kind: project.LegKind(leg.kind)}}
		for _, word := range strings.Fields(leg.chosen) {
			class, unsure := strings.CutSuffix(word, "?")
			planned.Tests = append(planned.Tests, planfile.Test{Class: class, Unsure: unsure})
		}
		plan.Legs = append(plan.Legs, planned)
		plan.Shards[0].Tasks = append(plan.Shards[0].Tasks, leg.task)
		file := fmt.Sprint(i, ".xml")
		dir.Write("results/"+file, leg.report)
		ran := shardfile.Leg{Task: leg.task, Outcome: shardfile.Executed, Reports: []string{file}}
		records = append(records, ran)
	}
	plan.Seal()
	manifest := finishedShard(plan, "s")
	manifest.Legs = records
	Must(t, manifest.Write(dir.Path("results")))
	r, _ := mergePlan(dir, plan)
	return r
}

func TestAChosenClassThatReportsNothingFailsTheRun(t *testing.T) {
	both := passing("p.A", "p.B")
	for name, legs := range map[string][]filteredLeg{
		"only another class reported": {{":a:test", "jvm", "p.A p.B", passing("p.A")}},
		"its name starts another's":   {{":a:test", "jvm", "p.B", passing("p.Bigger")}},
		"its leg reported nothing": {
			{":a:test", "jvm", "p.B", passing()}, {":b:test", "jvm", "p.A", passing("p.A")},
		},
		"another module has it": {{":a:test", "jvm", "p.A p.B", passing("p.A")}, {":b:test", "jvm", "p.B", both}},
		"a device lost it": {
			{":a:test", "android_device", "p.A p.B", passing("p.A")}, {":a:unit", "jvm", "p.B", both},
		},
		"only a device has it": {
			{":a:test", "jvm", "p.A p.B", passing("p.A")}, {":a:on", "android_device", "p.B", both},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := mergeFiltered(t, legs)
			Equal(t, "status", r.Status, result.Incomplete)
			if len(r.Errors) != 1 {
				t.Fatalf("errors: %+v", r.Errors)
			}
			Equal(t, "code", r.Errors[0].Code, result.LegNotRun)
			Contains(t, r.Errors[0].Message, ":a:test", "no test of p.B,")
		})
	}
}

func TestWhatCountsForAChosenClass(t *testing.T) {
	inSuite := strings.Replace(passing("p.Member"), `name="suite"`, `name="p.All"`, 1)
	fromNative := Suite(Pass("linuxX64Test.p.A", "works[linuxX64]"))
	skipped := Suite(Pass("p.A", "works"), `<testcase classname="p.B" name="off"><skipped/></testcase>`)
	for name, legs := range map[string][]filteredLeg{
		"its own test":            {{":a:test", "jvm", "p.A p.B", passing("p.A", "p.B")}},
		"a skipped test":          {{":a:test", "jvm", "p.A p.B", skipped}},
		"a nested class's test":   {{":a:test", "jvm", "p.A", passing("p.A$In")}},
		"either spelling of that": {{":a:test", "js", "p.A$In", passing("p.A.In")}},
		"a member of its suite":   {{":a:test", "jvm", "p.All", inSuite}},
		"a Native name":           {{":a:linuxX64Test", "native", "p.A", fromNative}},
		"nothing, if it's unsure": {{":a:test", "jvm", "p.A p.B?", passing("p.A")}},
		"the leg to which the build's own filter gives it": {
			{":a:test", "jvm", "p.A p.Slow", passing("p.A")}, {":a:slowTest", "jvm", "p.A p.Slow", passing("p.Slow")},
		},
		"another leg, if the build's own filter leaves this one empty": {
			{":a:test", "jvm", "p.A", passing("p.A")}, {":a:slowTest", "jvm", "p.A", passing()},
		},
	} {
		t.Run(name, func(t *testing.T) {
			Equal(t, "errors", mergeFiltered(t, legs).Errors, nil)
		})
	}
}
