package suite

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

const defaultBenchmarkConfig = "smoke"

// Name is the configuration that is asked for.
func (c BenchmarkChoice) Name() string { return cmp.Or(c.Config, defaultBenchmarkConfig) }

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

// checkBenchmarks compares what was asked for with the build's kotlinx-benchmark tasks.
func checkBenchmarks(model *project.Model, selection Selection) (warnings []result.Problem, err error) {
	choice := selection.Benchmarks
	configs := benchmarkConfigs(model)
	if choice == nil || len(configs) == 0 {
		return nil, nil
	}
	if selection.Tests.String() != "" && !slices.Equal(choice.Platforms, []string{"android"}) {
		warnings = append(warnings, *result.Errorf(result.TestFilterUnsupported,
			"kotlinx-benchmark's tasks take no filter, so they were left out. "+
				"Give a configuration an include, and name it in --benchmark-config."))
	}
	name := strings.ToLower(choice.Name())
	if !configs[name] && name != defaultBenchmarkConfig {
		return warnings, result.BadFlag("--benchmark-config",
			"no module has the configuration %q. There is: %s.", choice.Config, listOrNone(configs))
	}
	return warnings, nil
}

func benchmarkConfigs(model *project.Model) sets.Set {
	configs := sets.Set{}
	for _, module := range model.Modules {
		for _, leg := range module.Legs {
			if leg.IsBenchmark() {
				configs.Add(strings.ToLower(leg.Config))
			}
		}
	}
	return configs
}
