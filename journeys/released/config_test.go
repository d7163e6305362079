package released

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/tidwall/jsonc"

	. "github.com/kmp-test-action/kmp-test-action/internal/dev/testkit"
	"github.com/kmp-test-action/kmp-test-action/internal/dev/testkit/clitest"
	"github.com/kmp-test-action/kmp-test-action/internal/model/result"
)

func withConfig(t *testing.T) checkout {
	c := newCheckout(t)
	c.Write(configName, c.stored.Read("config.json"))
	return c
}

func TestItsConfigSetsTheSameOptions(t *testing.T) {
	c := withConfig(t)
	var want []result.Setting
	c.read("said/settings.json", &want)
	// JSON would set the verbosity, which the config is to do.
	got := clitest.Parse(t, c.Text("info", "--no-adb", "--json")).OK().Info.Settings
	Equal(t, "how many are set", len(got), len(want))
	for _, setting := range want {
		if !slices.Contains(got, setting) {
			t.Errorf("%+v is not among the settings", setting)
		}
	}
}

func TestItsConfigGivesTheSameVerdict(t *testing.T) {
	c := withConfig(t)
	// The gate on changed lines needs a repository, in which the plan's commit would be another's.
	c.Edit(configName, `"minPatchCoverage": 0,`, "")
	c.Edit(configName, `"minPatchCoverage": 0,`, "")
	got, want := c.merge(), c.said("merge-with-config.json")
	wantSameResult(t, got, want)
	Equal(t, "errors in full", got.Errors, want.Errors)
}

func TestItsConfigSkipsTheSameModules(t *testing.T) {
	c := withConfig(t)
	var config struct {
		Skip map[string]any `json:"skip"`
	}
	Must(t, json.Unmarshal(jsonc.ToJSON([]byte(c.Read(configName))), &config))
	text, err := json.Marshal(config)
	Must(t, err)
	c.Write(configName, string(text))
	e := c.JSON("plan", "--dry-run").OK()
	Equal(t, "planned", e.Planned(), []string{":app:test"})
	Equal(t, "left out", e.SkippedFor(result.Excluded), []string{":core:test"})
}
