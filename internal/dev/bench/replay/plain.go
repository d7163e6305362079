package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	reference "github.com/joshdk/go-junit"
)

// listTestTasks says where each test task leaves its reports. setup-gradle applies init scripts of its own too.
const listTestTasks = `
if (gradle.parent == null) gradle.taskGraph.whenReady { graph ->
    def tests = graph.allTasks.findAll { it instanceof AbstractTestTask }
    def folders = tests.collectEntries { [it.path, it.reports.junitXml.outputLocation.get().asFile.path] }
    new File(System.getenv('TMPDIR'), 'test-tasks.json').text = groovy.json.JsonOutput.toJson(folders)
}
`

// keptBySetupGradle leaves out the configuration cache, for which setup-gradle needs a secret key.
func keptBySetupGradle() []entry {
	return []entry{
		gradleHomeDir + "/caches",
		gradleHomeDir + "/notifications",
		gradleHomeDir + "/wrapper",
		gradleHomeDir + "/jdks",
	}
}

// plainGradle runs as the default branch, and returns the cost of a pull request: the same job without the saves.
func plainGradle(machine runner, tasks []string) way {
	return func(ctx context.Context, e event) (run, error) {
		j, err := machine.start(ctx, "gradle", e)
		if err != nil {
			return run{}, err
		}
		j.cost.Tests = true
		if err := j.restore(ctx, keptBySetupGradle()...); err != nil {
			return run{}, err
		}
		script := j.path(tempDir + "/list-test-tasks.gradle")
		if err := os.WriteFile(script, []byte(listTestTasks), 0o644); err != nil {
			return run{}, err
		}
		launch := []string{"./gradlew", "--build-cache", "--continue", "--init-script", script}
		exit, err := j.execute(ctx, slices.Concat(launch, tasks)...)
		if err != nil {
			return run{}, err
		}
		counts, err := countTests(j.path(tempDir + "/test-tasks.json"))
		if err != nil {
			return run{}, fmt.Errorf("see %s for whether Gradle could configure the build: %w", j.logFile(), err)
		}
		withoutSaves := j.cost
		err = j.finish(ctx, keptBySetupGradle()...)
		return run{
			Stages:  [][]jobCost{{withoutSaves}},
			Outcome: outcome{Green: exit == 0, Tests: counts},
			Caches:  e.caches.with(j.saved),
		}, err
	}
}

// countTests reads the reports with another reader than the product's.
func countTests(tasksFile string) (map[string]int, error) {
	data, err := os.ReadFile(tasksFile)
	if err != nil {
		return nil, err
	}
	var folders map[string]string
	if err := json.Unmarshal(data, &folders); err != nil {
		return nil, err
	}
	counts := map[string]int{}
	for task, folder := range folders {
		files, err := filepath.Glob(filepath.Join(folder, "*.xml"))
		if err != nil {
			return nil, err
		}
		suites, err := reference.IngestFiles(files)
		if err != nil {
			return nil, err
		}
		for _, suite := range suites {
			counts[task] += suite.Totals.Tests
		}
	}
	return counts, nil
}
