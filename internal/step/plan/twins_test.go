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

func jvmLeg(task string) project.Leg { return project.Leg{Task: task, Kind: "jvm", Enabled: true} }

func nativeLeg(task, target string) project.Leg {
	return project.Leg{Task: task, Kind: "native", KonanTarget: target, Enabled: true}
}

func variantLeg(flavor, buildType string) project.Leg {
	variant := flavor + "-" + buildType
	return project.Leg{
		Task: ":app:" + variant, Kind: "android_unit", Target: "android", Enabled: true,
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
			model.Modules = append(
				model.Modules, project.Module{Path: path, Dir: path[1:], BuildDir: path[1:] + "/build"},
			)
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
	return plan.Request{
		Workspace: w, Model: model, DefaultTypes: []string{"all"}, CoverageTool: "auto", Variant: "auto",
		History: &history.Store{}, Surroundings: &gradle.Build{Workspace: w},
	}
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

func TestLeavingOutAVariantBringsBackItsTwin(t *testing.T) {
	for name, s := range map[string]struct{ exclude, flavor, want string }{
		"nothing is left out":         {want: ":app:free-debug"},
		"the default variant":         {exclude: "free-debug", want: ":app:paid-debug"},
		"the default build type":      {exclude: "*-debug", want: ":app:free-release"},
		"a variant that did not run":  {exclude: "free-release", want: ":app:free-debug"},
		"the chosen flavor's default": {exclude: "paid-debug", flavor: "paid", want: ":app:paid-release"},
	} {
		t.Run(name, func(t *testing.T) {
			request := buildOf(t, variantLeg("free", "debug"), variantLeg("free", "release"),
				variantLeg("paid", "debug"), variantLeg("paid", "release"))
			request.ExcludeTasks = strings.Fields(s.exclude)
			request.Flavor = s.flavor
			Equal(t, "tasks", tasksToRun(mustPlan(t, request)), []string{s.want})
		})
	}
}

func TestAVariantThatIsSwitchedOffBringsBackItsTwin(t *testing.T) {
	off := variantLeg("free", "debug")
	off.Enabled = false
	request := buildOf(t, off, variantLeg("paid", "debug"))
	Equal(t, "tasks", tasksToRun(mustPlan(t, request)), []string{":app:paid-debug"})
}

func TestAVariantWithoutTestsGivesWayToOneThatHasSome(t *testing.T) {
	request := buildOf(t, variantLeg("free", "debug"), variantLeg("paid", "debug"), jvmLeg(":lib:test"))
	Dir{T: t, Root: request.Workspace.Root}.Remove("app/free-debug/test")
	Equal(t, "tasks", tasksToRun(mustPlan(t, request)), []string{":app:paid-debug", ":lib:test"})
}

func TestLeavingOutArm64BringsBackX64(t *testing.T) {
	for exclude, want := range map[string]string{"": ":a:iosArm64Test", "*Arm64Test": ":a:iosX64Test"} {
		request := buildOf(
			t, nativeLeg(":a:iosArm64Test", "ios_simulator_arm64"), nativeLeg(":a:iosX64Test", "ios_x64"),
		)
		request.ExcludeTasks = strings.Fields(exclude)
		Equal(t, "tasks without "+exclude, tasksToRun(mustPlan(t, request)), []string{want})
	}
}
