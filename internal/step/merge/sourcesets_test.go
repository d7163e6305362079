package merge_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

// shardReport is what one shard wrote for a report task, while it left out some of the task's inputs.
type shardReport struct {
	task, entry string
	excluded    []string
}

// mergeSourceSets merges planned reports of the module :nav, which has a Gps.kt in each source set.
// It returns the lines of each source set's file.
func mergeSourceSets(
	t *testing.T, sets map[string]Marked, inputs []string, reports ...shardReport,
) map[string]map[int]bool {
	dir := NewDir(t, nil)
	modules := []string{":nav"}
	plan := &planfile.Plan{Modules: []planfile.Module{{Path: ":nav", Dir: "nav"}}}
	for set, text := range sets {
		dir.Write("nav/src/"+set+"/kotlin/Gps.kt", string(text))
		plan.Modules[0].MainSources = append(plan.Modules[0].MainSources, "nav/src/"+set+"/kotlin")
	}
	for i, report := range reports {
		planned := planfile.Report{Inputs: inputs, Modules: modules}
		planned.CoverageReport = project.CoverageReport{Task: report.task}
		plan.Coverage.Reports = append(plan.Coverage.Reports, planned)
		plan.Shards = append(plan.Shards, planfile.Shard{ID: fmt.Sprint("s", i), Exclude: report.excluded})
	}
	plan.Seal()
	for i, report := range reports {
		folder := fmt.Sprint("results/", i)
		dir.Write(folder+"/0.xml", Kover(report.entry))
		manifest := finishedShard(plan, plan.Shards[i].ID)
		manifest.Reports = []shardfile.Report{{Task: report.task, File: "0.xml", Modules: modules}}
		Must(t, manifest.Write(dir.Path(folder)))
	}
	_, merged := mergePlan(dir, plan)
	lines := map[string]map[int]bool{}
	for _, source := range merged.Sources {
		set := strings.Split(source.Path, "/")[2]
		lines[set] = map[int]bool{}
		for _, line := range source.Lines {
			lines[set][int(line.Number)] = line.Covered
		}
	}
	return lines
}

const (
	sharedRan Marked = "package maps\nclass Route {\n  fun plan() {\n    a() //+\n    b() //+\n  }\n}\n"
	chipRan   Marked = "package maps\nclass Chip {\n  fun read() {\n    c() //+\n    d() //-\n  }\n}\n"
	chipIdle  Marked = "package maps\nclass Chip {\n  fun read() {\n    e() //-\n    f() //-\n  }\n}\n"
)

func TestEachPlannedFlavorKeepsItsLines(t *testing.T) {
	got := mergeSourceSets(t, map[string]Marked{"lite": chipIdle, "pro": chipRan}, nil,
		shardReport{task: ":nav:createLiteDebugUnitTestCoverageReport", entry: Joined("maps", "Gps.kt", chipIdle)},
		shardReport{task: ":nav:createProDebugUnitTestCoverageReport", entry: Joined("maps", "Gps.kt", chipRan)})
	Equal(t, "lines", got, map[string]map[int]bool{"lite": chipIdle.Marks(), "pro": chipRan.Marks()})
}

func TestAShardsReportIsOfTheTargetsThatItCompiled(t *testing.T) {
	const task = ":nav:koverXmlReport"
	inputs := []string{":nav:compileKotlinJvm", ":nav:compileAndroidMain"}
	sets := map[string]Marked{"commonMain": sharedRan, "jvmMain": chipRan, "androidMain": chipIdle}
	got := mergeSourceSets(t, sets, inputs,
		shardReport{task, Joined("maps", "Gps.kt", sharedRan, chipRan), inputs[1:]},
		shardReport{task, Joined("maps", "Gps.kt", sharedRan, chipIdle), inputs[:1]})
	Equal(t, "lines", got, map[string]map[int]bool{
		"commonMain": sharedRan.Marks(), "jvmMain": chipRan.Marks(), "androidMain": chipIdle.Marks(),
	})
}
