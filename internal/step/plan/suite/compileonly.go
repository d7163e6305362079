package suite

import (
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// compileOnlyLegs returns a leg for each platform of a module on which none of its tests run, since
// Gradle's own test task would still compile it. They start no kind of runner that the tests do not.
func compileOnlyLegs(tested []planfile.Leg, rules skipRules) []planfile.Leg {
	type target struct {
		module   string
		platform project.Platform
	}
	compiled := map[target]bool{}
	hosts := map[project.Host]bool{project.Linux: true}
	for _, leg := range tested {
		compiled[target{project.ModuleOf(leg.Task), leg.Platform()}] = true
		hosts[rules.HostFor(leg.Leg)] = true
	}
	var legs []planfile.Leg
	for _, module := range rules.Model.Modules {
		for _, leg := range shortestFirst(module.Legs) {
			own := target{module.Path, leg.Platform()}
			if compiled[own] || !hosts[rules.HostFor(leg)] || !mayCompile(module, leg, rules) {
				continue
			}
			compiled[own] = true
			planned := planfile.Leg{Leg: leg, Sources: module.TestSources(leg), CompileOnly: true, Why: everythingRuns}
			legs = append(legs, planned)
		}
	}
	return legs
}

// shortestFirst puts test before integrationTest, and jsNodeTest before jsBrowserTest.
func shortestFirst(legs []project.Leg) []project.Leg {
	return slices.SortedStableFunc(slices.Values(legs), func(a, b project.Leg) int { return len(a.Task) - len(b.Task) })
}

// mayCompile reports whether a leg can be run for the sake of its module's code.
func mayCompile(module project.Module, leg project.Leg, rules skipRules) bool {
	if !leg.IsTestTask() || leg.OnAndroidDevice() {
		return false
	}
	code, _ := rules.whySkipped(module, leg)
	return (code == "" || code == result.TaskDisabled) && hasCode(rules.Input, module, leg.Platform())
}

// hasCode is false for a project that only groups others, although a shared script gives it a test task.
func hasCode(in Input, module project.Module, platform project.Platform) bool {
	if slices.Contains(in.Model.BuildLogic, module.Path) {
		return false
	}
	return slices.ContainsFunc(module.Compilations, func(compilation project.Compilation) bool {
		written, generated := in.Workspace.HasSources(module, compilation.Sources)
		return compilation.Platform == module.PlatformFor(platform) && (written || generated)
	})
}
