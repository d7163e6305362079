// Package doctor describes a build, and judges whether this machine can test it.
package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const maxListBytes = 400

// Facts is what was found. Model is nil when one of the problems is set.
type Facts struct {
	result.Info
	Host           project.Host
	InGit, SkipADB bool
	Model          *project.Model
	// Legs are those that have tests.
	Legs                                     []project.Leg
	WrapperProblem, JDKProblem, ModelProblem error
}

type examination struct {
	Facts
	checks []result.Check
}

// Examine returns the checks, and as an error, what keeps any test from running.
func Examine(facts Facts) ([]result.Check, error) {
	e := &examination{Facts: facts}
	e.require("gradlew", e.Gradlew.Path, e.WrapperProblem)
	if e.JDK == nil && e.Model == nil {
		e.advise("JDK", "not found", true, "Install JDK 17 or later, and set JAVA_HOME.")
	} else if e.JDK != nil {
		e.require("JDK", e.JDK.Version+" in "+e.JDK.Home, e.JDKProblem)
	}
	e.advise(
		"git",
		map[bool]string{true: "in a repository", false: "no repository"}[e.InGit],
		!e.InGit,
		"Run git init and commit: changed and the coverage of changed lines need it.",
	)
	if e.ModelProblem != nil {
		e.require("Build", "cannot be configured", e.ModelProblem)
	} else if e.Model != nil {
		e.build()
	}
	return e.checks, errors.Join(e.WrapperProblem, e.JDKProblem, e.ModelProblem)
}

func (e *examination) require(name, value string, problem error) {
	check := result.Check{Name: name, Status: result.CheckOK, Value: value}
	if problem != nil {
		check.Status, check.Message = result.CheckFail, problem.Error()
	}
	e.checks = append(e.checks, check)
}

func (e *examination) advise(name, value string, wrong bool, fix string) {
	check := result.Check{Name: name, Status: result.CheckOK, Value: value}
	if wrong {
		check.Status, check.Message = result.CheckWarn, fix
	}
	e.checks = append(e.checks, check)
}

func (e *examination) tasks(keep func(project.Leg) bool) string {
	var tasks []string
	for _, leg := range e.Legs {
		if keep(leg) {
			tasks = append(tasks, leg.Task)
		}
	}
	return phrase.Truncate(strings.Join(tasks, ", "), maxListBytes)
}

func (e *examination) build() {
	e.advise(
		"Build",
		fmt.Sprintf(
			"Gradle %s, %s, %s",
			e.Model.Gradle,
			result.Count(len(e.Model.Modules), "module"),
			result.Count(len(e.Legs), "test task"),
		),
		len(e.Legs) == 0,
		"No test task has sources. Check that --project-root is the build with the tests.",
	)
	for _, host := range []project.Host{project.Linux, project.MacOS, project.MacOSX64, project.Windows} {
		if tasks := e.tasks(func(leg project.Leg) bool { return leg.Host() == host && host != e.Host }); tasks != "" {
			e.advise(
				"Tasks for "+string(host),
				tasks,
				true,
				"Gradle skips these here, and still succeeds. Run them on that host; kmp-test init writes a workflow with macOS and Windows shards.",
			)
		}
	}
	if tasks := e.tasks(func(leg project.Leg) bool { return !leg.Enabled && leg.RunsOn(e.Host) }); tasks != "" {
		e.advise(
			"Disabled tasks",
			tasks,
			true,
			"The build switches these off. Remove enabled = false if their tests should run.",
		)
	}
	if tasks := e.tasks(func(leg project.Leg) bool { return leg.IgnoreFailures && leg.OnJVM() }); tasks != "" {
		e.advise(
			"ignoreFailures",
			tasks,
			true,
			"Plain Gradle stays green when these fail. Remove ignoreFailures: kmp-test continues past failures anyway.",
		)
	}
	measured := slices.ContainsFunc(
		e.Model.Modules,
		func(module project.Module) bool { return len(module.CoverageReports) > 0 },
	)
	e.advise(
		"Coverage",
		Describe(e.Model, nil).CoverageTool,
		!measured,
		"Apply the Kover or JaCoCo plugin to get coverage and its gates.",
	)
	e.tool(
		"Android SDK",
		e.AndroidSDK,
		func(leg project.Leg) bool { return leg.Target == "android" },
		"Install the Android SDK, and set ANDROID_HOME.",
	)
	e.tool(
		"ADB",
		e.ADB,
		func(leg project.Leg) bool { return leg.OnAndroidDevice() && !e.SkipADB },
		"Run sdkmanager platform-tools.",
	)
	e.tool(
		"Chrome",
		e.Chrome,
		func(leg project.Leg) bool { return leg.Browser },
		"Install Chrome or Chromium, or set CHROME_BIN.",
	)
}

// tool checks only what some leg needs.
func (e *examination) tool(name string, found *result.Tool, needs func(project.Leg) bool, fix string) {
	switch {
	case e.tasks(needs) == "":
	case found == nil:
		e.advise(name, "not found", true, fix)
	default:
		e.advise(name, found.Path, false, "")
	}
}
