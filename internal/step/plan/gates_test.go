package plan_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/step/plan/narrow"
)

// Without the idle leg the module's coverage would be partial, and a gate on the changed lines could not judge them.
func TestAChangedModuleIsMeasuredWholeWithItsIdleLeg(t *testing.T) {
	const report = ":app:koverXmlReport"
	request := buildOf(t, jvmLeg(":app:jvmTest"), variantLeg("free", "debug"), jvmLeg(":other:test"))
	request.Change = &narrow.Change{Files: []string{"app/jvmTest/main/Code.kt"}}
	Equal(t, "tasks without coverage", tasksToRun(mustPlan(t, request)), []string{":app:jvmTest"})

	request.Model.Module(":app").CoverageReports = []project.CoverageReport{{Task: report, Tool: "kover"}}
	request.Model.Graph[report] = project.Task{
		Needs: []string{":app:jvmTest", ":app:jvmTestClasses", ":app:free-debug", ":app:free-debugClasses"},
	}
	made := mustPlan(t, request)
	Equal(t, "tasks", tasksToRun(made), []string{":app:free-debug", ":app:jvmTest"})
	Equal(t, "coverage", made.Coverage.Modules[0].Expect, result.WithData)
}
