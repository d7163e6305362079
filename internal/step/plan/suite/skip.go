package suite

import (
	"regexp"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// skipRules says why a leg is no part of the suite.
type skipRules struct {
	Input
	modules       Modules
	otherVariants sets.Set
}

// Such a task is a test to Gradle, as Compose's updateDebugScreenshotTest is.
var recordsSnapshots = regexp.MustCompile(`:(update|record|regenerate)([A-Z]\w*)?(Screenshot|Snapshot|Golden)\w*$`)

// whySkipped returns the first reason that applies, or no code for a leg of the suite.
func (r skipRules) whySkipped(module project.Module, leg project.Leg) (result.Code, string) {
	switch {
	case project.MatchTask(leg.Task, r.ExcludeTasks...):
		return result.Excluded, "matches --exclude-task"
	case r.modules.excluded[module.Path], r.modules.excludedByType[leg.Type()][module.Path]:
		return result.Excluded, "its module is excluded"
	case recordsSnapshots.MatchString(leg.Task) && !project.MatchTask(leg.Task, r.ExtraTasks...):
		return result.RecordsSnapshots, "would overwrite what other tests compare with"
	case leg.OnAndroidDevice() && !r.WantsDevices():
		return result.NeedsDevice, "needs --api-levels or --device"
	case leg.OnAndroidDevice() && !r.takesDeviceTask(leg):
		return result.NeedsDevice, "is not named in --device-task"
	case r.Benchmarks != nil && !r.Benchmarks.onPlatform(leg):
		return result.OtherTestType, "needs --platform " + leg.Target
	case leg.IsBenchmark() && leg.Config != r.Benchmarks.configOf(module):
		return result.OtherVariant, "needs --benchmark-config " + leg.Config
	case leg.IsBenchmark() && r.Tests.String() != "":
		return result.FilteredOut, "kotlinx-benchmark takes no filter"
	case leg.IsTestTask() && !leg.OnAndroidDevice() && !r.takesType(leg.Type()):
		return result.OtherTestType, "needs --test-type " + leg.Type()
	case r.Local && !leg.RunsOn(r.Model.Host):
		return result.OtherHost, "needs " + string(leg.Host())
	case !r.Local && leg.Host() == project.MacOSX64 && r.runsOnArm64(module, leg):
		return result.OtherArchitecture, "the arm64 leg runs instead"
	case r.otherVariants[leg.Task]:
		return result.OtherVariant, "another variant is chosen"
	case !leg.Enabled && leg.RunsOn(r.Model.Host):
		// Seen from another host the flag means nothing: builds switch Apple tasks off by os.name.
		return result.TaskDisabled, "enabled = false"
	}
	return "", ""
}

// runsOnArm64 reports whether an arm64 leg runs the same tests as an x64 one.
func (r skipRules) runsOnArm64(module project.Module, x64 project.Leg) bool {
	return slices.ContainsFunc(module.Legs, func(other project.Leg) bool {
		if other.Family() != x64.Family() || other.Host() != project.MacOS {
			return false
		}
		code, _ := r.whySkipped(module, other)
		return code == "" && (r.mayHaveTests(module, other) || !r.mayHaveTests(module, x64))
	})
}

func (s Selection) takesType(testType string) bool {
	types := s.Types
	if len(types) == 0 {
		types = s.DefaultTypes
	}
	return slices.Contains(types, testType) || slices.Contains(types, "all")
}

func (in Input) mayHaveTests(module project.Module, leg project.Leg) bool {
	return in.Workspace.MayHaveTests(module, leg) || in.Model.Graph.GeneratesTests(module, leg)
}
