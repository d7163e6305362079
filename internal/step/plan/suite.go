package plan

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// selectSuite decides of every leg of the model whether a full run would execute it, and records why not.
func (p *planner) selectSuite() {
	for _, module := range p.Model.Modules {
		p.selectLegs(module)
	}
	for _, glob := range p.ExcludeTasks {
		if !slices.ContainsFunc(p.allTasks(), func(task string) bool { return project.MatchTask(task, glob) }) {
			p.warn(
				result.ExcludeUnused,
				"--exclude-task %q matches no test or coverage task. Check its spelling.",
				glob,
			)
		}
	}
	if p.Benchmarks == nil {
		p.checkScreenshotTests()
		p.pointToDeviceTests()
	}
	if p.Benchmarks == nil && p.plan.ChosenBy == "" && len(p.suite) > 0 {
		p.suite = append(p.suite, p.compileOnlyLegs()...)
	}
}

func (p *planner) selectLegs(module project.Module) {
	var untested []string
	for _, leg := range module.Legs {
		if p.Benchmarks != nil && leg.Scores == "" {
			p.plan.Seen = append(p.plan.Seen, leg.Task)
			continue
		}
		if !p.mayHaveTests(module, leg) {
			untested = append(untested, leg.Task)
			continue
		}
		code, reason := p.leaveOut(module, leg)
		if code == result.TaskDisabled {
			p.warn(code, "%s is switched off in the build, so its tests do not run.", leg.Task)
		} else {
			p.plan.Seen = append(p.plan.Seen, leg.Task)
		}
		if code != "" {
			p.skip(leg.Task, code, reason)
			continue
		}
		planned := planfile.Leg{Leg: leg, Sources: module.TestSources(leg), Why: "everything runs"}
		written, _ := p.Workspace.HasSources(module, planned.Sources)
		planned.MayBeEmpty = !written && len(leg.Compilations) > 0
		for _, planned.Device = range p.devicesFor(leg) {
			p.suite = append(p.suite, planned)
		}
	}
	p.skipUntested(module, untested)
}

func (p *planner) mayHaveTests(module project.Module, leg project.Leg) bool {
	return p.Workspace.MayHaveTests(module, leg) || p.Model.Graph.GeneratesTests(module, leg)
}

// compileOnlyLegs returns a leg for each platform of a module on which none of its tests run, since
// Gradle's own test task would still compile it. They start no kind of runner that the tests do not.
func (p *planner) compileOnlyLegs() []planfile.Leg {
	type target struct {
		module   string
		platform project.Platform
	}
	compiled := map[target]bool{}
	hosts := map[project.Host]bool{project.Linux: true}
	for _, leg := range p.suite {
		compiled[target{project.ModuleOf(leg.Task), leg.Platform()}] = true
		hosts[p.hostFor(leg)] = true
	}
	var legs []planfile.Leg
	for _, module := range p.Model.Modules {
		for _, leg := range plainestFirst(module.Legs) {
			planned := planfile.Leg{
				Leg:         leg,
				Sources:     module.TestSources(leg),
				CompileOnly: true,
				Why:         "everything runs",
			}
			code, _ := p.leaveOut(module, leg)
			wanted := (code == "" || code == result.TaskDisabled) && leg.IsTestTask() && !leg.OnAndroidDevice()
			own := target{module.Path, leg.Platform()}
			if wanted && !compiled[own] && hosts[p.hostFor(planned)] && p.hasCode(module, leg.Platform()) {
				compiled[own] = true
				legs = append(legs, planned)
			}
		}
	}
	return legs
}

// plainestFirst puts test before integrationTest, and jsNodeTest before jsBrowserTest.
func plainestFirst(legs []project.Leg) []project.Leg {
	return slices.SortedStableFunc(slices.Values(legs), func(a, b project.Leg) int { return len(a.Task) - len(b.Task) })
}

// hasCode is false for a project that only groups others, although a shared script gives it a test task.
func (p *planner) hasCode(module project.Module, platform project.Platform) bool {
	return !slices.Contains(p.Model.BuildLogic, module.Path) &&
		slices.ContainsFunc(module.Compilations, func(compilation project.Compilation) bool {
			written, generated := p.Workspace.HasSources(module, compilation.Sources)
			return compilation.Platform == module.PlatformFor(platform) && (written || generated)
		})
}

func (p *planner) checkSuite() error {
	problem := result.Errorf(
		result.NoTestModules,
		"No test task is left to run. The skipped list gives the reason for each; --test-type chooses other kinds.",
	)
	if p.Benchmarks != nil {
		problem.Message = "No benchmark task is left to run. It takes kotlinx-benchmark, or androidx.benchmark and --platform android. The skipped list gives the reason for each."
	}
	problem.CausedByFilter = slices.ContainsFunc(p.plan.Skipped, func(skip result.Skip) bool {
		return skip.Code == result.Excluded || skip.Code == result.FilteredOut ||
			skip.Code == result.OtherTestType && (len(p.Types) > 0 || p.Benchmarks != nil)
	})
	return problem
}

// pointToDeviceTests warns of the modules that have tests, none of which runs without a device.
func (p *planner) pointToDeviceTests() {
	modules := sets.Set{}
	for _, skip := range p.plan.Skipped {
		if skip.Code == result.NeedsDevice && !p.WantsDevices() {
			modules[skip.Module] = true
		}
	}
	for _, leg := range p.suite {
		delete(modules, project.Name(project.ModuleOf(leg.Task)))
	}
	for _, module := range modules.Sorted() {
		p.plan.Warnings = append(p.plan.Warnings, result.Problem{Code: result.InstrumentedOnly, Module: module,
			Message: "Its tests need a device, so none ran. Use kmp-test android, or --api-levels."})
	}
}

func (p *planner) allTasks() []string {
	tasks := p.Model.LegTasks()
	for _, module := range p.Model.Modules {
		tasks = append(tasks, p.Model.Ties[module.Path].Checks...)
		for _, report := range module.CoverageReports {
			tasks = append(tasks, report.Task)
		}
	}
	return tasks
}

func (p *planner) skipUntested(module project.Module, tasks []string) {
	if len(tasks) > 0 && len(tasks) == len(module.Legs) {
		p.plan.Skipped = append(
			p.plan.Skipped,
			result.Skip{Module: project.Name(module.Path), Code: result.NoTestSources, Reason: "no test sources"},
		)
		return
	}
	for _, task := range tasks {
		p.skip(task, result.NoTestSources, "no test sources")
	}
}

// Such a task is a test to Gradle, as Compose's updateDebugScreenshotTest is.
var recordsSnapshots = regexp.MustCompile(`:(update|record|regenerate)([A-Z]\w*)?(Screenshot|Snapshot|Golden)\w*$`)

// leaveOut returns why a leg is not in the suite, or no code.
func (p *planner) leaveOut(module project.Module, leg project.Leg) (result.Code, string) {
	types := p.Types
	if len(types) == 0 {
		types = p.DefaultTypes
	}
	switch {
	case project.MatchTask(leg.Task, p.ExcludeTasks...):
		return result.Excluded, "matches --exclude-task"
	case p.modules.excluded[module.Path], p.modules.excludedByType[leg.Type()][module.Path]:
		return result.Excluded, "its module is excluded"
	case recordsSnapshots.MatchString(leg.Task) && !project.MatchTask(leg.Task, p.ExtraTasks...):
		return result.RecordsSnapshots, "would overwrite what other tests compare with"
	case leg.OnAndroidDevice() && !p.WantsDevices():
		return result.NeedsDevice, "needs --api-levels or --device"
	case leg.OnAndroidDevice() && len(p.DeviceTasks) > 0 && !project.MatchTask(leg.Task, p.DeviceTasks...),
		leg.OnManagedDevice() && len(p.DeviceTasks) == 0:
		return result.NeedsDevice, "is not named in --device-task"
	case p.Benchmarks != nil && !p.Benchmarks.onPlatform(leg):
		return result.OtherTestType, "needs --platform " + leg.Target
	case leg.IsBenchmark() && leg.Config != p.Benchmarks.configOf(module):
		return result.OtherVariant, "needs --benchmark-config " + leg.Config
	case leg.IsBenchmark() && p.Tests.String() != "":
		return result.FilteredOut, "kotlinx-benchmark takes no filter"
	case !slices.Contains(types, leg.Type()) && !slices.Contains(types, "all") && !leg.OnAndroidDevice() && leg.IsTestTask():
		return result.OtherTestType, "needs --test-type " + leg.Type()
	case p.Local && !leg.RunsOn(p.Model.Host):
		return result.OtherHost, "needs " + string(leg.Host())
	case !p.Local && leg.Host() == project.MacOSX64 && p.armTwinRuns(module, leg):
		return result.OtherArchitecture, "the arm64 leg runs instead"
	case leg.Target == "android" && !p.variants[leg.Task]:
		return result.OtherVariant, "another variant is chosen"
	case !leg.Enabled && leg.RunsOn(p.Model.Host):
		// Seen from another host the flag means nothing: builds switch Apple tasks off by os.name.
		return result.TaskDisabled, "enabled = false"
	}
	return "", ""
}

// armTwinRuns reports whether an arm64 leg runs the same tests as an x64 one.
func (p *planner) armTwinRuns(module project.Module, leg project.Leg) bool {
	return slices.ContainsFunc(module.Legs, func(other project.Leg) bool {
		if other.Family() != leg.Family() || other.Host() != project.MacOS {
			return false
		}
		code, _ := p.leaveOut(module, other)
		return code == "" && (p.mayHaveTests(module, other) || !p.mayHaveTests(module, leg))
	})
}

// checkHost refuses a kind of leg that was asked for by name and cannot run here, before Gradle downloads a toolchain for it.
func (p *planner) checkHost() error {
	var problems []error
	for _, wanted := range p.Types {
		if slices.ContainsFunc(p.suite, func(leg planfile.Leg) bool { return leg.Type() == wanted }) {
			continue
		}
		for _, module := range p.Model.Modules {
			i := slices.IndexFunc(module.Legs, func(leg project.Leg) bool { return leg.Type() == wanted })
			if p.Local && i >= 0 && !runsHere(module, wanted, p.Model.Host) {
				problems = append(problems, result.Errorf(
					result.PlatformUnsupported,
					"--test-type %s needs a %s host, and this is %s. Run it there, or use the sharded workflow.",
					wanted,
					module.Legs[i].Host(),
					p.Model.Host,
				))
				break
			}
		}
	}
	return errors.Join(problems...)
}

func runsHere(module project.Module, legType string, host project.Host) bool {
	return slices.ContainsFunc(
		module.Legs,
		func(leg project.Leg) bool { return leg.Type() == legType && leg.RunsOn(host) },
	)
}

func (p *planner) checkExtraTasks() error {
	var problems []error
	for _, name := range p.ExtraTasks {
		if !slices.ContainsFunc(p.Model.LegTasks(), func(task string) bool { return project.MatchTask(task, name) }) {
			problems = append(
				problems,
				result.BadFlag("--extra-task", "no module has a task %q. Give its exact name or path.", name),
			)
		}
	}
	return errors.Join(problems...)
}

// warnOfChecks names what Gradle's check task would run and this plan does not.
func (p *planner) warnOfChecks() {
	if p.plan.Filtered || p.Benchmarks != nil {
		return
	}
	var tasks []string
	for _, leg := range p.suite {
		tasks = append(tasks, leg.Task)
	}
	accepted := slices.Concat(p.AllowUnchecked, p.ExcludeTasks)
	missed := slices.DeleteFunc(p.Model.ChecksBesides(tasks), func(task string) bool {
		return project.MatchTask(task, accepted...) || p.modules.excluded[project.ModuleOf(task)]
	})
	if len(missed) > 0 {
		p.warn(result.ChecksNotRun,
			"Gradle's check also runs %s, and this run does not. Name them in --extra-task, "+
				"or accept that with allowUnchecked in .kmp-test-runner.json.",
			strings.Join(project.TaskNames(missed), ", "))
	}
}

// checkScreenshotTests warns of screenshot tests that pass without comparing anything.
func (p *planner) checkScreenshotTests() {
	for _, module := range p.Model.Modules {
		if module.ScreenshotPlugin != "" && !slices.ContainsFunc(p.suite, func(leg planfile.Leg) bool {
			return project.ModuleOf(leg.Task) == module.Path && project.MatchTask(leg.Task, "{verify,validate}*")
		}) {
			p.warn(
				result.ScreenshotsNotVerified,
				"%s applies %s, and no task that verifies its screenshots is planned. Name one with --extra-task.",
				module.Path,
				module.ScreenshotPlugin,
			)
		}
	}
}
