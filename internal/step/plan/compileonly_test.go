package plan_test

import (
	"strings"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
)

func withUntestedModule(t *testing.T, tested ...project.Leg) plan.Request {
	return buildOf(t, append(tested, jvmLeg(":untested:test"), jvmLeg(":untested:integrationTest"),
		nativeLeg(":untested:iosTest", "ios_simulator_arm64"), nativeLeg(":untested:mingwTest", "mingw_x64"))...)
}

func hostsOf(made *planfile.Plan) []string {
	hosts := sets.Set{}
	for _, shard := range made.Shards {
		hosts[string(shard.Host)] = true
	}
	return hosts.Sorted()
}

func TestAModuleWithoutTestsStartsNoOtherKindOfRunner(t *testing.T) {
	made := mustPlan(t, withUntestedModule(t, jvmLeg(":a:test")))
	Equal(t, "tasks", tasksToRun(made), []string{":a:test", ":untested:test"})
	Equal(t, "hosts", hostsOf(made), []string{"linux"})
}

func TestAModuleWithoutTestsIsCompiledOnAMacThatRunsAnyway(t *testing.T) {
	made := mustPlan(t, withUntestedModule(t, jvmLeg(":a:test"), nativeLeg(":a:iosTest", "ios_simulator_arm64")))
	Equal(t, "tasks", tasksToRun(made), []string{":a:iosTest", ":a:test", ":untested:iosTest", ":untested:test"})
}

// A change must not be greener than the full run, so it may start a kind of runner that the full run has.
func TestAChangeToAModuleWithoutTestsCompilesOnlyWhatItReaches(t *testing.T) {
	for file, want := range map[string]string{
		"untested/test/main/Code.kt":      ":untested:test",
		"untested/iosTest/main/Code.kt":   ":untested:iosTest",
		"untested/mingwTest/main/Code.kt": "",
	} {
		t.Run(file, func(t *testing.T) {
			request := withUntestedModule(t, jvmLeg(":a:test"), nativeLeg(":a:iosTest", "ios_simulator_arm64"))
			request.Change = &narrow.Change{Files: []string{file}}
			Equal(t, "tasks", tasksToRun(mustPlan(t, request)), strings.Fields(want))
		})
	}
}

func TestAModuleThatIsLeftOutIsNotCompiled(t *testing.T) {
	request := withUntestedModule(t, jvmLeg(":a:test"))
	request.ExcludeModules = []string{"untested"}
	Equal(t, "tasks", tasksToRun(mustPlan(t, request)), []string{":a:test"})
}
