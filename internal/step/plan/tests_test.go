package plan_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
)

func taggedLeg(t *testing.T, moreSources ...string) planfile.Leg {
	request := buildOf(t, jvmLeg(":a:test"))
	checkout := Dir{T: t, Root: request.Workspace.Root}
	checkout.Write("a/test/test/CodeTest.kt", `class CodeTest { @Test @Tag("smoke") fun x() {} }`)
	tests := &request.Model.Module(":a").Compilations[1]
	tests.Sources = append(tests.Sources, moreSources...)
	request.Tests.Tags = []string{"smoke"}
	return mustPlan(t, request).Legs[0]
}

func TestALegGetsItsChosenTests(t *testing.T) {
	Equal(t, "tests", taggedLeg(t).Tests, []planfile.Test{{Class: "CodeTest", Method: "x"}})
}

func TestALegWithGeneratedSourcesRunsWholeAndSaysWhy(t *testing.T) {
	for _, dir := range []string{"a/build/made", "a/src-gen"} {
		leg := taggedLeg(t, dir)
		Equal(t, "tests with "+dir, leg.Tests, nil)
		Contains(t, leg.Why, "generates")
	}
}
