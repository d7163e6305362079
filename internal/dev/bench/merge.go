package main

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"slices"
	"strings"

	reference "github.com/joshdk/go-junit"

	"github.com/kmp-test-action/kmp-test-action/internal/dev/bench/tree"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

const baselineCommand = "read-with-libraries"

func (b bench) merge() {
	fmt.Println("merge (parse, locate, changed lines, render), as a whole process")
	b.hugeOutput()
	small, truth := b.mergeTree(70)
	self, err := os.Executable()
	must(err)
	files := slices.Concat(truth.JUnit, truth.Coverage)
	action := command{
		dir:  small.dir,
		args: []string{b.path("action")},
		exit: 1,
		env:  []string{"KMP_TEST_INPUT_COMMAND=merge", "KMP_TEST_INPUT_BASE=HEAD~1"},
	}
	runs := medians(
		9,
		func() {},
		small,
		command{args: append([]string{"cat"}, files...), discard: true},
		command{args: append([]string{self, baselineCommand}, files...)},
		action,
	)
	ours := runs[0]
	check(ours, truth)
	fmt.Printf(
		"  70 modules, %d tests, %d files: %.3f s, %d MB (the action's binary: %.3f s)\n",
		truth.Tests,
		len(files),
		ours.seconds,
		ours.megabytes,
		runs[3].seconds,
	)
	fmt.Printf(
		"    %.1fx cat (%.3f s), and %.1fx faster than go-junit with encoding/xml (%.2f s)\n",
		ours.seconds/runs[1].seconds,
		runs[1].seconds,
		runs[2].seconds/ours.seconds,
		runs[2].seconds,
	)

	with := func(flags ...string) command {
		c := small
		c.args = slices.Concat(small.args, flags)
		return c
	}
	pack := b.path("evidence.zip")
	runs = medians(
		5,
		func() {},
		small,
		with("--html", b.path("report.html")),
		with("--evidence", pack),
		b.kmpTest(small.dir, "evidence", "verify", pack),
	)
	for i, what := range []string{"with the report and the risk of every method", "with the evidence pack", "evidence verify"} {
		fmt.Printf(
			"    %s: %.2f s, %.1fx the merge, %d MB\n",
			what,
			runs[i+1].seconds,
			runs[i+1].seconds/runs[0].seconds,
			runs[i+1].megabytes,
		)
	}

	large, truth := b.mergeTree(700)
	runs = medians(5, func() {}, small, large)
	check(runs[1], truth)
	fmt.Printf(
		"  700 modules: %.2f s, %.1fx the time, %d MB\n",
		runs[1].seconds,
		runs[1].seconds/runs[0].seconds,
		runs[1].megabytes,
	)
	must(os.RemoveAll(large.dir))
}

// hugeOutput runs before the others, since Linux counts this process's own peak towards a child's.
func (b bench) hugeOutput() {
	path := b.path("huge", "build", "test-results", "test", "TEST-huge.xml")
	write(path, `<testsuite><testcase classname="A" name="b"/><system-out><![CDATA[`)
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	must(err)
	for _, text := range append(slices.Repeat([]string{strings.Repeat("15 bytes a line\n", 1<<16)}, 100), "]]></system-out></testsuite>") {
		_, err = file.WriteString(text)
		must(err)
	}
	must(file.Close())
	run := b.kmpTest(b.path("huge"), "merge").run()
	fmt.Printf("  100 MB of system-out: %.2f s, %d MB\n", run.seconds, run.megabytes)
}

func (b bench) mergeTree(modules int) (command, tree.Truth) {
	dir := b.path(fmt.Sprint("tree", modules))
	truth, err := tree.Write(dir, modules, 2027)
	must(err)
	commit(dir)
	must(truth.Change(dir))
	commit(dir)
	merge := b.kmpTest(dir, "merge", "--base", "HEAD~1", "--json")
	merge.exit = 1
	return merge, truth
}

func envelopeOf(run measurement) (r result.Result) {
	must(json.Unmarshal(run.stdout, &r))
	return r
}

func check(run measurement, truth tree.Truth) {
	r := envelopeOf(run)
	if r.Tests.Total != truth.Tests || r.Coverage.Lines().Covered != truth.Covered ||
		r.Coverage.Patch.CoveredLines != truth.PatchCovered {
		must(fmt.Errorf("the merge is wrong: %+v", r.Tests))
	}
}

// readWithLibraries only counts, with the libraries that a Go program would reach for first.
func readWithLibraries(files []string) {
	tests, lines := 0, 0
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(err)
		if strings.Contains(file, "test-results") {
			suites, err := reference.Ingest(data)
			must(err)
			tests += suites[0].Totals.Tests
			continue
		}
		var report struct {
			Lines []struct {
				Number  int `xml:"nr,attr"`
				Covered int `xml:"ci,attr"`
			} `xml:"package>sourcefile>line"`
		}
		must(xml.Unmarshal(data, &report))
		lines += len(report.Lines)
	}
	fmt.Println(tests, lines)
}
