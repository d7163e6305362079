package suite

import (
	"errors"
	"slices"

	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// checkNotEmpty refuses a suite in which nothing is left to run.
func checkNotEmpty(selection Selection, s Suite) error {
	if len(s.Legs) == 0 {
		return emptySuite(selection, s.Skipped)
	}
	if slices.ContainsFunc(s.Legs, func(leg planfile.Leg) bool { return !leg.CompileOnly && !s.IsFiltered(leg) }) {
		return nil
	}
	return badFilter("its modules have no test task to run. " +
		"The skipped list gives the reason for each; to take a module's children, write NAME:*.")
}

func emptySuite(selection Selection, skipped []result.Skip) error {
	problem := result.Errorf(result.NoTestModules,
		"No test task is left to run. The skipped list gives the reason for each; --test-type chooses other kinds.")
	if selection.Benchmarks != nil {
		problem.Message = "No benchmark task is left to run. " +
			"It takes kotlinx-benchmark, or androidx.benchmark and --platform android. " +
			"The skipped list gives the reason for each."
	}
	choosesTypes := len(selection.Types) > 0 || selection.Benchmarks != nil
	problem.CausedByFilter = slices.ContainsFunc(skipped, func(skip result.Skip) bool {
		return skip.Code == result.Excluded || skip.Code == result.FilteredOut ||
			skip.Code == result.OtherTestType && choosesTypes
	})
	return problem
}

// checkHost refuses a test type that was asked for by name and cannot run here,
// before Gradle downloads a toolchain for it.
func checkHost(in Input, legs []planfile.Leg) error {
	if !in.Local {
		return nil
	}
	var problems []error
	for _, wanted := range in.Types {
		if slices.ContainsFunc(legs, func(leg planfile.Leg) bool { return leg.Type() == wanted }) {
			continue
		}
		if host, found := otherHostFor(in.Model, wanted); found {
			problems = append(problems, result.Errorf(result.PlatformUnsupported,
				"--test-type %s needs a %s host, and this is %s. Run it there, or use the sharded workflow.",
				wanted, host, in.Model.Host))
		}
	}
	return errors.Join(problems...)
}

// otherHostFor finds a module that has legs of a test type, none of which runs here, and returns the host they need.
func otherHostFor(model *project.Model, testType string) (host project.Host, found bool) {
	runsHere := func(leg project.Leg) bool { return leg.RunsOn(model.Host) }
	for _, module := range model.Modules {
		legs := slices.DeleteFunc(
			slices.Clone(module.Legs),
			func(leg project.Leg) bool { return leg.Type() != testType },
		)
		if len(legs) > 0 && !slices.ContainsFunc(legs, runsHere) {
			return legs[0].Host(), true
		}
	}
	return "", false
}

func checkExtraTasks(in Input) error {
	var problems []error
	for _, name := range in.ExtraTasks {
		if !matchesAny(name, in.Model.LegTasks()) {
			problem := result.BadFlag("--extra-task", "no module has a task %q. Give its exact name or path.", name)
			problems = append(problems, problem)
		}
	}
	return errors.Join(problems...)
}

func matchesAny(glob string, tasks []string) bool {
	return slices.ContainsFunc(tasks, func(task string) bool { return project.MatchTask(task, glob) })
}
