package merge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/junit"
)

const (
	slowestKept = 10
	// A quicker test is not worth anyone's attention.
	slowSeconds = 1
)

// judgeTests fills in the counts, the modules and their failures.
func (m *merger) judgeTests() {
	var tested []*module
	for _, mod := range m.sortedModules() {
		slices.SortStableFunc(mod.legs, func(a, b *leg) int { return strings.Compare(a.name, b.name) })
		for _, l := range mod.legs {
			m.judge(l)
		}
		mod.hidden = slices.DeleteFunc(slices.Clone(mod.legs), func(l *leg) bool { return !l.isHidden() })
		mod.legs = slices.DeleteFunc(mod.legs, (*leg).isHidden)
		m.unlistSurprises(mod)
		if len(mod.legs) > 0 {
			tested = append(tested, mod)
		}
	}
	failures := make([][]result.Failure, len(tested))
	inParallel(len(tested), func() func(int) { return func(i int) { failures[i] = m.failuresOf(tested[i]) } })
	for i, mod := range tested {
		summary := result.Module{
			Name:           mod.name(),
			Type:           mod.Type,
			CoveragePlugin: mod.CoveragePlugin,
			Failures:       failures[i],
			TestBuildType:  mod.TestBuildType,
			HasFlavor:      len(mod.Flavors) > 0,
			Flavors:        mod.Flavors,
		}
		for _, l := range mod.legs {
			summary.Tests += l.tests.Total
			summary.Legs = append(summary.Legs, l.summary())
			m.count(l)
			m.noteFlakyAndSlow(mod, l)
			m.noteScores(l)
		}
		m.result.Modules = append(m.result.Modules, summary)
		m.reportFailed(mod, summary.Failures)
	}
	slices.SortFunc(m.result.Flaky, func(a, b result.Flaky) int {
		return cmp.Or(cmp.Compare(a.Module, b.Module), cmp.Compare(a.Test, b.Test))
	})
}

// unlistSurprises takes back the plan's word that a leg has no tests, where running it has shown some.
func (m *merger) unlistSurprises(mod *module) {
	for _, l := range mod.legs {
		if l.planned == nil || !l.planned.CompileOnly || l.tests.Total == 0 {
			continue
		}
		m.result.Skipped = slices.DeleteFunc(m.result.Skipped, func(skip result.Skip) bool {
			return skip.Code == result.NoTestSources && skip.Module == mod.name() &&
				(skip.Task == "" || skip.Task == l.planned.Task)
		})
	}
}

func (m *merger) count(l *leg) {
	m.result.Tests.Add(l.tests)
	tasks := &m.result.Tasks
	tasks.Total++
	switch l.status {
	case result.LegReused:
		tasks.Reused++
		tasks.Passed++
	case result.LegPassed:
		tasks.Passed++
	case result.LegFailed:
		tasks.Failed++
	case result.LegSkipped:
		tasks.Total--
	case result.LegBlocked, result.LegMissing:
	}
}

func (m *merger) testName(id junit.TestID) string {
	return junit.FullName(m.Redactor.Class(id.Class), m.Redactor.TestName(id.Name))
}

func (m *merger) noteFlakyAndSlow(mod *module, l *leg) {
	r := m.result
	for _, c := range l.cases {
		if c.Status == junit.Flaky {
			test := m.testName(c.ID(l.name))
			i := slices.IndexFunc(
				r.Flaky,
				func(f result.Flaky) bool { return f.Test == test && f.Module == mod.name() },
			)
			if i < 0 {
				_, cause := m.describe(*c.Failure)
				i, r.Flaky = len(r.Flaky), append(r.Flaky, result.Flaky{Module: mod.name(), Test: test, Cause: cause})
				if rate, known := m.FlakeRates[history.FlakeKey(mod.name(), test)]; known {
					r.Flaky[i].Rate = &rate
				}
			}
			r.Flaky[i].Tasks = slices.Compact(append(r.Flaky[i].Tasks, l.name))
		}
		took := int64(c.Seconds*1000 + 0.5)
		if c.Seconds < slowSeconds || len(r.Slowest) == slowestKept && took < r.Slowest[slowestKept-1].DurationMS {
			continue
		}
		r.Slowest = append(
			r.Slowest,
			result.SlowTest{Module: mod.name(), Test: m.testName(c.ID(l.name)), Task: l.name, DurationMS: took},
		)
		slices.SortFunc(r.Slowest, func(a, b result.SlowTest) int {
			return cmp.Or(
				cmp.Compare(b.DurationMS, a.DurationMS),
				cmp.Compare(a.Module, b.Module),
				cmp.Compare(a.Test, b.Test),
				cmp.Compare(a.Task, b.Task),
			)
		})
		seen := sets.Set{}
		r.Slowest = slices.DeleteFunc(r.Slowest, func(slow result.SlowTest) (drop bool) {
			key := slow.Module + " " + slow.Test
			drop, seen[key] = seen[key] || len(seen) >= slowestKept, true
			return drop
		})
	}
}

func (m *merger) reportFailed(mod *module, failures []result.Failure) {
	tests, targets := sets.Set{}, sets.Set{}
	for _, failure := range failures {
		if failure.Quarantined != "" {
			continue
		}
		tests[failure.Test] = true
		for _, task := range failure.Tasks {
			targets[task] = true
		}
	}
	if len(tests) > 0 {
		m.fail(&result.Problem{
			Code:   result.ModuleFailed,
			Module: mod.name(),
			Message: fmt.Sprintf(
				"%s failed on %s",
				result.Count(len(tests), "test"),
				result.Count(len(targets), "target"),
			),
		})
	}
	for _, l := range mod.legs {
		switch {
		case l.broke == "":
		case m.Plan.Graph[l.planned.Task].IsCoverageCheck():
			m.fail(&result.Problem{
				Code:   result.CoverageThresholdExceeded,
				Module: mod.name(),
				Task:   l.planned.Task,
				Message: fmt.Sprintf(
					"%s failed. It is the build's own gate: add tests, or change its rules. %s",
					l.planned.Task,
					l.broke,
				),
			})
		default:
			m.fail(&result.Problem{
				Code:   result.ModuleFailed,
				Module: mod.name(),
				Task:   l.planned.Task,
				Message: fmt.Sprintf(
					"%s failed although no test did. Fix it, or leave it out with --exclude-task. Gradle said: %s",
					l.planned.Task,
					l.broke,
				),
			})
		}
	}
}

// requireTests keeps a whole run in which no test executed from being green.
func (m *merger) requireTests() {
	r := m.result
	if r.Tests.Total > r.Tests.Skipped || len(r.Errors) > 0 || m.Only != "" {
		return
	}
	switch {
	case m.CoverageOnly && len(m.reports) == 0:
		m.fail(
			result.Errorf(
				result.CoverageDataUnavailable,
				"No Kover or JaCoCo report was found under %s. Run kmp-test parallel first.",
				m.Workspace.Dir,
			),
		)
	case m.CoverageOnly:
	case m.Plan != nil && (m.Plan.Partial || !slices.ContainsFunc(m.Plan.Legs, isTestLeg)):
		// The tests that were left out have executed before, or the user has asked for other tasks alone.
	case r.Tests.Skipped > 0:
		code := result.NoTestModules
		if m.Plan == nil {
			code = result.NoTestReports
		}
		problem := result.Errorf(
			code,
			"No test executed: all %d were skipped. See what disables them.",
			r.Tests.Skipped,
		)
		problem.CausedByFilter = m.Plan != nil && m.Plan.ChosenBy != ""
		m.fail(problem)
	case m.Plan != nil && m.Plan.ChosenBy != "":
		m.fail(
			&result.Problem{
				Code:           result.NoTestModules,
				CausedByFilter: true,
				Message:        "No test meets " + m.Plan.ChosenBy + ". Check its spelling, and --test-type.",
			},
		)
	case m.Plan != nil:
		m.fail(
			result.Errorf(
				result.NoTestModules,
				"No planned task had a test to run. The skipped list gives the reason for each.",
			),
		)
	case len(m.JUnit) == 0 && len(m.Coverage) > 0 && len(m.reports) > 0:
		r.Warn(result.NoTestReports, "No JUnit report was found, so this result is about coverage only.")
	default:
		m.fail(
			result.Errorf(
				result.NoTestReports,
				"No JUnit report with a test was found under %s. Run the tests first, or name their reports with --junit.",
				m.Workspace.Dir,
			),
		)
	}
}

func isTestLeg(leg planfile.Leg) bool { return leg.IsTestTask() && !leg.CompileOnly }

// reportCompileFailures reports each diagnostic once, however many targets and shards met it.
func (m *merger) reportCompileFailures() {
	var all []result.CompileFailure
	for _, shard := range m.shards {
		all = append(all, shard.CompileFailures...)
	}
	slices.SortStableFunc(all, func(a, b result.CompileFailure) int { return strings.Compare(a.Task, b.Task) })
	type said struct {
		result.Diagnostic
		module string
	}
	seen, byModule := map[said]bool{}, map[string][]result.CompileFailure{}
	for _, failure := range all {
		failure.Diagnostics = slices.DeleteFunc(
			slices.Clone(failure.Diagnostics),
			func(d result.Diagnostic) (repeated bool) {
				key := said{Diagnostic: d}
				if key.Head = nil; d.Column > 0 {
					key.Message = "" // each Kotlin backend can word one error in its own way
				} else if d.File == "" {
					key.module = project.ModuleOf(failure.Task)
				}
				repeated, seen[key] = seen[key], true
				return repeated
			},
		)
		if module := project.ModuleOf(failure.Task); len(failure.Diagnostics) > 0 {
			byModule[module] = append(byModule[module], failure)
		}
	}
	for _, module := range sets.Keys(byModule) {
		failures, count := byModule[module], 0
		for _, failure := range failures {
			count += len(failure.Diagnostics)
		}
		m.fail(
			&result.Problem{
				Code:            result.ModuleFailed,
				Module:          project.Name(module),
				Task:            failures[0].Task,
				CompileFailures: failures,
				Message:         fmt.Sprintf("%s failed with %s", failures[0].Task, result.Count(count, "error")),
			},
		)
	}
}

// requireCause keeps blocked legs from passing when what blocked them has been excused, as flaky or quarantined.
func (m *merger) requireCause() {
	if len(m.result.Errors) > 0 {
		return
	}
	for _, mod := range m.sortedModules() {
		for _, l := range slices.Concat(mod.legs, mod.hidden) {
			if l.status == result.LegBlocked {
				m.notRun(
					l,
					"it waited for a failed test task that is excused only here. Give run the same quarantine, and run that shard again.",
				)
			}
		}
	}
}
