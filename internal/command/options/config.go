package options

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/kmp-test-action/kmp-test-action/internal/model/gate"
)

// Config is what the config files say besides defaults for flags.
type Config struct {
	// AllowSkipped holds globs of the planned legs that the build may skip.
	AllowSkipped []string
	// AllowUnchecked holds globs of the tasks that Gradle's check runs, and that need not run here.
	AllowUnchecked []string
	// ModuleGates maps a glob of module names to gates that each of them must pass.
	ModuleGates map[string]CoverageGates
	Quarantine  []Quarantined
	// ExcludeModules adds to the flag, and SkipByType holds the modules whose legs of a test type are left out.
	ExcludeModules []string
	SkipByType     map[string][]string
	// SkipADB keeps every command from starting adb.
	SkipADB bool
	// GatesAreDefaults is set when no flag, input or variable sets a coverage gate.
	GatesAreDefaults bool
}

// Quarantined is a test whose failure does not fail the run, up to and including the day on which the entry expires.
type Quarantined struct {
	Test   string `json:"test"`
	Reason string `json:"reason"`
	// Expires is a day in UTC, as YYYY-MM-DD.
	Expires string `json:"expires"`
}

// Gates joins a command's gates with those of the modules.
func (c Config) Gates(overall CoverageGates) gate.Gates {
	gates := gate.Gates{Overall: overall.Rules(), Modules: map[string]gate.Rules{}}
	for glob, own := range c.ModuleGates {
		gates.Modules[glob] = own.Rules()
	}
	return gates
}

// Value is any value of a config, as the text that a flag would take.
type Value string

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(data []byte) error {
	var text string
	var items []any
	switch {
	case json.Unmarshal(data, &text) == nil:
	case json.Unmarshal(data, &items) == nil:
		for _, item := range items {
			text += fmt.Sprintln(item)
		}
	case data[0] == '{':
		return errors.New("a value must be a string, a number, true, false or a list")
	default:
		text = string(data)
	}
	*v = Value(text)
	return nil
}
