package inspect

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/command/build"
	"github.com/kmp-test-action/kmp-test-action/internal/command/options"
	"github.com/kmp-test-action/kmp-test-action/internal/command/session"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

const maxListBytes = 400

// Doctor checks this machine and the build, and says how to fix what is wrong.
type Doctor struct {
	Info  Info          `embed:""`
	Probe options.Probe `embed:"" group:"Gradle"`
}

// Run returns as an error what keeps any test from running.
func (d *Doctor) Run(ctx context.Context, s *session.Session) error {
	b, err := build.Open(s, d.Info.Gradle, options.Machine{}, gradle.Extent{})
	if err != nil {
		return err
	}
	defer b.Close()
	s.Result.GradleConfig = b.Config()
	info := d.Info.gather(ctx, s, b)
	wrapperErr := b.Check()
	var model *project.Model
	var modelErr error
	if wrapperErr == nil && b.JDKProblem == nil {
		model, modelErr = b.Inspect(ctx, d.Probe)
	}

	var found checks
	launcher := info.Gradlew.Path
	if len(b.Command) > 0 {
		launcher = strings.Join(b.Command, " ")
	}
	found.require("gradlew", launcher, wrapperErr)
	switch {
	case info.JDK != nil:
		found.require("JDK", info.JDK.Version+" in "+info.JDK.Home, b.JDKProblem)
	case model == nil:
		found.warn("JDK", "not found", "Install JDK 17 or later, and set JAVA_HOME.")
	}
	if s.Workspace.Git != nil {
		found.pass("git", "in a repository")
	} else {
		found.warn(
			"git",
			"no repository",
			"Run git init and commit: changed and the coverage of changed lines need it.",
		)
	}
	switch {
	case modelErr != nil:
		found.require("Build", "cannot be configured", modelErr)
	case model != nil:
		legs := b.TestedLegs(model)
		found.examineBuild(model, legs)
		found.examineLegs(legs, s.Host)
		found.examineCoverage(model)
		found.examineTools(legs, info, d.Info.skipsADB(s))
	}
	s.Result.Checks = found
	return errors.Join(wrapperErr, b.JDKProblem, modelErr)
}

type checks []result.Check

func (c *checks) pass(name, value string) {
	*c = append(*c, result.Check{Name: name, Status: result.CheckOK, Value: value})
}

func (c *checks) warn(name, value, fix string) {
	*c = append(*c, result.Check{Name: name, Status: result.CheckWarn, Value: value, Message: fix})
}

func (c *checks) require(name, value string, problem error) {
	if problem == nil {
		c.pass(name, value)
		return
	}
	*c = append(*c, result.Check{Name: name, Status: result.CheckFail, Value: value, Message: problem.Error()})
}

func (c *checks) examineBuild(model *project.Model, legs []project.Leg) {
	modules := result.Count(len(model.Modules), "module")
	size := fmt.Sprintf("Gradle %s, %s, %s", model.Gradle, modules, result.Count(len(legs), "test task"))
	if len(legs) == 0 {
		c.warn("Build", size, "No test task has sources. Check that --project-root is the build with the tests.")
		return
	}
	c.pass("Build", size)
}

func (c *checks) examineLegs(legs []project.Leg, here project.Host) {
	warnOf := func(name, fix string, isWrong func(project.Leg) bool) {
		if tasks := tasksWhere(legs, isWrong); tasks != "" {
			c.warn(name, tasks, fix)
		}
	}
	const elsewhere = "Gradle skips these here, and still succeeds. " +
		"Run them on that host; kmp-test init writes a workflow with macOS and Windows shards."
	for _, host := range []project.Host{project.Linux, project.MacOS, project.MacOSX64, project.Windows} {
		warnOf(
			"Tasks for "+string(host),
			elsewhere,
			func(leg project.Leg) bool { return leg.Host() == host && host != here },
		)
	}
	const disabled = "The build switches these off. Remove enabled = false if their tests should run."
	warnOf("Disabled tasks", disabled, func(leg project.Leg) bool { return !leg.Enabled && leg.RunsOn(here) })
	const ignored = "Plain Gradle stays green when these fail. " +
		"Remove ignoreFailures: kmp-test continues past failures anyway."
	warnOf("ignoreFailures", ignored, func(leg project.Leg) bool { return leg.IgnoreFailures && leg.OnJVM() })
}

func (c *checks) examineCoverage(model *project.Model) {
	tool := describe(model, nil).CoverageTool
	if tool == "none" {
		c.warn("Coverage", tool, "Apply the Kover or JaCoCo plugin to get coverage and its gates.")
		return
	}
	c.pass("Coverage", tool)
}

// examineTools checks only what some leg needs.
func (c *checks) examineTools(legs []project.Leg, info *result.Info, skipADB bool) {
	examine := func(name string, tool *result.Tool, fix string, needsIt func(project.Leg) bool) {
		switch {
		case tasksWhere(legs, needsIt) == "":
		case tool == nil:
			c.warn(name, "not found", fix)
		default:
			c.pass(name, tool.Path)
		}
	}
	examine("Android SDK", info.AndroidSDK, "Install the Android SDK, and set ANDROID_HOME.",
		func(leg project.Leg) bool { return leg.Target == "android" })
	examine("ADB", info.ADB, "Run sdkmanager platform-tools.",
		func(leg project.Leg) bool { return leg.OnAndroidDevice() && !skipADB })
	examine("Chrome", info.Chrome, "Install Chrome or Chromium, or set CHROME_BIN.",
		func(leg project.Leg) bool { return leg.Browser })
}

func tasksWhere(legs []project.Leg, keep func(project.Leg) bool) string {
	var tasks []string
	for _, leg := range legs {
		if keep(leg) {
			tasks = append(tasks, leg.Task)
		}
	}
	return phrase.Truncate(strings.Join(tasks, ", "), maxListBytes)
}
