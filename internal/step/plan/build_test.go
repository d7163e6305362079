package plan_test

import (
	"slices"
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/system/workspace"
)

func jvmLeg(task string) project.Leg {
	return project.Leg{Task: task, Kind: project.JVMLeg, Enabled: true}
}

func nativeLeg(task, target string) project.Leg {
	return project.Leg{Task: task, Kind: project.NativeLeg, KonanTarget: target, Enabled: true}
}

func variantLeg(flavor, buildType string) project.Leg {
	variant := flavor + "-" + buildType
	return project.Leg{
		Task: ":app:" + variant, Kind: project.AndroidUnitLeg, Target: "android", Enabled: true,
		Variant: variant, Flavors: []string{flavor}, BuildType: buildType, TestedByDefault: buildType == "debug",
	}
}

// buildOf gives each leg the source folders MODULE/NAME/main and MODULE/NAME/test, where NAME is its task's.
// All have code, and all but those of the module :untested have tests.
func buildOf(t *testing.T, legs ...project.Leg) plan.Request {
	dir := NewDir(t, nil)
	model := &project.Model{Host: project.Linux, Graph: project.Graph{}}
	slices.SortStableFunc(legs, func(a, b project.Leg) int { return strings.Compare(a.Task, b.Task) })
	for _, leg := range legs {
		path, name := project.SplitTask(leg.Task)
		if model.Module(path) == nil {
			added := project.Module{Path: path, Dir: path[1:], BuildDir: path[1:] + "/build"}
			model.Modules = append(model.Modules, added)
		}
		module := model.Module(path)
		main, test := module.Dir+"/"+name+"/main", module.Dir+"/"+name+"/test"
		dir.Write(main+"/Code.kt", "class Code")
		if path != ":untested" {
			dir.Write(test+"/CodeTest.kt", "class CodeTest")
		}
		leg.Compilations = []string{name + "/test"}
		module.Legs = append(module.Legs, leg)
		module.Compilations = append(module.Compilations,
			project.Compilation{
				Name: name + "/main", Main: true, Platform: leg.Platform(), Sources: []string{main},
				Tasks: []string{leg.Task + "Classes"},
			},
			project.Compilation{Name: name + "/test", Platform: leg.Platform(), Sources: []string{test}})
		model.Graph[leg.Task] = project.Task{Needs: []string{leg.Task + "Classes"}}
		model.Graph[leg.Task+"Classes"] = project.Task{}
	}
	w, err := workspace.Open(t.Context(), dir.Root, nil)
	Must(t, err)
	request := plan.Request{Workspace: w, Model: model, History: &history.Store{}}
	request.DefaultTypes = []string{"all"}
	request.CoverageTool = "auto"
	request.Variant = "auto"
	request.Surroundings = &gradle.Build{Workspace: w}
	return request
}

func giveTimings(t *testing.T, request plan.Request, tasks map[string]history.TaskTiming) {
	request.History.Dir = t.TempDir()
	request.History.SaveTimings(history.Timings{Tasks: tasks})
}

func mustPlan(t *testing.T, request plan.Request) *planfile.Plan {
	t.Helper()
	made, err := plan.Make(request)
	Must(t, err)
	return made
}

func tasksToRun(made *planfile.Plan) []string {
	var tasks []string
	for _, shard := range made.Shards {
		tasks = append(tasks, shard.Tasks...)
	}
	slices.Sort(tasks)
	return tasks
}
