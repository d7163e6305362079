package released

import (
	"encoding/json"
	"math"
	"testing"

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
		"results.json":  store.Results()[1],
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
	lines, err := coverage.Unpack(store.Results()[1].Modules[":core"].Files[0].Lines)
	Must(t, err)
	var tally coverage.Tally
	tally.Add(lines)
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
