package planfile_test

import (
	"testing"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
)

func plannedSources() planfile.Sources {
	return planfile.Sources{Commit: "aaa", Edits: map[string]string{"A.kt": "1"}, Arguments: "full"}
}

func TestTheSameSourcesHaveNoDifference(t *testing.T) {
	Equal(t, "difference", plannedSources().Difference(plannedSources()), "")
	Equal(t, "id without edits", planfile.Sources{Edits: map[string]string{}}.ID(), planfile.Sources{}.ID())
}

func TestOtherSourcesHaveAnotherIDAndSayWhy(t *testing.T) {
	for name, s := range map[string]struct {
		change func(*planfile.Sources)
		want   string
	}{
		"another commit":  {func(s *planfile.Sources) { s.Commit = "bbb" }, "commit aaa, and this checkout is at bbb"},
		"no repository":   {func(s *planfile.Sources) { s.Commit = "" }, "this checkout is at none"},
		"another edit":    {func(s *planfile.Sources) { s.Edits["A.kt"] = "2" }, "A.kt is not as it was"},
		"one more edit":   {func(s *planfile.Sources) { s.Edits["B.kt"] = "1" }, "B.kt is not as it was"},
		"an edit undone":  {func(s *planfile.Sources) { s.Edits = nil }, "A.kt is not as it was"},
		"other arguments": {func(s *planfile.Sources) { s.Arguments = "" }, "other Gradle arguments"},
	} {
		t.Run(name, func(t *testing.T) {
			here := plannedSources()
			s.change(&here)
			Contains(t, plannedSources().Difference(here), s.want)
			Equal(t, "the id is the same", here.ID() == plannedSources().ID(), false)
		})
	}
}

// builds is a plan and the build that a shard sees. They agree until a test changes one.
type builds struct {
	plan *planfile.Plan
	live *planfile.LiveBuild
}

func sameBuilds() builds {
	leg := project.Leg{Task: ":a:test", Kind: "jvm", Enabled: true, Reports: "a/build/results"}
	module := project.Module{
		Path: ":a", Legs: []project.Leg{leg},
		Compilations: []project.Compilation{{Name: "main", Sources: []string{"a/src"}}},
	}
	return builds{
		plan: &planfile.Plan{
			Host: project.Linux, Legs: []planfile.Leg{{Leg: leg}}, Seen: []string{leg.Task, ":a:unaffected"},
			Exclude: []string{"slow*"}, Modules: []planfile.Module{{Path: ":a", Shape: planfile.ShapeOf(module)}},
		},
		live: &planfile.LiveBuild{
			Host: project.Linux, Modules: []project.Module{module},
			MayHaveTests: func(_ project.Module, leg project.Leg) bool { return leg.Task != ":a:empty" },
		},
	}
}

func (b builds) module() *project.Module { return &b.live.Modules[0] }

func (b builds) differences() []string { return b.plan.ModelDifferences(*b.live) }

func TestALegThatThePlanNeverSawIsADifference(t *testing.T) {
	b := sameBuilds()
	b.live.Host = project.MacOS
	b.module().Legs = append(b.module().Legs, project.Leg{Task: ":a:nightly", Enabled: true})
	Equal(t, "differences", b.differences(), []string{":a:nightly has tests that the plan never saw"})
}

func TestLegsThatHideNoTest(t *testing.T) {
	for name, leg := range map[string]project.Leg{
		"switched off":          {Task: ":a:nightly"},
		"for another host":      {Task: ":a:iosTest", Enabled: true, KonanTarget: "ios_arm64"},
		"for a device":          {Task: ":a:connected", Enabled: true, Kind: "android_device"},
		"left out by the user":  {Task: ":a:slowTest", Enabled: true},
		"left out by the plan":  {Task: ":a:unaffected", Enabled: true},
		"without a test source": {Task: ":a:empty", Enabled: true},
	} {
		t.Run(name, func(t *testing.T) {
			b := sameBuilds()
			b.module().Legs = append(b.module().Legs, leg)
			Equal(t, "differences", b.differences(), nil)
		})
	}
}

func TestChangesThatCouldHideAResult(t *testing.T) {
	const setUp, shape = ":a:test is set up in another way", ":a has other dependencies or source folders"
	kover := []project.CoverageReport{{Tool: "kover"}}
	for name, s := range map[string]struct {
		change func(*project.Module)
		want   string
	}{
		"reports go elsewhere": {func(m *project.Module) { m.Legs[0].Reports = "out" }, setUp},
		"a leg fails fast":     {func(m *project.Module) { m.Legs[0].FailFast = true }, setUp},
		"a dependency":         {func(m *project.Module) { m.DependsOn = []string{":b"} }, shape},
		"a processor":          {func(m *project.Module) { m.Uses = []string{":b"} }, shape},
		"a source folder":      {func(m *project.Module) { m.Compilations[0].Sources = []string{"b/src"} }, shape},
		"a coverage plugin": {
			func(m *project.Module) { m.CoverageReports = kover }, ":a has another coverage plugin",
		},
		"a new module": {func(m *project.Module) { m.Path = ":b" }, ":b is a module that the plan never saw"},
	} {
		t.Run(name, func(t *testing.T) {
			b := sameBuilds()
			s.change(b.module())
			Equal(t, "differences", b.differences(), []string{s.want})
		})
	}
}

func TestChangesThatHideNothing(t *testing.T) {
	for name, change := range map[string]func(builds){
		"another number of workers": func(b builds) { b.module().Build = &project.Build{Workers: 16} },
		"an empty list for none":    func(b builds) { b.module().DependsOn = []string{} },
		"a module without code": func(b builds) {
			b.live.Modules = append(b.live.Modules, project.Module{Path: ":g"})
		},
		"other targets on another host": func(b builds) {
			b.live.Host = project.MacOS
			b.module().Compilations = nil
		},
		"a dependency, when no leg was left out": func(b builds) {
			b.plan.Modules[0].Shape = ""
			b.module().DependsOn = []string{":b"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := sameBuilds()
			change(b)
			Equal(t, "differences", b.differences(), nil)
		})
	}
}
