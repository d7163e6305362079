//go:build e2e

package differential

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// product runs the kmp-test binary on a clone, as a team would on its branches.
type product struct {
	checkout
	build  *Build
	binary string
	// work holds the history, the plan and the shards' folders.
	work string
}

func newProduct(dir, binary string, build *Build) *product {
	return &product{checkout: checkout{dir: filepath.Join(dir, "clone")}, build: build, binary: binary, work: dir}
}

func (p *product) path(name string) string { return filepath.Join(p.work, name) }

func (p *product) modelCache() string { return filepath.Join(p.dir, ".kmp-test-runner", "cache") }

// runBase runs the default branch, and keeps the history and the model that each trial starts from.
func (p *product) runBase(t *testing.T) (Answer, string) {
	p.show(t, p.build.Tree)
	p.git(t, "init", "--quiet", "--initial-branch", "main")
	p.commit(t)
	answer, errors := p.test(t, Mode{Reuse: true, History: true}, nil)
	if _, err := os.Stat(p.modelCache()); err != nil {
		t.Fatalf("No model of the base was saved. See %s.\n%s", filepath.Dir(p.modelCache()), errors)
	}
	if answer.ExitCode == 0 {
		replaceDir(t, p.path("base-history"), p.path("history"))
		replaceDir(t, p.path("base-model"), p.modelCache())
	}
	p.git(t, "switch", "--quiet", "--create", "topic")
	return answer, errors
}

// try returns the answer to a trial, and its errors as text.
func (p *product) try(t *testing.T, trial Trial, gate []string) (Answer, string) {
	p.git(t, "reset", "--quiet", "main")
	p.clean(t)
	replaceDir(t, p.path("history"), p.path("base-history"))
	must(t, os.RemoveAll(p.modelCache()))
	if trial.CachedModel {
		replaceDir(t, p.modelCache(), p.path("base-model"))
	}
	if trial.Shards > 0 {
		slowDown(t, p.path("history/shared/timings.json"), trial.Slices)
	}
	if trial.Earlier != nil {
		p.show(t, p.build.Tree.With(trial.Earlier...))
		p.commit(t)
		p.test(t, trial.Mode, gate)
	}
	p.show(t, p.build.Tree.With(trial.Edits...))
	if !trial.Leftovers {
		p.clean(t)
	}
	if trial.Committed {
		p.commit(t)
	}
	return p.test(t, trial.Mode, gate)
}

// slowDown has the history say that each leg takes ten minutes, so that shards and slices are worth their cost.
func slowDown(t *testing.T, file string, withClasses bool) {
	const seconds = 600.0
	text, err := os.ReadFile(file)
	must(t, err)
	tasks := map[string]any{}
	for task, timing := range gjson.GetBytes(text, "tasks").Map() {
		known := timing.Get("classes").Map()
		classes := map[string]float64{}
		for class := range known {
			classes[class] = seconds / float64(len(known))
		}
		switch {
		case len(known) > 0 && withClasses:
			tasks[task] = map[string]any{"seconds": seconds, "classes": classes}
		case len(known) > 0:
			tasks[task] = map[string]any{"seconds": seconds}
		}
	}
	hosts := map[string]any{"linux": map[string]int{"workers": 1}}
	text, err = json.Marshal(map[string]any{"format": 1, "tasks": tasks, "hosts": hosts})
	must(t, err)
	must(t, os.WriteFile(file, text, 0o644))
}

// test runs the checkout as it is, in one job or in shards.
func (p *product) test(t *testing.T, mode Mode, gate []string) (Answer, string) {
	var history []string
	if mode.History {
		history = []string{"--history", p.path("history")}
	}
	choice := slices.Concat(p.choiceFlags(mode), p.gradleFlags(), history, gate)
	if mode.Shards == 0 {
		return readAnswer(p.call(t, "parallel", choice...))
	}
	out := p.path("out")
	must(t, os.RemoveAll(out))
	planned := p.call(t, "plan", append(choice, "--shards", strconv.Itoa(mode.Shards), "--out", out)...)
	plan := []string{"--plan", filepath.Join(out, "plan.json")}
	results := filepath.Join(out, "results")
	must(t, os.MkdirAll(results, 0o755))
	for _, shard := range planned.Get("plan.shards.#.id").Array() {
		p.clean(t)
		p.call(t, "run", slices.Concat(plan, p.gradleFlags(), []string{"--shard", shard.Str, "--out", results})...)
	}
	p.clean(t)
	return readAnswer(p.call(t, "merge", slices.Concat(plan, history, gate, []string{"--results", results})...))
}

func (p *product) choiceFlags(mode Mode) []string {
	flags := []string{"--retries", strconv.Itoa(mode.Retries)}
	if mode.Changed {
		flags = append(flags, "--scope", "changed")
	}
	if mode.Reuse {
		flags = append(flags, "--reuse")
	}
	for _, task := range p.build.ExtraTasks {
		flags = append(flags, "--extra-task", task)
	}
	return flags
}

func (p *product) gradleFlags() []string {
	if len(p.tree.Args()) == 0 {
		return nil
	}
	return []string{"--gradle-args=" + strings.Join(p.tree.Args(), " ")}
}

// call returns a command's envelope.
func (p *product) call(t *testing.T, command string, flags ...string) gjson.Result {
	args := slices.Concat([]string{command, "--json", "--verbosity", "full"}, flags)
	out := run(t, p.command(p.binary, args...))
	envelope := gjson.Parse(out.stdout)
	if code := envelope.Get("exit_code"); !code.Exists() || int(code.Int()) != out.exitCode {
		t.Fatalf("kmp-test %v exited with %d:\n%s%s", args, out.exitCode, out.stdout, out.stderr)
	}
	return envelope
}

func readAnswer(envelope gjson.Result) (Answer, string) {
	answer := Answer{
		ExitCode:    int(envelope.Get("exit_code").Int()),
		Status:      envelope.Get("status").Str,
		FailedTasks: texts(envelope.Get("errors.@dig:task")),
		Legs:        readLegs(envelope),
		Unaffected:  texts(envelope.Get(`skipped.#(code=="not_affected")#.task`)),
		Modules:     readCoverage(envelope),
		Shards:      int(envelope.Get("plan.shards.#").Int()),
		Excused:     int(envelope.Get("tests.flaky").Int() + envelope.Get("tests.quarantined").Int()),
	}
	answer.Unconfigured = slices.Contains(texts(envelope.Get("errors.#.code")), "project_model_failed")
	tasks := slices.Sorted(slices.Values(texts(envelope.Get("plan.shards.#.tasks|@flatten"))))
	answer.Sliced = len(tasks) > len(slices.Compact(tasks))
	return answer, fmt.Sprint("errors: ", envelope.Get("errors"), "\nplan: ", envelope.Get("plan"))
}

func texts(list gjson.Result) []string {
	var all []string
	for _, item := range list.Array() {
		all = append(all, item.Str)
	}
	return all
}

func readLegs(envelope gjson.Result) map[string]Leg {
	legs := map[string]Leg{}
	for _, m := range envelope.Get("modules").Array() {
		for _, leg := range m.Get("legs").Array() {
			tests := Tests{Total: int(leg.Get("tests.total").Int()), Failed: int(leg.Get("tests.failed").Int())}
			legs[":"+m.Get("name").Str+":"+leg.Get("task").Str] = Leg{Status: leg.Get("status").Str, Tests: tests}
		}
	}
	return legs
}

func readCoverage(envelope gjson.Result) map[string]Lines {
	modules := map[string]Lines{}
	for _, m := range envelope.Get("coverage.module_results").Array() {
		if status := m.Get("status").Str; status == "with_data" || status == "carried_over" {
			name := module(strings.ReplaceAll(m.Get("module").Str, ":", "/")).name()
			modules[name] = Lines{Covered: int(m.Get("covered_lines").Int()), Missed: int(m.Get("missed_lines").Int())}
		}
	}
	return modules
}
