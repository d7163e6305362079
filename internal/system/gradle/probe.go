package gradle

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/kmp-test-action/kmp-test-action/internal/base/phrase"
	"github.com/kmp-test-action/kmp-test-action/internal/format/store"
	"github.com/kmp-test-action/kmp-test-action/internal/model/project"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

// ModelLogName is the log of the last probe, within the state folder.
const ModelLogName = "model.log"

// Probe asks Gradle for the model with a dry run. When the task graph fails, it asks again without
// the legs that are to blame. If that does not help, the model comes without a graph, and with a warning.
func (b Build) Probe(ctx context.Context, withClasspaths bool) (*project.Model, *result.Problem, error) {
	model, warning, err := b.probe(ctx, withClasspaths)
	if warning != nil {
		return b.probe(ctx, withClasspaths, "-Dkmp.test.obstacles=true")
	}
	return model, nil, err
}

func (b Build) probe(
	ctx context.Context,
	withClasspaths bool,
	more ...string,
) (*project.Model, *result.Problem, error) {
	if err := b.Workspace.MakeStateDir(); err != nil {
		return nil, nil, err
	}
	log, err := os.Create(b.Workspace.StatePath(ModelLogName))
	if err != nil {
		return nil, nil, err
	}
	defer log.Close()

	// The model is written while Gradle configures, which a reused configuration cache would skip.
	args := []string{
		"--dry-run",
		"--no-configuration-cache",
		"--no-configure-on-demand",
		"-Dorg.gradle.unsafe.isolated-projects=false",
		describeTask,
	}
	model := &project.Model{
		Host: b.Host, Graph: project.Graph{}, Ties: map[string]project.Ties{}, Obstacles: map[string]string{},
	}
	if withClasspaths {
		args = append(args, "-Dkmp.test.classpaths=true")
		model.Classpaths = []project.Classpath{}
	}
	modules := map[string]project.Module{}
	b.Args = slices.DeleteFunc(slices.Clone(b.Args), func(arg string) bool { return arg == "--configuration-cache" })
	exitCode, err := b.launch(ctx, append(args, more...), log, func(r record) {
		if r.Module != nil {
			r.Module.MapPaths(b.Workspace.Rel)
			modules[r.Module.Path] = *r.Module
		}
		if r.Ties != nil {
			model.Ties[r.Ties.Module] = *r.Ties
		}
		maps.Copy(model.Graph, r.Graph)
		for task, obstacle := range r.Obstacles {
			model.Obstacles[task] = phrase.Truncate(b.Redactor.String(obstacle), reasonBytes)
		}
		model.BuildLogic = append(model.BuildLogic, r.BuildLogic...)
		model.Classpaths = append(model.Classpaths, r.Classpaths...)
	})
	if err != nil {
		return nil, nil, err
	}
	if ctx.Err() != nil {
		return nil, nil, context.Cause(ctx)
	}
	root, configured := modules[":"]
	if !configured || exitCode != 0 && b.blamesScript(log.Name()) {
		return nil, nil, b.ConfigurationFailure(log.Name())
	}
	model.Build = *root.Build
	for _, path := range slices.Sorted(maps.Keys(modules)) {
		model.Modules = append(model.Modules, modules[path])
	}
	b.searchScripts(model)
	if exitCode != 0 {
		model.Graph = project.Graph{}
		model.Obstacles = nil
		model.Classpaths = nil
		warning := result.Errorf(result.GraphUnavailable,
			"Gradle could not work out what some leg needs, so estimates are rough and no leg is left out as "+
				"unaffected. It said: %s", WhatWentWrong(log.Name()))
		warning.LogFile = log.Name()
		return model, warning, nil
	}
	b.cleanInputs(model)
	model.AddHiddenEdges()
	return model, nil, nil
}

// cleanInputs makes what tasks read independent of this machine, and keeps their settings only as a digest.
func (b Build) cleanInputs(model *project.Model) {
	cleaner := project.NewInputCleaner(model, b.Workspace.Rel)
	for path, task := range model.Graph {
		task.Reads = cleaner.Clean(task.Reads)
		if task.Settings != "" {
			task.Settings = store.Hash(b.Redactor.String(strings.ReplaceAll(task.Settings, b.Workspace.Root, "")))
		}
		model.Graph[path] = task
	}
	for path, ties := range model.Ties {
		ties.PublishedFiles = cleaner.Clean(ties.PublishedFiles)
		for compilation, files := range ties.Files {
			ties.Files[compilation] = cleaner.Clean(files)
		}
		maps.DeleteFunc(ties.Files, func(_ string, files []project.Input) bool { return len(files) == 0 })
		model.Ties[path] = ties
	}
}
