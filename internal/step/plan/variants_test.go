package plan_test

import (
	"strings"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
)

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
		request := buildOf(t,
			nativeLeg(":a:iosArm64Test", "ios_simulator_arm64"), nativeLeg(":a:iosX64Test", "ios_x64"),
		)
		request.ExcludeTasks = strings.Fields(exclude)
		Equal(t, "tasks without "+exclude, tasksToRun(mustPlan(t, request)), []string{want})
	}
}
