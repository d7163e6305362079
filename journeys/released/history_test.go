package released

import (
	"encoding/json"
	"math"
	"testing"

	"github.com/kmp-test-action/kmp-test-action/internal/base/sets"
	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/format/history"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
	"github.com/kmp-test-action/kmp-test-action/internal/parse/coverage"
	"github.com/kmp-test-action/kmp-test-action/internal/view/report"
)

func (c checkout) history() *history.Store { return &history.Store{Dir: c.stored.Path("history")} }

func TestNoFieldOfItsHistoryIsLost(t *testing.T) {
	c := newCheckout(t)
	store := c.history()
	for name, read := range map[string]any{
		"timings.json":  store.Timings(),
		"baseline.json": store.Baseline(),
		"trend.json":    map[string]any{"format": 1, "points": store.Trend()},
	} {
		text, err := json.Marshal(read)
		Must(t, err)
		var got, want any
		Must(t, json.Unmarshal(text, &got))
		c.read("history/shared/"+name, &want)
		Equal(t, name, got, want)
	}
	Equal(t, "warnings", store.Warnings, nil)
}

// storedResults is results.json as the release wrote it.
type storedResults struct {
	Legs    map[string]storedLeg
	Modules map[string]storedModule
}

type storedLeg struct {
	Fingerprint string
	Green       bool
	Tests       result.Tests
	Data        map[string][]byte
}

type storedModule struct {
	Fingerprint string
	Files       []storedFile
}

type storedFile struct {
	File  string
	Lines []byte
}

// asStored reads all the data that some results name.
func asStored(t *testing.T, results history.Results) storedResults {
	stored := storedResults{Legs: map[string]storedLeg{}, Modules: map[string]storedModule{}}
	for id, leg := range results.Legs {
		data := map[string][]byte{}
		for file, kept := range leg.Data {
			content, err := kept.Read()
			Must(t, err)
			data[file] = content
		}
		stored.Legs[id] = storedLeg{Fingerprint: leg.Fingerprint, Green: leg.Green, Tests: leg.Tests, Data: data}
	}
	for path, module := range results.Modules {
		var files []storedFile
		lines := linesOf(t, module)
		for _, file := range sets.Keys(lines) {
			files = append(files, storedFile{File: file, Lines: lines[file].Pack()})
		}
		stored.Modules[path] = storedModule{Fingerprint: module.Fingerprint, Files: files}
	}
	return stored
}

func linesOf(t *testing.T, module history.ModuleResult) map[string]coverage.Lines {
	packed, err := module.Files.Read()
	Must(t, err)
	files, err := history.UnpackFiles(packed)
	Must(t, err)
	return files
}

func TestItsResultsOpenWithTheirData(t *testing.T) {
	c := newCheckout(t)
	var want storedResults
	c.read("history/shared/results.json", &want)
	Equal(t, "results", asStored(t, c.history().Results()[1]), want)
}

func TestItsResultsKeepTheirDataWhenOthersAreAdded(t *testing.T) {
	c := newCheckout(t)
	var want storedResults
	c.read("history/shared/results.json", &want)
	want.Legs[":new:test"] = storedLeg{}
	c.history().SaveResults(history.Results{Legs: map[string]history.LegResult{":new:test": {}}}, true)
	Equal(t, "results", asStored(t, c.history().Results()[1]), want)
}

func TestItsTimingsShapeAPlan(t *testing.T) {
	c := newCheckout(t)
	e := c.JSON("plan", "--dry-run", "--module-filter", "core", "--history", c.history().Dir).OK()
	timings := c.history().Timings()
	seconds := timings.Hosts["linux"].StartupSeconds + *timings.Tasks[":core:test"].Seconds
	Equal(t, "estimate", e.Plan.Shards[0].GradleMS, int64(math.Round(1000*seconds)))
}

func TestItsBaselineAndFlakeRatesAreComparedWith(t *testing.T) {
	c := newCheckout(t)
	e := c.merge("--history", c.history().Dir, "--max-coverage-drop", "0")
	Equal(t, "warnings", e.Warnings, nil)
	Equal(t, "change of coverage", e.Coverage.Delta, result.Ptr(0.0))
	Equal(t, "the failure is new", e.Failures()[0].New, result.Ptr(false))
	Equal(t, "flake rate", e.Flaky[0].Rate, result.Ptr(1.0))
}

func TestItsTrendGoesOn(t *testing.T) {
	c := newCheckout(t)
	earlier := c.history().Trend()
	c.merge("--history", c.history().Dir, "--html", c.Path("report.html"))
	page, err := report.ReadPage([]byte(c.Read("report.html")))
	Must(t, err)
	if len(page.Trend) != 2 {
		t.Fatalf("trend: %+v", page.Trend)
	}
	Equal(t, "the first point", page.Trend[0], earlier[0])
}

func TestItsModulesLinesAreUnpacked(t *testing.T) {
	store := newCheckout(t).history()
	var tally coverage.Tally
	for _, lines := range linesOf(t, store.Results()[1].Modules[":core"]) {
		tally.Add(lines)
	}
	Equal(t, "lines", tally.Lines, store.Baseline().Lines["core"])
}

// That release's fingerprints left out inputs that count today, so they prove nothing.
func TestItsGreenResultsAreNotReused(t *testing.T) {
	c := newCheckout(t)
	Equal(t, "it has a green result", c.history().Results()[1].Legs[":core:test"].Green, true)
	e := c.JSON("plan", "--dry-run", "--reuse", "--history", c.history().Dir).OK()
	Equal(t, "planned", e.Planned(), []string{":app:test", ":core:test"})
	Equal(t, "warnings", e.Warnings, nil)
}
