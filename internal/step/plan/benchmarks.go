package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// BenchmarkChoice is which benchmarks run.
type BenchmarkChoice struct {
	// Config names a kotlinx-benchmark configuration. Without one, it is smoke.
	Config string
	// Platforms holds all, android, jvm, js or native.
	Platforms []string
}

// Name is the configuration that is asked for.
func (c BenchmarkChoice) Name() string { return cmp.Or(c.Config, "smoke") }

// configOf falls back to main, which every module has.
func (c BenchmarkChoice) configOf(module project.Module) string {
	for _, leg := range module.Legs {
		if strings.EqualFold(leg.Config, c.Name()) {
			return leg.Config
		}
	}
	return "main"
}

func (c BenchmarkChoice) onPlatform(leg project.Leg) bool {
	return len(c.Platforms) == 0 || slices.Contains(c.Platforms, "all") || slices.Contains(c.Platforms, leg.Target)
}

func (p *planner) chooseBenchmarks() error {
	if p.Benchmarks == nil {
		return nil
	}
	configs := sets.Set{}
	for _, module := range p.Model.Modules {
		for _, leg := range module.Legs {
			if leg.IsBenchmark() {
				configs[strings.ToLower(leg.Config)] = true
			}
		}
	}
	if len(configs) > 0 && p.Tests.String() != "" && !slices.Equal(p.Benchmarks.Platforms, []string{"android"}) {
		p.warn(
			result.TestFilterUnsupported,
			"kotlinx-benchmark's tasks take no filter, so they were left out. Give a configuration an include, and name it in --benchmark-config.",
		)
	}
	if name := strings.ToLower(p.Benchmarks.Name()); len(configs) > 0 && !configs[name] && name != "smoke" {
		return result.BadFlag(
			"--benchmark-config",
			"no module has the configuration %q. There is: %s.",
			p.Benchmarks.Config,
			listOrNone(configs),
		)
	}
	return nil
}
