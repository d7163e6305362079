package run

import (
	"context"
	"errors"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/gradle"
	"github.com/kmp-test-action/kmp-test-action/internal/planfile"
	"github.com/kmp-test-action/kmp-test-action/internal/project"
	"github.com/kmp-test-action/kmp-test-action/internal/result"
	"github.com/kmp-test-action/kmp-test-action/internal/shardfile"
	"github.com/kmp-test-action/kmp-test-action/internal/store"
	"github.com/kmp-test-action/kmp-test-action/internal/workspace"
)

const asideSuffix = ".kmp-test-aside"

// executionData swaps the coverage agents' files for the length of a run. A report task reads
// every such file on disk, also one that an earlier run of some other leg left.
type executionData struct {
	workspace *workspace.Workspace
	replaced  []string
}

// replace moves a file aside, and with content, writes that in its place.
func (d *executionData) replace(file string, content []byte) error {
	file = d.workspace.Abs(file)
	if slices.Contains(d.replaced, file) {
		return nil
	}
	if err := os.Rename(file, file+asideSuffix); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	d.replaced = append(d.replaced, file)
	// With no data at all JaCoCo skips its report, and an untested module would vanish from the total.
	if content == nil && !strings.HasSuffix(file, ".exec") {
		return nil
	}
	return store.Write(file, content)
}

// restore puts the files back, which keeps their tasks up to date.
func (d *executionData) restore() error {
	var problems []error
	for _, file := range d.replaced {
		for _, err := range []error{os.Remove(file), os.Rename(file+asideSuffix, file)} {
			if !errors.Is(err, os.ErrNotExist) {
				problems = append(problems, err)
			}
		}
	}
	return errors.Join(problems...)
}

// replaceData replaces the files of the chosen legs with what the plan carries for them, or with nothing.
func (r *runner) replaceData(data *executionData, chosen func(task string) bool) error {
	read := project.Set{}
	for _, report := range r.reports() {
		for _, module := range report.Modules {
			read[module] = true
		}
		for _, input := range report.Inputs {
			read[project.ModuleOf(input)] = true
		}
	}
	for file, task := range r.Plan.Coverage.Data {
		if !chosen(task) || !read[project.ModuleOf(task)] || !project.Within(file, "") {
			continue
		}
		if err := data.replace(file, r.Plan.Coverage.CarriedData[file]); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) reports() []planfile.Report {
	return slices.DeleteFunc(slices.Clone(r.Plan.Coverage.Reports), func(report planfile.Report) bool { return r.Shard.Reports[report.Task] == nil })
}

// collectCoverage copies the reports. A failed test keeps Gradle from writing those that depend on
// it, although its execution data is there, so they get a launch of their own.
func (r *runner) collectCoverage(ctx context.Context, data *executionData) error {
	noResult := func(task string) bool { return r.legs[task] != nil && !r.legs[task].Outcome.Ran() }
	var again gradle.Request
	for _, report := range r.reports() {
		_, attempted := r.tasks[report.Task]
		mayBeStale := slices.ContainsFunc(r.Shard.Tasks, func(task string) bool {
			return noResult(task) && r.planned[task].OnJVM() && r.legs[task].Outcome != shardfile.NoSource && slices.Contains(report.Modules, project.ModuleOf(task))
		})
		if !attempted || mayBeStale || r.tasks[report.Task].Outcome == shardfile.Skipped {
			delete(r.tasks, report.Task)
			if len(r.compiled(report)) > 0 {
				again.Tasks, again.Exclude = append(again.Tasks, report.Task), append(again.Exclude, slices.DeleteFunc(slices.Clone(report.Inputs), r.done)...)
			}
		}
	}
	if len(again.Tasks) > 0 {
		again.Exclude = append(again.Exclude, r.Shard.Tasks...)
		if err := r.replaceData(data, noResult); err != nil {
			return err
		}
		if err := r.launch(ctx, again, r.onLeg); err != nil {
			return err
		}
	}
	for i, report := range r.reports() {
		name := path.Join("coverage", strconv.Itoa(i)+".xml")
		// Coverage XML holds only names from the code, which masking could break.
		if r.tasks[report.Task].Outcome.Succeeded() && r.copyFile(r.Build.Workspace.Abs(report.File), name, false) == nil {
			r.manifest.Reports = append(r.manifest.Reports, shardfile.Report{Task: report.Task, File: name, Modules: r.compiled(report)})
			r.dropIfPartial(report)
		}
	}
	return r.copyExecutionData()
}

// done reports a task that ended without failing. Such a task is not excluded from a later launch, since Gradle refuses to read some outputs of one that is.
func (r *runner) done(task string) bool {
	ended, found := r.tasks[task]
	return found && ended.Outcome != shardfile.Failed
}

// dropIfPartial takes a report out of the build folder when tests were left out of it, since a later reader would take it for whole.
func (r *runner) dropIfPartial(report planfile.Report) {
	if slices.ContainsFunc(r.Plan.Coverage.Modules, func(module planfile.ModuleCoverage) bool {
		return slices.Contains(report.Modules, module.Module) && module.Expect != result.WithData
	}) {
		_ = os.Remove(r.Build.Workspace.Abs(report.File)) // the shard's folder has its copy
	}
}

// compiled returns the modules that this shard was to measure, less those that did not compile.
func (r *runner) compiled(report planfile.Report) []string {
	return slices.DeleteFunc(slices.Clone(r.Shard.Reports[report.Task]), func(module string) bool {
		return slices.ContainsFunc(report.Inputs, func(input string) bool {
			return project.ModuleOf(input) == module && r.legs[input] == nil && !slices.Contains(r.Shard.Exclude, input) && !r.done(input)
		})
	})
}

// copyExecutionData keeps what a later run needs to count a leg's coverage without running it.
func (r *runner) copyExecutionData() error {
	for i, file := range project.KeysOf(r.Plan.Coverage.Data) {
		leg := r.legs[r.Plan.Coverage.Data[file]]
		if leg == nil || !r.manifest.SameInputs || !leg.Outcome.Succeeded() {
			continue
		}
		name := path.Join("coverage", strconv.Itoa(i)+".data")
		err := r.copyFile(r.Build.Workspace.Abs(file), name, false)
		if errors.Is(err, os.ErrNotExist) { // the build has switched the agent off for this leg
			continue
		}
		if err != nil {
			return err
		}
		if leg.CoverageData == nil {
			leg.CoverageData = map[string]string{}
		}
		leg.CoverageData[file] = name
	}
	return nil
}
