package run

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/repopath"
	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	"github.com/kmp-test-action/kmp-test-action/internal/format/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/format/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/system/gradle"
)

// coverageRun has a shard's coverage reports count this run's data, and nothing else that is on disk.
type coverageRun struct {
	plan    planfile.Coverage
	shard   *planfile.Shard
	reports []planfile.Report
	legs    legs
	folder  *folder
	gradle  *launcher
	data    *executionData
	// outdated is set when legs have run since the reports were written.
	outdated bool
}

// prepareCoverage replaces the data of the legs that do not run here. The result is usable also with an error.
func prepareCoverage(s *shard) (*coverageRun, error) {
	c := &coverageRun{
		plan: s.Plan.Coverage, shard: s.Shard, legs: s.legs, folder: s.folder, gradle: s.gradle,
		data: newExecutionData(s.Build.Workspace, forReports),
	}
	for _, report := range c.plan.Reports {
		if s.Shard.Reports[report.Task] != nil {
			c.reports = append(c.reports, report)
		}
	}
	if err := recoverExecutionData(s.Build.Workspace); err != nil {
		return c, err
	}
	return c, c.replaceData(func(l *leg) bool { return l == nil || l.CompileOnly })
}

// replaceData replaces the files of the chosen legs with what the plan carries for them, or with nothing.
// chosen gets nil for a leg that is not this shard's.
func (c *coverageRun) replaceData(chosen func(*leg) bool) error {
	read := sets.Set{}
	for _, report := range c.reports {
		for _, module := range report.Modules {
			read[module] = true
		}
		for _, input := range report.Inputs {
			read[project.ModuleOf(input)] = true
		}
	}
	files := slices.DeleteFunc(sets.Keys(c.plan.Data), func(file string) bool {
		task := c.plan.Data[file]
		return !chosen(c.legs.named(task)) || !read[project.ModuleOf(task)] || !repopath.Within(file, "")
	})
	if err := c.data.moveAside(files...); err != nil {
		return err
	}
	contents := map[string][]byte{}
	for _, file := range files {
		content, err := c.plan.ReadCarried(file)
		if err != nil {
			return err
		}
		// With no data at all JaCoCo skips its report, and an untested module would vanish from the total.
		if content != nil || strings.HasSuffix(file, ".exec") {
			contents[file] = content
		}
	}
	return c.data.plant(contents)
}

func (c *coverageRun) forgetReports() { c.outdated = true }

// collect copies the reports. A failed test keeps Gradle from writing those that depend on it,
// although its execution data is there, so they get a launch of their own.
func (c *coverageRun) collect(ctx context.Context) error {
	var again gradle.Request
	unwritten := sets.Set{}
	for _, report := range c.reports {
		switch {
		case c.isCurrent(report):
		case len(c.compiled(report)) == 0:
			unwritten[report.Task] = true
		default:
			again.Tasks = append(again.Tasks, report.Task)
			again.Exclude = append(again.Exclude, slices.DeleteFunc(slices.Clone(report.Inputs), c.done)...)
		}
	}
	if len(again.Tasks) > 0 {
		if err := c.writeAgain(ctx, again); err != nil {
			return err
		}
	}
	for i, report := range c.reports {
		name := path.Join("coverage", strconv.Itoa(i)+".xml")
		written := !unwritten[report.Task] && c.gradle.tasks[report.Task].Outcome.Succeeded()
		if written && c.folder.copyPlain(report.File, name) == nil {
			copied := shardfile.Report{Task: report.Task, File: name, Modules: c.compiled(report)}
			c.folder.manifest.Reports = append(c.folder.manifest.Reports, copied)
			c.dropIfPartial(report)
		}
	}
	return c.copyExecutionData()
}

func (c *coverageRun) writeAgain(ctx context.Context, request gradle.Request) error {
	for _, task := range request.Tasks {
		// What follows a report would judge data that a failure has cut short, or has had its turn.
		request.Exclude = append(request.Exclude, c.gradle.Plan.Graph.Finalizers(task)...)
		c.gradle.tasks[task] = shardfile.Task{Path: task, Outcome: shardfile.NotStarted}
	}
	request.Exclude = slices.DeleteFunc(append(request.Exclude, c.legs.tasks()...), func(task string) bool {
		return slices.Contains(request.Tasks, task)
	})
	if err := c.replaceData(func(l *leg) bool { return l != nil && !l.record.Outcome.Ran() }); err != nil {
		return err
	}
	return c.gradle.launch(ctx, request, (*leg).collect)
}

// isCurrent reports whether a report has been tried on the data of this run alone.
func (c *coverageRun) isCurrent(report planfile.Report) bool {
	event, attempted := c.gradle.tasks[report.Task]
	countsOldData := slices.ContainsFunc(c.legs, func(l *leg) bool {
		hasNoResult := !l.record.Outcome.Ran() && l.record.Outcome != shardfile.NoSource && !l.CompileOnly
		return hasNoResult && l.ProducesCoverage() && slices.Contains(report.Modules, project.ModuleOf(l.Task))
	})
	return attempted && event.Outcome != shardfile.Skipped && !countsOldData && !c.outdated
}

// done reports a task that ended without failing. Such a task is not excluded from a later launch,
// since Gradle refuses to read some outputs of one that is.
func (c *coverageRun) done(task string) bool {
	ended, found := c.gradle.tasks[task]
	return found && ended.Outcome != shardfile.Failed
}

// dropIfPartial takes a report out of the build folder when tests were left out of it,
// since a later reader would take it for whole.
func (c *coverageRun) dropIfPartial(report planfile.Report) {
	partial := slices.ContainsFunc(c.plan.Modules, func(module planfile.ModuleCoverage) bool {
		return slices.Contains(report.Modules, module.Module) && module.Expect != result.WithData
	})
	if partial {
		_ = os.Remove(c.folder.workspace.Abs(report.File)) // the shard's folder has its copy
	}
}

// compiled returns the modules that this shard was to measure, less those that did not compile.
func (c *coverageRun) compiled(report planfile.Report) []string {
	return slices.DeleteFunc(slices.Clone(c.shard.Reports[report.Task]), func(module string) bool {
		return slices.ContainsFunc(report.Inputs, func(input string) bool {
			wasToRun := c.legs.named(input) == nil && !slices.Contains(c.shard.Exclude, input)
			return project.ModuleOf(input) == module && wasToRun && !c.done(input)
		})
	})
}

// copyExecutionData keeps what a later run needs to count a leg's coverage without running it.
func (c *coverageRun) copyExecutionData() error {
	if !c.folder.manifest.SameInputs {
		return nil
	}
	for i, file := range sets.Keys(c.plan.Data) {
		l := c.legs.named(c.plan.Data[file])
		if l == nil || !l.record.Outcome.Succeeded() {
			continue
		}
		name := path.Join("coverage", strconv.Itoa(i)+".data")
		err := c.folder.copyPlain(file, name)
		if errors.Is(err, fs.ErrNotExist) { // the build has switched the agent off for this leg
			continue
		}
		if err != nil {
			return err
		}
		if l.record.CoverageData == nil {
			l.record.CoverageData = map[string]string{}
		}
		l.record.CoverageData[file] = name
	}
	return nil
}
