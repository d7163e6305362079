package plan

import (
	"os"
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

func taggedLeg(t *testing.T, moreSources ...string) planfile.Leg {
	r := request(t, project.Linux, project.Leg{Task: ":a:test", Kind: "jvm", Enabled: true})
	source := `class ATest { @Test @Tag("smoke") fun x() {} }`
	Must(t, os.WriteFile(r.Workspace.Abs("a/test/ATest.kt"), []byte(source), 0o644))
	compilation := &r.Model.Modules[0].Compilations[0]
	compilation.Sources = append(compilation.Sources, moreSources...)
	r.Tests.Tags = []string{"smoke"}
	plan, err := Make(r)
	Must(t, err)
	return plan.Legs[0]
}

func TestALegGetsItsChosenTests(t *testing.T) {
	Equal(t, "tests", taggedLeg(t).Tests, []planfile.Test{{Class: "ATest", Method: "x"}})
}

func TestALegWithGeneratedSourcesRunsWholeAndSaysWhy(t *testing.T) {
	for _, dir := range []string{"a/build/made", "a/src-gen"} {
		leg := taggedLeg(t, dir)
		Equal(t, "tests with "+dir, leg.Tests, nil)
		Contains(t, leg.Why, "generates")
	}
}
